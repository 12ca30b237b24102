"""`sync`."""

from typing import Annotated

import typer

from gitledger.actions import repair
from gitledger.cli.options import AsJson
from gitledger.cli.views.repair import SYNCED

app = typer.Typer()


@app.command("sync")
def sync(
    change_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Bring only this change.")] = None,
    as_json: AsJson = False,
) -> None:
    """Commit here the records that are missing, and the reviews from other fetched branches.

    It first fetches the reviews that the server keeps. After a clean merge or rebase, it carries the
    approvals of an overtaken change over to the merged files. It also rewrites the files that are generated
    from the ledger. During a merge or a rebase it does only that, and stages them.
    """
    synced = repair.sync(None, change_id)
    SYNCED.show(synced, as_json)
    raise typer.Exit(1 if synced.problems else 0)
