"""Looking records up. Each query has a name, and only this module spells the index keys behind them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from gitledger.ledger.record import Record
from gitledger.ledger.versions import Version, digest_of, sha256

_EMPTY = sha256(b"")


def kind_key(kind: str) -> str:
    return f"kind:{kind}"


def change_id_key(change_id: str) -> str:
    return f"id:{change_id}"


def subject_key(subject: str) -> str:
    return f"subject:{subject}"


def contents_of(change: Record) -> set[str]:
    """Names the bytes that a change sets, and the entries that it admits."""
    contents = {
        content_name(path, file.after) for path, file in change.files.items() if file.before != file.after
    }
    admitted = {change.admitted_text, *(f"entry {name}" for name in change.admits)}
    return contents | admitted if change.admits else contents


def content_name(path: str, version: Version) -> str:
    """An empty or a deleted file is the same only at the same path."""
    digest = digest_of(version) if version else ""
    return f"{digest}:{path}" if digest in ("", _EMPTY) else digest


def index_keys(record: Record) -> Iterator[str]:
    """All that the queries below can find this record by."""
    yield kind_key(record.kind)
    if record.proposal_hash:
        yield f"on:{record.proposal_hash}"
    elif record.change_id:
        yield change_id_key(record.change_id)
    for path, change in record.files.items():
        yield f"from:{change.base}:{path}"
    yield from (f"to:{content}" for content in sorted(contents_of(record)))
    if record.replaces:
        yield f"replaces:{record.replaces}"
    if record.carries:
        yield f"carries:{record.carries}"
    if record.plan:
        yield f"plan:{record.plan}"
    if record.submits_plan:
        yield f"submits_plan:{record.submits_plan}"
    if record.pull:
        yield f"pull:{record.pull}"
    if record.is_recovery:
        yield "recovery"
    if record.admits:
        yield "admission"
    if record.is_objection:
        yield "objection"
    yield from map(subject_key, record.subjects)


class Records(ABC):
    """A set of valid records. Anyone can write one, so a query never says whose it is, or that it counts."""

    @abstractmethod
    def get(self, entry_hash: str) -> Record | None: ...

    @abstractmethod
    def find(self, key: str) -> list[Record]:
        """The records that have `key` among their `index_keys`. Other code uses the named queries."""

    def all_of_kind(self, kind: str) -> list[Record]:
        return self.find(kind_key(kind))

    def with_subject(self, subject: str) -> list[Record]:
        return self.find(subject_key(subject))

    def with_change_id(self, change_id: str) -> list[Record]:
        """Proposals, and imported decisions, which have no hash to name their proposal by."""
        return self.find(change_id_key(change_id))

    def responses_to(self, proposal_hash: str) -> list[Record]:
        """Decisions, their dismissals, and withdrawals."""
        return self.find(f"on:{proposal_hash}")

    def proposals_built_on(self, set_by: str, path: str) -> list[Record]:
        """Those that start from the content which the entry `set_by` gave to `path`."""
        return self.find(f"from:{set_by}:{path}")

    def proposals_setting(self, content: str) -> list[Record]:
        """`content` is one of those that `contents_of` names."""
        return self.find(f"to:{content}")

    def answered_setting(self, content: str) -> list[Record]:
        """Those of `proposals_setting` that have a response."""
        return [one for one in self.proposals_setting(content) if self.responses_to(one.hash)]

    def proposals_replacing(self, proposal_hash: str) -> list[Record]:
        return self.find(f"replaces:{proposal_hash}")

    def proposals_carrying(self, proposal_hash: str) -> list[Record]:
        """Those that claim to."""
        return self.find(f"carries:{proposal_hash}")

    def proposals_under_plan(self, plan_hash: str) -> list[Record]:
        return self.find(f"plan:{plan_hash}")

    def submissions_of_plan(self, draft_hash: str) -> list[Record]:
        return self.find(f"submits_plan:{draft_hash}")

    def about_pull(self, pull: str) -> list[Record]:
        return self.find(f"pull:{pull}")

    def recovery_proposals(self) -> list[Record]:
        return self.find("recovery")

    def admission_proposals(self) -> list[Record]:
        return self.find("admission")

    def all_objections(self) -> list[Record]:
        return self.find("objection")


class Held(Records):
    """Records in memory, on top of any that were held before."""

    def __init__(self, *older: Records) -> None:
        self.new: dict[str, Record] = {}
        self._by_key: dict[str, list[Record]] = {}
        self._older = older

    def add(self, record: Record) -> None:
        if record.hash not in self.new:
            self.new[record.hash] = record
            for key in index_keys(record):
                self._by_key.setdefault(key, []).append(record)

    def get(self, entry_hash: str) -> Record | None:
        if record := self.new.get(entry_hash):
            return record
        for older in self._older:
            if record := older.get(entry_hash):
                return record
        return None

    def find(self, key: str) -> list[Record]:
        found = self._by_key.get(key, [])
        if not self._older:
            return list(found)
        every = [record for older in self._older for record in older.find(key)] + found
        return list({record.hash: record for record in every}.values())
