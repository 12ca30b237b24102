"""`seal`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.changes.sealing import add_seal
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json, say
from gitledger.files import write_atomically
from gitledger.text import plural

app = typer.Typer()


@app.command("seal")
def seal(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the seal, for `verify --seal`.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Sign the ledger's tip and count. Kept elsewhere, a seal shows if history is ever cut short."""
    with writing() as write:
        entry = add_seal(write)
        sealed = plural(entry["seal"]["count"], "entry", "entries")
        if out:  # First, so that a path that cannot be written leaves the repository as it was.
            write_atomically(out, json.dumps(entry["seal"], indent=2).encode() + b"\n")
        write.commit(f"Seal {sealed}")
    if as_json:
        emit_json(entry)
        return
    say(f"Sealed {sealed} at {entry['seal']['tip_hash']}.")
    say(
        f"Keep {out} outside the repository; check with `git chg verify --seal FILE`."
        if out
        else "Add --out FILE to save a copy."
    )
