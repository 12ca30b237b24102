"""Paths as people type them. Agents' folders are often links, and git tracks nothing beyond a link."""

import os
from pathlib import Path

from gitledger.git.repo import Repo


def tracked_path(repo: Repo, typed: str | Path) -> str:
    """From the top, through any linked folder on the way. A link that is named itself stays as it is."""
    path = repo.relative(typed)
    folder, _, name = path.rpartition("/")
    real = real_path(repo.work_tree, folder) if repo.work_tree else None
    return path if real is None else f"{real}/{name}".lstrip("/")


def real_path(top: Path, path: str) -> str | None:
    """Where a path from the top leads. None if that is not in the work tree."""
    file = Path(os.path.realpath(top / path))
    parts = file.relative_to(top).parts if file.is_relative_to(top) else None
    return None if parts is None or ".git" in parts else "/".join(parts)
