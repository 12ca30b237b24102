"""The records on every branch that this repository can see, local or fetched."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from gitledger.gate.objections import touched_paths
from gitledger.gate.records import Held, change_id_key, index_keys, kind_key, subject_key
from gitledger.gate.sources import Changes, Node
from gitledger.git.history import History
from gitledger.git.objects import EMPTY_TREE, GitTree, Oversized
from gitledger.git.steps import differences
from gitledger.git.view import Indexed, RecordStore, View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import PROPOSAL, InvalidRecord


class Fetched(RecordStore):
    """The records of `view`, and those in the trees of the other commits."""

    def __init__(self, history: History, view: View, commits: Iterable[str]) -> None:
        self._history, self._view = history, view
        self.source, self.state = view.source, view.state
        self._trees: Mapping[str, GitTree] = {commit: history.store.tree(commit) for commit in commits}
        own = view.tree.subtree(view.layout.entries).oid
        folders = {tree.subtree(view.layout.entries).oid: tree for tree in self._trees.values()}
        self._others = [tree for oid, tree in folders.items() if oid not in (own, EMPTY_TREE)]
        self._indexed = Indexed(history.index, self._is_on_another_branch)
        self._held = Held(view.records, self._indexed) if self._others else Held(view.records)
        unread = [oid for oid in folders if oid not in (own, EMPTY_TREE) and not history.index.has_tree(oid)]
        if unread:
            self._read(own, unread)
            history.index.save_trees(unread, [*view.unindexed, *self._held.new.values()])

    def get(self, entry_hash: str) -> Record | None:
        return self._held.get(entry_hash)

    def find(self, key: str) -> list[Record]:
        return self._held.find(key)

    def proposals_except(self, unwanted: set[str], paths: set[str] | None = None) -> list[Record]:
        """The unwanted are never loaded. With `paths`, only changes to one of them."""
        hashes = {
            *self._history.index.hashes(kind_key(PROPOSAL)),
            *(r.hash for r in self._in_memory() if r.kind == PROPOSAL),
        }
        hashes -= unwanted
        if paths is not None:  # Told from the cache, before the dearer question of who holds the record.
            known = (self._history.index.record(name) or self.get(name) for name in hashes)
            hashes = {record.hash for record in known if record and not paths.isdisjoint(record.files)}
        return [record for name in sorted(hashes) if (record := self.get(name))]

    def only_elsewhere(self, kind: str) -> list[Record]:
        """Those that the view's own branch has never held."""
        return [one for one in self.all_of_kind(kind) if not self._view.get(one.hash)]

    def every_record(self) -> list[Record]:
        return self._find_by_prefix(kind_key(""))

    def with_change_id_starting(self, start: str) -> list[Record]:
        return self._find_by_prefix(change_id_key(start))

    def with_subject_starting(self, start: str) -> list[Record]:
        return self._find_by_prefix(subject_key(start))

    def _find_by_prefix(self, prefix: str) -> list[Record]:
        hashes = set(self._history.index.hashes_by_prefix(prefix))
        hashes.update(
            r.hash for r in self._in_memory() if any(key.startswith(prefix) for key in index_keys(r))
        )
        return [record for name in sorted(hashes) if (record := self.get(name))]

    def commits_holding(self, entry_hash: str) -> list[str]:
        path = self._view.layout.entry_path(entry_hash)
        return [commit for commit, tree in self._trees.items() if tree.node(path)]

    def record_file(self, path: str) -> Node | None:
        """A valid copy of the entry or blob at `path`, from whichever branch has one."""
        if node := self._view.record_file(path):
            return node
        for node in filter(None, (tree.node(path) for tree in self._others)):
            try:
                self._history.source.record(self._view.layout, path, node)
            except InvalidRecord:
                continue
            return node
        return None

    def open_objections(self, path: str) -> list[Record]:
        return [*self._view.open_objections(path), *self._objections_elsewhere.get(path, ())]

    @cached_property
    def _objections_elsewhere(self) -> dict[str, list[Record]]:
        by_path: dict[str, list[Record]] = {}
        for objection in self.all_objections() if self._others else ():
            if not self._view.get(objection.hash) and (change := self.get(objection.proposal_hash)):
                for path in touched_paths(change):
                    by_path.setdefault(path, []).append(objection)
        return by_path

    def _in_memory(self) -> list[Record]:
        return [*self._view.unindexed, *self._held.new.values()]

    def _is_on_another_branch(self, entry_hash: str) -> bool:
        path = self._view.layout.entry_path(entry_hash)
        return any(tree.node(path) for tree in self._others)

    def _read(self, own: str, folders: Sequence[str]) -> None:
        layout, source = self._view.layout, self._history.source
        files = {
            (layout.entries + path, node)
            for changes in self._additions(own, folders)
            for path, (_, node) in changes.items()
            if node
        }
        source.preload(layout, files)
        for path, node in sorted(files):
            try:
                record = source.record(layout, path, node)
            except InvalidRecord:
                continue
            if record:
                self._held.add(record)

    def _additions(self, own: str, folders: Sequence[str]) -> Iterator[Changes]:
        """A folder past the limits holds no records, or one such branch would stop work on all others."""
        waiting = dict.fromkeys(folders)
        while waiting:
            pairs = [(own, oid) for oid in waiting]
            try:
                found = differences(self.source.store, pairs, "--diff-filter=d")
                for (_, oid), changes in zip(pairs, found, strict=True):
                    del waiting[oid]
                    yield changes
            except Oversized as error:
                del waiting[error.tree]
