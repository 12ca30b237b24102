"""A server keeps each review that it has accepted, whatever happens to the branch that brought it.

They lie in the tree of one commit, with all that they link to, until the main branch has them. The commit has
no parent, so that a record which a recovery excuses is really gone.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from gitledger.gate.sources import Node
from gitledger.git.checkout import write_lock
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.objects import ObjectStore
from gitledger.git.repo import KEPT_REF, Repo
from gitledger.git.steps import differences
from gitledger.git.view import View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import InvalidRecord

_KEEPER = b"git-chg <git-chg@localhost> 0 +0000"
_MESSAGE = "Reviews that this server has accepted, and that the main branch does not hold\n"


def keep_reviews(history: History, main: View, tips: Sequence[str], main_after: View | None = None) -> None:
    """`main_after` is what a push is about to make of the main branch. Git may yet refuse that push."""
    views = [main, main_after or main]
    decisions = [
        record
        for record in _records_beyond(history, main, tips)
        if any(view.trust.is_reviewers_decision(record) for view in views)
    ]
    wanted = dict(_with_links(Fetched(history, main, tips), main, decisions)) if decisions else {}
    excused = views[1].state.custody.excused_paths()
    if not (wanted or excused):
        return
    # Opened afresh, it writes outside the quarantine in which git holds a push, and where no ref may move.
    store = ObjectStore(Repo(history.repo.git_dir))
    with write_lock(store):
        old = store.tree(store.repo.find_commit(KEPT_REF))
        edits: dict[str, Node | None] = {
            path: Node(node.mode, store.write(history.store.read(node.oid)))
            for path, node in wanted.items()
            if path not in excused and not old.node(path)
        }
        edits |= {path: None for path, _ in old.walk() if path in excused or main.tree.node(path)}
        if edits:
            commit = store.write_commit(old.edited(edits), None, (_KEEPER, _KEEPER), _MESSAGE)
            store.repo.git("update-ref", KEPT_REF, commit)


def _records_beyond(history: History, main: View, tips: Iterable[str]) -> Iterator[Record]:
    folder = main.layout.entries
    own = main.tree.subtree(folder).oid
    others = {history.store.tree(tip).subtree(folder).oid for tip in tips} - {own}
    for changes in differences(history.store, [(own, other) for other in others], "--diff-filter=d"):
        for name, (_, node) in changes.items():
            with suppress(InvalidRecord):
                if node and (record := history.source.record(main.layout, folder + name, node)):
                    yield record


def _with_links(records: Fetched, main: View, starts: Iterable[Record]) -> Iterator[tuple[str, Node]]:
    layout, seen, waiting = main.layout, set[str](), [record.hash for record in starts]
    while waiting:
        name = waiting.pop()
        if name in seen or main.get(name) or not (record := records.get(name)):
            continue
        seen.add(name)
        waiting += record.links
        for path in (layout.entry_path(name), *map(layout.blob_path, record.blobs)):
            if not main.tree.node(path) and (node := records.record_file(path)):
                yield path, node
