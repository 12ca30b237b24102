"""Finding a command by its name. Only its own module is imported."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gitledger.cli.commands import MODULES
from gitledger.errors import BadInput

if TYPE_CHECKING:
    from typer import Typer


def unknown_command(name: str) -> BadInput:
    from difflib import get_close_matches

    nearest = get_close_matches(name, MODULES, n=1)
    fix = f"did you mean `git chg {nearest[0]}`?" if nearest else "run `git chg help --all` for the list"
    return BadInput("unknown-command", f"'{name}' is not a git chg command", fix)


def load_app(name: str) -> "Typer":
    if name not in MODULES:
        raise unknown_command(name)
    app: Typer = import_module(f"gitledger.cli.commands.{MODULES[name]}").app
    return app


def load_command(name: str) -> Any:
    """The click command or group that typer builds for `name`."""
    import typer.main

    from gitledger.cli.usage import tidied

    app = load_app(name)
    app.rich_markup_mode = None  # Plain help: rich takes longer to import than most commands take to run.
    return tidied(typer.main.get_group(app).commands[name])
