"""The diff as the model is shown it: secrets masked, and cut into excerpts that each fit one request."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gitledger.formats.diff import diff_lines
from gitledger.scan.content import read_content
from gitledger.scan.model import Edit, storable
from gitledger.scan.secrets import MASK, find_secrets, mask_secrets
from gitledger.text import visible

ADDED, REMOVED, KEPT, SKIPPED = "+", "-", " ", "@"
_CONTEXT = 5
# The diff leaves this machine, so more is masked than is sure enough for a flag.
_LOOKS_RANDOM = re.compile(r"\b(?=\w{16,100}\b)(?=(?:[a-zA-Z_]*\d){3})(?=\w*[a-z])(?=\w*[A-Z])\w+", re.ASCII)
_LOGIN = re.compile(r"""(\s(?:-u|--user)[ =]["']?[\w.@-]{1,100}:)[^\s"'$]{4,}""")
_SHORTEST_KEY = 8  # A local server's key may be any word.


class Line(NamedTuple):
    sign: str
    text: str
    path: str
    number: int = 0  # In the new file; for a removal, in the old one.
    added_line: int | None = None

    @property
    def shown(self) -> str:
        """Behind its sign, no line can pass for a heading. Servers read `<|…|>` as the end of a turn."""
        return self.sign + visible(self.text).replace("<|", "< |")


class Excerpt(NamedTuple):
    text: str
    lines: list[Line]


class FileDiff(NamedTuple):
    path: str
    heading: str
    lines: list[Line]
    unread: str  # Why some of it cannot be shown.

    def excerpts(self, characters: int) -> list[Excerpt]:
        """One, unless the file's diff is too long."""
        room, pieces, used = max(characters - len(self.heading), 200), list[list[Line]](), 0
        width = room - 2  # A line also has its sign and its end.
        for line in self.lines:
            for start in range(0, len(line.text) or 1, width):
                part = line._replace(text=line.text[start : start + width])
                size = len(part.shown) + 1
                if not pieces or used + size > room:
                    pieces.append([])
                    used = 0
                pieces[-1].append(part)
                used += size
        return [Excerpt("\n".join([self.heading, *(one.shown for one in piece)]), piece) for piece in pieces]


def masker(edits: Iterable[Edit], key: str) -> Callable[[str], str]:
    """A secret that its label gives away in one place is also masked where it stands alone."""
    texts = ("\n".join(read_content(edit.path, data).lines) for edit in edits for data in edit[1:])
    known = {secret for text in texts for secret in find_secrets(text) if "\n" not in secret}
    known |= {key} if len(key) >= _SHORTEST_KEY else set()

    def mask(text: str) -> str:
        text = _LOOKS_RANDOM.sub(MASK, _LOGIN.sub(rf"\1{MASK}", mask_secrets(text)))
        for secret in sorted(known, key=len, reverse=True):
            text = text.replace(secret, MASK)
        return storable(text)

    return mask


def file_diff(edit: Edit, mask: Callable[[str], str]) -> FileDiff:
    before, after = (read_content(edit.path, data) for data in edit[1:])
    path, problem = storable(edit.path), after.unscanned or before.unscanned
    state = "added" if edit.before is None else "deleted" if edit.after is None else "edited"
    heading = Line("", mask(f"File {state}: {path}"), path).shown
    lines = list(_lines(path, before.lines, after.lines, mask)) if before.lines != after.lines else []
    return FileDiff(path, heading, lines, problem.reason or "" if problem else "")


def packed(excerpts: Iterable[Excerpt], characters: int) -> list[Excerpt]:
    """Files go together where they fit, so that the model sees a rule move from one to another."""
    found: list[Excerpt] = []
    for one in excerpts:
        if found and len(found[-1].text) + len(one.text) + 2 <= characters:
            found[-1] = Excerpt(f"{found[-1].text}\n\n{one.text}", found[-1].lines + one.lines)
        else:
            found.append(one)
    return found


def _lines(path: str, before: list[str], after: list[str], mask: Callable[[str], str]) -> Iterator[Line]:
    """The real lines are compared, so that one secret in place of another is still a change."""
    old, new = (mask("\n".join(side)).split("\n") for side in (before, after))
    opcodes, added = diff_lines(before, after), 0
    for place, (tag, old_start, old_end, start, end) in enumerate(opcodes):
        if tag == "equal":
            head = min(end, start + _CONTEXT) if place else start
            tail = max(head, end - _CONTEXT) if place < len(opcodes) - 1 else end
            yield from (Line(KEPT, new[at], path, at + 1) for at in range(start, head))
            if head < tail:
                yield Line(SKIPPED, "@", path)
            yield from (Line(KEPT, new[at], path, at + 1) for at in range(tail, end))
            continue
        yield from (Line(REMOVED, old[at], path, at + 1) for at in range(old_start, old_end))
        for at in range(start, end):
            added += 1
            yield Line(ADDED, new[at], path, at + 1, added)
