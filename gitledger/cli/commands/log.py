"""`log`."""

from typing import Annotated

import typer

from gitledger.actions import history
from gitledger.cli.options import AsJson, Grep, Pickaxe, Since, Until
from gitledger.cli.views.history import LOG

app = typer.Typer()


@app.command("log")
def log(
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="Only this file or folder, through renames.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="Only what this person, or this SHA256:… key, signed.")
    ] = None,
    most: Annotated[int | None, typer.Option("-n", metavar="N", min=0, help="At most N entries.")] = None,
    since: Since = None,
    until: Until = None,
    words: Grep = None,
    text: Pickaxe = None,
    ledger_only: Annotated[
        bool, typer.Option("--ledger-only", help="Leave out the commits from before adoption.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the ledger's entries on every fetched branch, newest first, and then git's earlier commits."""
    filters = history.Filters(since, until, words, text)
    LOG.show(history.log(None, path, by=by, most=most, filters=filters, ledger_only=ledger_only), as_json)
