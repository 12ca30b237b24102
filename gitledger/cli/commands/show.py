"""`show`."""

from typing import Annotated

import typer

from gitledger.actions import examine
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json

app = typer.Typer()


@app.command("show")
def show(
    change_id: Annotated[
        str,
        typer.Argument(metavar="ID|PATH", help="A change's id or a unique start of it; with --at, a file."),
    ],
    at: Annotated[
        str | None,
        typer.Option(metavar="REV|DATE", help="Show the file as the agent had it then, with approvals."),
    ] = None,
    record: Annotated[bool, typer.Option("--record", help="Print the change's change/1.0 record.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a change: its diff with each risk flag at its line, and its reviews."""
    if at is not None:
        from gitledger.actions.blame import file_at
        from gitledger.cli.views.blame import FILE_AT

        FILE_AT.show(file_at(None, change_id, at), as_json)
    elif record:
        emit_json(examine.as_published(None, change_id))
    elif as_json:  # Not another form of the text: it gives what was recorded, and scans nothing.
        emit_json(examine.as_recorded(None, change_id))
    else:
        from gitledger.cli.views.change import print_change

        print_change(examine.examine(None, change_id))
