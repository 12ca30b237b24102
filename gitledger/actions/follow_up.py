"""What is done with a change after it is proposed: applying it, or withdrawing it."""

from pathlib import Path
from typing import NamedTuple

from gitledger.actions.writing import writing
from gitledger.changes import approvals, land
from gitledger.changes.query import find_change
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
