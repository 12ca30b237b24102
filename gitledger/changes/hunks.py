"""An edit as a reviewer reads it: changed lines with a little context."""

from typing import NamedTuple

from gitledger.formats.diff import diff_lines, split_lines
from gitledger.scan.model import Edit
from gitledger.scan.secrets import find_secrets, mask_secrets
from gitledger.text import decode

_CONTEXT = 3


class DiffLine(NamedTuple):
    sign: str  # "+", "-" or " ".
    number: int  # In the new text; for a removed line, in the old one.
    text: str


def readable(edit: Edit) -> tuple[str, str] | None:
    """The texts before and after, with a secret that the edit removes masked. None for binary content."""
    before, after = (_as_text(data or b"") for data in (edit.before, edit.after))
    if before is None and after is not None:
        before = ""  # What a model will read from now on is shown, whatever was there.
    if before is None or after is None:
        return None
    if set(find_secrets(before)).difference(find_secrets(after)):
        before = mask_secrets(before)
    # Where every line ends so on both sides, the carriage returns would only be noise.
    if all(text.count("\n") == text.count("\r\n") for text in (before, after)):
        before, after = (text.replace("\r\n", "\n") for text in (before, after))
    return before, after


def hunks(before: str, after: str) -> list[list[DiffLine]]:
    old, new = split_lines(before), split_lines(after)
    found: list[list[DiffLine]] = [[]]
    opcodes = diff_lines(old, new)
    for place, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        if tag != "equal":
            found[-1] += [DiffLine("-", n + 1, old[n]) for n in range(old_start, old_end)]
            found[-1] += [DiffLine("+", n + 1, new[n]) for n in range(new_start, new_end)]
            continue
        trailing_end = min(new_start + _CONTEXT, new_end) if place else new_start
        leading_start = max(new_end - _CONTEXT, trailing_end) if place < len(opcodes) - 1 else new_end
        found[-1] += [DiffLine(" ", n + 1, new[n]) for n in range(new_start, trailing_end)]
        if leading_start > trailing_end:
            found.append([])
        found[-1] += [DiffLine(" ", n + 1, new[n]) for n in range(leading_start, new_end)]
    return [hunk for hunk in found if hunk]


def _as_text(data: bytes) -> str | None:
    """One stray byte must not turn instructions into a binary file that nobody reads."""
    if (text := decode(data)) is not None:
        return text
    text = data.decode(errors="backslashreplace")
    odd = text.count("\0") + (len(text) - len(data.decode(errors="replace"))) // 3
    return text if odd * 10 <= len(data) else None
