"""Three-way merges, by git: libgit2's cuts a file short at a late NUL, and now and then disagrees."""

import tempfile
from itertools import combinations
from pathlib import Path

from gitledger.git.bounds import refuse_oversized
from gitledger.git.objects import EMPTY_TREE, GitTree, ObjectStore
from gitledger.git.repo import Repo, git_failure
from gitledger.system import from_git


def merge_contents(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None where they conflict, or are not text."""
    with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
        files = {Path(folder, "ours"): ours, Path(folder, "base"): base, Path(folder, "theirs"): theirs}
        for file, data in files.items():
            file.write_bytes(data)
        done = repo.attempt("merge-file", "--stdout", "--quiet", *map(str, files))
    return done.stdout if done.returncode == 0 else None


def merge_commits(store: ObjectStore, ours: str, theirs: str) -> tuple[GitTree, list[str]]:
    """The tree that merging would give, and the paths that conflict in it."""
    _refuse_oversized_sides(store, ours, theirs)
    # A merge driver is a program, and the attributes that choose it come from the branch under review.
    drivers = [key for key in store.repo.config if key.startswith("merge.") and key.endswith(".driver")]
    plain = {f"GIT_CONFIG_KEY_{n}": key for n, key in enumerate(drivers)}
    plain |= {f"GIT_CONFIG_VALUE_{n}": "git merge-file %A %O %B" for n in range(len(drivers))}
    options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    env = {**plain, "GIT_CONFIG_COUNT": str(len(drivers))} if drivers else None
    done = store.repo.attempt("-c", "core.commitGraph=false", "merge-tree", *options, ours, theirs, env=env)
    if done.returncode > 1 or not done.stdout:
        raise git_failure(done.stderr)
    tree, *conflicts = from_git(done.stdout).split("\0")
    return GitTree(store, tree), [path for path in conflicts if path]


def _refuse_oversized_sides(store: ObjectStore, ours: str, theirs: str) -> None:
    """Git expands what either side has changed since a common ancestor, and first merges several of those."""
    waiting, seen = [(ours, theirs)], set[tuple[str, str]]()
    while waiting:
        seen.add(sides := waiting.pop())
        listed = store.repo.attempt("-c", "core.commitGraph=false", "merge-base", "--all", *sides).stdout
        bases = sorted(listed.decode().split())
        starts = [store.tree(base).oid for base in bases] or [EMPTY_TREE]
        refuse_oversized(store, [(start, store.tree(side).oid) for start in starts for side in sides])
        waiting += [pair for pair in combinations(bases, 2) if pair not in seen]
