"""`record`: the rows that bring the journal up to date with a document."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.dates import today
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.kinds.journal.documents import MAX_DOCUMENT_BYTES, Part, Statement, parse_document, statements
from gitledger.kinds.journal.intake import Given
from gitledger.kinds.journal.marks import edits_by_statement, latest_handoff
from gitledger.kinds.journal.passages import last_copy
from gitledger.kinds.journal.rows import ADDED, CHANGED, EDITS, REMOVED, Row
from gitledger.ledger.canonical import Json


class Document(NamedTuple):
    name: str  # As the rows' `doc` has it.
    path: str  # From the top of the repository.
    parts: list[Part]
    is_removed: bool = False


def read_documents(ledger: Ledger, paths: Iterable[Path], rows: Sequence[Row]) -> list[Document]:
    repo, known = ledger.repo, {row.doc for row in rows}
    documents: dict[str, Document] = {}
    for typed in paths:
        path = repo.relative(typed)
        name = journal_name(repo, path, known)
        if name != path and _may_be_anothers(ledger, name, path, rows):
            name = path
        text = read_text(typed, MAX_DOCUMENT_BYTES)
        documents[name] = Document(name, path, parse_document(text, str(typed), known_ids(rows, name)))
    return list(documents.values())


def known_ids(rows: Sequence[Row], doc: str) -> set[str]:
    return {row.item.lower() for row in rows if row.doc == doc and row.kind in EDITS}


def need_statements(documents: Iterable[Document], rows: Sequence[Row]) -> None:
    for document in documents:
        if not any(part.opens for part in document.parts) and all(row.doc != document.name for row in rows):
            ids = "give it ids with `git chg journal number`; `git chg journal package` needs none"
            fix = ids if document.parts else "check the path, for this file has no text"
            raise BadInput("no-statements", f"{document.path} has no statement with an id", fix)


def journal_name(repo: Repo, path: str, known: set[str]) -> str:
    """An imported journal names its documents from a folder of its own, and those names carry on."""
    parts, top = path.split("/"), repo.need_work_tree()
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next(
        (name for name in endings if name in known and (name == path or not os.path.lexists(top / name))),
        path,
    )


def unrecorded(
    documents: Iterable[Document], rows: Sequence[Row], extra: Json, only: Container[str] | None = None
) -> Iterator[Given]:
    latest: dict[str, dict[str, Row]] = {}
    for *_, last in edits_by_statement(rows):
        latest.setdefault(last.doc, {})[last.item.lower()] = last
    for document in documents:
        held, written = latest.get(document.name, {}), statements(document.parts)
        for key in written | held:
            now, before = written.get(key), held.get(key)
            if (edit := _edit(now, before)) and (only is None or edit["item"] in only):
                # Stories are read by date, so a clock that is behind must not put this before its past.
                day = max(today(), before.day if before else "")
                where = f"{document.name}, line {now.line}" if now else document.name
                yield Given(where, {"date": day, "doc": document.name, **edit, **extra})


def _may_be_anothers(ledger: Ledger, name: str, path: str, rows: Sequence[Row]) -> bool:
    """Two clients may each have a `spec.md`, and neither may be given the other's history."""
    sent = last_copy(ledger.view, latest_handoff(ledger.view, rows, name))
    if sent and sent.path == path:
        return False
    top = ledger.repo.need_work_tree()
    listed = ledger.repo.unignored_paths()
    namesakes = {one for one in listed if one.endswith(f"/{name}") and (top / one).exists()}
    if known_ids(rows, name):
        namesakes -= {row.doc for row in rows if row.kind in EDITS}
    return bool(namesakes - {path})


def _edit(now: Statement | None, before: Row | None) -> Json | None:
    if before is None or before.kind == REMOVED:
        return {"item": now.item, "kind": ADDED, "now": now.text} if now else None
    was = before.text("now")
    if now is None:
        return {"item": before.item, "kind": REMOVED, "was": was}
    return None if now.text == was else {"item": now.item, "kind": CHANGED, "was": was, "now": now.text}
