"""Recording what an agent assumed, resting work on it, and ending it."""

from collections.abc import Sequence
from pathlib import Path

from gitledger.actions.memory.session import Written, memory_session, written
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory import readings
from gitledger.kinds.memory.decide import Recorded, Wording
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import IN_FORCE, WAITING, Reading
from gitledger.kinds.memory.readings import Assumption


def add(folder: Path | None, assumption: Assumption, *, agent: str | None = None) -> Written:
    with memory_session(folder, agent) as session:
        return written(session, readings.add_reading(session, assumption))


def rely(
    folder: Path | None, reading_id: str, work: str | None, door: str | None, *, agent: str | None = None
) -> Written:
    with memory_session(folder, agent) as session:
        return written(session, readings.rely_on(session, reading_id, work, door))


def confirm(
    folder: Path | None,
    reading_id: str,
    wording: Wording,
    supersedes: Sequence[str] = (),
    *,
    no_conflict: bool = False,
    agent: str | None = None,
) -> Recorded:
    with memory_session(folder, agent) as session:
        return readings.confirm_reading(session, reading_id, wording, supersedes, no_conflict=no_conflict)


def drop(
    folder: Path | None,
    reading_id: str,
    why: str | None,
    fixed: Sequence[str] = (),
    *,
    agent: str | None = None,
) -> Written:
    """The result's questions are those about the work that rested on it."""
    with memory_session(folder, agent) as session:
        entry = readings.drop_reading(session, reading_id, why, fixed)
    questions = [one for one in session.memory.open_questions if one["about"] == entry["of"]]
    return written(session, entry)._replace(questions=questions)


def due(folder: Path | None) -> list[Reading]:
    return Memory(Ledger.open(folder).view).due


def list_readings(folder: Path | None, *, ended: bool = False) -> list[Reading]:
    memory = Memory(Ledger.open(folder).view)
    return [one for one in memory.readings if ended or one.status in (IN_FORCE, WAITING)]
