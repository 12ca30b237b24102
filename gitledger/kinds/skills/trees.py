"""Skills in git: in a tree, in the work tree, and in somebody else's repository."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitledger.errors import BadInput, Refused
from gitledger.git.elsewhere import elsewhere
from gitledger.git.history import History
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from gitledger.kinds.skills.content import SUBMODULE, Budget, File, Files, is_skill_file, skill_file
from gitledger.kinds.skills.source import PinnedSource, checked_url, fetchable
from gitledger.ledger.layout import LAYOUTS
from gitledger.system import from_git
from gitledger.text import visible

RECORD_FOLDERS = tuple(folder for layout in LAYOUTS.values() for folder in layout.record_folders)


def tree_files(store: ObjectStore, tree: GitTree, folder: str, skip: tuple[str, ...] = ()) -> Files:
    budget, files = Budget(folder or "."), {}
    for path, node in tree.subtree(folder).walk(skip=skip):
        is_pointer = node.mode == SUBMODULE
        budget.spend(path, 0 if is_pointer else store.size(node.oid))
        files[path] = File(node.mode, node.oid.encode() if is_pointer else store.read(node.oid))
    return files


def is_skill(store: ObjectStore, tree: GitTree, folder: str) -> bool:
    inner = tree.subtree(folder)
    name = skill_file(map(from_git, store.listing(inner.oid)))
    return name is not None and inner.node(name) is not None


def work_tree_skills(repo: Repo) -> list[str]:
    """The folders of every SKILL.md that is tracked, or that git would let you add."""
    top = repo.need_work_tree()
    listed = repo.git(
        "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(icase)*skill.md"
    )
    paths = (path for path in from_git(listed).split("\0") if is_skill_file(path))
    return sorted({posixpath.dirname(path) for path in paths if os.path.lexists(top / path)})


def path_in(repo: Repo, folder: Path) -> str | None:
    """From the top of the repository, or None for a folder outside it."""
    real = folder.resolve()
    inside = repo.work_tree is not None and real.is_relative_to(repo.work_tree)
    return visible("/".join(real.parts[len(repo.cwd.parts) :])) if inside else None


def ignored_paths(repo: Repo) -> list[str]:
    listed = repo.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path for path in from_git(listed).split("\0") if path]


def fetch_source(source: PinnedSource) -> Files:
    with elsewhere(fetchable(source.url)) as other:
        if other.commit(source.commit) is None:
            raise Refused(
                "source-mismatch", f"{source.url} has no commit {source.commit}", "check the source"
            )
        store = ObjectStore(other.repo)
        return tree_files(store, store.tree(source.commit), source.path)


@contextmanager
def other_history(location: str) -> Iterator[tuple[History, str]]:
    """Another repository's default branch, always in a copy: its own cache and settings are not believed."""
    url = str(Repo(Path(location)).git_dir) if os.path.isdir(location) else checked_url(location)  # noqa: PTH112
    with elsewhere(fetchable(url), is_limited=False) as other:
        if said := other.fetch("--update-shallow", "HEAD:refs/asked"):
            raise BadInput("fetch-failed", f"cannot fetch {location}: {said}", "check the path or URL")
        fetched = Repo(other.repo.git_dir)
        fetched.need_whole_history()
        yield History(fetched, cached=False), fetched.commit("refs/asked")
