"""`completion`, and the hidden `__complete WORD...` that its scripts call."""

import re
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from gitledger.cli.commands import MODULES
from gitledger.cli.loading import load_command
from gitledger.cli.terminal.output import emit_document, say
from gitledger.cli.usage import arguments_of, options_of, subcommands
from gitledger.errors import ChgError

app = typer.Typer()

# A branch or an entry can be named by anyone, and what is offered lands on a command line unquoted.
_HARMLESS = re.compile(r"[\w.@+=:/-]+")


class Shell(StrEnum):
    bash = "bash"
    zsh = "zsh"
    fish = "fish"


@app.command("completion")
def completion(shell: Annotated[Shell, typer.Argument(metavar="SHELL", help="bash, zsh or fish.")]) -> None:
    """Print the script that completes commands, options and ids, for `git chg` and `git-chg`.

    For bash, put `eval "$(git chg completion bash)"` in ~/.bashrc.
    """
    emit_document(Path(__file__).with_suffix(f".{shell}").read_text("utf-8"))


def print_candidates(words: list[str]) -> int:
    """None leaves the shell to offer files."""
    *before, typed = words or [""]
    with suppress(ChgError):
        for word in dict.fromkeys(_candidates(before, typed)):
            if word.lower().startswith(typed.lower()) and _HARMLESS.fullmatch(word):
                say(word)
    return 0


def _candidates(before: list[str], typed: str) -> Iterable[str]:
    if not before:
        return ["--version"] if typed.startswith("-") else [*MODULES, "help"]
    if before[0] == "help":
        return ["--all"] if before == ["help"] and typed.startswith("-") else _candidates(before[1:], typed)
    path, command, rest = before[:1], load_command(before[0]), before[1:]
    while rest and rest[0] in subcommands(command):
        path.append(rest.pop(0))
        command = subcommands(command)[path[-1]]
    if subcommands(command):
        return [] if rest else subcommands(command)
    options = {name: one for one in options_of(command) for name in (*one.opts, *one.secondary_opts)}
    valued = {name for name, option in options.items() if not option.is_flag}
    given, awaited = _positional(rest, valued)
    name, equals, value = typed.partition("=")
    if awaited:
        return _values(path, options[awaited], typed)
    if equals and name in valued:
        return [f"{name}={word}" for word in _values(path, options[name], value)]
    if typed.startswith("-"):
        return [*options, "--help"]
    arguments = arguments_of(command)
    if given >= len(arguments) and not (arguments and arguments[-1].nargs == -1):
        return [name for name in options if name.startswith("--")]
    return _values(path, arguments[min(given, len(arguments) - 1)], typed)


def _positional(words: list[str], valued: set[str]) -> tuple[int, str | None]:
    """How many arguments are given, and the option that still waits for its value."""
    given, awaited = 0, None
    for word in words:
        given += not awaited and not word.startswith("-")
        awaited = word if not awaited and word in valued else None
    return given, awaited


def _values(path: list[str], parameter: Any, typed: str) -> Iterable[str]:
    from gitledger.cli.completion_values import values_for

    choices = [item.value for item in parameter.shell_complete(None, "") if item.type == "plain"]
    if choices := [choice for choice in choices if choice]:
        return choices
    metavar = (parameter.metavar or "").strip("[].").partition("|")[0]
    return values_for(path, parameter.opts[-1], metavar, typed)
