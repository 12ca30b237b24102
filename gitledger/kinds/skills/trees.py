"""Skills in git: in a tree, and in the work tree."""

import os
import posixpath
from pathlib import Path

from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from gitledger.kinds.skills.content import SUBMODULE, Budget, File, Files, is_skill_file, skill_file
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
    paths = filter(is_skill_file, repo.unignored_paths(":(icase)*skill.md"))
    return sorted({posixpath.dirname(path) for path in paths if os.path.lexists(top / path)})


def path_in(repo: Repo, folder: Path) -> str | None:
    """From the top of the repository, or None for a folder outside it."""
    real = folder.resolve()
    inside = repo.work_tree is not None and real.is_relative_to(repo.work_tree)
    return visible("/".join(real.parts[len(repo.cwd.parts) :])) if inside else None


def ignored_paths(repo: Repo) -> list[str]:
    listed = repo.text("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path for path in listed.split("\0") if path]
