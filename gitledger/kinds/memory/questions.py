"""Opening and closing questions."""

from collections.abc import Sequence

from gitledger.dates import today
from gitledger.errors import BadInput, Refused
from gitledger.kinds.memory import entries
from gitledger.kinds.memory.session import Session, clean, next_number
from gitledger.ledger.canonical import Json


def add_question(session: Session, text: str) -> Json:
    session.need_voice("open a question")
    (entry,) = open_questions(session, [{"text": clean(text, "the question", "TEXT")}])
    session.commit(f"Open Q-{entry['number']:03}: {entry['text']}")
    return entry


def open_questions(session: Session, questions: Sequence[Json]) -> list[Json]:
    taken = {one.number for one in session.memory.questions}
    number, added = next_number(session.memory.questions), []
    for fields in questions:
        while number in taken:
            number += 1
        taken.add(number)
        added.append(session.add(entries.QUESTION, number=number, date=today(), **fields))
    return added


def close_question(session: Session, typed: str, decision_id: str | None, finding: str | None) -> Json:
    question = session.memory.question(typed)
    decision = session.memory.decision(decision_id) if decision_id else None
    text = clean(finding, "what answered it", "--decision D-xxx, or -m FINDING", required=not decision)
    if not question.is_open:
        raise Refused("already-closed", f"{question.id} is closed already", "git chg question list --all")
    if decision and not decision.confirmed_by:
        raise BadInput(
            "not-standing",
            f"{decision.id} is {decision.status}, and so answers nothing",
            f"git chg decision confirm {decision.id}",
        )
    session.need_registered("close another's question", unless_author_of=question)
    entry = session.add(
        entries.CLOSURE, of=question.hash, date=today(), decision=decision and decision.hash, text=text
    )
    session.commit(f"Close {question.id}: {question['text']}", text)
    return entry
