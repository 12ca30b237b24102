"""Format 2: an approval survives a clean merge.

A *carry* repeats another proposal's edit on a later base, and anyone may write one. It has the approvals of
what it repeats, provided that no form of that edit has landed on the way to its base. A proposal that only
claims to be a carry is an ordinary one.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise

from gitledger.gate.branch import BranchRecords
from gitledger.gate.hunks import Hunk, same_edit_on
from gitledger.gate.records import Records
from gitledger.ledger.canonical import Json, canonical
from gitledger.ledger.record import Record
from gitledger.ledger.schema import PROPOSAL, RISK_LEVELS
from gitledger.ledger.versions import EXECUTABLE, FILE, digest_of, mode_of, sha256

MAX_CARRIES = 32
MAX_CHANGES_BETWEEN = 1000
# These are shown as the proposer's word, so whoever writes a carry must leave them as they are.
PROPOSERS_WORDS = (
    "target",
    "change_type",
    "rationale",
    "second_reading",
    "reverts",
    "completes_plan",
    "reverts_plan",
)


def carried_by(change: Record, records: BranchRecords) -> list[Record]:
    """The proposals whose approvals this one has. The last is the *original*."""
    carried = repeated_by(change, records)
    bases = {path: file.base for path, file in change.files.items()} if carried else {}
    return carried if carried and may_follow(bases, carried, records) else []


def repeated_by(change: Record, records: BranchRecords) -> list[Record]:
    """Those that it makes the same edit as, directly or in turn. None, if any link is false."""
    if not (claimed := _claimed(change, records)):
        return []
    return claimed if all(_repeats(*link, records) for link in pairwise([change, *claimed])) else []


def forms_of(
    change: Record, records: BranchRecords, wanted: Callable[[Record], object] = bool
) -> list[Record]:
    """Its original and every carry of that. For most changes, only the change itself."""
    original = original_of(change, records)
    claimed = [original]
    for form in claimed:  # It grows as it is walked.
        claimed += records.proposals_carrying(form.hash)
    return [one for one in claimed if wanted(one) and (one is original or repeated_by(one, records))]


def original_of(change: Record, records: BranchRecords) -> Record:
    return (repeated_by(change, records) or [change])[-1]


def can_be_carried(change: Record, records: BranchRecords) -> bool:
    is_plain = not (change.is_recovery or change.admits or change.submits_plan)
    holds_rules = records.state.trust.layout.holds_rules
    return bool(change.kind == PROPOSAL and is_plain and edited(change)) and not any(
        map(holds_rules, change.files)
    )


def edited(change: Record) -> set[str]:
    return {path for path, file in change.files.items() if file.before != file.after}


def may_follow(bases: Mapping[str, str], carried: list[Record], records: BranchRecords) -> bool:
    """Whether each base has all that the carried proposals built on, and no form of their edit."""
    original = carried[-1]
    given_up = {_claimed_original(one, records) for one in _with_replaced(original, records)[1:]}
    for path, name in bases.items():
        line: dict[str, Record] = {}
        while (setter := records.get(name)) and len(line) <= MAX_CHANGES_BETWEEN:
            line[name] = setter
            if name == original.files[path].base or path not in setter.files:
                break
            name = setter.files[path].base
        if len(line) > MAX_CHANGES_BETWEEN:
            return False
        # A replacement can land on what it replaces, and then hides that from the line.
        passed = (one for setter in line.values() for one in _with_replaced(setter, records))
        if any(_claimed_original(one, records) == original.hash for one in passed):
            return False
        # It was approved in place of these, and would land on top of them.
        since = (one for one in line.values() if one.hash != original.files[path].base)
        if any(_claimed_original(one, records) in given_up for one in since):
            return False
        if not all(_starts_from(line, one, path, records) for one in carried):
            return False
    return True


def _starts_from(line: dict[str, Record], change: Record, path: str, records: BranchRecords) -> bool:
    """Whether its reviewers saw the edit on a real text, and not on one that its proposer made up.

    A change that was stacked on others may follow any forms of those.
    """
    for _ in line:
        base, before, _after = change.files[path]
        if (below := records.get(base)) is None:
            return False
        if before != (below.files[path].after if path in below.files else below.baseline.get(path)):
            return False
        if base in line:
            return True
        if path not in below.files or not forms_of(below, records, lambda one: one.hash in line):
            return False
        change = below
    return False


def _claimed(change: Record, records: Records) -> list[Record]:
    claimed: list[Record] = []
    while change.carries:
        if len(claimed) == MAX_CARRIES or (earlier := records.get(change.carries)) is None:
            return []
        claimed.append(change := earlier)
    return claimed


def _claimed_original(change: Record, records: Records) -> str:
    return (_claimed(change, records) or [change])[-1].hash


def _with_replaced(change: Record, records: Records) -> list[Record]:
    found = [change]
    while earlier := records.get(found[-1].replaces):
        found.append(earlier)
    return found


def _repeats(carry: Record, earlier: Record, records: BranchRecords) -> bool:
    if not (can_be_carried(carry, records) and can_be_carried(earlier, records)) or carry.replaces:
        return False
    if not carry.files.keys() == edited(carry) == edited(earlier) or _credit(carry) != _credit(earlier):
        return False
    if RISK_LEVELS.index(carry.risk_level) < RISK_LEVELS.index(earlier.risk_level):
        return False
    entries = records.whole_entry(carry), records.whole_entry(earlier)
    if _words(entries[0]) != _words(entries[1]):
        return False
    moved = [path for path, file in carry.files.items() if file[1:] != earlier.files[path][1:]]
    if not moved:
        return True
    listed = entries[0].get("hunks")
    if not isinstance(listed, dict) or any(entry.get("masked") for entry in entries):
        return False
    for path in moved:
        versions = [*carry.files[path][1:], *earlier.files[path][1:]]
        modes = [mode_of(version or "") for version in versions]
        if modes[:2] != modes[2:] or not {FILE, EXECUTABLE}.issuperset(modes):
            return False
        base, result, before, after = (
            _text(records, entry, side, str(change.files[path][index]))
            for change, entry in zip((carry, earlier), entries, strict=True)
            for index, side in ((1, "before"), (2, "after"))
        )
        if base is None or result is None or before is None or after is None:
            return False
        if same_edit_on(base, before, after, _hunks(listed.get(path))) != result:
            return False
    return True


def _credit(change: Record) -> tuple[object, ...]:
    return change.ledger_id, change.author, change.agent, change.plan


def _words(entry: Json) -> bytes:
    return canonical({name: entry.get(name) for name in PROPOSERS_WORDS})


def _text(records: BranchRecords, entry: Json, side: str, version: str) -> bytes | None:
    if entry.get("in_blobs"):
        return records.read_record(records.state.trust.layout.blob_path(digest_of(version)))
    data = str(entry.get(side, "")).encode()
    return data if sha256(data) == digest_of(version) else None


def _hunks(listed: object) -> list[Hunk]:
    """No hunks turn any text into another, so a list of the wrong form counts as empty."""

    def is_hunk(one: object) -> bool:
        return isinstance(one, list) and len(one) == 3 and all(type(number) is int for number in one)

    return listed if isinstance(listed, list) and all(map(is_hunk, listed)) else []
