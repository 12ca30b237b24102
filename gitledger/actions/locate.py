"""Finding the ledger that a folder belongs to."""

from pathlib import Path

from gitledger.git.ledger import Ledger


def repository_with_ledger(folder: Path | None) -> Path:
    """The top of its work tree, or a bare repository itself. Raises `BadInput` where there is no ledger."""
    repo = Ledger.open(folder).repo
    return repo.work_tree or repo.git_dir
