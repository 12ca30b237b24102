"""Making a change's edit again on other contents, in the way that lets its approvals carry over."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitledger.changes.contents import Content, approved_content, edits_of
from gitledger.errors import Refused
from gitledger.formats.diff import diff_lines
from gitledger.gate.carrying import can_be_carried, edited, may_follow, repeated_by
from gitledger.gate.hunks import CONTEXT, MAX_BYTES, lines_of, only_place, same_edit_on
from gitledger.git.ledger import Ledger
from gitledger.git.view import View
from gitledger.ledger.record import Record
from gitledger.ledger.versions import EXECUTABLE, FILE, mode_of, version_of

Files = Mapping[str, Content | None]


class SameEdit(NamedTuple):
    contents: dict[str, Content | None]
    hunks: dict[str, list[list[int]]]  # For each file whose base is another.


def approved_files(ledger: Ledger, paths: Iterable[str]) -> dict[str, Content | None]:
    versions = {path: ledger.state.approved_at(path).version for path in paths}
    return {
        path: Content(mode_of(version), approved_content(ledger.view, path) or b"") if version else None
        for path, version in versions.items()
    }


def would_carry(ledger: Ledger, change: Record) -> bool:
    """Whether an overtaken change can still land on what is approved here, with no new review."""
    paths, records = edited(change), ledger.everywhere
    if same_edit(ledger, change, approved_files(ledger, paths)) is None:
        return False
    bases = {path: ledger.state.approved_at(path).set_by for path in paths}
    return may_follow(bases, [change, *repeated_by(change, records)], records)


def same_edit(ledger: Ledger, change: Record, bases: Files) -> SameEdit | None:
    """None where the bases differ in or around what it edits, or where it would mean something else."""
    if not (ledger.trust.carries_approvals and can_be_carried(change, ledger.everywhere)):
        return None
    try:
        edits = edits_of(ledger.view, ledger.everywhere, change)
    except Refused:
        return None
    result = SameEdit({}, {})
    for edit in edits:
        base, (_, old, new) = bases[edit.path], change.files[edit.path]
        if (base and version_of(*base)) == old:
            result.contents[edit.path] = Content(mode_of(new), edit.after or b"") if new else None
            continue
        if not (
            base and old and new and base.mode == mode_of(old) and edit.before and edit.after is not None
        ):
            return None
        hunks = hunks_for(base.data, edit.before, edit.after)
        data = same_edit_on(base.data, edit.before, edit.after, hunks)
        if data is None or not {FILE, EXECUTABLE}.issuperset((base.mode, mode_of(new))):
            return None
        if not means_the_same(edit.path, (edit.before, edit.after), (base.data, data)):
            return None
        result.contents[edit.path], result.hunks[edit.path] = Content(mode_of(new), data), hunks
    return result


def path_of_other_meaning(view: View, carry: Record, earlier: Record) -> str | None:
    theirs = {edit.path: edit for edit in edits_of(view, view, earlier)}
    for path, before, after in edits_of(view, view, carry):
        _, old, new = theirs[path]
        if before != old and not means_the_same(
            path, (old or b"", new or b""), (before or b"", after or b"")
        ):
            return path
    return None


def means_the_same(path: str, one: tuple[bytes, bytes], other: tuple[bytes, bytes]) -> bool:
    from gitledger.formats.meaning import difference_in_meaning

    return difference_in_meaning(path, *one) == difference_in_meaning(path, *other)


def hunks_for(base: bytes, before: bytes, after: bytes) -> list[list[int]]:
    """Each with the least context that gives it one place in `before` and in `base`."""
    if max(len(base), len(before), len(after)) > MAX_BYTES:
        return []
    old, new = lines_of(before), lines_of(after)
    spans: list[tuple[int, int, int]] = []  # Lines of `old`, and how many lines the edit adds among them.
    for tag, start, end, new_start, new_end in diff_lines(
        *([line.hex() for line in one] for one in (old, new))
    ):
        if tag == "equal":
            continue
        growth, context = (new_end - new_start) - (end - start), CONTEXT
        while context < len(old) and _is_ambiguous(
            old[max(0, start - context) : end + context], before, base
        ):
            context += 1 + context // 8
        start, end = max(0, start - context), min(len(old), end + context)
        while spans and start < spans[-1][1]:
            earlier = spans.pop()
            start, end, growth = min(start, earlier[0]), max(end, earlier[1]), growth + earlier[2]
        spans.append((start, end, growth))
    return [[start, end - start, end - start + growth] for start, end, growth in spans]


def _is_ambiguous(lines: list[bytes], *texts: bytes) -> bool:
    wanted = b"\n" + b"".join(lines)
    return any(wanted in b"\n" + text and only_place(lines, text) is None for text in texts)
