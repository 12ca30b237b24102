"""Rule 7 of replay: a seal is signed by the seal key in force, and counts its past exactly."""

from collections.abc import Iterable

from gitledger.gate.custody import RECOVER
from gitledger.gate.findings import Finding
from gitledger.gate.records import Records
from gitledger.gate.state import State
from gitledger.ledger import seal
from gitledger.ledger.chain import behind
from gitledger.ledger.record import Record


def check_seals(
    state: State, records: Records, arrived: Iterable[Record], keys: set[bytes], commit: str
) -> None:
    def fault(record: Record, reason: str) -> None:
        path = state.trust.layout.entry_path(record.hash)
        state.custody.add_fault(Finding("seal-invalid", f"this seal {reason}", path, commit, RECOVER))

    waiting = [record for name in state.uncounted_seals if (record := records.get(name))]
    for record in arrived:
        if any(seal.is_signed_by(record.seal, key) for key in keys):
            waiting.append(record)
        else:
            fault(record, "was not made with the seal key in force")
    state.uncounted_seals = []
    for record in waiting:
        count = _count_behind(record, state, records)
        if count is None:
            state.uncounted_seals.append(record.hash)
        elif count != record.seal["count"]:
            fault(record, f"counts {record.seal['count']} entries where there are {count}")


def _count_behind(record: Record, state: State, records: Records) -> int | None:
    """None while a link on the way is missing."""
    if state.custody.tips == {record.hash} and not state.custody.missing_links:
        return state.custody.count - 1
    found, missing = behind(record.links, records.get)
    return None if missing else len(found)
