"""`revert`."""

from typing import Annotated

import typer

from gitledger.actions import revert as reverting
from gitledger.cli.options import Agent, AllowSecret, AsJson, FilesToo, OptionalWhy
from gitledger.cli.views.follow_up import ABORTED
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.errors import BadInput

app = typer.Typer()


@app.command("revert")
def revert(
    change_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A change's id, or a unique start of it.")
    ] = None,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files or folders.")
    ] = None,
    why: OptionalWhy = None,
    go_on: Annotated[
        bool, typer.Option("--continue", help="With no ID: propose the revert whose conflicts you resolved.")
    ] = False,
    abort: Annotated[
        bool, typer.Option("--abort", help="With no ID: give up a revert that stopped at a conflict.")
    ] = False,
    agent: Agent = None,
    plan: Annotated[
        str | None, typer.Option(metavar="ID", help="The plan that this change is under.")
    ] = None,
    with_files: FilesToo = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Propose the inverse of a landed change. It needs approval like any other."""
    if [change_id is not None, go_on, abort].count(True) != 1:
        message = "revert takes exactly one of a change's id, --continue and --abort"
        raise BadInput("bad-arguments", message, "find the id with `git chg list --status landed`")
    if abort:
        ABORTED.show(reverting.abort(None), as_json)
        return
    proposal = reverting.revert(
        None,
        change_id,
        why,
        paths or (),
        agent=agent,
        plan=plan,
        allow_secret=allow_secret,
        with_files=with_files,
    )
    PROPOSAL.show(proposal, as_json)
