"""Printing. Whatever passes through here is made visible, so no caller can leak an escape sequence."""

import io
import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import NamedTuple, TextIO, TypeVar

from gitledger.cli.terminal import markers, screen
from gitledger.text import level_in_words, visible

_ANSI = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "alarm": "1;31"}
_ANSI |= {"removed": "7;31", "added": "7;32"}
_MARKED = ("removed", "added")
_LEAST_ROOM = 16
_RISK_STYLES = {"critical": "alarm", "high": "red", "medium": "yellow", "low": "cyan", "none": "dim"}
_STATUS_STYLES = {"approved": "green", "rejected": "red", "needs_changes": "yellow", "proposed": "cyan"}


class Styled(NamedTuple):
    text: str
    style: str


Part = str | Styled
Item = TypeVar("Item")


def risk(level: str) -> Styled:
    return Styled(level_in_words(level), _RISK_STYLES.get(level, "dim"))


def status_word(status: str) -> Styled:
    return Styled(status, _STATUS_STYLES.get(status, "dim"))


def say(*parts: Part) -> None:
    """One line on standard output. The terminal wraps it, so that an id or a command can be copied whole."""
    if isinstance(sys.stdout, _Screenful):
        folded((), parts, "  ")
    else:
        _write_line(sys.stdout, parts)


def tell(*parts: Part) -> None:
    """One line on standard error, for what is not the command's data."""
    _write_line(sys.stderr, parts)


def plain(*parts: Part) -> str:
    """A line as it would be said in a pipe."""
    return "".join(_render(part, False) for part in parts)


def folded(lead: Sequence[Part], parts: Sequence[Part], margin: str | None = None) -> None:
    """A line that on a screen is broken to fit, and carries on behind `margin` or a blank as wide as `lead`.

    Left to the terminal, somebody's long line could put words of its own at the left edge.
    """
    if not screen.is_screen(sys.stdout):
        _write_line(sys.stdout, [*lead, *parts])
        return
    indent = sum(width_of(part.text) for part in _shown(lead))
    margin = " " * indent if margin is None else margin
    columns = screen.size()[0]
    for number, row in enumerate(_rows(_shown(parts), columns - indent, columns - len(margin))):
        _write_line(sys.stdout, [*([margin] if number else lead), *row])
        if any(part.style in _MARKED for part in row) and not screen.is_coloured(sys.stdout):
            marks = "".join(("~" if part.style in _MARKED else " ") * width_of(part.text) for part in row)
            _write_line(sys.stdout, [" " * (len(margin) if number else indent), marks.rstrip()])


def paragraph(text: str, indent: str = "    ") -> None:
    """Somebody's lines of text, indented so that none can pass for ours."""
    for line in text.split("\n"):
        folded([indent], [line])


def print_some(
    items: Sequence[Item],
    print_one: Callable[[Item], None],
    limit: int = 20,
    rest: str = "  ... and {:,} more",
    out: Callable[..., None] = say,
) -> None:
    """The first few items, and then a line that counts the others."""
    for item in items[:limit]:
        print_one(item)
    if len(items) > limit:
        out(rest.format(len(items) - limit))


def table(rows: Iterable[Sequence[Part]]) -> None:
    """Aligned columns. Put free text last: that column is not padded, and on a screen it is folded."""
    cells = [_shown(row) for row in rows]
    widths = [max(width_of(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    start = sum(widths[:-1]) + 2 * len(widths[:-1])
    cramped = screen.is_screen(sys.stdout) and start + min([*widths[-1:], _LEAST_ROOM]) > screen.size()[0]
    for row in cells:
        line: list[Part] = []
        for cell, width in zip(row[:-1], widths, strict=False):
            line += [cell, " " * (2 if cramped else width - width_of(cell.text) + 2)]
        if cramped:
            folded((), [*line, row[-1]], "    ")
        else:
            folded(line, row[-1:])


@contextmanager
def captured() -> Iterator[list[str]]:
    """Gathers what is said as rows of the screen, none too wide, for the caller to show."""
    rows: list[str] = []
    with redirect_stdout(_Screenful()) as buffer:
        yield rows
    rows += buffer.getvalue().split("\n")[:-1]


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def emit_json(data: object) -> None:
    """One line of JSON, in ASCII so that it is as safe on a terminal as in a pipe."""
    sys.stdout.write(markers.defused_json(json.dumps(data)) + "\n")


def emit_document(text: str) -> None:
    """Markdown, YAML or CSV whose renderer has already escaped the users' text in it."""
    screen.progress.erase()
    screen.pager.start()
    sys.stdout.write(safe_for_ci(text if text.endswith("\n") else text + "\n"))


def safe_for_ci(document: str) -> str:
    """Another program may read a document, so it is altered only where a CI runner might obey it."""
    if not markers.output_may_be_a_log() or (safe := markers.defused(document)) == document:
        return document
    tell("note: text that a CI runner would obey is spelt out; redirect to a file for the exact text")
    return safe


class _Screenful(io.StringIO):
    def isatty(self) -> bool:
        return True


def _shown(parts: Iterable[Part]) -> list[Styled]:
    """A tab has no width of its own, so on a screen it is spelt as an arrow."""
    tab = "→   " if screen.is_screen(sys.stdout) else "\t"
    styled = (part if isinstance(part, Styled) else Styled(part, "") for part in parts)
    return [Styled(visible(text).replace("\t", tab), style) for text, style in styled]


def _rows(parts: list[Styled], first: int, later: int) -> Iterator[list[Styled]]:
    """Breaks after a space where there is one near. No character is dropped."""
    text, pending = "".join(part.text for part in parts), parts[::-1]
    start, room, used = 0, first, 0
    while True:
        end = _break_at(text, start, max(room, 2))
        row = []
        while start < end:
            piece = pending[-1].text[used : used + end - start]
            row.append(Styled(piece, pending[-1].style))
            start, used = start + len(piece), used + len(piece)
            if used == len(pending[-1].text):
                pending.pop()
                used = 0
        yield row
        if end == len(text):
            return
        room = later


def _break_at(text: str, start: int, room: int) -> int:
    end = min(start + room, len(text))
    while (excess := width_of(text[start:end]) - room) > 0:
        end -= (excess + 1) // 2
    if end == len(text):
        return end
    return text.rfind(" ", start + (end - start) // 3, end) + 1 or end


def _cells(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _write_line(stream: TextIO, parts: Sequence[Part]) -> None:
    screen.progress.erase()
    if stream is sys.stdout:
        screen.pager.start()
        stream = sys.stdout
    line = markers.defused(text := plain(*parts))
    if line == text and screen.is_coloured(stream):
        line = "".join(_render(part, True) for part in parts)
    stream.write(line + "\n")


def _render(part: Part, coloured: bool) -> str:
    if isinstance(part, str):
        return visible(part)
    text = visible(part.text)
    return f"\x1b[{_ANSI[part.style]}m{text}\x1b[0m" if coloured and part.style else text
