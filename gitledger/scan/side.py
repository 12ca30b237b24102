"""One side of an edit as the rules read it, and what they report about it."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from gitledger.formats.markdown import Fence, Markdown
from gitledger.scan.normalise import fold, fold_lines

_LIST_ITEM = re.compile(r"[ \t>]*(?:[-*+•|]|\d{1,3}[.)])[ \t]")
_LOOK_BACK = 30


class Hit(NamedTuple):
    rule: str
    at: int | None  # The index of the line; None for the whole file.
    severity: str | None = None  # Where context lowers it.
    reason: str | None = None
    removed: bool = False  # The line is one of the old file.


class EditSide:
    def __init__(self, lines: list[str], changed: list[int], is_prose: bool) -> None:
        self.lines = lines
        self.changed = changed  # The indexes of the added lines, or of the removed ones.
        self.is_prose = is_prose
        self._lead_ins: dict[int, int | None] = {}

    @cached_property
    def changed_set(self) -> frozenset[int]:
        return frozenset(self.changed)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def folded_text(self) -> bytes:
        return fold_lines(self.lines)

    @cached_property
    def changed_text(self) -> str:
        return "\n".join([self.lines[index] for index in self.changed])

    @cached_property
    def markdown(self) -> Markdown:
        # A lone carriage return ends a line for the parser, and not for git.
        return Markdown(self.text.replace("\r", " ") + "\n" if self.is_prose else "")

    @cached_property
    def _may_have_comments(self) -> bool:
        return self.is_prose and ("<!--" in self.text or "]: #" in self.text or "]: <>" in self.text)

    def fence_at(self, index: int) -> Fence | None:
        return self.markdown.fence_at(index + 1) if self.is_prose else None

    def comments(self) -> list[tuple[str, range]]:
        """Each comment's text, and the indexes of its lines."""
        found = self.markdown.comments if self._may_have_comments else []
        return [(comment.text, range(comment.line - 1, comment.end_line)) for comment in found]

    def may_have_changed_comment(self) -> bool:
        """Told without parsing."""
        if not self._may_have_comments:
            return False
        index = 0
        for outside, inside in re.findall(r"(?s)(.*?)(<!--.*?(?:-->|\Z)|\]: [#<][^\n]*|\Z)", self.text):
            index += outside.count("\n")
            if inside and self.first_changed(range(index, index + inside.count("\n") + 1)) is not None:
                return True
            index += inside.count("\n")
        return False

    def first_changed(self, indexes: range) -> int | None:
        place = bisect_left(self.changed, indexes.start)
        return self.changed[place] if place < len(self.changed) and self.changed[place] in indexes else None

    def in_front_matter(self, index: int) -> bool:
        return self.lines[0] == "---" and "---" not in self.lines[1 : index + 1]

    def runs_on(self, index: int) -> bool:
        """Whether this line and the next may be one paragraph or one item of a list."""
        if not 0 <= index < len(self.lines) - 1:
            return False
        line, following = self.lines[index : index + 2]
        return (
            bool(line and following)
            and not _LIST_ITEM.match(following)
            and "#" not in (line[0], following[0])
        )

    def lead_in(self, index: int) -> int | None:
        """The line that introduces the list, table or code block that this line is in."""
        fence = self.fence_at(index)
        if fence:
            above = range(fence.line - 2, max(fence.line - 6, -1), -1)
            texts = ((at, self.lines[at].lstrip()) for at in above)
            return next((at for at, text in texts if text and not text.startswith(("```", "~~~"))), None)
        return self.list_lead_in(index)

    def list_lead_in(self, index: int) -> int | None:
        if not _LIST_ITEM.match(self.lines[index]):
            return None
        depth, found = _indent(self.lines[index]), None
        for at in range(index - 1, max(index - _LOOK_BACK, -1), -1):
            line = self.lines[at]
            if not line or (indent := _indent(line)) > depth:
                continue
            if indent < depth or at in self._lead_ins or not _LIST_ITEM.match(line):
                found = at if indent < depth else self._lead_ins.get(at, at)
                break
        self._lead_ins[index] = found
        return found

    def table_head(self, index: int) -> bytes:
        rows = takewhile(
            lambda at: self.lines[at].startswith("|"), range(index, max(index - _LOOK_BACK, -1), -1)
        )
        return self.folded(min(rows, default=None))

    def folded(self, index: int | None) -> bytes:
        return b"" if index is None else fold(self.lines[index][-600:])


def _indent(line: str) -> int:
    head = line[:40]
    return len(head) - len(head.lstrip())
