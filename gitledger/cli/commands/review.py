"""`review`."""

import sys
from typing import Annotated

import typer

from gitledger.actions import review as reviewing
from gitledger.cli.views.review import INBOX, print_inbox_notes

app = typer.Typer()


@app.command("review")
def review(
    push: Annotated[
        bool,
        typer.Option(
            "--push/--no-push",
            show_default=False,
            help="Push each review to its proposal's branch (the default), or commit them on this one.",
        ),
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Only list what waits for you, as JSON.")] = False,
) -> None:
    """Walk through the changes that wait for you on every fetched branch, worst risk first.

    One key approves, rejects, asks for changes or skips. Nothing is signed until you confirm the whole list,
    which then goes out in one push. Without a terminal it only lists the changes.
    """
    inbox = reviewing.inbox(None)
    if as_json or not (inbox.waiting and sys.stdin.isatty() and sys.stdout.isatty()):
        INBOX.show(inbox, as_json)
        return
    from gitledger.cli.views.review_walk import print_outcomes, walk

    print_inbox_notes(inbox)
    outcomes = reviewing.review_waiting(None, inbox.waiting, walk, push=push)
    print_outcomes(outcomes)
    raise typer.Exit(1 if any(isinstance(one, reviewing.NotRecorded) for one in outcomes) else 0)
