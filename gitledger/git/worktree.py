"""What the work tree and the index hold, as git would store it: filters, line ends, LFS and all."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.gate.sources import Node
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from gitledger.git.source import too_large
from gitledger.ledger.versions import EXECUTABLE, MAX_CONTENT_BYTES
from gitledger.system import can_be_file, from_git, to_git

_PLAIN_INDEX = (
    "-c",
    "core.sparseCheckout=false",
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.fsmonitor=false",
)
_UNCACHED = ("-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false")
_NO_OBJECT = "0" * 40


class Dirty(NamedTuple):
    staged: Node | None  # What the index holds.
    is_staged: bool
    is_edited: bool  # The work tree differs from the index.


class GitStatus(NamedTuple):
    dirty: dict[str, Dirty]  # Paths that differ from HEAD, and untracked files that git does not ignore.
    untracked: dict[str, bool]  # Each with whether git ignores it. A folder that git left shut ends in "/".


def dirty_paths(repo: Repo, skip: Iterable[str] = (), only: Iterable[str] = ()) -> dict[str, Dirty]:
    return _status(repo, ("status",), skip, only).dirty


def status_with_ignored(repo: Repo, skip: Iterable[str], *, trust_caches: bool = True) -> GitStatus:
    return _status(repo, (*(() if trust_caches else _UNCACHED), "status", "--ignored=matching"), skip, ())


def _status(repo: Repo, command: tuple[str, ...], skip: Iterable[str], only: Iterable[str]) -> GitStatus:
    repo.need_work_tree()
    pathspecs = [f":(top,literal){path}" for path in only]
    pathspecs += [f":(top,literal,exclude){path}" for path in skip]
    options = ("--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    dirty, untracked = found = GitStatus({}, {})
    for line in from_git(repo.git(*command, *options, "--", *pathspecs)).split("\0"):
        if line.startswith("1 "):
            _, codes, _, _, mode, _, _, oid, path = line.split(" ", 8)
            staged = None if oid == _NO_OBJECT else Node(mode, oid)
            dirty[path] = Dirty(staged, codes[0] != ".", codes[1] != ".")
        elif line.startswith("u "):
            dirty[line.split(" ", 10)[10]] = Dirty(None, False, True)
        elif line.startswith(("? ", "! ")):
            untracked[path := line[2:]] = is_ignored = line[0] == "!"
            if not (is_ignored or path.endswith("/")):
                dirty[path] = Dirty(None, path in dirty, True)
    return found


def work_tree_nodes(repo: Repo, staged: Mapping[str, Node | None]) -> dict[str, Node | None]:
    """What `git add` would make of these paths, given what the index has for each. It is not touched."""
    top = repo.need_work_tree()
    present = [path for path in staged if is_reachable(top, path)]
    nodes: dict[str, Node | None] = dict.fromkeys(staged)
    if not present:
        return nodes
    _refuse_oversize(repo, top, present)
    with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
        scratch = {"GIT_INDEX_FILE": f"{folder}/index"}
        # Git keeps the staged mode and line ends where the file system or autocrlf would lose them.
        if seeds := {path: staged[path] for path in present if staged[path]}:
            repo.git(
                *_PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=index_info(seeds), env=scratch
            )
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        repo.git(*_PLAIN_INDEX, *add, stdin=nul_joined(present), env=scratch)
        listed = from_git(repo.git(*_PLAIN_INDEX, "ls-files", "-z", "--stage", env=scratch))
    for line in filter(None, listed.split("\0")):
        description, _, path = line.partition("\t")
        nodes[path] = Node(*description.split()[:2])
    return nodes


def write_files(repo: Repo, nodes: Mapping[str, Node]) -> None:
    """As a checkout would write them. The index is not touched."""
    if nodes:
        with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
            scratch = {"GIT_INDEX_FILE": f"{folder}/index"}
            repo.git(
                *_PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=index_info(nodes), env=scratch
            )
            repo.git(*_PLAIN_INDEX, "checkout-index", "--force", "--all", env=scratch)


def staged_edits(tree: GitTree, paths: Collection[str]) -> dict[str, Node | None]:
    """What the index holds for those of these paths in which it differs from the tree."""
    if not paths:
        return {}
    options = ("--cached", "-z", "--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index")
    fields = from_git(tree.store.repo.git("diff-index", *options, tree.oid)).split("\0")
    found = {
        path: line.split() for line, path in zip(fields[::2], fields[1::2], strict=False) if path in paths
    }
    return {
        path: None if oid == _NO_OBJECT else Node(mode, oid) for path, (_, mode, _, oid, _) in found.items()
    }


def staged_tree(store: ObjectStore) -> GitTree:
    """The tree that a commit would have now; in pre-commit, also that of `commit -a` or `commit PATH`."""
    return GitTree(store, store.repo.text("write-tree", "--missing-ok"))


def staged_executables(folder: Path) -> set[str]:
    """The files below the folder that the index has as executable. Outside a repository there are none."""
    try:
        repo = Repo(folder)
    except BadInput:
        return set()
    listed = repo.attempt("-C", str(repo.start), *_PLAIN_INDEX, "ls-files", "-z", "--stage").stdout
    return {line.partition("\t")[2] for line in from_git(listed).split("\0") if line.startswith(EXECUTABLE)}


def index_info(nodes: Mapping[str, Node | None]) -> bytes:
    lines = (f"{' '.join(node or ('0', _NO_OBJECT))}\t{path}" for path, node in nodes.items())
    return nul_joined(lines)


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(to_git(item) + b"\0" for item in items)


def is_reachable(top: Path, path: str) -> bool:
    """To git, nothing lies beyond a symlink, and a folder is a path only as a submodule."""
    file = top / path
    if not can_be_file(path) or not os.path.lexists(file) or file.parent.resolve() != file.parent:
        return False
    return file.is_symlink() or not file.is_dir() or (file / ".git").exists()


def _refuse_oversize(repo: Repo, top: Path, paths: list[str]) -> None:
    for path in paths:
        if (top / path).lstat().st_size > MAX_CONTENT_BYTES:
            unfiltered = repo.git("check-attr", "-z", "filter", "--", path).endswith(
                (b"unspecified\0", b"unset\0")
            )
            if unfiltered:
                raise too_large(path)
