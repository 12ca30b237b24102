"""A repository's files as a mapping of path to bytes, each read when it is first wanted."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from gitledger.gate.sources import Node
from gitledger.git.objects import GitTree
from gitledger.git.repo import Repo
from gitledger.git.source import Source
from gitledger.git.view import View
from gitledger.ledger.layout import LAYOUTS
from gitledger.ledger.versions import SYMLINK

_MAX_BYTES = 8 * 1024 * 1024
# Stands for what is too large, or no regular file. No reader takes it for text.
_UNREADABLE = b"\0"


class Files(Mapping[str, bytes]):
    def __init__(self, readers: dict[str, Callable[[], bytes]]) -> None:
        # No entry could hold a name that is not UTF-8.
        self._readers = {
            path: read for path, read in readers.items() if path.encode(errors="replace").decode() == path
        }

    def __getitem__(self, path: str) -> bytes:
        return self._readers[path]()

    def __contains__(self, path: object) -> bool:
        return path in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)

    def with_contents(self, contents: Iterable[tuple[str, bytes | None]]) -> "Files":
        readers = dict(self._readers)
        for path, data in contents:
            if data is None:
                readers.pop(path, None)
            else:
                readers[path] = partial(bytes, data)
        return Files(readers)


def work_tree_files(repo: Repo) -> Files:
    """Tracked files, and the others that git does not ignore."""
    top = repo.need_work_tree()
    records = (f":(exclude){folder}" for layout in LAYOUTS.values() for folder in layout.record_folders)
    paths = repo.unignored_paths(".", *records)
    return Files({path: partial(_read_file, top, path) for path in paths if os.path.lexists(f"{top}/{path}")})


def committed_files(view: View) -> Files:
    return tree_files(view.source, view.tree, view.layout.record_folders)


def tree_files(source: Source, tree: GitTree, skip: tuple[str, ...]) -> Files:
    return Files({path: partial(_read_node, source, node) for path, node in tree.walk(skip=skip)})


def _read_file(top: Path, path: str) -> bytes:
    file = top / path
    if file.is_symlink():
        return _as_import(os.fsencode(file.readlink()))
    return file.read_bytes() if file.is_file() and file.stat().st_size <= _MAX_BYTES else _UNREADABLE


def _read_node(source: Source, node: Node) -> bytes:
    if source.is_oversize(node):
        return _UNREADABLE
    data = source.content(node)
    return _as_import(data) if node.mode == SYMLINK else data


def _as_import(target: bytes) -> bytes:
    """A symlink is never followed out of the repository: it reads as an import of its target."""
    return b"@" + target
