"""Drafting and linting, on the files in the work tree."""

import os
from collections.abc import Sequence
from pathlib import Path

from gitledger.errors import BadInput, Refused
from gitledger.files import read_bytes, read_text, write_atomically
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.kinds.journal.changelog import (
    CHANGELOG,
    UNRELEASED,
    Release,
    read_entries,
    releases,
    with_entries,
)
from gitledger.kinds.journal.documents import MAX_DOCUMENT_BYTES
from gitledger.kinds.journal.lint import Problem, lint_changelog, lint_document
from gitledger.kinds.journal.recording import journal_name
from gitledger.kinds.journal.rows import RELEASE, WORK, Row
from gitledger.kinds.journal.store import all_rows
from gitledger.text import decode, encoded_like


def draft_changelog(
    ledger: Ledger, named: Path | None, wanted: str | None, write: bool
) -> tuple[list[Release], Path | None]:
    """The drafts, newest first, and the file that they were put into, if any."""
    file = named or ledger.repo.need_work_tree() / CHANGELOG
    text = _text_if_there(file)
    known, unreleased = releases(all_rows(ledger.view))
    entries = read_entries(text, str(file))
    told = {entry.id.lower() for entry in entries}
    drafts = [one for one in reversed(known) if one.id.lower() not in told]
    if wanted is not None:
        drafts = [one for one in known if one.id.lower() == wanted.strip().lower()]
        if not drafts:
            message = f"no release that the client should hear of has the id '{wanted}'"
            raise BadInput("unknown-release", message, "git chg journal list --kind release")
        if write and drafts[0].id.lower() in told:
            raise Refused(
                "entry-exists", f"{file} has an entry for {wanted}", "edit it, or leave out --write"
            )
    if not write or not drafts:
        return drafts or ([Release(UNRELEASED, "", unreleased)] if unreleased and not write else []), None
    saved = read_bytes(file) if file.exists() else b""
    newline = "\r\n" if "\r" in (decode(saved) or "") else "\n"
    text = with_entries(text, entries, drafts, known).replace("\n", newline)
    write_atomically(file.resolve(), encoded_like(text, saved))
    return drafts, file


def lint_files(ledger: Ledger, named: Path | None, paths: Sequence[Path]) -> tuple[list[Problem], list[str]]:
    """The problems, and the files that were read."""
    rows, file = all_rows(ledger.view), named or ledger.repo.need_work_tree() / CHANGELOG
    text = read_text(file, MAX_DOCUMENT_BYTES) if named else _text_if_there(file)
    problems = list(lint_changelog(text, os.path.relpath(file), rows))
    checked = [os.path.relpath(file)] if file.exists() else []
    for path in paths or _client_documents(ledger.repo, rows):
        if path.resolve() != file.resolve():
            checked.append(os.path.relpath(path))
            problems += lint_document(read_text(path, MAX_DOCUMENT_BYTES), checked[-1])
    return problems, checked


def _client_documents(repo: Repo, rows: Sequence[Row]) -> list[Path]:
    """Found through git, so that no row can point the reader outside the repository."""
    known, top = {row.doc for row in rows if row.kind not in (RELEASE, WORK)}, repo.need_work_tree()
    listed = repo.unignored_paths(":(icase)*.md", ":(icase)*.markdown")
    paths = [top / name for name in sorted(set(listed)) if journal_name(repo, name, known) in known]
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def _text_if_there(file: Path) -> str:
    return read_text(file, MAX_DOCUMENT_BYTES) if file.exists() else ""
