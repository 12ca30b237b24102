"""What a change is judged by: the records, their files, and where replay stands on one branch."""

from abc import abstractmethod

import orjson

from gitledger.gate.records import Records
from gitledger.gate.state import State
from gitledger.gate.trust import Trust
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.versions import SUBMODULE, digest_of, mode_of


class BranchRecords(Records):
    state: State

    @abstractmethod
    def read_record(self, path: str) -> bytes | None:
        """The bytes of a valid entry or blob."""

    def open_objections(self, path: str) -> list[Record]:
        """Objections to changes of this path that no landing has answered. Some may not count."""
        return [record for name in self.state.objections.get(path, ()) if (record := self.get(name))]

    def whole_entry(self, record: Record) -> Json:
        """Empty where its file is not here."""
        return dict(orjson.loads(self.read_record(self.state.trust.layout.entry_path(record.hash)) or b"{}"))

    def rules_after(self, change: Record, trust: Trust) -> Trust | None:
        """None where a content is not here. Raises `ChgError` where the rules could not work."""
        contents: dict[str, bytes | None] = {}
        for path in set(change.files).intersection(trust.layout.trust_files):
            before, after = change.files[path][1:]
            # A replacement may land on the change that it replaces, where "unchanged" puts a file back.
            if before == after and not change.replaces:
                continue
            contents[path] = self._rule_file(change, path) if after else None
            if after and contents[path] is None:
                return None
        return trust.with_files(contents)

    def _rule_file(self, change: Record, path: str) -> bytes | None:
        """What the change gives to `path`. Where it leaves that unchanged, the bytes are its base's."""
        setter: Record | None = change
        while setter and (file := setter.files.get(path)):
            if file.after and file.before != file.after:
                return self._proposed_content(setter, file.after)
            setter = self.get(file.base)
        text = setter.trust_files.get(path) if setter else None
        return None if text is None else text.encode()

    def _proposed_content(self, change: Record, version: str) -> bytes | None:
        if mode_of(version) == SUBMODULE:
            return None
        if change.blobs:
            return self.read_record(self.state.trust.layout.blob_path(digest_of(version)))
        text = self.whole_entry(change).get("after")
        return None if text is None else str(text).encode()
