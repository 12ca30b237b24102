"""Proposing a change."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.writing import writing
from gitledger.changes import propose as proposing
from gitledger.changes.advice import how_to_get_approved
from gitledger.changes.draft import Details
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.scan.model import Edit

# A reason, or what asks a person for one. That is given the question, and some lines of context.
Reason = str | Callable[[str, Sequence[str]], str]


class Proposal(NamedTuple):
    entry: Json
    notes: list[str]
    lacking: tuple[str, ...]  # In words, what it needs before it is approved.
    next_step: str  # Empty where nothing is left to do.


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

    def select(ledger: Ledger) -> proposing.Selection:
        named = [ledger.repo.relative(path) for path in paths]
        if refresh:
            from gitledger.changes.rework import select_refresh

            return select_refresh(ledger, named)
        return proposing.select(ledger, named, staged=staged)

    if callable(why) and not refresh:
        ledger = Ledger.open(folder)
        why = why(
            "Why is this change needed?", [outside.path] if outside else sorted(select(ledger).contents)
        )
    with writing(folder) as write:
        selection = outside or select(write.ledger)
        replaces = None if isinstance(selection, Edit) else selection.replaces
        if callable(why):
            why = write.ledger.view.entry(replaces)["rationale"] if replaces else ""
        fields = _plan_fields(write, plan, completes, replaces)
        details = Details(str(why), registry.annotate, change_type, agent, allow_secret, fields)
        if isinstance(selection, Edit):
            return describe_proposal(write, proposing.propose_outside(write, selection, details))
        return describe_proposal(write, proposing.propose(write, selection, details, with_files))


def describe_proposal(write: Write, proposed: proposing.Proposed) -> Proposal:
    """What to tell whoever has just made this proposal, by any action."""
    entry, ledger = proposed.entry, write.ledger
    change = write.added[entry["entry_hash"]]
    loose = [
        f"{path} refers to {target}, which is not governed: add it to {ledger.layout.policy}"
        for path, target in proposed.loose_references
        if not registry.is_generated(ledger.view, target)
    ]
    lacking, next_step = judge(change, ledger.view, ledger.trust).lacking, ""
    if lacking:
        committed = ledger.is_protected and proposed.files_committed
        next_step = how_to_get_approved(change, ledger.trust, committed=committed)
    elif change.files and not proposed.files_committed:
        next_step = f"git chg apply {change.change_id}"
    return Proposal(entry, loose + proposed.notes, lacking, next_step)


def _plan_fields(write: Write, plan: str | None, completes: bool, replaces: Record | None) -> Json:
    if plan is None and not completes and not (replaces and replaces.plan):
        return {}
    from gitledger.kinds.plans.lifecycle import tie_proposal

    return tie_proposal(write, plan, completes, replaces)
