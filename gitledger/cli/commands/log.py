"""`log`."""

from typing import Annotated

import typer

from gitledger.actions import history
from gitledger.cli.options import AsJson
from gitledger.cli.views.history import LOG

app = typer.Typer()


@app.command("log")
def log(
    path: Annotated[str | None, typer.Argument(metavar="[PATH]", help="Only this file or folder.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="Only what this person, or this SHA256:… key, signed.")
    ] = None,
    most: Annotated[int | None, typer.Option("-n", metavar="N", min=0, help="At most N entries.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the ledger's entries on every fetched branch, newest first."""
    LOG.show(history.log(None, path, by=by, most=most), as_json)
