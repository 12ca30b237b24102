"""`seal`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.seal import seal as make_seal
from gitledger.cli.options import AsJson
from gitledger.cli.views.seal import SEALED

app = typer.Typer()


@app.command("seal")
def seal(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the seal, for `verify --seal`.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Sign the ledger's tip and count. Kept elsewhere, a seal shows if history is ever cut short."""
    SEALED.show(make_seal(None, out), as_json)
