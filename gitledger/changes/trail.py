"""Following a file through the changes that moved it."""

from collections.abc import Iterable

from gitledger.changes.moves import Moves, moves_of
from gitledger.changes.query import is_within
from gitledger.errors import Refused
from gitledger.git.view import RecordStore, View
from gitledger.ledger.record import Record


class Renames:
    """Works out each change's moves once."""

    def __init__(self, view: View, record_store: RecordStore) -> None:
        self._view, self.record_store = view, record_store
        self._moves: dict[str, tuple[Moves, dict[str, str]]] = {}

    def made_by(self, change: Record) -> Moves:
        return self._both_ways(change)[0]

    def path_before(self, change: Record, path: str) -> str:
        return path if change.files[path].before else self._both_ways(change)[1].get(path, path)

    def path_after(self, change: Record, path: str) -> str:
        is_removed = path in change.files and not change.files[path].after
        return self.made_by(change).get(path, path) if is_removed else path

    def path_now(self, path: str) -> str:
        """Where landed changes have moved it, if its name is now vacant."""
        passed = set()
        while path not in passed and (remover := self._view.get(self._view.state.approved_at(path).set_by)):
            passed.add(path)
            path = self.path_after(remover, path)
        return path

    def _both_ways(self, change: Record) -> tuple[Moves, dict[str, str]]:
        if change.hash not in self._moves:
            try:
                moves = moves_of(self._view, self.record_store, change)
            except Refused:  # Its contents are not in this clone.
                moves = {}
            self._moves[change.hash] = moves, {new: old for old, new in moves.items()}
        return self._moves[change.hash]


class Trail:
    """A file or a folder, and what its files were called before they came there."""

    def __init__(self, renames: Renames, changes: Iterable[Record], path: str) -> None:
        self._renames, self._path = renames, path
        self._former: set[tuple[str, str]] = set()  # A former path, and a record that set it.
        for change in changes:
            for name in change.files:
                if is_within(name, path) and not is_within(old := renames.path_before(change, name), path):
                    self._follow(old, change.files[old].base)

    def paths_in(self, change: Record) -> list[str]:
        return [
            name
            for name, file in change.files.items()
            if is_within(name, self._path) or {(name, change.hash), (name, file.base)} & self._former
        ] or [name for name in [change.target] if not change.files and is_within(name, self._path)]

    def paths_at(self, adoption: Record) -> set[str]:
        return {self._path, *(name for name, setter in self._former if setter == adoption.hash)}

    def _follow(self, path: str, setter: str) -> None:
        while (path, setter) not in self._former:
            self._former.add((path, setter))
            change = self._renames.record_store.get(setter)
            if not change or path not in change.files:
                return
            path = self._renames.path_before(change, path)
            if not change.files[path].before:
                return
            setter = change.files[path].base
