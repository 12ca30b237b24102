"""`impact`."""

from typing import Annotated

import typer

from gitledger.actions import impact as action
from gitledger.cli.format_option import with_format
from gitledger.cli.options import AsJson
from gitledger.cli.views.plan import IMPACT

app = typer.Typer()


@app.command("impact")
@with_format(IMPACT, text="terminal")
def impact(
    name: Annotated[
        str, typer.Argument(metavar="NAME|PATH", help="A skill, command, subagent, MCP server, spec or file.")
    ],
    form: str = "terminal",
    as_json: AsJson = False,
) -> None:
    """Show what a change to this would reach, and by which path. It needs no ledger, and writes nothing."""
    IMPACT.show(action.impact(None, name), as_json, form)
