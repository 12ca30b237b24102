"""`verify`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import verify as verifying
from gitledger.cli.options import AsJson
from gitledger.cli.views.verify import VERIFIED, VERIFIED_CLONES
from gitledger.errors import BadInput

app = typer.Typer()


@app.command("verify")
def verify(
    revision: Annotated[str, typer.Argument(metavar="[REV]", help="The branch or commit to audit.")] = "HEAD",
    root: Annotated[
        str | None, typer.Option(metavar="LEDGER_ID", help="Demand that this is the ledger.")
    ] = None,
    seal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Demand that this saved seal is contained.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on warnings too, and scan every landing again.")
    ] = False,
    ledger_only: Annotated[
        bool, typer.Option("--ledger-only", help="Check the records, and not the files.")
    ] = False,
    forget: Annotated[
        bool, typer.Option("--forget", help="First drop what this clone verified earlier.")
    ] = False,
    repos: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Audit many clones: a path a line, and after it any LEDGER_ID."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Audit all of a branch's history, offline: every record, and every governed file."""
    if repos is not None:
        if root is not None or seal or forget:
            message = "--root, --seal and --forget are about one clone, and do not go with --repos"
            raise BadInput("bad-arguments", message, "put each ledger's id after its path in the file")
        clones = verifying.verify_clones(repos, revision, strict=strict, ledger_only=ledger_only)
        VERIFIED_CLONES.show(clones, as_json)
        raise typer.Exit(0 if clones.ok else 1)
    verified = verifying.verify(
        None, revision, root=root, seal=seal, strict=strict, ledger_only=ledger_only, forget=forget
    )
    VERIFIED.show(verified, as_json)
    raise typer.Exit(0 if verified.report.ok else 1)
