"""`question`: what is not decided yet."""

from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.cli.decision_options import Everything
from gitledger.cli.options import Agent, AsJson
from gitledger.cli.terminal.output import emit_json, say
from gitledger.cli.views.decision import print_questions
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.questions import add_question, close_question
from gitledger.kinds.memory.session import Session
from gitledger.ledger.canonical import Json

app = typer.Typer()
group = typer.Typer(help="Open questions: each stays until a decision or a finding closes it.")
app.add_typer(group, name="question")


@group.command("add")
def add(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The question.")],
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Open a question."""
    with writing() as write:
        session = Session(write, agent)
        entry = add_question(session, text)
    _print_written(session, entry, as_json)


@group.command("close")
def close(
    question_id: Annotated[str, typer.Argument(metavar="Q-xxx", help="The question's id.")],
    decision: Annotated[
        str | None, typer.Option(metavar="D-xxx", help="The decision that answers it.")
    ] = None,
    finding: Annotated[
        str | None, typer.Option("-m", "--message", metavar="FINDING", help="Or the finding that does.")
    ] = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Close a question with the decision or the finding that answers it."""
    with writing() as write:
        session = Session(write, agent)
        entry = close_question(session, question_id, decision, finding)
    _print_written(session, entry, as_json)


@group.command("list")
def list_questions(everything: Everything = False, as_json: AsJson = False) -> None:
    """List the open questions."""
    memory = Memory(Ledger.open().view)
    questions = memory.questions if everything else memory.open_questions
    if as_json:
        emit_json([one.to_json() for one in questions])
    elif questions:
        print_questions(questions)
    else:
        say("No question is open.")


def _print_written(session: Session, entry: Json, as_json: bool) -> None:
    if as_json:
        emit_json(entry)
    else:
        print_questions(
            one for one in session.memory.questions if one.hash == entry.get("of", entry["entry_hash"])
        )
