"""What a kind of record tells the rest of the program. Each package defines one, as `KIND`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gitledger.changes.draft import Draft
    from gitledger.gate.findings import Finding
    from gitledger.git.view import View
    from gitledger.git.writer import Write


class RecordKind(NamedTuple):
    """Every hook imports these definitions, so each function imports its work only once it is needed."""

    # Adds flags and fields to a change, when it is proposed and whenever it is scanned again.
    annotate: "Callable[[Draft], None] | None" = None
    # What is refused in either mode. Given a second view, only what the range from there brought.
    problems: "Callable[[View, View | None], list[Finding]] | None" = None
    # Faults in the kind's own entries. Nothing can take an entry back, so `recover` lists them too.
    excusable: "Callable[[View], list[Finding]] | None" = None
    # Files outside the ledger's folders that are written from it, and whether a branch writes them yet.
    generated_files: tuple[str, ...] = ()
    generates: "Callable[[View], bool] | None" = None
    # Runs when entries were copied from another branch, and is told whether the commit will be checked out.
    after_copy: "Callable[[Write, bool], None] | None" = None
