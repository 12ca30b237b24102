"""The structure of a Markdown file, from a CommonMark parser. Lines count from 1."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple

from gitledger.formats.frontmatter import blank_lines, frontmatter

# The parser is linear, but a crafted file gives an event for each byte. What lies beyond is plain prose.
_MAX_BYTES = 4 * 1024 * 1024
_MAX_EVENTS = 400_000
MAX_COMMENTS = 20_000
_MARKDOWN_NAME = re.compile(r"(?i)(?:\.(?:md|mdc|mdx|markdown|txt|prompty?|\w*rules[\w-]*)|(?:^|/)[^./]+)$")


class Fence(NamedTuple):
    language: str  # Lower case; empty when none is given or the block is indented.
    text: str
    line: int  # The first line of code.
    end_line: int  # The last line of code.


class Inline(NamedTuple):
    """A comment, a code span or a heading."""

    text: str
    line: int
    end_line: int


class Link(NamedTuple):
    target: str
    line: int
    is_image: bool


def is_markdown(path: str, text: str = "") -> bool:
    return bool(_MARKDOWN_NAME.search(path[-300:])) and not text.startswith("#!")


class Markdown:
    """`frontmatter`, `fences`, `comments`, `code_spans`, `headings` and `links`, each in order."""

    def __init__(self, text: str) -> None:
        self.frontmatter = frontmatter(text)
        self.fences: list[Fence] = []
        self.comments: list[Inline] = []
        self.links: list[Link] = []
        self._headings: list[tuple[int, int]] = []
        self._code_spans: list[tuple[str, int, int]] = []
        body = blank_lines(text, self.frontmatter.end_line) if self.frontmatter else text
        self._source = body[:_MAX_BYTES].encode("utf-8", "replace")
        self._line_ends = list(accumulate(len(line) + 1 for line in self._source.split(b"\n")))
        self._read(self._source.decode())

    @cached_property
    def code_spans(self) -> list[Inline]:
        return [Inline(code, self._line(start), self._line(end - 1)) for code, start, end in self._code_spans]

    @cached_property
    def headings(self) -> list[Inline]:
        return [self._inline(start, end) for start, end in self._headings]

    def fence_at(self, line: int) -> Fence | None:
        place = bisect_right(self.fences, line, key=lambda fence: fence.line) - 1
        return self.fences[place] if place >= 0 and line <= self.fences[place].end_line else None

    def _read(self, body: str) -> None:
        import pyromark

        events: Any = islice(pyromark.events_with_range(body, merge_text=True), _MAX_EVENTS)
        for event, where in events:
            if type(event) is not dict or "Text" in event or "End" in event:
                continue
            if "Code" in event:
                self._code_spans.append((event["Code"], where["start"], where["end"]))
            elif (tag := event.get("Start")) == "HtmlBlock" or "InlineHtml" in event:
                self._add_comments(where["start"], where["end"])
            elif type(tag) is dict:
                self._add_element(tag, where["start"], where["end"], events)
        if "]:" in body:
            self._add_definitions(pyromark.reference_definitions(body))

    def _add_element(self, tag: dict[str, Any], start: int, end: int, events: Any) -> None:
        if "Heading" in tag:
            self._headings.append((start, end))
        elif target := tag.get("Link") or tag.get("Image"):
            self.links.append(Link(target["dest_url"], self._line(start), "Image" in tag))
        elif block := tag.get("CodeBlock"):
            code = ""
            for event, _ in events:
                if "Text" not in event:
                    break
                code += event["Text"]
            fenced = block != "Indented"
            language = "".join(block["Fenced"].lower().split()[:1]) if fenced else ""
            first = self._line(start) + fenced
            self.fences.append(Fence(language, code, first, first + code.count("\n", 0, -1) - (not code)))

    def _add_comments(self, start: int, end: int) -> None:
        while len(self.comments) < MAX_COMMENTS and (start := self._source.find(b"<!--", start, end)) >= 0:
            close = self._source.find(b"-->", start + 2, end)
            stop = end if close < 0 else close
            self.comments.append(self._inline(start + 4, max(stop, start + 4), closed=close >= 0))
            start = stop + 1

    def _add_definitions(self, definitions: dict[str, Any]) -> None:
        """`[//]: # (text)` is never rendered, which makes it Markdown's own kind of comment."""
        for definition in definitions.values():
            if definition["title"] and definition["dest"] in ("#", ""):
                span = definition["span"]
                lines = self._line(span["start"]), self._line(span["end"] - 1)
                self.comments.append(Inline(definition["title"], *lines))
        self.comments.sort(key=lambda comment: comment.line)

    def _inline(self, start: int, end: int, closed: bool = False) -> Inline:
        text = self._source[start:end].decode("utf-8", "replace")
        return Inline(text, self._line(start), self._line(end if closed else max(start, end - 1)))

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1
