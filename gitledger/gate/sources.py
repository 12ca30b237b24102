"""All that the gate asks of git. Whatever answers here is trusted to report bytes, never to judge them."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from gitledger.ledger.layout import Layout
from gitledger.ledger.record import Record


class Node(NamedTuple):
    """A file, symlink or submodule in a tree."""

    mode: str
    oid: str


Changes = dict[str, tuple[Node | None, Node | None]]  # Path: before, after.


class Tree(Protocol):
    def node(self, path: str) -> Node | None: ...

    def walk(self, folder: str = "", skip: tuple[str, ...] = ()) -> Iterator[tuple[str, Node]]:
        """Every node at or below `folder`, which is empty or ends in a slash, as do those to skip."""


class Step(NamedTuple):
    """One move along a branch: a commit against its first parent, or a whole branch against its base."""

    commit: str
    tree: Tree
    changes: Changes


class Objects(Protocol):
    def content(self, node: Node) -> bytes: ...

    def version(self, node: Node) -> str: ...

    def record(self, layout: Layout, path: str, node: Node) -> Record | None:
        """An entry's record, or None for a blob. Raises `InvalidRecord` unless the file is as it is named."""
