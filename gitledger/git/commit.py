"""One commit of ours on the current branch: wholly or not at all, and beside whatever the user has staged."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress

from gitledger.errors import BadInput, ChgError, Refused
from gitledger.gate.sources import Node
from gitledger.git import checkout
from gitledger.git.checkout import Update
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo, git_failure
from gitledger.text import shortened, visible

_ATTEMPTS = 20
_SUBJECT_LENGTH = 100


def writable_branch(repo: Repo) -> str:
    """The ref that a commit would move."""
    repo.need_work_tree()
    if operation := repo.operation_in_progress():
        fix = f"finish it with `git {operation} --continue`, or `git {operation} --abort`"
        raise Refused("operation-in-progress", f"a {operation} is in progress", fix)
    if ref := repo.head_ref():
        return ref
    raise BadInput(
        "detached-head", "HEAD is detached, so a record made here could be lost", "git switch -c NAME"
    )


def commit_to_branch(
    store: ObjectStore,
    ref: str,
    parent: str | None,
    nodes: Mapping[str, Node | None],
    from_work_tree: Collection[str],
    message: str,
) -> str:
    """Call under `checkout.write_lock`. If the user commits meanwhile, ours goes on top of theirs."""
    tree = store.tree(parent)
    updates = {
        path: Update(tree.node(path), node, path not in from_work_tree) for path, node in nodes.items()
    }
    commit = make_commit(store, tree.edited(nodes), parent, message)
    checkout.announce(tree, updates)
    try:
        _check_out(store.repo, updates)
        commit = _move_branch(store, ref, parent, commit, updates, message)
    except BaseException:
        with suppress(ChgError):  # The plan stays, so the next command tries again and says what is wrong.
            checkout.settle(store)
        raise
    checkout.finish(store.repo)
    return commit


def _check_out(repo: Repo, updates: dict[str, Update]) -> None:
    try:
        checkout.update_index_and_files(repo, updates)
    except (ChgError, OSError) as error:
        message = f"nothing is committed, as the files could not be updated: {checkout.reason_for(error)}"
        raise ChgError("write-unfinished", message, "mend that, and run the command again") from None


def _move_branch(
    store: ObjectStore, ref: str, parent: str | None, commit: str, updates: dict[str, Update], message: str
) -> str:
    repo = store.repo
    for _ in range(_ATTEMPTS):
        moved = repo.attempt("update-ref", "-m", f"chg: {message.splitlines()[0]}", ref, commit, parent or "")
        if moved.returncode == 0:
            return commit
        now = repo.find_commit(ref)
        if now == parent and b".lock" not in moved.stderr:
            break
        if now != parent:
            tree = store.tree(now)
            grew = now and parent and repo.merge_base(parent, now) == parent
            # The user's commit may have taken along what we had staged.
            if not grew or any(tree.node(path) not in (one.old, one.new) for path, one in updates.items()):
                raise Refused("branch-moved", "the branch moved while this was being written", "run it again")
            nodes = {path: update.new for path, update in updates.items()}
            parent, commit = now, make_commit(store, tree.edited(nodes), now, message)
        time.sleep(0.02)
    raise git_failure(moved.stderr)


def make_commit(store: ObjectStore, tree: GitTree, parent: str | None, message: str) -> str:
    repo = store.repo
    # Git would refuse a user who has set only user.email.
    fallback = (
        ()
        if repo.config.get("user.name")
        else ("-c", f"user.name={repo.config.get('user.email', 'git-chg')}")
    )
    if repo.enabled("commit.gpgsign"):
        parents = ("-p", parent) if parent else ()
        return (
            repo.git(*fallback, "commit-tree", "-S", *parents, tree.oid, stdin=message.encode())
            .decode()
            .strip()
        )
    author, committer = (
        repo.git(*fallback, "var", f"GIT_{role}_IDENT").strip() for role in ("AUTHOR", "COMMITTER")
    )
    return store.write_commit(tree, parent, (author, committer), message)


def commit_message(subject: str, body: str = "") -> str:
    """The body is quoted, so that nobody's words can pass for a trailer, a comment or a patch."""
    line = shortened(visible(subject), _SUBJECT_LENGTH)
    quoted = "".join(f"> {visible(text)}".rstrip() + "\n" for text in body.strip().split("\n"))
    return f"{line}\n\n{quoted}" if body.strip() else f"{line}\n"
