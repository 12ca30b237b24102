"""`list`."""

from typing import Annotated

import typer

from gitledger.actions import history
from gitledger.cli.options import AsJson, Grep, Pickaxe, Since, Until
from gitledger.cli.views.history import LISTING
from gitledger.gate.status import STATUSES
from gitledger.ledger.schema import CHANGE_TYPES, RISK_LEVELS

app = typer.Typer()


@app.command("list")
def list_changes(
    status: Annotated[
        str | None, typer.Option(metavar="S", help=f"One of: {', '.join(STATUSES)}, landed.")
    ] = None,
    change_type: Annotated[
        str | None, typer.Option("--type", metavar="T", help=f"One of: {', '.join(CHANGE_TYPES)}.")
    ] = None,
    level: Annotated[
        str | None, typer.Option("--risk", metavar="LEVEL", help=f"One of: {', '.join(RISK_LEVELS)}.")
    ] = None,
    path: Annotated[
        str | None, typer.Option("--path", metavar="PATH", help="Those that touch this file or folder.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="Those that this person proposed or reviewed.")
    ] = None,
    since: Since = None,
    until: Until = None,
    words: Grep = None,
    text: Pickaxe = None,
    as_json: AsJson = False,
) -> None:
    """List the changes on every fetched branch, oldest first."""
    listing = history.list_changes(
        None,
        status=status,
        change_type=change_type,
        level=level,
        path=path,
        by=by,
        filters=history.Filters(since, until, words, text),
    )
    LISTING.show(listing, as_json)
