"""Options that `site`, `web` and `report` share."""

from typing import Annotated

import typer

Revision = Annotated[str, typer.Option("--rev", metavar="REV", help="The branch or commit to show.")]
Root = Annotated[
    str | None, typer.Option("--root", metavar="LEDGER_ID", help="Demand that this is the ledger.")
]
