"""`import` and `export`: other systems' ledgers in, and the published forms out."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import exchange
from gitledger.cli.options import Agent, AsJson
from gitledger.cli.views.exchange import EXPORTED, IMPORTED

app = typer.Typer()


@app.command("import")
def import_ledger(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A published ledger, or the folder that holds it.")
    ],
    seal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its seal, if that is not beside it.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The seal's public key, likewise.")] = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Check another ledger and keep its records here. They authorise nothing, and are never added twice."""
    IMPORTED.show(exchange.import_records(None, file, seal=seal, key=key, agent=agent), as_json)


@app.command("export")
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")],
    as_json: AsJson = False,
) -> None:
    """Write this branch's records in their published forms, sealed with your seal key."""
    EXPORTED.show(exchange.export(None, folder), as_json)
