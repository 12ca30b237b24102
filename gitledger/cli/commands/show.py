"""`show`."""

from typing import Annotated

import typer

from gitledger.changes.query import change_json, find_change
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json
from gitledger.git.ledger import Ledger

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
    """Show a change: its diff with each risk flag at its line, and the decisions on it."""
    if at is not None:
        from gitledger.cli.commands.blame import print_file_at

        print_file_at(at, change_id, as_json)
        return
    ledger = Ledger.open()
    change = find_change(ledger, change_id)
    if record:
        from gitledger.changes.published import change_record

        emit_json(change_record(ledger, change))
    elif as_json:
        from gitledger.kinds.plans.of_change import impact_of_change

        emit_json(change_json(ledger, change) | {"impact": impact_of_change(ledger, change)})
    else:
        from gitledger.cli.views.change import print_change

        print_change(ledger, change)
