"""What an agent reads at the start of every conversation."""

from collections.abc import Iterator

from gitledger.changes.query import is_too_late
from gitledger.gate.objections import objections_to
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Item
from gitledger.ledger.canonical import Json
from gitledger.text import shortened, visible

LIMIT = 8000
# Tried in turn until the brief fits: the room for one text, and the most lines in a section.
_SIZES = [(2000, None), (400, None), (160, None), (0, None), *((0, most) for most in (120, 60, 30, 15, 5, 1))]
_LINE = 160


def memory_for_agents(ledger: Ledger) -> Memory:
    """Without what was admitted here although a reviewer objects to it on another fetched branch."""
    admissions = filter(None, map(ledger.view.get, set(ledger.state.admitted.values())))
    opposed = {
        admission.hash
        for admission in admissions
        for objection in objections_to(admission, ledger.everywhere, ledger.trust)
        if not is_too_late(ledger, objection, admission)
    }
    return Memory(ledger.view, opposed)


def brief(memory: Memory, limit: int = LIMIT) -> str:
    """Plain text within `limit` characters, which says what it left out. Empty if there is nothing."""
    for room, most in _SIZES:
        text = "".join(line + "\n" for line in _lines(memory, room, most))
        if len(text) <= limit:
            break
    return text


def brief_json(memory: Memory) -> Json:
    return {
        "decisions": [one.to_json() for one in memory.standing],
        "questions": [one.to_json() for one in memory.open_questions],
        "due": [one.to_json() for one in memory.due],
        "waiting": [one.id for one in memory.waiting],
        "unswept": [one.id for one in memory.unswept],
    }


def _lines(memory: Memory, room: int, most: int | None) -> Iterator[str]:
    width = max(room, _LINE)
    decisions = [
        f"{one.id} {_cut(one['title'], width)}"
        + (f": {_cut(one['text'], room)}" if room and one["text"] else "")
        for one in memory.standing
    ]
    readings = [_said(one, f"({one.due}) assumed: {_cut(one['assumption'], width)}") for one in memory.due]
    questions = [_said(one, _cut(one["text"], width)) for one in memory.open_questions]
    sections = (
        ("Standing decisions. Follow them; if you disagree, say so once.", decisions, "decision list"),
        ("Open questions.", questions, "question list"),
        ("Readings that are due. Ask about them together, at the next pause.", readings, "reading due"),
        ("Not decided yet: these wait for a reviewer.", [one.id for one in memory.waiting], "decision list"),
        ("Not swept yet: git chg decision sweep ID.", [one.id for one in memory.unswept], "status"),
    )
    for title, lines, command in sections:
        if lines:
            shown = lines[-most:] if most else lines
            yield title
            yield from (f"- {line}" for line in shown)
            if len(shown) < len(lines):
                yield f"- and {len(lines) - len(shown):,} older ones: git chg {command}"
    if any(len(one["text"]) > room for one in memory.standing):
        yield "Some texts are left out or cut short: git chg decision show ID, or git chg decision why WORDS."


def _said(item: Item, words: str) -> str:
    """A stranger's words are not put before an agent unasked."""
    return f"{item.id} {words if item.verified else '(from an unregistered key, not shown)'}"


def _cut(text: str, room: int) -> str:
    return shortened(visible(" ".join(text.split())), room)
