"""`blame`."""

from typing import Annotated

import typer

from gitledger.actions.blame import blame as blame_lines
from gitledger.cli.options import AsJson
from gitledger.cli.views.blame import BLAME

app = typer.Typer()


@app.command("blame")
def blame(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A governed file.")], as_json: AsJson = False
) -> None:
    """Show for each committed line the change that brought it, who proposed and approved it, and why."""
    BLAME.show(blame_lines(None, path), as_json)
