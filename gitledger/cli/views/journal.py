"""Journal rows and marks in the terminal."""

from collections.abc import Iterable, Sequence

from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.kinds.journal.marks import Marked
from gitledger.kinds.journal.rows import EDITS, Row
from gitledger.text import plural

_STYLES = {"added": "green", "new": "green", "changed": "yellow", "removed": "red"}
_DETAILS = ("id", "was", "now", "why", "source", "task", "decision", "release", "by")
_ROWS_TO_REPEAT = 20


def print_rows(rows: Sequence[Row], as_json: bool, when_none: str) -> None:
    if as_json:
        emit_json([row.to_json() for row in rows])
        return
    for row in rows:
        _print_heading(row)
        for name in _DETAILS:
            _print_field("says" if name == "now" and row.kind not in EDITS else name, row.text(name))
    if not rows:
        say(when_none)


def print_added(rows: Sequence[Row], as_json: bool) -> None:
    if as_json:
        emit_json([row.to_json() for row in rows])
        return
    for row in rows if len(rows) <= _ROWS_TO_REPEAT else ():
        _print_heading(row)
    say(f"Recorded {plural(len(rows), 'row')}." if rows else "The journal is up to date.")


def print_marks(marks: Sequence[Marked], as_json: bool) -> None:
    if as_json:
        emit_json([mark._asdict() for mark in marks])
        return
    for mark in marks:
        say(
            Styled(mark.item, "bold"),
            "  ",
            Styled(mark.mark, _STYLES[mark.mark]),
            f"  {mark.date}  {mark.doc}",
        )
        _print_field("was", mark.was or "")
        _print_field("now", mark.now or "")
    if not marks:
        say("No statement has changed.")


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(Styled("note: ", "yellow"), note)


def _print_heading(row: Row) -> None:
    origin = row.origin
    remarks = [
        origin.author + ("" if origin.verified else " (unverified key)"),
        f"agent {origin.agent}" if origin.agent else "",
        "internal" if row.is_internal else "a failure that the client saw" if row.is_failure else "",
    ]
    kind, about = Styled(row.kind, _STYLES.get(row.kind, "")), Styled(", ".join(filter(None, remarks)), "dim")
    say(f"{row.day}  ", Styled(row.item, "bold"), "  ", kind, f"  {row.doc}  ", about)


def _print_field(name: str, text: str) -> None:
    for number, line in enumerate(text.split("\n") if text else ()):
        say(Styled(f"    {'' if number else name + ':':<10}", "dim"), line)
