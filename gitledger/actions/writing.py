"""The write transaction that every action uses: one under which each kind of record keeps its files right."""

from contextlib import AbstractContextManager
from pathlib import Path

from gitledger.git.writer import Write, locked_write
from gitledger.kinds import registry


def writing(folder: Path | None = None) -> AbstractContextManager[Write]:
    """Holds the write lock, so ask the user nothing inside. Nothing is kept unless `commit` is called."""
    return locked_write(folder, registry.before_commit)
