"""Decisions, questions and readings."""

from collections.abc import Iterable, Sequence

from gitledger.actions.memory.decisions import Listed, Recalled, Swept
from gitledger.actions.memory.session import Written
from gitledger.cli.terminal.output import Styled, emit_document, folded, paragraph, say, table
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View
from gitledger.kinds.memory.brief import brief, brief_json
from gitledger.kinds.memory.decide import Recorded
from gitledger.kinds.memory.model import STANDING, WAITING, Decision, Item, Question, Reading
from gitledger.kinds.memory.render import AI_PROPOSED
from gitledger.kinds.memory.search import Match
from gitledger.kinds.memory.sweep import Survey
from gitledger.text import plural

_STYLES = {STANDING: "green", WAITING: "yellow"}


def brief_within(limit: int) -> View[Recalled]:
    def print_brief(recalled: Recalled) -> None:
        emit_document(brief(recalled.memory, limit) or "No standing decision, open question or due reading.")

    return View(print_brief, lambda one: brief_json(one.memory), notes=lambda one: print_notes(one.notes))


def _print_listed(listed: Listed) -> None:
    if listed.decisions:
        _print_decisions(listed.decisions)
    else:
        say("There is no decision yet. Next: git chg decision add TITLE -m TEXT --source WHO")


def _print_matches(matches: Sequence[Match]) -> None:
    for decision, _ in matches:
        _print_decisions([decision])
        paragraph(decision["text"])
        for successor in decision.superseded_by:
            folded([f"  → superseded by {successor.id}: "], [successor["title"]])
    if not matches:
        say("No decision has those words. Try others, or: git chg decision list")


def _print_decisions(decisions: Iterable[Decision]) -> None:
    table((Styled(one.id, "bold"), _status(one), one["date"], one["title"]) for one in decisions)


def _print_decision(decision: Decision) -> None:
    folded([Styled(decision.id, "bold"), "  ", _status(decision), "  "], [decision["title"]])
    verb = "imported" if decision.entry.get("imported") else "entered"
    facts = {
        "date": decision["date"],
        "source": decision["source"],
        "origin": AI_PROPOSED if decision.entry.get("ai_proposed") and decision.confirmed_by else "",
        f"{verb} by": _writer(decision),
        "signed by": decision.confirmed_by,
        "declined by": "" if decision.confirmed_by else decision.declined_by,
        "supersedes": ", ".join(one.id for one in decision.supersedes),
        "superseded by": ", ".join(f"{one.id} ({one['date']})" for one in decision.superseded_by),
        "entry": decision.hash,
    }
    table(("", Styled(name, "dim"), value) for name, value in facts.items() if value)
    say()
    paragraph(decision["text"])
    if decision["quote"]:
        paragraph(decision["quote"], "    > ")
    for sweep in decision.sweeps:
        left = f" → {', '.join(one.id for one in sweep.questions)}" if sweep.questions else ""
        folded(["  sweep: "], [f"{sweep.entry['text']} ({sweep.entry.get('date', 'no date')}){left}"])
    _print_next(decision)


def _print_recorded(recorded: Recorded) -> None:
    decision = recorded.decision
    _print_decisions([decision])
    for old in decision.supersedes if decision.confirmed_by else ():
        say(f"It supersedes {old.id}.")
    if recorded.related:
        say("On the same subject, and still standing:")
        _print_decisions(recorded.related)
    _print_next(decision)


def _print_survey(found: Survey) -> None:
    _note_unread(found)
    table((Styled(f"{place.path}:{place.line}", "yellow"), place.text) for place in found.left)
    say(f"{plural(len(found.left), 'place')} left, {plural(len(found.fixed), 'file')} fixed.")
    say(f"Fix what you can, and then run: git chg decision sweep {found.decision.id}")


def _print_swept(swept: Swept) -> None:
    folded([f"Swept after {swept.survey.decision.id}: "], [swept.entry["text"]])
    _print_questions(swept.questions)


def _note_unread(found: Survey) -> None:
    if found.unread:
        print_notes(
            [f"{plural(len(found.unread), 'file')} over 1 MiB not searched, such as {found.unread[0]}"]
        )


def _note_swept(swept: Swept) -> None:
    _note_unread(swept.survey)
    print_notes(swept.notes)


def _print_written(written: Written) -> None:
    _print_readings(written.readings)
    _print_questions(written.questions)


def _print_questions(questions: Iterable[Question]) -> None:
    table(
        (Styled(one.id, "bold"), one["date"], _outcome(one), _marked(one, one["text"])) for one in questions
    )


def _print_readings(readings: Iterable[Reading]) -> None:
    for one in readings:
        state = Styled(f"due: {one.due}", "yellow") if one.due else Styled(one.status, "dim")
        say(Styled(one.id, "bold"), "  ", state, f" as {one.decision.id}" if one.decision else "")
        facts = {
            "they said": _marked(one, one["quote"]),
            "assumed": one["assumption"],
            "if wrong": one["cost"],
            "ends": one["ends"],
            "relied on in": "; ".join(one.work),
        }
        table(("", Styled(name, "dim"), value) for name, value in facts.items())


def _print_next(decision: Decision) -> None:
    if decision.status == WAITING:
        say(f"It waits. A reviewer on this branch can run: git chg decision confirm {decision.id}")
    elif decision.needs_sweep:
        say(f"Next, find the old wording: git chg decision sweep {decision.id} --dry-run")


def _status(decision: Decision) -> Styled:
    return Styled(decision.status, _STYLES.get(decision.status, "dim"))


def _outcome(question: Question) -> Styled:
    if question.is_open:
        return Styled(question.status, "yellow")
    return Styled(f"closed by {question.decision.id}" if question.decision else "closed", "dim")


def _marked(item: Item, text: str) -> str:
    return text if item.verified else f"(unverified key) {text}"


def _writer(item: Item) -> str:
    agent = f", through the agent {item['agent']}" if item["agent"] else ""
    return item["author"] + ("" if item.verified else " (unverified key)") + agent


def _each_json(items: Sequence[Decision | Question | Reading]) -> object:
    return [one.to_json() for one in items]


def _matches_json(matches: Sequence[Match]) -> object:
    return [{**one.decision.to_json(), "score": round(one.score, 3)} for one in matches]


def _readings(when_none: str) -> View[Sequence[Reading]]:
    return View(lambda found: _print_readings(found) if found else say(when_none), _each_json)


DECISION = View(_print_decision, Decision.to_json)
DECISIONS = View(
    _print_listed, lambda one: _each_json(one.decisions), notes=lambda one: print_notes(one.notes)
)
MATCHES = View(_print_matches, _matches_json)
RECORDED = View(_print_recorded, lambda recorded: recorded.entry, notes=lambda one: print_notes(one.notes))
SURVEY = View(_print_survey, Survey.to_json)
SWEPT = View(_print_swept, lambda swept: swept.entry, notes=_note_swept)
WRITTEN = View(_print_written, lambda written: written.entry, notes=lambda one: print_notes(one.notes))
QUESTIONS = View[Sequence[Question]](
    lambda found: _print_questions(found) if found else say("No question is open."), _each_json
)
READINGS = _readings("No reading is in force.")
DUE = _readings("No reading is due.")
