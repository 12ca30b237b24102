"""`reject`."""

import typer

from gitledger.actions.review import review
from gitledger.cli.options import AndPush, AsJson, ChangeId, Supersedes, Why
from gitledger.cli.terminal.prompts import given_or_asked
from gitledger.cli.views.review import REVIEWED
from gitledger.ledger.schema import REJECTED

app = typer.Typer()


@app.command("reject")
def reject(
    change_id: ChangeId,
    why: Why = None,
    supersedes: Supersedes = None,
    push: AndPush = False,
    as_json: AsJson = False,
) -> None:
    """Sign a rejection. It wins over any approvals."""
    reviewed = review(None, change_id, REJECTED, given_or_asked(why), supersedes=supersedes, push=push)
    REVIEWED.show(reviewed, as_json)
