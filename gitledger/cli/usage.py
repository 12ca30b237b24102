"""Walking the commands that typer builds, and tidying how they present their arguments."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperArgument


class _PlainArgument(TyperArgument):
    """Shown as its metavar is written. Typer would add brackets of its own, and a Python type."""

    def get_usage_pieces(self, ctx: Any) -> list[str]:
        return [str(self.metavar)]

    def get_help_record(self, ctx: Any) -> tuple[str, str] | None:
        record = super().get_help_record(ctx)
        return record and (str(self.metavar), record[1])


def subcommands(command: Any) -> dict[str, Any]:
    return {name: one for name, one in getattr(command, "commands", {}).items() if not one.hidden}


def walk(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    """The command and those below it, each with its words, as in `skill eval add`."""
    yield name, command
    for word, below in subcommands(command).items():
        yield from walk(f"{name} {word}", below)


def arguments_of(command: Any) -> list[Any]:
    return [one for one in command.params if isinstance(one, TyperArgument) and not one.hidden]


def options_of(command: Any) -> list[Any]:
    return [one for one in command.params if not isinstance(one, TyperArgument) and not one.hidden]


def tidied(command: Any) -> Any:
    for argument in arguments_of(command):
        if argument.metavar:
            argument.__class__ = _PlainArgument
    for below in getattr(command, "commands", {}).values():  # Hidden ones too.
        tidied(below)
    return command
