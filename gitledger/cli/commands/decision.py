"""`decision`: what a person has decided, kept where an agent reads it."""

from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.cli.commands import question, reading
from gitledger.cli.decision_options import NoConflict, Quote, Source, Supersedes
from gitledger.cli.options import Agent, AsJson, Why
from gitledger.cli.terminal.output import (
    Styled,
    emit_document,
    emit_json,
    folded,
    paragraph,
    say,
    table,
    tell,
)
from gitledger.cli.terminal.prompts import ask_for_reason
from gitledger.cli.views.decision import print_decision, print_decisions, print_questions, print_recorded
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory import DECISIONS_FILE, decide
from gitledger.kinds.memory.brief import LIMIT, brief, brief_json
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import DECLINED
from gitledger.kinds.memory.render import render
from gitledger.kinds.memory.search import search
from gitledger.kinds.memory.session import Session
from gitledger.kinds.memory.sweep import Survey, record_sweep, survey
from gitledger.text import plural

app = typer.Typer()
group = typer.Typer(help="Standing decisions: what a person has decided, and agents follow.")
group.add_typer(question.group, name="question")
group.add_typer(reading.group, name="reading")
app.add_typer(group, name="decision")

DecisionId = Annotated[str, typer.Argument(metavar="D-xxx", help="A decision's id.")]


@group.command("add")
def add(
    title: Annotated[str, typer.Argument(metavar="TITLE", help="The decision in a few words.")],
    text: Annotated[
        str | None, typer.Option("-m", "--message", metavar="TEXT", help="The decision and its reason.")
    ] = None,
    source: Source = None,
    quote: Quote = None,
    ai_proposed: Annotated[
        bool, typer.Option("--ai-proposed", help="It was an agent's idea, which the person adopted.")
    ] = False,
    date: Annotated[
        str | None, typer.Option(metavar="DAY", help="When it was decided, if not today.")
    ] = None,
    supersedes: Supersedes = None,
    no_conflict: NoConflict = False,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Record a decision. A reviewer's stands at once; an agent's or anyone else's waits for `confirm`."""
    if source and text is None:
        text = ask_for_reason("What was decided, and why?")
    wording = decide.Wording(title, text, source, quote, ai_proposed, date)
    with writing() as write:
        recorded = decide.add_decision(
            Session(write, agent), wording, supersedes or (), no_conflict=no_conflict
        )
    print_recorded(recorded, as_json)


@group.command("confirm")
def confirm(
    decision_id: DecisionId,
    supersedes: Supersedes = None,
    no_conflict: NoConflict = False,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Sign, as a reviewer, a decision that waits. From then on it stands."""
    with writing() as write:
        session = Session(write, agent)
        recorded = decide.confirm_decision(session, decision_id, supersedes or (), no_conflict=no_conflict)
    print_recorded(recorded, as_json)


@group.command("decline")
def decline(decision_id: DecisionId, why: Why = None, agent: Agent = None, as_json: AsJson = False) -> None:
    """End a decision that waits: as a reviewer, or as its author. Its number is not used again."""
    why = ask_for_reason("Why is this not a decision?") if why is None else why
    with writing() as write:
        recorded = decide.decline_decision(Session(write, agent), decision_id, why)
    print_recorded(recorded, as_json)


@group.command("list")
def list_decisions(
    everything: Annotated[bool, typer.Option("--all", help="Also those that were declined.")] = False,
    standing: Annotated[bool, typer.Option("--standing", help="Only those that stand.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the decisions by number, each as standing, superseded or waiting."""
    memory = _memory()
    decisions = memory.standing if standing else memory.decisions
    decisions = [one for one in decisions if everything or one.status != DECLINED]
    if as_json:
        emit_json([one.to_json() for one in decisions])
    elif decisions:
        print_decisions(decisions)
    else:
        say("There is no decision yet. Next: git chg decision add TITLE -m TEXT --source WHO")


@group.command("show")
def show(decision_id: DecisionId, as_json: AsJson = False) -> None:
    """Show one decision: its words, who signed it, and what became of it."""
    decision = Memory(Ledger.open().view).decision(decision_id)
    if as_json:
        emit_json(decision.to_json())
    else:
        print_decision(decision)


@group.command("why")
def why(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", help="What to look for.")],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Show at most this many.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the decisions that stand or once stood, best match first."""
    confirmed = [one for one in Memory(Ledger.open().view).decisions if one.confirmed_by]
    matches = search(confirmed, " ".join(words))[:limit]
    if as_json:
        emit_json([{**one.decision.to_json(), "score": round(one.score, 3)} for one in matches])
        return
    for decision, _ in matches:
        print_decisions([decision])
        paragraph(decision["text"])
        for successor in decision.superseded_by:
            folded([f"  → superseded by {successor.id}: "], [successor["title"]])
    if not matches:
        say("No decision has those words. Try others, or: git chg decision list")


@group.command("brief")
def print_brief(
    limit: Annotated[int, typer.Option(min=2000, metavar="N", help="The most characters to print.")] = LIMIT,
    as_json: AsJson = False,
) -> None:
    """Print what an agent reads first: standing decisions, open questions and readings that are due."""
    memory = _memory()
    if as_json:
        emit_json(brief_json(memory))
    else:
        emit_document(brief(memory, limit) or "No standing decision, open question or due reading.")


@group.command("sweep")
def sweep(
    decision_id: Annotated[str, typer.Argument(metavar="D-xxx", help="The new decision, or the old one.")],
    note: Annotated[
        str | None, typer.Option("-m", "--message", metavar="TEXT", help="What else was fixed.")
    ] = None,
    wording: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Look for exactly this instead. Repeatable.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the places, and record nothing.")] = False,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Find the superseded wording in tracked files, record what was fixed, and ask about the rest."""
    if dry_run:
        ledger = Ledger.open()
        _print_survey(survey(ledger, Memory(ledger.view), decision_id, wording or ()), as_json)
        return
    with writing() as write:
        session = Session(write, agent)
        found = survey(write.ledger, session.memory, decision_id, wording or ())
        entry = record_sweep(session, found, note)
    _tell_unread(found)
    if as_json:
        emit_json(entry)
        return
    folded([f"Swept after {found.decision.id}: "], [entry["text"]])
    print_questions(one for one in session.memory.questions if one.hash in entry.get("questions", ()))


def _print_survey(found: Survey, as_json: bool) -> None:
    if as_json:
        emit_json(found.to_json())
        return
    _tell_unread(found)
    table((Styled(f"{place.path}:{place.line}", "yellow"), place.text) for place in found.left)
    say(f"{plural(len(found.left), 'place')} left, {plural(len(found.fixed), 'file')} fixed.")
    say(f"Fix what you can, and then run: git chg decision sweep {found.decision.id}")


def _tell_unread(found: Survey) -> None:
    if found.unread:
        count = plural(len(found.unread), "file")
        tell(Styled("note: ", "yellow"), f"{count} over 1 MiB not searched, such as {found.unread[0]}")


def _memory() -> Memory:
    """Someone who kept the file by hand should not hear only that nothing was decided."""
    ledger = Ledger.open()
    memory, top = Memory(ledger.view), ledger.repo.work_tree
    if not memory.decisions and top and (top / DECISIONS_FILE).is_file() and not render(memory):
        fix = f"a reviewer brings it in with `git chg import {DECISIONS_FILE}`"
        tell(Styled("note: ", "yellow"), f"{DECISIONS_FILE} is not in the ledger yet; {fix}")
    return memory
