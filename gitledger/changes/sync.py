"""`sync`: bringing here the records that this branch lacks."""

from contextlib import suppress

from gitledger.changes.approvals import bring_change
from gitledger.errors import Refused
from gitledger.gate.status import judge
from gitledger.git.writer import Write
from gitledger.ledger import schema
from gitledger.ledger.record import Record


def gather(write: Write, change: Record | None = None) -> None:
    """Adds to the write one change, or else all that is missing here and every reviewer's decision."""
    if change:
        bring_change(write, change)
        return
    _restore_missing(write)
    # One branch whose own links are broken must not stop the others from being saved.
    for proposal in _explaining_drift(write):
        with suppress(Refused):
            bring_change(write, proposal)
    ledger = write.ledger
    for decision in ledger.everywhere.only_elsewhere(schema.DECISION):
        if ledger.trust.is_reviewers_decision(decision):
            with suppress(Refused):
                write.bring([decision.hash])


def _restore_missing(write: Write) -> None:
    ledger = write.ledger
    custody, excused_paths = ledger.state.custody, ledger.state.custody.excused_paths()
    # On an unprotected branch, what it dropped of its own records shows only commit by commit.
    for path in {*custody.lost, *ledger.first_parent_view.state.custody.lost} - excused_paths:
        write.restore(path)
    for path in custody.missing_links.keys() - excused_paths - write.nodes.keys():
        name = ledger.layout.named_hash(path)
        if name and path.startswith(ledger.layout.entries):
            with suppress(Refused):
                write.bring([name])
        else:
            write.restore(path)


def _explaining_drift(write: Write) -> list[Record]:
    """Approved changes on other branches whose files are here without them, as after a cherry-pick."""
    ledger = write.ledger
    return [
        change
        for path, drift in ledger.state.drift.items()
        for change in ledger.everywhere.proposals_built_on(ledger.state.approved_at(path).set_by, path)
        if change.files[path].after == drift.version
        and judge(change, ledger.everywhere, ledger.trust).status == schema.APPROVED
    ]
