"""How large a difference between two trees is, found without expanding it.

A few small objects that name each other many times stand for any number of paths, and `git diff-tree` gathers
them all before it prints one. So they are measured first, visiting each pair of folders once.
"""

from collections.abc import Iterable
from typing import NamedTuple

from gitledger.git.objects import (
    EMPTY_TREE,
    FOLDER,
    MAX_PATH_BYTES,
    MAX_PATHS,
    ObjectStore,
    Oversized,
    too_many_paths,
)

MAX_FOLDER_DEPTH = 256


class _Extent(NamedTuple):
    paths: int
    path_bytes: int
    depth: int


def refuse_oversized(store: ObjectStore, pairs: Iterable[tuple[str, str]]) -> None:
    for old, new in pairs:
        _Measure(store, new).extent(old, new, 0)


def too_deep(tree: str) -> Oversized:
    return Oversized("tree-too-deep", f"has folders nested more than {MAX_FOLDER_DEPTH} deep", tree)


class _Measure:
    def __init__(self, store: ObjectStore, top: str) -> None:
        self._store, self._top = store, top
        self._known: dict[str, _Extent] = {}
        self._names = 0  # Bounds this work itself, whatever the subtotals are.

    def extent(self, old: str, new: str, above: int) -> _Extent:
        known = self._known.get(old + new)
        if above + (known.depth if known else 0) > MAX_FOLDER_DEPTH:
            raise too_deep(self._top)
        if known:
            return known
        before, after = self._store.listing(old), self._store.listing(new)
        names = {name for name, _ in before.items() ^ after.items()}
        self._names += len(names)
        paths, path_bytes, depth = len(names), len(names) + sum(map(len, names)), 0
        for name in names:
            was, now = _folder(before.get(name)), _folder(after.get(name))
            if max(paths, self._names) > MAX_PATHS:
                break
            if was != now:
                inner = self.extent(was, now, above + 1)
                paths += inner.paths
                path_bytes += inner.paths * (len(name) + 1) + inner.path_bytes
                depth = max(depth, inner.depth + 1)
        if max(paths, self._names) > MAX_PATHS or path_bytes > MAX_PATH_BYTES:
            raise too_many_paths(self._top)
        self._known[old + new] = _Extent(paths, path_bytes, depth)
        return self._known[old + new]


def _folder(entry: tuple[bytes, bytes] | None) -> str:
    return entry[1].hex() if entry and entry[0] == FOLDER else EMPTY_TREE
