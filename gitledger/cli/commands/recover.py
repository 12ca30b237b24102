"""`recover`."""

from typing import Annotated

import typer

from gitledger.actions import repair
from gitledger.cli.options import Agent, AsJson, Reviewers, Why
from gitledger.cli.terminal.prompts import given_or_asked
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.cli.views.repair import NEW_ROOT
from gitledger.errors import BadInput

app = typer.Typer()


@app.command("recover")
def recover(
    why: Why = None,
    replaces: Annotated[
        str | None, typer.Option(metavar="REV", help="The published tip that this scrubbed history replaces.")
    ] = None,
    new_root: Annotated[
        bool,
        typer.Option("--new-root", help="No quorum is left: start a new root. This is a break in trust."),
    ] = False,
    reviewers: Reviewers = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Propose to excuse a bad record or a scrubbed history, or start over after the keys are lost."""
    if (reviewers and not new_root) or (replaces and new_root):
        raise BadInput(
            "bad-arguments",
            "--reviewer goes with --new-root, and --replaces does not",
            "git chg help recover",
        )
    if new_root:
        NEW_ROOT.show(repair.start_new_root(None, given_or_asked(why), reviewers or (), agent=agent), as_json)
    else:
        PROPOSAL.show(repair.recover(None, given_or_asked(why), replaces=replaces, agent=agent), as_json)
