"""Turns git objects into what the gate reads: contents, versions and checked records."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from gitledger.errors import Refused
from gitledger.gate.sources import Node, Step, Tree
from gitledger.git.checkers import BATCH, Checked, Named, check, checkers
from gitledger.git.objects import ObjectStore
from gitledger.git.progress import counted
from gitledger.ledger.layout import LAYOUTS, Layout
from gitledger.ledger.record import Record
from gitledger.ledger.schema import InvalidRecord
from gitledger.ledger.versions import (
    EXECUTABLE,
    FILE,
    MAX_CONTENT_BYTES,
    SUBMODULE,
    Version,
    digest_of,
    sha256,
)
from gitledger.system import cores

if TYPE_CHECKING:
    from concurrent.futures import Future

OVERSIZE = "oversize:"  # In place of a SHA-256, so that it equals no approved version.
_OVER_LIMIT = f"is over the limit of {MAX_CONTENT_BYTES // 2**20} MiB for a governed file"
_ENTRY_FOLDERS = tuple(layout.entries for layout in LAYOUTS.values())
_STRETCH_PATHS = 10 * BATCH


class Source:
    def __init__(self, store: ObjectStore) -> None:
        self.store = store
        self._checked: Checked = {}
        self._digest = lru_cache(maxsize=1 << 15)(self._hash_blob)

    def content(self, node: Node) -> bytes:
        """A submodule's content is the commit id that it points to."""
        if node.mode == SUBMODULE:
            return node.oid.encode()
        if self.is_oversize(node):
            raise Refused(
                "file-too-large", f"the file {node.oid[:10]} {_OVER_LIMIT}", "exclude it in the policy"
            )
        return self.store.read(node.oid)

    def for_scanning(self, node: Node | None) -> bytes | None:
        """What is too large gives a few bytes that are not text, and so is flagged as not scanned."""
        if node and self.is_oversize(node):
            return b"\xff" * 64 + node.oid.encode()[:8]
        return node and self.content(node)

    def node_for(self, mode: str, data: bytes) -> Node:
        """The reverse of `content`. It writes the blob."""
        if mode != SUBMODULE:
            return Node(mode, self.store.write(data))
        if not re.fullmatch(rb"[0-9a-f]{40}", data):
            raise Refused("bad-submodule", "the change sets a submodule to what is no commit id", "reject it")
        return Node(mode, data.decode())

    def is_oversize(self, node: Node) -> bool:
        return node.mode != SUBMODULE and self.store.size(node.oid) > MAX_CONTENT_BYTES

    def version(self, node: Node) -> str:
        return (
            f"{node.mode} {sha256(node.oid.encode()) if node.mode == SUBMODULE else self._digest(node.oid)}"
        )

    def version_in(self, tree: Tree, path: str) -> Version:
        return (node := tree.node(path)) and self.version(node)

    def record(self, layout: Layout, path: str, node: Node) -> Record | None:
        named_hash = layout.named_hash(path)
        if named_hash is None or node.mode not in (FILE, EXECUTABLE):
            raise InvalidRecord("record-path", "is not a plain file named by its hash")
        if path.startswith(layout.blobs):
            digest = digest_of(self.version(node))
            if digest.startswith(OVERSIZE):
                raise InvalidRecord("record-too-large", _OVER_LIMIT)
            if digest != named_hash:
                raise InvalidRecord("record-hash", "does not have the hash that it is named by")
            return None
        named = (named_hash, node.oid)
        result = self._checked.pop(named, None) or check(self.store, named)
        if isinstance(result, InvalidRecord):
            raise result
        return result

    def preload(self, layout: Layout, files: Iterable[tuple[str, Node]]) -> None:
        """Checks these entries ahead of time, on every core, where there are enough to pay for it."""
        named = [(name, node.oid) for path, node in files if (name := layout.named_hash(path))]
        self.store.prefetch([oid for _, oid in named])
        with checkers(self.store) as submit:
            batches = submit(named)
            for batch in counted("Checking batches of records", batches, len(batches)):
                self._checked |= batch.result()

    def checked_ahead(self, steps: Iterable[Step]) -> Iterator[Step]:
        """The same steps. While the caller judges some, other cores check the entries of those to come."""
        waiting: deque[tuple[list[Step], list[Future[Checked]]]] = deque()
        with checkers(self.store) as submit:
            for stretch, named in _stretches(steps):
                waiting.append((stretch, submit(named)))
                if len(waiting) > 2 * cores():
                    yield from self._once_checked(*waiting.popleft())
            while waiting:
                yield from self._once_checked(*waiting.popleft())

    def _once_checked(self, steps: list[Step], batches: "list[Future[Checked]]") -> list[Step]:
        for batch in batches:
            self._checked |= batch.result()
        return steps

    def _hash_blob(self, oid: str) -> str:
        return OVERSIZE + oid if self.store.size(oid) > MAX_CONTENT_BYTES else sha256(self.store.read(oid))


def too_large(path: str | Path) -> Refused:
    return Refused(
        "file-too-large", f"{path} {_OVER_LIMIT}", "add it to `exclude` in the policy, or keep it in LFS"
    )


def _stretches(steps: Iterable[Step]) -> Iterator[tuple[list[Step], list[Named]]]:
    """Runs of steps that bring a batch of entries, or enough else to be worth no more memory."""
    stretch: list[Step] = []
    named: list[Named] = []
    paths = 0
    for step in steps:
        stretch.append(step)
        paths += len(step.changes) + 1
        for path, (_, node) in step.changes.items():
            # Only a guess at the name: `record` uses a result just where the path names that very hash.
            if node and node.mode == FILE and path.startswith(_ENTRY_FOLDERS):
                named.append((path.removesuffix(".jsonl")[-64:], node.oid))
        if len(named) >= BATCH or paths >= _STRETCH_PATHS:
            yield stretch, named
            stretch, named, paths = [], [], 0
    yield stretch, named
