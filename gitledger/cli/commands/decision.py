"""`decision`: what a person has decided, kept where an agent reads it."""

from typing import Annotated

import typer

from gitledger.actions.memory import decisions
from gitledger.cli.commands import question, reading
from gitledger.cli.decision_options import NoConflict, Quote, Source, Supersedes
from gitledger.cli.options import Agent, AsJson, Why
from gitledger.cli.terminal.prompts import ask_for_reason, given_or_asked
from gitledger.cli.views import decision as views
from gitledger.kinds.memory.brief import LIMIT
from gitledger.kinds.memory.decide import Wording

app = typer.Typer()
group = typer.Typer(help="Standing decisions: what a person has decided, and agents follow.")
# Help shows these only as commands of their own.
group.add_typer(question.group, name="question", hidden=True)
group.add_typer(reading.group, name="reading", hidden=True)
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
    wording = Wording(title, text, source, quote, ai_proposed, date)
    recorded = decisions.add(
        None, wording, supersedes or (), no_conflict=no_conflict, agent=agent, ask=ask_for_reason
    )
    views.RECORDED.show(recorded, as_json)


@group.command("confirm")
def confirm(
    decision_id: DecisionId,
    supersedes: Supersedes = None,
    no_conflict: NoConflict = False,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Sign, as a reviewer, a decision that waits. From then on it stands."""
    recorded = decisions.confirm(None, decision_id, supersedes or (), no_conflict=no_conflict, agent=agent)
    views.RECORDED.show(recorded, as_json)


@group.command("decline")
def decline(decision_id: DecisionId, why: Why = None, agent: Agent = None, as_json: AsJson = False) -> None:
    """End a decision that waits: as a reviewer, or as its author. Its number is not used again."""
    views.RECORDED.show(decisions.decline(None, decision_id, given_or_asked(why), agent=agent), as_json)


@group.command("list")
def list_decisions(
    everything: Annotated[bool, typer.Option("--all", help="Also those that were declined.")] = False,
    standing: Annotated[bool, typer.Option("--standing", help="Only those that stand.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the decisions by number, each as standing, superseded or waiting."""
    views.DECISIONS.show(decisions.list_decisions(None, standing=standing, declined=everything), as_json)


@group.command("show")
def show(decision_id: DecisionId, as_json: AsJson = False) -> None:
    """Show one decision: its words, who signed it, and what became of it."""
    views.DECISION.show(decisions.find(None, decision_id), as_json)


@group.command("why")
def why(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", help="What to look for.")],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Show at most this many.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the decisions that stand or once stood, best match first."""
    views.MATCHES.show(decisions.search_for(None, " ".join(words), limit), as_json)


@group.command("brief")
def print_brief(
    limit: Annotated[int, typer.Option(min=2000, metavar="N", help="The most characters to print.")] = LIMIT,
    as_json: AsJson = False,
) -> None:
    """Print what an agent reads first: standing decisions, open questions and readings that are due."""
    views.brief_within(limit).show(decisions.recall(None), as_json)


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
        views.SURVEY.show(decisions.survey(None, decision_id, wording or ()), as_json)
    else:
        views.SWEPT.show(decisions.sweep(None, decision_id, wording or (), note=note, agent=agent), as_json)
