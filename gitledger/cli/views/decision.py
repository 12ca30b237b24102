"""Printing decisions, questions and readings."""

from collections.abc import Iterable

from gitledger.cli.terminal.output import Styled, emit_json, folded, paragraph, say, table
from gitledger.kinds.memory.decide import Recorded
from gitledger.kinds.memory.model import STANDING, WAITING, Decision, Item, Question, Reading
from gitledger.kinds.memory.render import AI_PROPOSED

_STYLES = {STANDING: "green", WAITING: "yellow"}


def print_decisions(decisions: Iterable[Decision]) -> None:
    table((Styled(one.id, "bold"), _status(one), one["date"], one["title"]) for one in decisions)


def print_decision(decision: Decision) -> None:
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


def print_recorded(recorded: Recorded, as_json: bool) -> None:
    decision = recorded.decision
    if as_json:
        emit_json(recorded.entry)
        return
    print_decisions([decision])
    for old in decision.supersedes if decision.confirmed_by else ():
        say(f"It supersedes {old.id}.")
    if recorded.related:
        say("On the same subject, and still standing:")
        print_decisions(recorded.related)
    _print_next(decision)


def print_questions(questions: Iterable[Question]) -> None:
    table(
        (Styled(one.id, "bold"), one["date"], _outcome(one), _marked(one, one["text"])) for one in questions
    )


def print_readings(readings: Iterable[Reading]) -> None:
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
        say(f"It does not stand until a reviewer runs: git chg decision confirm {decision.id}")
    elif decision.needs_sweep:
        say(f"Next, find the old wording: git chg decision sweep {decision.id} --dry-run")


def _status(decision: Decision) -> Styled:
    return Styled(decision.status, _STYLES.get(decision.status, "dim"))


def _outcome(question: Question) -> Styled:
    if question.is_open:
        return Styled("open", "yellow")
    return Styled(f"closed by {question.decision.id}" if question.decision else "closed", "dim")


def _marked(item: Item, text: str) -> str:
    return text if item.verified else f"(unverified key) {text}"


def _writer(item: Item) -> str:
    agent = f", through the agent {item['agent']}" if item["agent"] else ""
    return item["author"] + ("" if item.verified else " (unverified key)") + agent
