"""`files`."""

from typing import Annotated

import typer

from gitledger.actions import files as listing
from gitledger.cli.options import Agent, AsJson, FilesToo, OptionalWhy
from gitledger.cli.views.files import FILES
from gitledger.cli.views.proposal import proposal_or
from gitledger.errors import BadInput

app = typer.Typer()


@app.command("files")
def files(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="List each file at or below these. `.` is this folder."),
    ] = None,
    propose: Annotated[
        bool, typer.Option("--propose", help="Propose a policy that governs the missing files too.")
    ] = False,
    why: OptionalWhy = None,
    agent: Agent = None,
    with_files: FilesToo = None,
    as_json: AsJson = False,
) -> None:
    """Show what is governed and why, and what looks like an agent's file but is not governed."""
    if propose and paths:
        fix = "leave the path out, or add it to `govern` in the policy and run `git chg propose`"
        raise BadInput("bad-usage", "--propose takes all the missing files, and no path", fix)
    if propose:
        proposal = listing.propose_missing(None, why, agent=agent, with_files=with_files)
        proposal_or("The policy lacks no agent file.").show(proposal, as_json)
    elif (why, agent, with_files) != (None, None, None):
        raise BadInput("bad-usage", "those options describe a proposal", "add --propose")
    else:
        FILES.show(listing.files(None, *(paths or ())), as_json)
