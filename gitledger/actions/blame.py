"""Where each line of a governed file came from."""

from pathlib import Path

from gitledger.changes import blame as blaming
from gitledger.changes.adoptions import commits_before
from gitledger.changes.contents import content_set_by
from gitledger.changes.earlier import commits_of_lines
from gitledger.changes.typed_paths import tracked_path
from gitledger.formats.diff import split_lines
from gitledger.git.commits import Commit
from gitledger.git.ledger import Ledger
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.text import decode

BEFORE_ADOPTION = "before-adoption"  # The origin of everything in a commit that has no ledger yet.


def blame(folder: Path | None, path: str) -> list[Json]:
    ledger = Ledger.open(folder)
    return blamed_rows(ledger, tracked_path(ledger.repo, path))


def blamed_rows(ledger: Ledger, path: str) -> list[Json]:
    """A row for each committed line."""
    view = ledger.view
    lines = blaming.blame(view, path)
    origins = {line.origin and line.origin.hash: line.origin for line in lines}
    described = {name: blaming.origin_json(view, origin) for name, origin in origins.items()}
    adoption = origins.get(view.trust.ledger_id)
    adopted = [line for line in lines if adoption and line.origin is adoption]
    commits = _commits_of(ledger, adoption, adopted[0].source[0]) if adoption else {}
    earlier = {
        line.number: commits[line.source[1]].to_json() for line in adopted if line.source[1] in commits
    }
    return [
        {"line": line.number, "text": line.text, **described[line.origin and line.origin.hash]}
        | {"earlier": earlier.get(line.number)}
        for line in lines
    ]


def _commits_of(ledger: Ledger, adoption: Record, path: str) -> dict[int, Commit]:
    view = ledger.view
    text = decode(content_set_by(view, view, adoption.hash, path, adoption.baseline[path]) or b"") or ""
    before = commits_before(ledger, adoption, view.state.adopted_at)
    return commits_of_lines(ledger.source, before[0], path, split_lines(text)) if before else {}
