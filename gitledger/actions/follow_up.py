"""What is done with a change after it is proposed: applying it, withdrawing it, and proposing its inverse."""

from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, describe_proposal
from gitledger.actions.writing import writing
from gitledger.changes import approvals, land
from gitledger.changes.draft import Details
from gitledger.changes.propose import propose
from gitledger.changes.query import find_change, landed_form
from gitledger.kinds import registry
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record


class Applied(NamedTuple):
    change: Record
    commit: str | None  # None where its files were in place already.


def apply(folder: Path | None, change_id: str) -> Applied:
    with writing(folder) as write:
        change = find_change(write.ledger, change_id)
        return Applied(change, land.apply(write, change, registry.annotate))


def withdraw(
    folder: Path | None, change_id: str, why: str | None = None, *, agent: str | None = None
) -> Json:
    """Returns the withdrawal's entry."""
    reason = "Withdrawn by its proposer." if why is None else why
    with writing(folder) as write:
        return approvals.withdraw(write, find_change(write.ledger, change_id), reason, agent)


def revert(
    folder: Path | None,
    change_id: str,
    why: str | None = None,
    *,
    agent: str | None = None,
    allow_secret: bool = False,
    with_files: bool | None = None,
) -> Proposal:
    from gitledger.changes.rework import select_revert

    with writing(folder) as write:
        change = landed_form(write.ledger, find_change(write.ledger, change_id))
        reason = f"Revert {change.change_id}." if why is None else why
        details = Details(reason, registry.annotate, None, agent, allow_secret, {"reverts": change.hash})
        proposed = propose(write, select_revert(write.ledger, change), details, with_files)
        return describe_proposal(write, proposed)
