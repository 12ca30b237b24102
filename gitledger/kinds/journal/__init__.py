"""The statement journal: the history of a specification agreed with a client, sentence by sentence."""

from pathlib import Path
from typing import TYPE_CHECKING

from gitledger.kinds.kind import Importer, RecordKind

if TYPE_CHECKING:
    from gitledger.git.ledger import Ledger
    from gitledger.git.view import View
    from gitledger.git.writer import Write


def _recognises(path: Path) -> bool:
    from gitledger.kinds.journal import exchange

    return exchange.recognises(path)


def _import(write: "Write", path: Path, agent: str | None) -> int:
    """One entry holds many rows, and each row is a record to the user."""
    from gitledger.kinds.journal import exchange

    return len(exchange.import_rows(write, path, agent))


def _export(view: "View", destination: Path) -> dict[str, bytes]:
    from gitledger.kinds.journal import exchange

    return exchange.export_files(view, destination)


def _items(ledger: "Ledger") -> list[str]:
    from gitledger.kinds.journal.store import all_rows

    return sorted({row.item for row in all_rows(ledger.view)})


KIND = RecordKind(importer=Importer(_recognises, _import), export=_export, names={"item": _items})
