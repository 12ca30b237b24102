"""`doctor`."""

from typing import Annotated

import typer

from gitledger.actions.doctor.local import examine
from gitledger.cli.options import AsJson
from gitledger.cli.views.doctor import EXAMINATION

app = typer.Typer()


@app.command("doctor")
def doctor(
    offline: Annotated[bool, typer.Option("--offline", help="Do not contact the remote.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check your key, the hooks, the policy and the remote, and say how to mend each.

    It mends nothing itself. It exits 1 on a problem, and 0 where there are only warnings.
    """
    examination = examine(None, offline)
    EXAMINATION.show(examination, as_json)
    raise typer.Exit(0 if examination.ok else 1)
