"""What a review package shows: each document's statements, with their marks and stories."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitledger.formats.words import word_diff
from gitledger.git.view import View
from gitledger.kinds.journal.marks import NEW, Handoff, Marked, latest_handoff, marks_since_handoff
from gitledger.kinds.journal.recording import Document
from gitledger.kinds.journal.rows import CHANGED, EDITS, REMOVED, Row, item_and_parents, oldest_first

MARK_ORDER = (NEW, CHANGED, REMOVED)
_LABELS = {"comment": "Your comment", "answer": "Our answer", "audit": "Checked"}


class Note(NamedTuple):
    kind: str
    label: str
    day: str
    text: str


class Shown(NamedTuple):
    """A statement, or without an item the text between statements."""

    item: str
    mark: str
    runs: list[tuple[str, str]]
    notes: list[Note]
    level: int = 0  # Of the heading that its first line is.


class Chapter(NamedTuple):
    title: str
    since: Handoff | None
    shown: list[Shown]

    @property
    def summary(self) -> str:
        counts = Counter(one.mark for one in self.shown if one.item)
        tally = ", ".join(
            f"{counts[mark]:,} {mark or 'unchanged'}" for mark in (*MARK_ORDER, "") if counts[mark]
        )
        start = f"Since the package of {self.since.day}" if self.since else "First review"
        return f"{start}: {tally or 'no statements'}."


def chapters(view: View, rows: Sequence[Row], documents: Iterable[Document]) -> list[Chapter]:
    marks = marks_since_handoff(view, rows)
    return [
        _chapter(document, rows, {mark.item.lower(): mark for mark in marks if mark.doc == document.name})
        for document in documents
    ]


def _chapter(document: Document, rows: Sequence[Row], marks: dict[str, Marked]) -> Chapter:
    parts, title = document.parts, document.name
    if parts and parts[0].first.level == 1 and not parts[0].item:
        title, parts = parts[0].text, parts[1:]
    removed = {key: mark for key, mark in marks.items() if mark.mark == REMOVED}
    notes = _notes(document.name, {*document.statements, *removed}, rows)
    shown = []
    for part in parts:
        key = part.item.lower()
        mark = marks.get(key)
        runs = word_diff(mark.was, part.text) if mark and mark.was else [("=", part.text)]
        shown.append(Shown(part.item, mark.mark if mark else "", runs, notes.get(key, []), part.first.level))
    if removed:
        shown.append(Shown("", "", [("=", "Removed statements")], [], 2))
    shown += [
        Shown(one.item, REMOVED, [("-", one.was or "")], notes.get(key, [])) for key, one in removed.items()
    ]
    return Chapter(title, latest_handoff(rows, document.name), shown)


def _notes(doc: str, statements: set[str], rows: Sequence[Row]) -> dict[str, list[Note]]:
    """A row about a sub-item that the document does not set apart goes with the statement above it."""
    homes = {(row.doc, row.item.lower().partition(".")[0]) for row in rows if row.kind in EDITS}
    notes: dict[str, list[Note]] = {}
    for row in sorted(rows, key=oldest_first):
        names = item_and_parents(row.item)
        owner = next((name for name in reversed(names) if name in statements), None)
        belongs_elsewhere = row.doc != doc and (row.doc, names[0]) in homes
        text = row.text("why") if row.kind in EDITS else row.words
        if owner and text and not row.is_internal and not belongs_elsewhere:
            label = _LABELS.get(row.kind, f"Why it was {row.kind}")
            label += "" if owner == names[-1] else f" ({row.item})"
            notes.setdefault(owner, []).append(Note(row.kind, label, row.day, text))
    return notes
