"""Provisional readings: what an agent assumed in order to go on, and the ways in which one ends."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gitledger.dates import parse_day, today
from gitledger.errors import BadInput, Refused
from gitledger.kinds.memory import entries
from gitledger.kinds.memory.decide import Recorded, Wording, add_decision
from gitledger.kinds.memory.model import IN_FORCE, WAITING, Reading
from gitledger.kinds.memory.questions import open_questions
from gitledger.kinds.memory.session import Session, clean, clean_line, next_number
from gitledger.ledger.canonical import Json
from gitledger.text import shortened

TWO_WAY = "two-way"
DOORS = (TWO_WAY, "one-way", "unsure")
_TITLE_LENGTH = 80
_ACTS = {
    "publishing": r"publish(?:es|ed|ing)?|deploy(?:s|ed|ing)?|tweet(?:ing)?|force[- ]push\w*|go(?:ing)? live"
    r"|(?:releas|ship|post|push|upload)\w* (?:\S+ ){0,4}(?:to|on) "
    r"(?:prod\w*|pypi|npm|main|customers|the public)"
    r"|опубликов\w+",
    "sending": r"send(?:s|ing)?|sent|e-?mail(?:ed|ing)|e-?mail (?:the|all|our|every)|отправ(?:ить|ка|ляем)",
    "spending": r"spend(?:s|ing)?|pay(?:s|ing)?|buy(?:s|ing)?|purchas(?:e|es|ing)|refund(?:ing)? (?:the|all)"
    r"|charg(?:e|ing) (?:the|all|customers)|оплат(?:ить|а)|купить",
    "deleting": r"delet(?:e|es|ed|ing|ion)|wip(?:e|es|ing)|purg(?:e|es|ing)|destroy(?:s|ing)?|rm -rf?"
    r"|drop(?:ping)? (?:\S+ ){0,3}(?:tables?|databases?)|удал(?:ить|ение|яем)",
    "a standing rule": r"standing rule|from now on",
}


class Assumption(NamedTuple):
    quote: str | None
    assumption: str | None
    cost: str | None
    expires: str | None  # A day, or a span such as `3d` or `2w`.
    work: str | None
    door: str | None


def add_reading(session: Session, given: Assumption) -> Json:
    fields = {
        "quote": clean(given.quote, "what the person said", "--quote WORDS"),
        "assumption": clean(given.assumption, "the assumption", "ASSUMPTION"),
        "cost": clean(given.cost, "the cost of being wrong", "--cost TEXT"),
        "work": clean_line(given.work, "the work that rests on it", "--work TEXT"),
    }
    expires = _expiry(clean_line(given.expires, "the expiry", "--expires DATE"))
    _need_two_way(session, fields["work"], given.door)
    session.need_voice("enter a reading")
    number = next_number(session.memory.readings)
    entry = session.add(entries.READING, number=number, ends=expires, expires=expires, **fields)
    session.commit(f"Assume A-{number:03}: {fields['assumption']}")
    return entry


def rely_on(session: Session, typed: str, work: str | None, door: str | None) -> Json:
    reading = _in_force(session, typed)
    work = clean_line(work, "the work that rests on it", "--work TEXT")
    if reading.is_expired:
        raise Refused(
            "reading-expired",
            f"{reading.id} expired after {reading['expires']}, and carries no more work",
            f"ask the person; then `git chg reading confirm {reading.id}` or `drop`",
        )
    _need_two_way(session, work, door)
    session.need_registered("rely on another's reading", unless_author_of=reading)
    entry = session.add(entries.RELIANCE, of=reading.hash, work=work)
    session.commit(f"Rely on {reading.id}: {work}")
    return entry


def confirm_reading(
    session: Session,
    typed: str,
    wording: Wording,
    supersedes: Sequence[str] = (),
    *,
    no_conflict: bool = False,
) -> Recorded:
    """Makes it a decision that quotes the person. The reading ends once that decision stands."""
    reading = _in_force(session, typed)
    for waiting in session.memory.waiting:
        if waiting["reading"] == reading.hash and waiting.verified:
            raise Refused(
                "already-waiting",
                f"{reading.id} is entered as {waiting.id}, which waits for a reviewer",
                f"git chg decision confirm {waiting.id}",
            )
    assumed = " ".join(reading["assumption"].split())
    wording = wording._replace(
        title=wording.title or shortened(assumed, _TITLE_LENGTH),
        text=wording.text or reading["assumption"],
        source=wording.source or f"user, confirming {reading.id}",
        quote=clean(wording.quote, "what the person said in confirming it", "--quote WORDS"),
        ai_proposed=True,
    )
    return add_decision(session, wording, supersedes, no_conflict=no_conflict, reading=reading)


def drop_reading(session: Session, typed: str, why: str | None, fixed: Sequence[str] = ()) -> Json:
    """Opens a question for each piece of work that rested on it and is not named in `fixed`."""
    reading = _in_force(session, typed)
    text = clean(why, "what the person said instead", "-m TEXT")
    mended = {" ".join(work.split()) for work in fixed}
    if unknown := sorted(mended.difference(reading.work)):
        fix = f"name one of: {'; '.join(reading.work)}"
        raise BadInput("unknown-work", f"'{unknown[0]}' does not rest on {reading.id}", fix)
    session.need_registered("drop another's reading", unless_author_of=reading)
    left = [work for work in dict.fromkeys(reading.work) if work not in mended]
    asked = f"was built on the dropped reading {reading.id}. What must be redone?"
    open_questions(session, [{"text": f"“{work}” {asked}", "about": reading.hash} for work in left])
    entry = session.add(entries.DROP, of=reading.hash, text=text, date=today(), fixed=sorted(mended))
    session.commit(f"Drop {reading.id}: {reading['assumption']}", text)
    return entry


def _in_force(session: Session, typed: str) -> Reading:
    reading = session.memory.reading(typed)
    if reading.status not in (IN_FORCE, WAITING):
        raise Refused("reading-ended", f"{reading.id} was {reading.status}", "git chg reading list --all")
    return reading


def _expiry(typed: str) -> str:
    if span := re.fullmatch(r"\+?([0-9]{1,3}) ?(d|days?|w|weeks?)", typed.lower()):
        days = int(span[1]) * (7 if span[2][0] == "w" else 1)
        return (date.fromisoformat(today()) + timedelta(days)).isoformat()
    return parse_day(typed)


def _need_two_way(session: Session, work: str, door: str | None) -> None:
    door = (door or "").strip().lower()
    if door and door not in DOORS:
        raise BadInput("bad-door", f"'{door}' is no kind of door", f"use {', '.join(DOORS)}")
    ask = "ask the person, and record their answer with `git chg decision add`"
    if act := _one_way_act(session, work):
        raise Refused("one-way-door", f"this work looks like {act}, which cannot rest on a reading", ask)
    if not door:
        message = "work that is not known to be cheap to undo cannot rest on a reading"
        raise Refused("one-way-door", message, f"add --door two-way if it is; otherwise {ask}")
    if door != TWO_WAY:
        raise Refused("one-way-door", "work that is or may be hard to undo cannot rest on a reading", ask)


def _one_way_act(session: Session, work: str) -> str:
    for act, pattern in _ACTS.items():
        # Not inside a file's or a function's name.
        if found := re.search(rf"(?i)(?<![\w/.])(?:{pattern})(?![\w/]|\.\w)", work):
            return f"{act} ('{found[0]}')"
    scope = session.write.ledger.state.scope()
    for word in re.findall(r"[\w./-]*[./][\w./-]*\w", work):
        if scope.governs(word.removeprefix("./")):
            return f"a standing rule ({word} is governed)"
    return ""
