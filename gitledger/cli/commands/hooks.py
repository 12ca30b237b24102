"""`hooks install`, `hooks uninstall` and `hooks report`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import hooks, judge_hook
from gitledger.cli.options import AsJson
from gitledger.cli.views.hooks import INSTALLED, REMOVED, REPORT, lines_of

app = typer.Typer()
group = typer.Typer(help="Install or remove the git hooks that guard the ledger.", no_args_is_help=True)
app.add_typer(group, name="hooks")

Where = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The repository. Default: this one.")]


@group.command("install")
def install(
    folder: Where = None,
    server: Annotated[
        bool, typer.Option("--server", help="Guard a bare repository with pre-receive.")
    ] = False,
    root: Annotated[
        str | None, typer.Option(metavar="LEDGER_ID", help="With --server: accept this ledger and no other.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Install the hooks. One that is there already is kept, and still runs."""
    INSTALLED.show(hooks.install(folder, server=server, root=root), as_json)


@group.command("uninstall")
def uninstall(folder: Where = None, as_json: AsJson = False) -> None:
    """Remove our hooks, and put back any that they had replaced."""
    REMOVED.show(hooks.uninstall(folder), as_json)


@group.command("report")
def report(
    refspecs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[[COMMIT:]BRANCH]...", help="Judge a push of these now, and push nothing."),
    ] = None,
    remote: Annotated[str, typer.Option(metavar="NAME", help="Where that push would go.")] = "origin",
    as_json: AsJson = False,
) -> None:
    """Show all that the hooks found, the last time that they had something to say here."""
    judged = judge_hook.foresee_push(None, refspecs, remote) if refspecs else []
    REPORT.show(lines_of(judged) if refspecs else judge_hook.last_report(None), as_json)
    raise typer.Exit(0 if all(one.report.ok for one in judged) else 1)
