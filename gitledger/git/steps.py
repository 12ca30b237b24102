"""History as replay takes it: first parents, and each tree's difference from the one before."""

import tempfile
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import IO

from gitledger import system
from gitledger.errors import ChgError
from gitledger.gate.sources import Changes, Node, Step
from gitledger.git.bounds import MAX_FOLDER_DEPTH, refuse_oversized, too_deep
from gitledger.git.objects import MAX_PATHS, GitTree, ObjectStore, Oversized, malformed_tree, too_many_paths
from gitledger.git.repo import git_failure
from gitledger.system import from_git

# Plumbing, with all that configuration or .gitmodules could use to hide a difference turned off.
_DIFF_TREE = (
    "diff-tree",
    "--stdin",
    "-r",
    "-z",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--ignore-submodules=none",
)
# Git's heap grows with the trees that it has read, by hundreds of MB over 150,000 commits.
# So many pairs of a repacked history also stay within the cap on its time.
_PAIRS_A_PROCESS = 5_000
# Git holds back the answers to some 50 pairs in its buffer, so the one that stopped it is among these.
_PAIRS_MEASURED = 100
_GIT_MEMORY, _GIT_CPU_SECONDS = 256 * 1024 * 1024, 2
_ABSENT = "000000"


def first_parents(
    store: ObjectStore, tip: str, stop_at: Container[str] = ()
) -> tuple[str | None, list[tuple[str, str]]]:
    """The newest commit in `stop_at`, and the commits after it with their trees, oldest first."""
    line = []
    boundary = _shallow_boundary(store)
    commit: str | None = tip
    while commit is not None and commit not in stop_at:
        tree, parent = store.tree_and_parent(commit)
        line.append((commit, tree))
        commit = None if commit in boundary else parent
    return commit, line[::-1]


def steps_along(store: ObjectStore, start: GitTree, line: Sequence[tuple[str, str]]) -> Iterator[Step]:
    pairs = list(pairwise([start.oid, *(tree for _, tree in line)]))
    try:
        for (commit, tree), changes in zip(line, differences(store, pairs), strict=True):
            yield Step(commit, GitTree(store, tree), changes)
    except Oversized as error:
        culprit = next((commit for commit, tree in line if commit and tree == error.tree), None)
        raise error.in_commit(culprit) if culprit else error from None


def difference(store: ObjectStore, old: GitTree, new: GitTree) -> Changes:
    return {} if old.oid == new.oid else list(differences(store, [(old.oid, new.oid)]))[-1]


def differences(store: ObjectStore, pairs: Sequence[tuple[str, str]], *options: str) -> Iterator[Changes]:
    """Git compares many pairs of trees in one process, while the caller works on the first results.

    Measuring every pair first would take several times as long as comparing it. So on a long run git is given
    little memory and time, and only where it runs out of them are the next pairs measured.
    """
    done, may_cap = 0, system.CAN_CAP_PROCESSES and not store.is_receiving
    while done < len(pairs):
        if may_cap and len(pairs) - done > _PAIRS_MEASURED:
            batch, start = pairs[done : done + _PAIRS_A_PROCESS], done
            with suppress(ChgError, OSError):  # A fault that is no matter of the caps comes up again below.
                for changes in _compare(store, batch, options, capped=True):
                    done += 1
                    yield changes
            if done == start + len(batch):
                continue
        if batch := pairs[done : done + (_PAIRS_MEASURED if may_cap else _PAIRS_A_PROCESS)]:
            refuse_oversized(store, batch)
            yield from _compare(store, batch, options)
            done += len(batch)


def _compare(
    store: ObjectStore, pairs: Sequence[tuple[str, str]], options: Sequence[str], *, capped: bool = False
) -> Iterator[Changes]:
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as errors:
        request.write("".join(f"{old} {new}\n" for old, new in pairs).encode())
        request.seek(0)
        with store.repo.stream(*_DIFF_TREE, *options, stdin=request, stderr=errors) as process:

            def check_exit() -> None:
                if process.wait():
                    errors.seek(0)
                    raise git_failure(errors.read())

            assert process.stdout is not None
            try:
                if capped:
                    system.cap_process(process.pid, _GIT_MEMORY, _GIT_CPU_SECONDS)
                yield from _parse(process.stdout, check_exit)
            finally:
                process.kill()


def _parse(output: IO[bytes], check_exit: Callable[[], None]) -> Iterator[Changes]:
    """An answer is the line `OLD NEW`, then `:MODE MODE OID OID STATUS` NUL `PATH` NUL for each path."""
    changes: Changes | None = None
    tree = ""
    fields = _fields(output, check_exit)
    for field in fields:
        *headers, description = field.split("\n")
        for header in headers:
            if changes is not None:
                yield changes
            changes, tree = {}, header[-40:]
        if description and changes is not None:
            old_mode, new_mode, old_oid, new_oid, _ = description[1:].split(" ")
            path = next(fields, "")
            if path in changes:
                raise malformed_tree(tree)
            if len(changes) >= MAX_PATHS:
                raise too_many_paths(tree)
            if len(path) > MAX_FOLDER_DEPTH and path.count("/") > MAX_FOLDER_DEPTH:
                raise too_deep(tree)
            changes[path] = (
                None if old_mode == _ABSENT else Node(old_mode, old_oid),
                None if new_mode == _ABSENT else Node(new_mode, new_oid),
            )
    if changes is not None:
        yield changes


def _fields(output: IO[bytes], check_exit: Callable[[], None]) -> Iterator[str]:
    rest = b""
    while chunk := output.read(1 << 16):
        whole, separator, rest = (rest + chunk).rpartition(b"\0")
        if separator:
            yield from from_git(whole).split("\0")
    yield from_git(rest[: rest.rfind(b"\n") + 1])
    check_exit()  # A failure would have cut the last answer short.


def _shallow_boundary(store: ObjectStore) -> set[str]:
    return (
        set((store.repo.common_dir / "shallow").read_text("ascii").split())
        if store.repo.is_shallow
        else set()
    )
