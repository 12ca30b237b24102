"""Where each line of a governed file came from, now or at an earlier time."""

from pathlib import Path
from typing import NamedTuple

from gitledger.changes import blame as blaming
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.ledger.canonical import Json


class FileAt(NamedTuple):
    path: str
    commit: str
    approved: bool
    last_approved: Json
    content: str
    lines: list[Json]


def blame(folder: Path | None, path: str) -> list[Json]:
    """A row for each committed line."""
    ledger = Ledger.open(folder)
    return _rows(ledger.view, ledger.repo.relative(path))


def file_at(folder: Path | None, path: str, when: str) -> FileAt:
    """`when` is a revision or a date."""
    repo = Repo(folder)
    view, name = Ledger.open(folder, blaming.commit_at(repo, when)).view, repo.relative(path)
    content = blaming.governed_text(view, name)
    last_approved = blaming.origin_json(view, view.get(view.state.approved_at(name).set_by))
    return FileAt(name, view.commit, name not in view.state.drift, last_approved, content, _rows(view, name))


def _rows(view: View, path: str) -> list[Json]:
    lines = blaming.blame(view, path)
    origins = {line.origin and line.origin.hash: line.origin for line in lines}
    described = {name: blaming.origin_json(view, origin) for name, origin in origins.items()}
    return [
        {"line": line.number, "text": line.text, **described[line.origin and line.origin.hash]}
        for line in lines
    ]
