"""Bringing the index and work tree up to a commit of ours, even after the command that made it was cut off.

The plan is written down before the branch moves. Carrying it out touches only paths that HEAD holds as
planned, so it does nothing if the branch never moved, and can be repeated.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import ChgError, Refused
from gitledger.files import write_atomically
from gitledger.gate.sources import Node
from gitledger.git.objects import ObjectStore
from gitledger.git.repo import Repo, git_failure
from gitledger.git.worktree import index_info, is_reachable, nul_joined, work_tree_nodes
from gitledger.ledger.layout import LAYOUTS
from gitledger.system import can_be_file, locked

_PATIENCE_SECONDS = 5
# Given a sparse index, `update-index --index-info` corrupts it. `sparse-checkout reapply` folds it up again.
_FULL_INDEX = ("-c", "index.sparse=false")


class Update(NamedTuple):
    old: Node | None
    new: Node | None
    check_out: bool  # False where the work tree is where the content came from.


@contextmanager
def write_lock(store: ObjectStore) -> Iterator[None]:
    """Our writers take turns. Git's own are held off by the compare-and-swap on the branch."""
    with locked(store.repo.data_dir / "write.lock"):
        if _plan_file(store.repo).exists():
            _resume(store)
        yield


def finish_interrupted_write(store: ObjectStore) -> None:
    if has_interrupted_write(store.repo):
        with write_lock(store):
            pass


def has_interrupted_write(repo: Repo) -> bool:
    return _plan_file(repo).exists()


def announce(repo: Repo, updates: dict[str, Update]) -> None:
    """Call before the branch moves."""
    for path in updates:
        if not can_be_file(path):
            fix = "give the file a name that Windows allows, or run this on Linux or macOS"
            raise Refused("unwritable-file", f"cannot write {path}: Windows has no such file name", fix)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (lock := repo.git_dir / "index.lock").exists():
        if time.monotonic() > deadline:
            raise Refused(
                "index-locked", "another git process holds the index", f"if none is running, delete {lock}"
            )
        time.sleep(0.02)
    write_atomically(_plan_file(repo), json.dumps(updates).encode())


def abandon(repo: Repo) -> None:
    _plan_file(repo).unlink(missing_ok=True)


def carry_out(repo: Repo, updates: dict[str, Update]) -> None:
    try:
        update_index_and_files(repo, updates)
    except (ChgError, OSError) as error:
        reason = error.message if isinstance(error, ChgError) else str(error)
        message = f"the commit is made, but the index and work tree are not up to date: {reason}"
        raise ChgError(
            "write-unfinished", message, "mend that; `git chg status` then finishes the write"
        ) from None
    abandon(repo)


def update_index_and_files(repo: Repo, updates: dict[str, Update]) -> None:
    nodes = {path: update.new for path, update in updates.items()}
    _with_index_lock(
        repo, *_FULL_INDEX, "update-index", "--replace", "-z", "--index-info", stdin=index_info(nodes)
    )
    for path, update in updates.items():
        if update.check_out and update.new is None:
            _remove(repo.need_work_tree(), path)
    if written := [path for path, update in updates.items() if update.check_out and update.new]:
        _with_index_lock(
            repo,
            *_FULL_INDEX,
            "checkout-index",
            "--force",
            "--index",
            "-z",
            "--stdin",
            stdin=nul_joined(written),
        )
    if repo.enabled("core.sparsecheckout"):
        _with_index_lock(repo, "sparse-checkout", "reapply")


def _resume(store: ObjectStore) -> None:
    repo = store.repo
    try:
        planned = {
            path: Update(old and Node(*old), new and Node(*new), check_out)
            for path, (old, new, check_out) in json.loads(_plan_file(repo).read_bytes()).items()
        }
    except (ValueError, TypeError, AttributeError):
        planned = {}
    head = store.tree(repo.find_commit("HEAD"))
    due = {path: update for path, update in planned.items() if head.node(path) == update.new}
    on_disk = work_tree_nodes(repo, {path: update.old for path, update in due.items() if update.check_out})
    for path, node in on_disk.items():
        is_record = any(layout.is_record(path) for layout in LAYOUTS.values())
        if not is_record and node not in (None, due[path].old):  # An edit made since must survive.
            due[path] = due[path]._replace(check_out=False)
    carry_out(repo, due)


def _plan_file(repo: Repo) -> Path:
    return repo.git_dir / "chg" / "unfinished.json"


def _with_index_lock(repo: Repo, *arguments: str, stdin: bytes = b"") -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (done := repo.attempt(*arguments, stdin=stdin)).returncode:
        if b"index.lock" not in done.stderr or time.monotonic() > deadline:
            raise git_failure(done.stderr)
        time.sleep(0.02)


def _remove(top: Path, path: str) -> None:
    file = top / path
    if not is_reachable(top, path) or not (file.is_symlink() or file.is_file()):
        return
    file.unlink()
    with suppress(OSError):  # As git does, drop the folders that this leaves empty.
        for folder in Path(path).parents[:-1]:
            (top / folder).rmdir()
