"""A view is all the forms in which one kind of result can be printed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gitledger.cli.terminal.output import emit_document, emit_json

Result = TypeVar("Result")


@dataclass(frozen=True)
class View(Generic[Result]):
    text: Callable[[Result], None]
    json: Callable[[Result], object]
    # By the name that `--format` takes. Each must keep users' text as text in its own syntax.
    documents: Mapping[str, Callable[[Result], str]] = field(default_factory=dict)
    # What goes to standard error first, whatever the form.
    notes: Callable[[Result], None] | None = None
    # What goes there last.
    warnings: Callable[[Result], None] | None = None

    def show(self, result: Result, as_json: bool = False, form: str = "text") -> None:
        if self.notes:
            self.notes(result)
        if as_json or form == "json":
            emit_json(self.json(result))
        elif form in self.documents:
            emit_document(self.documents[form](result))
        else:
            self.text(result)
        if self.warnings:
            self.warnings(result)
