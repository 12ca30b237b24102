"""`apply`."""

import typer

from gitledger.actions import follow_up
from gitledger.cli.options import AsJson, ChangeId
from gitledger.cli.views.follow_up import APPLIED

app = typer.Typer()


@app.command("apply")
def apply(change_id: ChangeId, as_json: AsJson = False) -> None:
    """Commit an approved change's files, exactly as they were approved."""
    APPLIED.show(follow_up.apply(None, change_id), as_json)
