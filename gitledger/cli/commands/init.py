"""`init`."""

from typing import Annotated

import typer

from gitledger.actions.init import init as initialise
from gitledger.cli.options import Agent, AsJson, Reviewers
from gitledger.cli.views.init import INITIALISED

app = typer.Typer()


@app.command("init")
def init(
    enforce: Annotated[
        bool, typer.Option("--enforce", help="Have gates refuse unapproved edits, not warn.")
    ] = False,
    hidden: Annotated[bool, typer.Option("--hidden", help="Keep ledger/ and keys/ under .chg/.")] = False,
    reviewers: Reviewers = None,
    govern: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Govern these paths too. Repeatable.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Do not govern these paths. Repeatable.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be governed and why, and change nothing.")
    ] = False,
    with_hooks: Annotated[bool, typer.Option("--hooks/--no-hooks", help="Install the local hooks.")] = True,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Put this repository's agent files under change control, with you as the first reviewer."""
    if dry_run:
        from gitledger.actions.files import preview
        from gitledger.cli.views.files import FILES

        FILES.show(
            preview(None, enforce=enforce, hidden=hidden, govern=govern or (), exclude=exclude or ()), as_json
        )
        return
    initialised = initialise(
        None,
        enforce=enforce,
        hidden=hidden,
        reviewers=reviewers or (),
        govern=govern or (),
        exclude=exclude or (),
        with_hooks=with_hooks,
        agent=agent,
    )
    INITIALISED.show(initialised, as_json)
