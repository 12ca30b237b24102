"""`status`."""

import typer

from gitledger.actions.status import status as read_status
from gitledger.cli.options import AsJson
from gitledger.cli.views.status import STATUS

app = typer.Typer()


@app.command("status")
def status(as_json: AsJson = False) -> None:
    """Show unproposed edits, the changes that wait for someone, and anything wrong."""
    STATUS.show(read_status(None), as_json)
