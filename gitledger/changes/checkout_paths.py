"""Following a path as a checkout would: through links and linked folders, and blind to letter case."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

from gitledger.changes.contents import Content
from gitledger.errors import Refused
from gitledger.gate.patterns import folded
from gitledger.git.objects import GitTree
from gitledger.git.source import Source
from gitledger.ledger.versions import SUBMODULE, SYMLINK

FOLDER, OUTSIDE = "folder", "outside"  # In place of a mode.
_MOST_LINKS = 40  # A system gives up after as many.
_MOST_STEPS = 2000


class Hop(NamedTuple):
    path: str
    mode: str


class Checkout:
    """A tree, in which the `edited` paths hold what `read` gives, if anything."""

    def __init__(
        self,
        source: Source,
        tree: GitTree,
        edited: Collection[str] = (),
        read: Callable[[str], Content | None] = lambda _: None,
    ) -> None:
        self.source, self.tree, self.edited, self._read = source, tree, edited, cache(read)
        self._edited_in: dict[str, set[str]] = {}
        for path in edited:
            while path:
                self._edited_in.setdefault(folder := posixpath.dirname(path), set()).add(path)
                path = folder
        self._children, self.files_below = cache(self._list), cache(self._files_below)

    def mode(self, path: str) -> str | None:
        held = self._read(path) if path in self.edited else self.tree.node(path)
        return (
            held.mode if held else FOLDER if path in self._edited_in or self.tree.has_folder(path) else None
        )

    def content(self, path: str) -> Content | None:
        """None also for a file that is too large to be governed."""
        if path in self.edited:
            return self._read(path)
        node = self.tree.node(path)
        return (
            Content(node.mode, self.source.content(node))
            if node and not self.source.is_oversize(node)
            else None
        )

    def spellings(self, folder: str, name: str) -> list[str]:
        """The paths in a folder that some file system takes for this name."""
        return self._children(folder).get(folded(name), [])

    def _files_below(self, folder: str) -> list[Hop]:
        prefix = f"{folder}/" if folder else ""
        modes: dict[str, str | None] = {path: node.mode for path, node in self.tree.walk(prefix)}
        modes |= {path: self.mode(path) for path in self.edited if path.startswith(prefix)}
        return [Hop(path, mode) for path, mode in sorted(modes.items()) if mode and mode != FOLDER]

    def hops(self, name: str) -> Iterator[Hop]:
        """Each link on the way to `name`, and what is there in the end. A submodule is an end."""
        waiting = [("", name.split("/"), 0)]
        for _ in range(_MOST_STEPS):
            if not waiting:
                return
            here, parts, links = waiting.pop()
            if not parts or (parts[0] == ".." and not here):
                # All of the repository can no more be governed than what lies beyond it.
                yield Hop(here, FOLDER) if here else Hop(name, OUTSIDE)
            elif parts[0] in ("", ".", ".."):
                waiting.append((posixpath.dirname(here) if parts[0] == ".." else here, parts[1:], links))
            for path in self.spellings(here, parts[0]) if parts else ():
                mode = self.mode(path)
                if mode == FOLDER:
                    waiting.append((path, parts[1:], links))
                elif mode and (mode in (SYMLINK, SUBMODULE) or not parts[1:]):
                    yield Hop(path, mode)
                if mode == SYMLINK and links < _MOST_LINKS and (link := self.content(path)):
                    target = link.data.decode(errors="surrogateescape")
                    if target.startswith("/"):
                        yield Hop(target, OUTSIDE)
                    else:
                        waiting.append((here, [*target.split("/")[:_MOST_STEPS], *parts[1:]], links + 1))
        message = f"the links on the way to {name} are too tangled to follow"
        raise Refused("tangled-links", message, "remove some of them")

    def _list(self, folder: str) -> dict[str, list[str]]:
        paths = {posixpath.join(folder, name) for name in self.tree.subtree(folder).names()}
        by_name: dict[str, list[str]] = {}
        for path in sorted(paths.union(self._edited_in.get(folder, ()))):
            by_name.setdefault(folded(posixpath.basename(path)), []).append(path)
        return by_name
