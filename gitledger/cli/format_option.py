"""The `--format` option, made from a view, so that a form added to the view is offered at once."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar, cast

import typer

from gitledger.cli.views.view import View

Command = TypeVar("Command", bound=Callable[..., None])


def with_format(
    view: View[Any], *, text: str | None, case_sensitive: bool = False, help: str = "How to print it."
) -> Callable[[Command], Command]:
    """Makes the command's `form` parameter that option. `text` names the view's form for a terminal.

    Without one, the result is itself a document, and only the view's documents are offered.
    """
    names = (text, *view.documents, "json") if text else tuple(view.documents)
    option = typer.Option("--format", case_sensitive=case_sensitive, help=help)

    def decorate(command: Command) -> Command:
        # Typer takes choices only from a type, and a type checker accepts no type that is computed.
        command.__annotations__["form"] = Annotated[cast(Any, Literal)[names], option]
        return command

    return decorate
