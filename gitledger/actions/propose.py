"""Proposing a change."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.choosing_files import NOTHING, choose
from gitledger.actions.writing_with_reading import write_with_reading
from gitledger.changes import propose as proposing
from gitledger.changes import unfinished_revert
from gitledger.changes.advice import how_to_get_approved
from gitledger.changes.crossing import Crossing, crossing, policies_around
from gitledger.changes.delegation import delegation_warning
from gitledger.changes.draft import Details
from gitledger.changes.query import is_within_any
from gitledger.changes.typed_paths import tracked_path
from gitledger.files import write_atomically
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.git.view import RecordStore
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.reader.reading import Reader, Reading
from gitledger.scan.model import Edit

# A reason, or what asks a person for one. That is given the question, and some lines of context.
Reason = str | Callable[[str, Sequence[str]], str]


class Proposal(NamedTuple):
    entry: Json
    notes: list[str]
    lacking: tuple[str, ...]  # In words, what it needs before it is approved.
    next_step: str  # Empty where nothing is left to do.
    crossing: Crossing | None = None
    warning: str = ""
    reading: Reading | None = None


def propose(
    folder: Path | None,
    why: Reason,
    paths: Sequence[str | Path] = (),
    *,
    staged: bool = False,
    refresh: bool = False,
    outside: Edit | None = None,
    plan: str | None = None,
    completes: bool = False,
    change_type: str | None = None,
    agent: str | None = None,
    allow_secret: bool = False,
    with_files: bool | None = None,
) -> Proposal:
    """Nobody is asked for the reason of a refresh: it keeps that of the change which it replaces."""
    select = partial(choose, paths=paths, staged=staged, refresh=refresh, plan=plan)
    if callable(why) and not refresh:
        changed = [outside.path] if outside else sorted(select(Ledger.open(folder))[0].contents)
        why = why("Why is this change needed?", changed)

    def record(write: Write, reader: Reader | None) -> Proposal:
        revert = None if outside else _resolved_revert(write.ledger, paths)
        selection, notes = (NOTHING, []) if outside else select(write.ledger)
        reason = "" if callable(why) else why
        if callable(why) and selection.replaces:
            reason = write.ledger.view.entry(selection.replaces)["rationale"]
        fields = plan_fields(write, plan, completes, selection.replaces)
        if revert and selection.contents.keys() & revert.paths:
            fields["reverts"] = revert.change
            notes.append("this finishes the revert that stopped at a conflict")
        details = Details(reason, registry.annotate, change_type, agent, allow_secret, fields, reader=reader)
        if outside:
            return describe_proposal(write, proposing.propose_outside(write, outside, details))
        proposed = propose_with_policy(write, selection, details, with_files)
        if "reverts" in fields:
            unfinished_revert.forget(write.ledger)
        return describe_proposal(write, proposed._replace(notes=[*notes, *proposed.notes]))

    proposal, reading = write_with_reading(folder, record)
    return proposal._replace(reading=reading)


def propose_with_policy(
    write: Write, selection: proposing.Selection, details: Details, with_files: bool | None
) -> proposing.Proposed:
    """A policy that we drafted goes into the work tree once it is proposed, as if the user had edited it."""
    path = write.ledger.layout.policy
    policy = selection.contents.get(path)
    proposed = proposing.propose(write, selection, details, with_files)
    if policy and path not in selection.on_disk and not proposed.files_committed:
        write_atomically(write.ledger.repo.need_work_tree() / path, policy.data)
    return proposed


def _resolved_revert(
    ledger: Ledger, paths: Sequence[str | Path]
) -> unfinished_revert.UnfinishedRevert | None:
    """The revert that these files are part of. It is refused while a conflict is left."""
    revert, named = (
        unfinished_revert.recall(ledger),
        {tracked_path(ledger.repo, one) for one in paths} or {""},
    )
    if revert and any(is_within_any(path, named) for path in revert.paths) and revert.is_under_way(ledger):
        revert.resolve(ledger)
        return revert
    return None


def describe_proposal(write: Write, proposed: proposing.Proposed) -> Proposal:
    """What to tell whoever has just made this proposal, by any action."""
    entry, ledger = proposed.entry, write.ledger
    change = write.added[entry["entry_hash"]]
    records = write.with_added()
    lacking, next_step = judge(change, records, ledger.trust).lacking, ""
    if lacking:
        committed = ledger.is_protected and proposed.files_committed
        next_step = how_to_get_approved(change, ledger.trust, committed=committed)
    elif change.files and not proposed.files_committed:
        next_step = f"git chg apply {change.change_id}"
    crossed, warning = crossing(ledger, records, change), _new_delegation(ledger, records, change)
    return Proposal(entry, proposed.notes, lacking, next_step, crossed, warning)


def _new_delegation(ledger: Ledger, records: RecordStore, change: Record) -> str:
    if not (policies := policies_around(ledger, records, change)):
        return ""
    before, after = (policy.delegated_levels for policy in policies)
    return f"once this lands, {delegation_warning(after)}" if {*after} - {*before} else ""


def plan_fields(write: Write, plan: str | None, completes: bool, replaces: Record | None) -> Json:
    if plan is None and not completes and not (replaces and replaces.plan):
        return {}
    from gitledger.kinds.plans.lifecycle import tie_proposal

    return tie_proposal(write, plan, completes, replaces)
