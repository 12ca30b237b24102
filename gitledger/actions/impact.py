"""What a change to something in the work tree would reach. It needs no ledger."""

from contextlib import suppress
from pathlib import Path

from gitledger.errors import BadInput
from gitledger.git.repo import Repo
from gitledger.kinds.plans.explore import Impact, impact_of
from gitledger.kinds.plans.trees import work_tree_files


def impact(folder: Path | None, name: str) -> Impact:
    repo, path = Repo(folder), None
    with suppress(BadInput):  # `/deploy` is a command, and no path outside the repository.
        path = (repo.relative(name) or ".") if name else None
    return impact_of(name, work_tree_files(repo), path)
