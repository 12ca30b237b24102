"""`show`."""

from typing import Annotated

import typer

from gitledger.actions import examine
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json
from gitledger.errors import BadInput

app = typer.Typer()


@app.command("show")
def show(
    change_id: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID|PATH]", help="A change's id or a unique start of it; with --at, a file or a folder."
        ),
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="REV|DATE", help="Show what the agent had then. With no path, list every file."),
    ] = None,
    record: Annotated[bool, typer.Option("--record", help="Print the change's change/1.0 record.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a change: its diff with each risk flag at its line, and its reviews."""
    if at is not None:
        from gitledger.actions.as_it_was import FileAt, files_at
        from gitledger.cli.views.blame import FILE_AT, FOLDER_AT

        found = files_at(None, change_id, at)
        FILE_AT.show(found, as_json) if isinstance(found, FileAt) else FOLDER_AT.show(found, as_json)
    elif change_id is None:
        raise BadInput("bad-arguments", "no change is named", "git chg show ID, or git chg show --at WHEN")
    elif record:
        emit_json(examine.as_published(None, change_id))
    elif as_json:  # Not another form of the text: it gives what was recorded, and scans nothing.
        emit_json(examine.as_recorded(None, change_id))
    else:
        from gitledger.cli.views.change import print_change

        print_change(examine.examine(None, change_id))
