"""What a kind of record tells the rest of the program. Each package defines one, as `KIND`."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gitledger.changes.under_assessment import Draft
    from gitledger.gate.findings import Finding
    from gitledger.git.ledger import Ledger
    from gitledger.git.repo import Repo
    from gitledger.git.view import View
    from gitledger.git.writer import Write
    from gitledger.ledger.canonical import Json
    from gitledger.ledger.record import Record
    from gitledger.scan.model import Edit


class Section(NamedTuple):
    """Something that a reviewer should see beside a change. A front end picks its layout by the name."""

    name: str
    content: Any


class Pending(NamedTuple):
    """Things of one sort that wait for somebody."""

    key: str  # In the JSON of `status`, where it lists the ids.
    title: str
    items: list[tuple[str, str]]  # An id and a line about it, oldest first.


class KindStatus(NamedTuple):
    pending: list[Pending]
    problems: "list[Finding]"


class Importer(NamedTuple):
    recognises: Callable[[Path], bool]
    # Adds to the write what the ledger lacks, and says how many records that was. The string is the agent.
    add: "Callable[[Write, Path, str | None], int]"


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
    # Adds to a write the generated files that it changes. It is told whether the commit will be checked out.
    before_commit: "Callable[[Write, bool], None] | None" = None
    # For `sync`: adds to the write any generated file that would be wrong after it.
    mend_files: "Callable[[Write], None] | None" = None
    # For `sync` in a merge or a rebase: writes and stages them, and returns their paths. Otherwise, none.
    stage_files_mid_merge: "Callable[[Repo], list[str]] | None" = None
    # What a reviewer sees below a change's edits, and the keys that `show --json` gains.
    change_sections: "Callable[[Ledger, Record, list[Edit]], list[Section]] | None" = None
    change_fields: "Callable[[Ledger, Record], Json] | None" = None
    # What `status` adds. Every group is there even when it is empty, so that the JSON keeps its keys.
    status: "Callable[[Ledger], KindStatus] | None" = None
    # In words, what waits for a reviewer and is no change, so that `review` can say that it left it out.
    awaiting_reviewer: "Callable[[View], list[str]] | None" = None
    # What `import` does with a file or folder in the kind's published form.
    importer: Importer | None = None
    # The published files, by their path below the given folder. It refuses if writing them would lose data.
    export: "Callable[[View, Path], dict[str, bytes]] | None" = None
    # What the shell completes, by topic. An argument's topic is its metavar.
    names: "Mapping[str, Callable[[Ledger], Iterable[str]]]" = MappingProxyType({})
