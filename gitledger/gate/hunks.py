"""Whether an edit is the same on another base. The hunks are given, so this needs no diff algorithm."""

from collections.abc import Sequence
from io import BytesIO

CONTEXT = 3
MAX_HUNKS = 256
MAX_BYTES = 1024 * 1024

# The first line that it takes from the text before, counted from 0; how many it takes; and how many it gives.
Hunk = Sequence[int]


def lines_of(data: bytes) -> list[bytes]:
    return BytesIO(data).readlines()


def only_place(lines: Sequence[bytes], text: bytes) -> int | None:
    """The offset at which these whole lines stand in the text, if they do exactly once."""
    wanted, text = b"\n" + b"".join(lines), b"\n" + text
    if not wanted.endswith(b"\n"):  # Only a text's last line can lack its line end.
        return len(text) - len(wanted) if text.endswith(wanted) else None
    place = text.find(wanted)
    return place if place >= 0 and text.find(wanted, place + 1) < 0 else None


def same_edit_on(base: bytes, before: bytes, after: bytes, hunks: Sequence[Hunk]) -> bytes | None:
    """None unless the hunks turn `before` into `after`, and each has one place in `before` and in `base`."""
    if len(hunks) > MAX_HUNKS or max(map(len, (base, before, after))) > MAX_BYTES:
        return None
    old, new = lines_of(before), lines_of(after)
    rebuilt, result, lines_read, base_read = list[bytes](), list[bytes](), 0, 0
    for first, taken, given in hunks:
        rebuilt += old[lines_read:first]
        was, becomes = old[first : first + taken], new[len(rebuilt) : len(rebuilt) + given]
        if first < lines_read or not 0 < taken == len(was) or given != len(becomes):
            return None
        start = only_place(was, base)
        if start is None or start < base_read or only_place(was, before) is None:
            return None
        end, lines_read = start + sum(map(len, was)), first + taken
        # Where it has too little context, the edge of the file must stand in for that.
        if not (_is_context(was[:CONTEXT], becomes[:CONTEXT]) or first == start == 0):
            return None
        if not (
            _is_context(was[-CONTEXT:], becomes[-CONTEXT:]) or (lines_read, end) == (len(old), len(base))
        ):
            return None
        rebuilt += becomes
        result += [base[base_read:start], *becomes]
        base_read = end
    return b"".join([*result, base[base_read:]]) if rebuilt + old[lines_read:] == new else None


def _is_context(was: list[bytes], becomes: list[bytes]) -> bool:
    return len(was) == CONTEXT and was == becomes
