"""Holding the two files to the ledger: what the gates refuse, and how `sync` mends it."""

from contextlib import suppress

from gitledger.changes.retirement import is_retired
from gitledger.gate.findings import Finding
from gitledger.git.checkout import Update, update_index_and_files, write_lock
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.objects import GitTree
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.git.worktree import dirty_paths
from gitledger.git.writer import Write
from gitledger.kinds.memory import FILES, SCHEMA
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.render import render
from gitledger.kinds.memory.session import put_files
from gitledger.ledger.versions import FILE, version_of

ALTERED = "generated-file-altered"


def problems(view: View, since: View | None, memory: Memory | None = None) -> list[Finding]:
    if is_retired(view.trust) or (since and _inputs(view) == _inputs(since)):
        return []
    wrong = _wrong_files(view, memory)
    repo = view.source.store.repo
    if wrong and not view.commit:  # The index, in pre-commit.
        wrong = _wrong_files(_once_committed(History(repo), view.tree) or view)
    message = "this file is written from the ledger, and differs from what the ledger says"
    fix = "run `git chg sync` to write it again; record a change with `git chg decision`"
    if not (view.commit or repo.operation_in_progress()):
        fix = f"git restore --source=HEAD --staged --worktree -- {' '.join(wrong)}; then git chg sync"
    return [Finding(ALTERED, message, path, view.commit, fix) for path in wrong]


def edited_on_disk(ledger: Ledger, memory: Memory) -> list[str]:
    """The files whose copy in the work tree, which is what an agent reads, is not the ledger's."""
    if is_retired(ledger.trust):
        return []
    top, edited = ledger.repo.work_tree, []
    for path, data in render(memory).items():
        with suppress(OSError):  # A sparse checkout may lack it, and then it misleads nobody.
            if top and (top / path).is_file():
                with (top / path).open("rb") as file:
                    if file.read(2 * len(data) + 1).replace(b"\r\n", b"\n") != data:
                        edited.append(path)
    return edited


def mend(write: Write, checked_out: bool = True) -> None:
    """Adds to the write whichever of the files would be wrong after it."""
    if wrong := _wrong_files(write.preview()):
        put_files(write, wrong, replaceable=() if checked_out else list(wrong))


def follow(write: Write, checked_out: bool) -> None:
    """As `mend`, where the write brings entries, admits some, or upgrades the ledger."""
    before, after = write.ledger.view, write.preview()
    has_brought = write.has_brought and any(record.kind == SCHEMA for record in write.added.values())
    has_come_back = is_retired(before.trust) and not is_retired(after.trust)
    is_upgrade = before.trust.format != after.trust.format
    if has_brought or has_come_back or is_upgrade or before.state.admitted != after.state.admitted:
        mend(write, checked_out)


def is_mid_merge(repo: Repo) -> bool:
    """Also a rebase, a cherry-pick or a revert, and a squash that stopped on one of our files."""
    if repo.work_tree is None:
        return False
    return bool(repo.operation_in_progress() or repo.git("ls-files", "--unmerged", "--", *FILES))


def mend_in_index(repo: Repo) -> list[str]:
    """Writes and stages the files for the entries that the index holds, and gives their paths."""
    history = History(repo)
    with write_lock(history.store):
        staged = {path: one.staged for path, one in dirty_paths(repo).items() if one.is_staged}
        view = _once_committed(history, history.store.tree(repo.commit("HEAD")).edited(staged))
        files = render(Memory(view)) if view else {}
        if not files:
            return []
        updates = {
            path: Update(None, history.source.node_for(FILE, data), True) for path, data in files.items()
        }
        update_index_and_files(repo, updates)
    return sorted(files)


def _once_committed(history: History, tree: GitTree) -> View | None:
    """How the tree will be judged. Merging a protected branch into another moves that one's base."""
    repo = history.repo
    head = repo.commit("HEAD")
    if history.at(head) is None:
        merged = repo.find_commit("MERGE_HEAD")
        theirs = history.at(merged) if merged else None
        return history.stepped(theirs, "", tree) if theirs else history.followed(head, [("", tree.oid)])
    ledger = Ledger(history)
    base = ledger.view
    if not ledger.is_protected:
        parents = [head, *filter(None, [repo.find_commit("MERGE_HEAD")])]
        forks = [fork for one in ledger.protected_branches if (fork := repo.merge_base(one.commit, *parents))]
        newest = repo.text("merge-base", "--independent", *forks).split() if forks else []
        base = (history.at(newest[0]) if newest else None) or base
    return history.stepped(base, "", tree)


def _inputs(view: View) -> object:
    records = {record.hash for record in view.all_of_kind(SCHEMA)}
    return (
        records,
        set(view.state.admitted),
        view.trust.format,
        is_retired(view.trust),
        view.state.custody.excused_paths(),
        [view.tree.node(path) for path in FILES],
    )


def _wrong_files(view: View, memory: Memory | None = None) -> dict[str, bytes]:
    return {
        path: data
        for path, data in render(memory or Memory(view)).items()
        if view.source.version_in(view.tree, path) != version_of(FILE, data)
    }
