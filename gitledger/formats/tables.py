"""Writing Markdown tables and code spans."""

import re
from collections.abc import Iterable, Sequence

from gitledger.text import markdown_text, visible

_BARE_BAR = re.compile(r"(?<!\\)\|")


def text_table(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """The lines of a table whose cells are anyone's text, which stays text."""
    return table(headings, (map(markdown_text, row) for row in rows))


def table(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """The lines of a table whose cells are each one line of Markdown. A bar never ends a cell."""
    return [_row(headings), "|---" * len(headings) + "|", *map(_row, rows)]


def code_span(text: str) -> str:
    """In a code span a host is no link and `@name` pings nobody. Nothing can end the span or the cell."""
    safe = visible(text).replace("`", "<U+0060>").replace("|", "<U+007C>")
    return f"`{safe}`" if safe.strip() else ""


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(_BARE_BAR.sub(r"\\|", cell) for cell in cells) + " |"
