"""`log`."""

from itertools import islice
from typing import Annotated

import typer

from gitledger.changes.story import story
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, paragraph, say
from gitledger.cli.views.change import status_word
from gitledger.git.ledger import Ledger
from gitledger.ledger.canonical import Json

app = typer.Typer()


@app.command("log")
def log(
    path: Annotated[str | None, typer.Argument(metavar="[PATH]", help="Only this file or folder.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="Only what this person, or this SHA256:… key, signed.")
    ] = None,
    most: Annotated[int | None, typer.Option("-n", metavar="N", min=0, help="At most N entries.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the ledger's entries on every fetched branch, newest first."""
    ledger = Ledger.open()
    rows = islice(story(ledger, None if path is None else ledger.repo.relative(path), by), most)
    if as_json:
        emit_json(list(rows))
        return
    if not (listed := list(rows)):
        say("No entry matches.")
    for row in listed:
        _print(row, with_key=by is not None)


def _print(row: Json, with_key: bool) -> None:
    what = status_word(row["decision"]) if row["decision"] else Styled(row["entry_type"], "bold")
    about = f"{row['change_id']}  {row['target']}" if row["change_id"] else row["entry_hash"][:12]
    landed = f"  (landed in {row['landed'][:10]})" if row["landed"] else ""
    say(what, "  ", about, Styled(landed, "dim"))
    agent = f" (agent {row['agent']})" if row["agent"] else ""
    standing = "" if row["registered"] else " (key not registered now)" if row["key"] else " (unsigned)"
    key = f", {row['key']}" if with_key and row["key"] else ""
    say("  ", Styled(f"{row['author']}{agent}{standing}, {row['time']}{key}", "dim"))
    if row["rationale"]:
        paragraph(row["rationale"])
