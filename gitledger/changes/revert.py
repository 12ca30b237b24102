"""The inverse of a landed change, made to its files wherever and however later changes left them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from gitledger.changes.advice import by_hand
from gitledger.changes.conflicts import labels_for
from gitledger.changes.contents import Content, approved_file, content_of, file_edits
from gitledger.changes.moves import Moves
from gitledger.changes.propose import Selection, changes_here
from gitledger.changes.query import is_stale, is_within
from gitledger.changes.trail import Renames
from gitledger.errors import BadInput, Refused
from gitledger.gate.scope import folder_of
from gitledger.gate.status import PROPOSED
from gitledger.git.ledger import Ledger
from gitledger.git.merge import merge_with_markers
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.ledger.versions import EXECUTABLE, FILE, version_of


class Conflict(NamedTuple):
    """In the order of git's three stages."""

    left_by_change: Content | None
    approved: Content | None
    before_change: Content | None


class _Step(NamedTuple):
    """What a change did to one file, which it may have moved."""

    old_path: str
    new_path: str
    old: Content | None
    new: Content | None


class Inverse:
    """Of changes that are given newest first. With `named`, only of those files and folders."""

    def __init__(self, ledger: Ledger, changes: Sequence[Record], named: Sequence[str] = ()) -> None:
        self._ledger, self._renames = ledger, Renames(ledger.view, ledger.everywhere)
        self._drafted: dict[str, Content | None] = {}
        self._moved_back: Moves = {}
        self.conflicts: dict[str, Conflict] = {}
        self.notes: list[str] = []
        for change in changes:
            self._undo(change, named)

    @cached_property
    def contents(self) -> dict[str, Content | None]:
        """A file that one change added and a later one removed has nothing to undo."""
        return {
            path: content
            for path, content in self._drafted.items()
            if path in self.conflicts
            or (content and version_of(*content)) != self._ledger.state.approved_at(path).version
        }

    def selection(self) -> Selection:
        ledger = self._ledger
        assert not self.conflicts
        if not self.contents:
            why = f": {self.notes[0]}" if self.notes else ""
            raise Refused(
                "nothing-to-propose", f"the approved files are like that already{why}", "git chg log"
            )
        wanted = {path: one and version_of(*one) for path, one in self.contents.items()}
        for other in changes_here(ledger, set(wanted)):
            same = {path: file.after for path, file in other.record.files.items()} == wanted
            if same and other.status in (PROPOSED, APPROVED) and not is_stale(ledger, other.record):
                name = other.record.change_id
                raise Refused("nothing-to-propose", f"{name} proposes that already", f"git chg show {name}")
        return Selection(self.contents, None, frozenset())

    def _undo(self, change: Record, named: Sequence[str]) -> None:
        view = self._ledger.view
        if not change.files or not view.landing(change.hash):
            message = f"{change.change_id} has not landed on this branch, so there is nothing to revert"
            raise Refused("not-landed", message, f"git chg show {change.change_id}")
        landed = [one.change for one in view.landings()]
        later = list(filter(None, map(view.get, landed[landed.index(change.hash) + 1 :])))
        removing = [one for one in later if not all(file.after for file in one.files.values())]
        steps = [(step, self._path_now(step, removing)) for step in self._steps(change)]
        for name in named:
            if not any(_is_named(step, path, [name]) for step, path in steps):
                message = f"{change.change_id} did not change {name}"
                raise BadInput("unknown-path", message, f"git chg show {change.change_id}")
        for step, path in steps:
            if not named or _is_named(step, path, named):
                self._undo_step(change, step, path)
        if not named:
            self._take_along({path for one in later for path, file in one.files.items() if not file.before})

    def _take_along(self, added_later: set[str]) -> None:
        """A skill's folder goes back whole. What stayed behind would be neither part of it nor governed."""
        for marker in sorted(filter(self._ledger.state.scope().is_marker, self._moved_back), key=len)[::-1]:
            new, old = folder_of(marker), folder_of(self._moved_back[marker])
            for path in sorted(added_later - self._drafted.keys()) if new else ():
                if path.startswith(new) and self._current(path):
                    if self._current(home := old + path.removeprefix(new)):
                        self.notes.append(f"{path} stays where it is, as {home} is taken")
                    else:
                        self._drafted[home], self._drafted[path] = self._current(path), None
                        self.notes.append(f"{path} came later, and goes back with its folder")

    def _steps(self, change: Record) -> Iterator[_Step]:
        ledger, files, moves = self._ledger, change.files, self._renames.made_by(change)
        edits = {one.path: one for one in file_edits(ledger.view, ledger.everywhere, change)}
        for path in sorted(edits.keys() - moves.values()):
            new = moves.get(path, path)
            yield _Step(
                path,
                new,
                content_of(files[path].before, edits[path].before),
                content_of(files[new].after, edits[new].after),
            )

    def _undo_step(self, change: Record, step: _Step, path: str) -> None:
        if change.files[step.old_path].before and step.old is None:
            message = f"the earlier text of {step.old_path} is not in this clone"
            raise Refused("content-masked", message, by_hand(path))
        current = self._current(path)
        if current is None and step.new and step.old:
            self.notes.append(f"{path} stays deleted, as a later change left it")
        elif current and step.old is None and self._was_only_taken_in(change, step.new_path):
            self.notes.append(f"{path} stays, as it was there before this change governed it")
        else:
            sides, newer = Conflict(step.new, current, step.old), self.conflicts.pop(path, None)
            if step.old_path != step.new_path:
                path = self._move_back(step, path)
            if newer:  # Its markers are not merged again: one conflict spans both changes.
                before_both = self._merged(change, path, sides._replace(approved=newer.before_change))
                sides = newer._replace(before_change=before_both)
            self._drafted[path] = self._merged(change, path, sides)

    def _move_back(self, step: _Step, path: str) -> str:
        if path != step.new_path or self._current(step.old_path):
            self.notes.append(f"{path} is not moved back to {step.old_path}, because of a later change")
            return path
        self._drafted[path], self._moved_back[path] = None, step.old_path
        return step.old_path

    def _merged(self, change: Record, path: str, sides: Conflict) -> Content | None:
        start, current, end = sides
        if current in (start, end):
            return end
        if start == end:
            return current
        if current and end and all(one.mode in (FILE, EXECUTABLE) for one in sides if one):
            texts = (current.data, start.data if start else b"", end.data)
            if merged := merge_with_markers(self._ledger.repo, texts, labels_for(change)):
                if not merged.is_clean:
                    self.conflicts[path] = sides
                return Content(end.mode if start and start.mode != end.mode else current.mode, merged.data)
        self.conflicts[path] = sides
        return current

    def _current(self, path: str) -> Content | None:
        return self._drafted[path] if path in self._drafted else approved_file(self._ledger.view, path)

    def _path_now(self, step: _Step, later: list[Record]) -> str:
        path = step.new_path
        for one in later:
            path = self._renames.path_after(one, path) if step.new else self._with_its_folder(path, one)
        return self._moved_back.get(path, path)

    def _with_its_folder(self, path: str, later: Record) -> str:
        """A deleted file comes back to where the rest of its folder has gone."""
        for folder in map(str, PurePosixPath(path).parents[:-1]):
            if folder in self._folders_in_use:
                break
            moves = self._renames.made_by(later).items()
            inside = [(old[len(folder) :], f"/{new}") for old, new in moves if is_within(old, folder)]
            homes = Counter(new.removesuffix(rest) for rest, new in inside if new.endswith(rest))
            if homes:
                return (homes.most_common(1)[0][0] + path[len(folder) :])[1:]
        return path

    @cached_property
    def _folders_in_use(self) -> set[str]:
        paths = self._ledger.state.approved_paths()
        return {str(folder) for path in paths for folder in PurePosixPath(path).parents}

    def _was_only_taken_in(self, change: Record, path: str) -> bool:
        """To the ledger such a file is new, but to delete it would be no inverse."""
        history, landing = self._ledger.history, self._ledger.view.landing(change.hash)
        parent = history.store.tree_and_parent(landing.commit)[1] if landing else None
        node = history.store.tree(parent).node(path)
        before = history.at(parent) if parent and node else None
        return bool(node and before and not before.state.scope().governs(path, node.mode))


def _is_named(step: _Step, path_now: str, named: Sequence[str]) -> bool:
    return any(is_within(path, name) for path in (step.old_path, step.new_path, path_now) for name in named)
