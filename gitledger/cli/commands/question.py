"""`question`: what is not decided yet."""

from typing import Annotated

import typer

from gitledger.actions.memory import questions
from gitledger.cli.decision_options import Everything
from gitledger.cli.options import Agent, AsJson
from gitledger.cli.views.decision import QUESTIONS, WRITTEN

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
    WRITTEN.show(questions.add(None, text, agent=agent), as_json)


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
    closed = questions.close(None, question_id, decision_id=decision, finding=finding, agent=agent)
    WRITTEN.show(closed, as_json)


@group.command("list")
def list_questions(everything: Everything = False, as_json: AsJson = False) -> None:
    """List the open questions."""
    QUESTIONS.show(questions.list_questions(None, closed=everything), as_json)
