"""`hooks install` and `hooks uninstall`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.errors import BadInput, ChgError
from gitledger.git import hooks
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.watch import write_watch_list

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
    from gitledger.audit.pins import parse_root
    from gitledger.audit.server import settle_pin

    repo, pin = Repo(folder), None
    if not server and (root or repo.work_tree is None):
        raise BadInput(
            "bad-arguments",
            "a bare repository, and --root, are for a server",
            "git chg hooks install --server",
        )
    if server:
        repo.need_whole_history()
        history = History(repo)
        anchor, pin = settle_pin(history, parse_root(root) if root else None)
        if anchor:  # Reading every branch now fills the cache, so that no push pays for it.
            Fetched(history, anchor.view, [branch.commit for branch in repo.branches()])
    files = hooks.install(repo, hooks.SERVER_HOOKS) if server else install_local(repo)
    if server and repo.work_tree:
        warning = "this is a clone, and only pushes into it are guarded: run this in the bare repository too"
        tell(Styled("warning: ", "yellow"), warning)
    if as_json:
        emit_json({"hooks": list(map(str, files)), "ledger_id": pin and pin.root})
        return
    for line in [f"Installed {file}" for file in files] or ["Your own hooks call git chg already."]:
        say(line)
    if server:
        say(
            f"This server accepts the ledger {pin.root}."
            if pin
            else "It will pin the first ledger that is pushed."
        )


def install_local(repo: Repo) -> list[Path]:
    from gitledger.kinds.registry import GENERATED_FILES

    files = hooks.install(repo, hooks.LOCAL_HOOKS)
    with suppress(ChgError):  # There may be no ledger yet. The hook then writes the list when one comes.
        repo.need_whole_history()
        write_watch_list(repo, Ledger(History(repo)).trust, GENERATED_FILES)
    if files and hooks.is_husky_folder(folder := files[0].parent):
        tell("note: husky rewrites these hooks at each `npm install`. To keep git chg, commit these lines:")
        for file in files:
            tell(f"  {folder.parent.name}/{file.name}: {hooks.call_line(hooks.LOCAL_HOOKS[file.name])}")
    elif files and hooks.is_shared_folder(repo, files[0].parent):
        tell(f"note: core.hooksPath is {files[0].parent}: these hooks serve every repository that uses it.")
    return files


@group.command("uninstall")
def uninstall(folder: Where = None, as_json: AsJson = False) -> None:
    """Remove our hooks, and put back any that they had replaced."""
    files = hooks.uninstall(Repo(folder))
    if as_json:
        emit_json({"hooks": list(map(str, files))})
        return
    for line in [f"Removed {file}" for file in files] or ["No hook of ours is installed here."]:
        say(line)
