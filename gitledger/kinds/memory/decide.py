"""Recording a decision, and a reviewer's answer to one that waits."""

from collections.abc import Sequence
from typing import NamedTuple

from gitledger.dates import parse_day, today
from gitledger.errors import BadInput, Refused
from gitledger.kinds.memory import entries
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import STANDING, SUPERSEDED, WAITING, Decision, Reading
from gitledger.kinds.memory.search import possible_conflicts
from gitledger.kinds.memory.session import Session, clean, clean_line, next_number
from gitledger.ledger.canonical import Json
from gitledger.ledger.schema import APPROVED, REJECTED


class Wording(NamedTuple):
    title: str
    text: str | None
    source: str | None
    quote: str | None = None
    ai_proposed: bool = False
    date: str | None = None


class PossibleConflict(Refused):
    def __init__(self, decisions: list[Decision]) -> None:
        named = "; ".join(f"{one.id} ({one['title']})" for one in decisions)
        super().__init__(
            "possible-conflict",
            f"this may contradict what stands: {named}",
            f"add --supersedes {decisions[0].id} if it replaces that, or --no-conflict if both hold",
        )
        self.decisions = decisions


class Recorded(NamedTuple):
    entry: Json
    decision: Decision
    related: list[Decision]  # Standing decisions on the same subject that it does not supersede.
    notes: list[str]


def add_decision(
    session: Session,
    wording: Wording,
    supersedes: Sequence[str] = (),
    *,
    no_conflict: bool = False,
    reading: Reading | None = None,
) -> Recorded:
    """A reviewer's stands once it is admitted. Anyone else's, and an agent's, needs a reviewer's word."""
    memory = session.memory
    title = clean_line(wording.title, "the title", "TITLE")
    source = clean_line(wording.source, "who decided", "--source WHO")
    text = clean(wording.text, "the decision's text", "-m TEXT")
    quote = clean(wording.quote, "the quotation", "--quote WORDS", required=False)
    date = parse_day(wording.date) if wording.date is not None else today()
    session.need_voice("enter a decision")
    older = [supersedable(memory.decision(typed)) for typed in supersedes]
    related = _related(memory, title, text, [one.hash for one in older], bool(no_conflict or older))
    entry = session.add(
        entries.DECISION,
        number=next_number(memory.decisions, [one for one in memory.decisions if one.confirmed_by]),
        title=title,
        text=text,
        source=source,
        date=date,
        quote=quote,
        ai_proposed=wording.ai_proposed,
        supersedes=sorted({one.hash for one in older}),
        no_conflict=[one.hash for one in related],
        reading=reading and reading.hash,
    )
    session.tell_of_flags(entry)
    verb = "Decide" if session.is_reviewer and not session.needs_admission else "Enter"
    session.commit(f"{verb} D-{entry['number']:03}: {title}", text)
    return Recorded(entry, _now(session, entry["entry_hash"]), related, session.notes)


def confirm_decision(
    session: Session, typed: str, supersedes: Sequence[str] = (), *, no_conflict: bool = False
) -> Recorded:
    memory = session.memory
    decision = _waiting(memory, typed)
    session.need_reviewer("confirm a decision")
    more = [memory.decision(name) for name in supersedes]
    older = [supersedable(one).hash for one in (*decision.supersedes, *more)]
    # The reviewer is shown again what the author set aside, and is asked only about what came since.
    related = _related(memory, decision["title"], decision["text"], older, answered=True)
    unseen = [one for one in related if one.hash not in decision.entry.get("no_conflict", ())]
    if unseen and not (no_conflict or more):
        raise PossibleConflict(unseen)
    entry = session.add(
        entries.CONFIRMATION,
        of=decision.hash,
        supersedes=sorted({one.hash for one in more}),
        no_conflict=[one.hash for one in related],
    )
    session.answer_proposal(decision, APPROVED, f"Confirm {decision.id}.")
    session.tell_of_flags(decision.entry)
    session.commit(f"Confirm {decision.id}: {decision['title']}")
    return Recorded(entry, _now(session, decision.hash), related, session.notes)


def decline_decision(session: Session, typed: str, why: str | None) -> Recorded:
    decision = _waiting(session.memory, typed)
    if decision.key != session.write.identity.public_key:
        session.need_reviewer("decline another's entry")
    entry = session.add(entries.DECLINE, of=decision.hash, text=clean(why, "the reason", "-m WHY"))
    session.answer_proposal(decision, REJECTED, entry["text"])
    session.commit(f"Decline {decision.id}: {decision['title']}", entry["text"])
    return Recorded(entry, _now(session, decision.hash), [], session.notes)


def supersedable(decision: Decision) -> Decision:
    if decision.status == SUPERSEDED:
        successor = decision.superseded_by[-1].id
        raise BadInput(
            "already-superseded",
            f"{decision.id} is already superseded by {successor}",
            f"see `git chg decision show {successor}`, and supersede what stands",
        )
    if decision.status != STANDING:
        raise BadInput(
            "not-standing", f"{decision.id} is {decision.status}, and never stood", "git chg decision list"
        )
    return decision


def _related(memory: Memory, title: str, text: str, older: Sequence[str], answered: bool) -> list[Decision]:
    related = possible_conflicts([one for one in memory.standing if one.hash not in older], title, text)
    if related and not answered:
        raise PossibleConflict(related)
    return related


def _waiting(memory: Memory, typed: str) -> Decision:
    decision = memory.decision(typed)
    if decision.status != WAITING:
        raise Refused(
            "not-waiting",
            f"{decision.id} is {decision.status}, and waits for nobody",
            "git chg decision list",
        )
    return decision


def _now(session: Session, entry_hash: str) -> Decision:
    return next(one for one in session.memory.decisions if one.hash == entry_hash)
