"""The write that decisions, questions and readings share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.writing import writing
from gitledger.kinds.memory.model import Question, Reading
from gitledger.kinds.memory.session import Session
from gitledger.ledger.canonical import Json


class Written(NamedTuple):
    """An entry, and the reading or the question that it opens or is about, as the entry leaves it."""

    entry: Json
    readings: list[Reading]
    questions: list[Question]
    notes: list[str]


@contextmanager
def memory_session(folder: Path | None, agent: str | None) -> Iterator[Session]:
    with writing(folder) as write:
        yield Session(write, agent)


def written(session: Session, entry: Json) -> Written:
    subject, memory = entry.get("of", entry["entry_hash"]), session.memory
    readings = [one for one in memory.readings if one.hash == subject]
    return Written(entry, readings, [one for one in memory.questions if one.hash == subject], session.notes)
