"""Three-way merges, by git: libgit2's cuts a file short at a late NUL, and now and then disagrees."""

import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from gitledger.git.bounds import refuse_oversized
from gitledger.git.objects import EMPTY_TREE, GitTree, ObjectStore
from gitledger.git.repo import NO_COMMIT_GRAPH, Repo, git_failure
from gitledger.system import from_git

_MOST_CONFLICTS = 127  # Git's exit code counts them this far.


class Merged(NamedTuple):
    data: bytes
    is_clean: bool


def merge_contents(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None where they conflict, or are not text."""
    merged = merge_with_markers(repo, (ours, base, theirs))
    return merged.data if merged and merged.is_clean else None


def merge_with_markers(repo: Repo, texts: Sequence[bytes], labels: Sequence[str] = ()) -> Merged | None:
    """Both are ours, the base and theirs. None where they are not text."""
    with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, data in zip(files, texts, strict=True):
            file.write_bytes(data)
        named = [word for label in labels for word in ("-L", label)]
        done = repo.attempt("merge-file", "--stdout", "--quiet", *named, *map(str, files))
    return Merged(done.stdout, not done.returncode) if 0 <= done.returncode <= _MOST_CONFLICTS else None


def merge_commits(store: ObjectStore, ours: str, theirs: str) -> tuple[GitTree, list[str]]:
    """The tree that merging would give, and the paths that conflict in it."""
    _refuse_oversized_sides(store, ours, theirs)
    # A merge driver is a program, and the attributes that choose it come from the branch under review.
    drivers = [key for key in store.repo.config if key.startswith("merge.") and key.endswith(".driver")]
    plain = {f"GIT_CONFIG_KEY_{n}": key for n, key in enumerate(drivers)}
    plain |= {f"GIT_CONFIG_VALUE_{n}": "git merge-file %A %O %B" for n in range(len(drivers))}
    options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    env = {**plain, "GIT_CONFIG_COUNT": str(len(drivers))} if drivers else None
    done = store.repo.attempt(*NO_COMMIT_GRAPH, "merge-tree", *options, ours, theirs, env=env)
    if done.returncode > 1 or not done.stdout:
        raise git_failure(done.stderr)
    tree, *conflicts = from_git(done.stdout).split("\0")
    return GitTree(store, tree), [path for path in conflicts if path]


def _refuse_oversized_sides(store: ObjectStore, ours: str, theirs: str) -> None:
    """Git expands what either side has changed since a common ancestor, and first merges several of those."""
    waiting, seen = [(ours, theirs)], set[tuple[str, str]]()
    while waiting:
        seen.add(sides := waiting.pop())
        listed = store.repo.attempt(*NO_COMMIT_GRAPH, "merge-base", "--all", *sides).stdout
        bases = sorted(listed.decode().split())
        starts = [store.tree(base).oid for base in bases] or [EMPTY_TREE]
        refuse_oversized(store, [(start, store.tree(side).oid) for start in starts for side in sides])
        waiting += [pair for pair in combinations(bases, 2) if pair not in seen]
