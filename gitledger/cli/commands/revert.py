"""`revert`."""

import typer

from gitledger.actions import follow_up
from gitledger.cli.options import Agent, AllowSecret, AsJson, ChangeId, FilesToo, OptionalWhy
from gitledger.cli.views.proposal import PROPOSAL

app = typer.Typer()


@app.command("revert")
def revert(
    change_id: ChangeId,
    why: OptionalWhy = None,
    agent: Agent = None,
    with_files: FilesToo = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Propose the inverse of a landed change. It needs approval like any other."""
    proposal = follow_up.revert(
        None, change_id, why, agent=agent, allow_secret=allow_secret, with_files=with_files
    )
    PROPOSAL.show(proposal, as_json)
