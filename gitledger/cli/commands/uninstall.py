"""`uninstall`."""

from typing import Annotated

import typer

from gitledger.actions import uninstall as uninstalling
from gitledger.cli.options import AsJson, FilesToo, OptionalWhy
from gitledger.cli.views.uninstall import UNINSTALLED

app = typer.Typer()


@app.command("uninstall")
def uninstall(
    why: OptionalWhy = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Propose to bring git chg back, with what was edited meanwhile.")
    ] = False,
    with_files: FilesToo = None,
    as_json: AsJson = False,
) -> None:
    """Take git chg out of this repository, and keep its records.

    The first run proposes a change that governs nothing and disconnects the agents. It needs approval like
    any change of the policy. Once it has landed, a run in a clone or on the server removes the hooks there.
    """
    action = uninstalling.undo if undo else uninstalling.uninstall
    UNINSTALLED.show(action(None, why, with_files=with_files), as_json)
