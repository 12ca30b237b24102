"""Appending to the ledger: gather entries and files, then make them one commit."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Protocol

from gitledger.errors import BadInput, Refused
from gitledger.gate.records import Held
from gitledger.gate.sources import Node
from gitledger.git.checkout import write_lock
from gitledger.git.commit import commit_message, commit_to_branch, make_commit, writable_branch
from gitledger.git.history import History
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.view import RecordStore, View
from gitledger.ledger.canonical import Json, NotCanonical
from gitledger.ledger.entry import make_entry, now, read_entry, stored_form
from gitledger.ledger.record import Record
from gitledger.ledger.schema import InvalidRecord
from gitledger.ledger.versions import FILE, sha256

# New entries and landings can change files that are written from the ledger. This adds such files to the
# write, and is told whether the commit will be checked out.
BeforeCommit = Callable[["Write", bool], None]


@contextmanager
def locked_write(path: Path | None, before_commit: BeforeCommit) -> Iterator["Write"]:
    repo = Repo(path)
    repo.need_whole_history()
    writable_branch(repo)
    history = History(repo)
    with write_lock(history.store):
        yield Write(Ledger(history), before_commit)


class Signer(Protocol):
    email: str

    def sign(self, message: bytes) -> str: ...


class Write:
    def __init__(self, ledger: Ledger, before_commit: BeforeCommit, signer: Signer | None = None) -> None:
        """Entries are signed by the user, unless another signer is given."""
        self.ledger = ledger
        self._signer = signer
        self._before_commit = before_commit
        self.nodes: dict[str, Node | None] = {}
        self.added: dict[str, Record] = {}
        self._from_work_tree: set[str] = set()
        self.has_brought = False
        self._tips = set(ledger.state.custody.tips)

    @cached_property
    def identity(self) -> Identity:
        return Identity(self.ledger.repo)

    @property
    def signer(self) -> Signer:
        return self._signer or self.identity

    def fork(self) -> "Write":
        """A copy to try something on."""
        other = copy(self)
        other.nodes, other.added, other._tips = dict(self.nodes), dict(self.added), set(self._tips)
        return other

    @property
    def tips(self) -> list[str]:
        return sorted(self._tips)

    def add(self, fields: Json, also_after: Iterable[str] = ()) -> Json:
        """Signs an entry and links it to every tip, which closes any fork."""
        tips = list(dict.fromkeys([*self.tips, *also_after]))
        entry = signed_entry({"ledger_id": self.ledger.trust.ledger_id, **fields}, tips, self.signer)
        self.store(entry)
        self._tips = {entry["entry_hash"]}
        return entry

    def add_authored(
        self,
        schema: str,
        entry_type: str,
        fields: Json,
        agent: str | None = None,
        also_after: Iterable[str] = (),
    ) -> Json:
        """An entry with a `git-chg.*` schema, under the caller's name and the present time."""
        envelope = {
            "schema": schema,
            "entry_type": entry_type,
            "author": self.identity.email,
            "created_at": now(),
        }
        return self.add({**fields, **envelope, **({"agent": agent} if agent else {})}, also_after)

    def store(self, entry: Json) -> Record:
        """Stores a finished entry as it is. The caller sees to it that a later entry links to it."""
        data, record = checked(entry)
        self.put(self.ledger.layout.entry_path(record.hash), data)
        self.added[record.hash] = record
        return record

    def add_blob(self, data: bytes) -> None:
        path = self.ledger.layout.blob_path(sha256(data))
        if not self.ledger.view.tree.node(path):
            self.put(path, data)

    def put(self, path: str, data: bytes | None, mode: str = FILE) -> None:
        """Writes or deletes a file in the commit, index and work tree. Check first for uncommitted edits."""
        self.nodes[path] = None if data is None else Node(mode, self.ledger.history.store.write(data))

    def put_node(self, path: str, node: Node | None, *, from_work_tree: bool = False) -> None:
        self.nodes[path] = node
        if from_work_tree:
            self._from_work_tree.add(path)

    def bring(self, hashes: Iterable[str]) -> list[Record]:
        """Copies entries from other branches, with all that they link to and this one lacks. Or none."""
        ledger, excused_paths = self.ledger, self.ledger.state.custody.excused_paths()
        brought: dict[str, Record] = {}
        nodes: dict[str, Node] = {}
        waiting = list(hashes)
        while waiting:
            name = waiting.pop()
            path = ledger.layout.entry_path(name)
            if name in brought or name in self.added or ledger.view.get(name) or path in excused_paths:
                continue
            if (record := ledger.everywhere.get(name)) is None:
                raise _not_found(path)
            for needed in (path, *map(ledger.layout.blob_path, record.blobs)):
                if needed not in excused_paths and not ledger.view.record_file(needed):
                    if (node := ledger.everywhere.record_file(needed)) is None:
                        raise _not_found(needed)
                    nodes[needed] = node
            brought[name] = record
            waiting += record.links
        self.nodes |= nodes
        self.added |= brought
        self.has_brought |= bool(brought)
        self._tips.update(
            name
            for name in brought
            if ledger.layout.entry_path(name) not in ledger.state.custody.missing_links
        )
        self._tips.difference_update(link for record in brought.values() for link in record.links)
        return list(brought.values())

    def restore(self, path: str) -> bool:
        """Puts back a record's file from this branch's past, or from another branch."""
        node = self.ledger.first_parent_view.record_file(path) or self.ledger.everywhere.record_file(path)
        if node:
            self.nodes[path] = node
        return node is not None

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """A refusal inside takes back the entries and files that were added there."""
        before = dict(self.nodes), dict(self.added), set(self._tips)
        try:
            yield
        except Refused:
            self.nodes, self.added, self._tips = before
            raise

    def with_added(self) -> RecordStore:
        """The records of every branch, and those of this write."""
        return _WithAdded(self)

    def preview(self) -> View:
        """The branch as it would be judged with this commit on it."""
        ledger = self.ledger
        tips = [one.commit for one in ledger.protected_branches]
        base = None if ledger.is_protected else ledger.history.base_view(ledger.commit, tips)
        return ledger.history.stepped(base or ledger.view, "", ledger.view.tree.edited(self.nodes))

    def commit(self, subject: str, body: str = "") -> str:
        ledger = self.ledger
        ref = writable_branch(ledger.repo)
        if ledger.branch is None or ledger.branch.ref != ref:
            raise Refused("branch-moved", "another branch was checked out meanwhile", "run it again")
        self._before_commit(self, True)
        message = commit_message(subject, body)
        return commit_to_branch(
            ledger.history.store, ref, ledger.commit, self.nodes, self._from_work_tree, message
        )

    def commit_aside(self, subject: str, body: str = "") -> str:
        """A commit on top of the ledger's branch that no ref points to yet."""
        self._before_commit(self, False)
        tree = self.ledger.view.tree.edited(self.nodes)
        return make_commit(self.ledger.history.store, tree, self.ledger.commit, commit_message(subject, body))


class _WithAdded(RecordStore):
    def __init__(self, write: Write) -> None:
        self._nodes, self._others = write.nodes, write.ledger.everywhere
        self.source, self.state, self._held = self._others.source, self._others.state, Held(self._others)
        for record in write.added.values():
            self._held.add(record)

    def get(self, entry_hash: str) -> Record | None:
        return self._held.get(entry_hash)

    def find(self, key: str) -> list[Record]:
        return self._held.find(key)

    def record_file(self, path: str) -> Node | None:
        return self._nodes.get(path) or self._others.record_file(path)

    def open_objections(self, path: str) -> list[Record]:
        return self._others.open_objections(path)


def signed_entry(fields: Json, tips: list[str], signer: Signer) -> Json:
    try:
        return make_entry(fields, tips, signer.sign)
    except NotCanonical as error:
        raise BadInput("bad-text", f"the entry {error}", "check the text's encoding and nesting") from None


def checked(entry: Json) -> tuple[bytes, Record]:
    """What we write passes the checks that we read by, or is not written."""
    try:
        data = stored_form(entry)
        return data, read_entry(data, str(entry.get("entry_hash")))
    except NotCanonical as error:
        raise BadInput("bad-text", f"the entry {error}", "check the text's encoding and nesting") from None
    except InvalidRecord as error:
        raise BadInput(
            error.code, f"the entry {error.reason}", "shorten or correct what goes into it"
        ) from None


def _not_found(path: str) -> Refused:
    return Refused("record-missing", f"{path} is needed, and is on no branch here", "git fetch --all")
