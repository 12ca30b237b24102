"""Bringing the work tree and the index up to a commit of ours, even if the command that made it is cut off.

Files change first, then the index, and the branch last. Git commits from files to index to branch, so in that
order no commit of the user's can undo ours. The plan is written down beforehand, and `settle` reads it to
make each path agree with what became of the branch. It can be repeated.
"""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import ChgError, Refused
from gitledger.files import write_atomically
from gitledger.gate.sources import Node
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo, git_failure
from gitledger.git.worktree import (
    index_info,
    is_reachable,
    nul_joined,
    staged_edits,
    work_tree_nodes,
    write_files,
)
from gitledger.ledger.layout import LAYOUTS
from gitledger.system import can_be_file, locked

_PATIENCE_SECONDS = 5
# Given a sparse index, `update-index --index-info` corrupts it. `sparse-checkout reapply` folds it up again.
_FULL_INDEX = ("-c", "index.sparse=false")


class Update(NamedTuple):
    old: Node | None
    new: Node | None
    check_out: bool  # False where the work tree is where the content came from.


class _Planned(NamedTuple):
    update: Update
    staged: Node | None  # What the index and the work tree held before the write.
    on_disk: Node | None


@contextmanager
def write_lock(store: ObjectStore) -> Iterator[None]:
    """Our writers take turns. Git's own are held off by the compare-and-swap on the branch."""
    with locked(store.repo.data_dir / "write.lock"):
        if _plan_file(store.repo).exists():
            settle(store)
        yield


def finish_interrupted_write(store: ObjectStore) -> None:
    if has_interrupted_write(store.repo):
        with write_lock(store):
            pass


def has_interrupted_write(repo: Repo) -> bool:
    return _plan_file(repo).exists()


def announce(tree: GitTree, updates: dict[str, Update]) -> None:
    """Call before anything changes. `tree` is the branch's."""
    repo = tree.store.repo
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
    # A new record replaces nothing, and most writes hold no more than that.
    old = {path: update.old for path, update in updates.items() if update.old or not _is_record(path)}
    staged = old | staged_edits(tree, old)
    on_disk = work_tree_nodes(repo, {path: staged[path] for path in old if updates[path].check_out})
    plan = {path: (*update, staged.get(path), on_disk.get(path)) for path, update in updates.items()}
    write_atomically(_plan_file(repo), json.dumps(plan).encode())


def finish(repo: Repo) -> None:
    _plan_file(repo).unlink(missing_ok=True)


def update_index_and_files(repo: Repo, updates: Mapping[str, Update]) -> None:
    files = {path: update.new for path, update in updates.items() if update.check_out}
    _change(repo, files, {path: update.new for path, update in updates.items()})


def settle(store: ObjectStore) -> None:
    """Completes each path that the branch holds as planned, and takes back each that it holds as before.

    Whatever has been edited or staged since stays as it is.
    """
    repo, plan = store.repo, _read_plan(store.repo)
    head = store.tree(repo.find_commit("HEAD"))
    committed = {path: head.node(path) for path in plan}
    index = committed | staged_edits(head, plan)
    disk = work_tree_nodes(repo, {path: index[path] for path, one in plan.items() if one.update.check_out})
    files = {}
    for path, ((old, new, check_out), staged, on_disk) in plan.items():
        if committed[path] == new:
            (stale_entry, entry), (stale_file, file) = (staged, new), (on_disk, new)
        elif committed[path] == old:
            (stale_entry, entry), (stale_file, file) = (new, staged), (new, on_disk)
        else:
            continue
        if index[path] == stale_entry:
            index[path] = entry
        if check_out and disk[path] != file and (_is_record(path) or disk[path] in (None, stale_file)):
            files[path] = file
    try:
        _change(repo, files, index)
    except (ChgError, OSError) as error:
        message = f"a write was cut off, and the index and work tree are not in order: {reason_for(error)}"
        raise ChgError(
            "write-unfinished", message, "mend that; `git chg status` then does the rest"
        ) from None
    finish(repo)


def reason_for(error: ChgError | OSError) -> str:
    return error.message if isinstance(error, ChgError) else str(error)


def _change(repo: Repo, files: Mapping[str, Node | None], index: Mapping[str, Node | None]) -> None:
    """`index` has every path of `files`."""
    for path in (path for path, node in files.items() if node is None):
        _remove(repo.need_work_tree(), path)
    written = {path: node for path, node in files.items() if node}
    write_files(repo, written)
    update = ("update-index", "--replace", "-z", "--index-info")
    _with_index_lock(repo, *_FULL_INDEX, *update, stdin=index_info(index))
    # Once more, so that the index learns the files' times, and its attributes count in a sparse checkout.
    if again := [path for path, node in written.items() if index[path] == node]:
        check_out = ("checkout-index", "--force", "--index", "-z", "--stdin")
        _with_index_lock(repo, *_FULL_INDEX, *check_out, stdin=nul_joined(again))
    if repo.enabled("core.sparsecheckout"):
        _with_index_lock(repo, "sparse-checkout", "reapply")


def _read_plan(repo: Repo) -> dict[str, _Planned]:
    plan = {}
    with suppress(ValueError, TypeError, AttributeError):
        for path, (old, new, check_out, *before) in json.loads(_plan_file(repo).read_bytes()).items():
            # Release 0.1.0 did not note what was there before.
            old, new, staged, on_disk = (one and Node(*one) for one in (old, new, *(before or (old, old))))
            plan[path] = _Planned(Update(old, new, check_out), staged, on_disk)
    return plan


def _is_record(path: str) -> bool:
    return any(layout.is_record(path) for layout in LAYOUTS.values())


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
