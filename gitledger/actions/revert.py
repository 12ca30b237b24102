"""Proposing the inverse of a landed change, in one go or across a conflict."""

from collections.abc import Sequence
from pathlib import Path

from gitledger.actions.propose import Proposal, describe_proposal, plan_fields
from gitledger.actions.writing import writing
from gitledger.changes import unfinished_revert
from gitledger.changes.draft import Details, need_reason
from gitledger.changes.propose import propose
from gitledger.changes.query import find_change, landed_form
from gitledger.changes.revert import Inverse
from gitledger.changes.typed_paths import tracked_path
from gitledger.errors import Refused
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.kinds.plans.lifecycle import tie
from gitledger.kinds.plans.records import plan_at
from gitledger.ledger.canonical import Json


def revert(
    folder: Path | None,
    change_id: str | None,
    why: str | None = None,
    paths: Sequence[str] = (),
    *,
    agent: str | None = None,
    plan: str | None = None,
    allow_secret: bool = False,
    with_files: bool | None = None,
) -> Proposal:
    """With no id, it finishes the revert that stopped at a conflict."""
    with writing(folder) as write:
        ledger, fields, notes = write.ledger, plan_fields(write, plan, False, None), []
        if change_id is None:
            begun = _begun(ledger)
            begun.resolve(ledger)
            selection, reverted = begun.selection(ledger), begun.change
            why, agent = begun.why if why is None else why, agent or begun.agent
        else:
            unfinished_revert.refuse_second(ledger)
            change = landed_form(ledger, find_change(ledger, change_id))
            why = need_reason(f"Revert {change.change_id}." if why is None else why, allow_secret)
            inverse = Inverse(ledger, [change], [tracked_path(ledger.repo, path) for path in paths])
            if inverse.conflicts:
                raise unfinished_revert.leave_conflicts(ledger, inverse, change, change.change_id, why, agent)
            selection, reverted, notes = inverse.selection(), change.hash, inverse.notes
        if whole_plan := plan_at(reverted, ledger.everywhere, ledger.trust):  # `plan revert` began it.
            fields = tie(write, whole_plan) | {"reverts_plan": True}
        else:
            fields = (fields or _plan_to_keep(write, reverted)) | {"reverts": reverted}
        details = Details(why, registry.annotate, None, agent, allow_secret, fields)
        proposed = propose(write, selection, details, with_files)
        unfinished_revert.forget(ledger)
        return describe_proposal(write, proposed._replace(notes=[*notes, *proposed.notes]))


def abort(folder: Path | None) -> list[str]:
    """Returns the paths that are as committed again."""
    with writing(folder) as write:
        return _begun(write.ledger).abort(write.ledger)


def _plan_to_keep(write: Write, reverted: str) -> Json:
    """Where the policy asks for plans, the one that covered a change covers its undoing too."""
    ledger = write.ledger
    change = ledger.everywhere.get(reverted) if ledger.trust.policy.plan_required_from else None
    stored = change and plan_at(change.plan, ledger.everywhere, ledger.trust)
    return tie(write, stored) if stored else {}


def _begun(ledger: Ledger) -> unfinished_revert.UnfinishedRevert:
    if begun := unfinished_revert.recall(ledger):
        return begun
    raise Refused("no-revert", "no revert has stopped at a conflict here", "git chg revert ID")
