"""`request-changes`."""

import typer

from gitledger.actions.review import review
from gitledger.cli.options import AndPush, AsJson, ChangeId, Supersedes, Why
from gitledger.cli.terminal.prompts import given_or_asked
from gitledger.cli.views.review import REVIEWED
from gitledger.ledger.schema import NEEDS_CHANGES

app = typer.Typer()


@app.command("request-changes")
def request_changes(
    change_id: ChangeId,
    why: Why = None,
    supersedes: Supersedes = None,
    push: AndPush = False,
    as_json: AsJson = False,
) -> None:
    """Sign a request for changes. The change cannot land while it stands."""
    reviewed = review(None, change_id, NEEDS_CHANGES, given_or_asked(why), supersedes=supersedes, push=push)
    REVIEWED.show(reviewed, as_json)
