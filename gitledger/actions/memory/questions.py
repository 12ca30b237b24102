"""Opening, closing and listing questions."""

from pathlib import Path

from gitledger.actions.memory.session import Written, memory_session, written
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Question
from gitledger.kinds.memory.questions import add_question, close_question


def add(folder: Path | None, text: str, *, agent: str | None = None) -> Written:
    with memory_session(folder, agent) as session:
        return written(session, add_question(session, text))


def close(
    folder: Path | None,
    question_id: str,
    *,
    decision_id: str | None = None,
    finding: str | None = None,
    agent: str | None = None,
) -> Written:
    with memory_session(folder, agent) as session:
        return written(session, close_question(session, question_id, decision_id, finding))


def list_questions(folder: Path | None, *, closed: bool = False) -> list[Question]:
    memory = Memory(Ledger.open(folder).view)
    return [one for one in memory.questions if closed or one.is_open]
