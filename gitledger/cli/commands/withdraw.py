"""`withdraw`."""

import typer

from gitledger.actions import follow_up
from gitledger.cli.options import Agent, AsJson, ChangeId, OptionalWhy
from gitledger.cli.views.follow_up import WITHDRAWN

app = typer.Typer()


@app.command("withdraw")
def withdraw(
    change_id: ChangeId, why: OptionalWhy = None, agent: Agent = None, as_json: AsJson = False
) -> None:
    """End a change of your own that has not landed."""
    WITHDRAWN.show(follow_up.withdraw(None, change_id, why, agent=agent), as_json)
