"""`record`: the rows that bring the journal up to date with a document."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.dates import today
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.git.repo import Repo
from gitledger.kinds.journal.documents import MAX_DOCUMENT_BYTES, Part, parse_document
from gitledger.kinds.journal.intake import Given
from gitledger.kinds.journal.marks import edits_by_statement
from gitledger.kinds.journal.rows import ADDED, CHANGED, REMOVED, Row
from gitledger.ledger.canonical import Json


class Document(NamedTuple):
    name: str  # As the rows' `doc` has it.
    parts: list[Part]

    @property
    def statements(self) -> dict[str, Part]:
        return {part.item.lower(): part for part in self.parts if part.item}


def read_documents(repo: Repo, paths: Iterable[Path], rows: Sequence[Row]) -> list[Document]:
    known = {row.doc for row in rows}
    documents: dict[str, Document] = {}
    for path in paths:
        name = journal_name(repo, repo.relative(path), known)
        document = Document(name, parse_document(read_text(path, MAX_DOCUMENT_BYTES), str(path)))
        if not document.statements and name not in known:
            fix = "open each heading, list item or paragraph with its id, as in `C-04: The client can…`"
            raise BadInput("no-statements", f"{path} has no statement with an id", fix)
        documents[name] = document
    return list(documents.values())


def journal_name(repo: Repo, path: str, known: set[str]) -> str:
    """An imported journal names its documents from a folder of its own, and those names carry on."""
    parts, top = path.split("/"), repo.need_work_tree()
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next(
        (name for name in endings if name in known and (name == path or not os.path.lexists(top / name))),
        path,
    )


def unrecorded(documents: Iterable[Document], rows: Sequence[Row], extra: Json) -> Iterator[Given]:
    latest: dict[str, dict[str, Row]] = {}
    for *_, last in edits_by_statement(rows):
        latest.setdefault(last.doc, {})[last.item.lower()] = last
    for document in documents:
        held, statements = latest.get(document.name, {}), document.statements
        for key in statements | held:
            part, before = statements.get(key), held.get(key)
            if edit := _edit(part, before):
                # Stories are read by date, so a clock that is behind must not put this before its past.
                day = max(today(), before.day if before else "")
                where = f"{document.name}, line {part.first.line}" if part else document.name
                yield Given(where, {"date": day, "doc": document.name, **edit, **extra})


def _edit(part: Part | None, before: Row | None) -> Json | None:
    if before is None or before.kind == REMOVED:
        return {"item": part.item, "kind": ADDED, "now": part.text} if part else None
    was = before.text("now")
    if part is None:
        return {"item": before.item, "kind": REMOVED, "was": was}
    return None if part.text == was else {"item": part.item, "kind": CHANGED, "was": was, "now": part.text}
