"""A view is the outcome of replay at one commit: what is approved there, and the records held."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from gitledger.errors import Refused
from gitledger.gate.branch import BranchRecords
from gitledger.gate.records import Held, Records
from gitledger.gate.sources import Node
from gitledger.gate.state import Events, Landing, State
from gitledger.gate.trust import Trust
from gitledger.git.index import Index, Line
from gitledger.git.objects import GitTree
from gitledger.git.source import Source
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import parents_first
from gitledger.ledger.layout import Layout
from gitledger.ledger.record import Record


class RecordStore(BranchRecords):
    """Records together with their files: one branch's (`View`), or every branch's (`Fetched`)."""

    source: Source

    @abstractmethod
    def record_file(self, path: str) -> Node | None: ...

    def read_record(self, path: str) -> bytes | None:
        node = self.record_file(path)
        return self.source.store.read(node.oid) if node else None

    def entry(self, record: Record) -> Json:
        if not (entry := self.whole_entry(record)):
            path = self.state.trust.layout.entry_path(record.hash)
            raise Refused(
                "record-missing", f"{path} is on no branch here", "git fetch, and then `git chg sync`"
            )
        return entry


class Indexed(Records):
    """The cached records that pass a test of presence."""

    def __init__(self, index: Index, is_present: Callable[[str], bool]) -> None:
        self._index, self._is_present = index, is_present

    def get(self, entry_hash: str) -> Record | None:
        return self._index.record(entry_hash) if entry_hash and self._is_present(entry_hash) else None

    def find(self, key: str) -> list[Record]:
        return [record for name in self._index.hashes(key) if (record := self.get(name))]


@dataclass
class View(RecordStore):
    source: Source
    index: Index
    commit: str
    tree: GitTree
    state: State
    records: Held
    events: Events  # Only the steps that made this view; `landings` has all.
    unindexed: list[Record]  # Records that were not read from the cache.
    line: Line
    recent_landings: dict[str, Landing]  # Those after `line`.

    @property
    def trust(self) -> Trust:
        return self.state.trust

    @property
    def layout(self) -> Layout:
        return self.state.trust.layout

    def get(self, entry_hash: str) -> Record | None:
        return self.records.get(entry_hash)

    def find(self, key: str) -> list[Record]:
        return self.records.find(key)

    def landing(self, change_hash: str) -> Landing | None:
        return self.recent_landings.get(change_hash) or self.index.landing(self.line, change_hash)

    def landings(self) -> list[Landing]:
        """Every landing since adoption, in order."""
        return [*self.index.landings(self.line), *self.recent_landings.values()]

    def landed_after(self, change_hash: str) -> Callable[[str], bool]:
        """Tells which changes landed later than this one. If it has not landed, none did.

        Within one commit they go by their ids, which tell when each was proposed. A false id gains nothing:
        in any order, one of two changes has the other before it.
        """
        if not (change_hash and (landing := self.landing(change_hash))):
            return lambda _: False
        order = self._order_replayed if change_hash in self._order_replayed else self._order

        def proposed(name: str) -> tuple[str, str]:
            return (change.change_id if (change := self.get(name)) else ""), name

        def is_later(other: str) -> bool:
            place, commit = order.get(other, (-1, ""))
            if commit == landing.commit:
                return proposed(other) > proposed(change_hash)
            return place > order[change_hash][0]

        return cache(is_later)

    @cached_property
    def _order_replayed(self) -> dict[str, tuple[int, str]]:
        """Enough for a push, which so need not read every landing."""
        return _places(self.events.landings)

    @cached_property
    def _order(self) -> dict[str, tuple[int, str]]:
        return _places(self.landings())

    def landed(self) -> set[str]:
        return self.index.landed(self.line).union(self.recent_landings)

    def of_kind(self, kind: str) -> list[Record]:
        """This ledger's records of one kind, each after those of them that it directly links to."""
        roots = {self.trust.ledger_id, *self.state.earlier_roots}
        return parents_first(one for one in self.records.all_of_kind(kind) if one.ledger_id in roots)

    def record_file(self, path: str) -> Node | None:
        return self.state.custody.holding(path, self.tree)

    def read(self, path: str) -> bytes | None:
        """What the tree holds at `path`, approved or not."""
        node = self.tree.node(path)
        return self.source.content(node) if node else None


def _places(landings: list[Landing]) -> dict[str, tuple[int, str]]:
    return {landing.change: (place, landing.commit) for place, landing in enumerate(landings)}
