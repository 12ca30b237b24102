"""Bringing a source's newer version into a skill that has been edited here."""

from typing import NamedTuple

from gitledger.git.merge import merge_with_markers
from gitledger.git.repo import Repo
from gitledger.kinds.skills.content import EXECUTABLE, REGULAR, File, Files
from gitledger.paths import folders_above

_LABELS = ("yours", "the source before", "the source now")


class Merge(NamedTuple):
    files: dict[str, File]  # Where there is a conflict, ours.
    conflicts: dict[str, bytes | None]  # With conflict markers if it is text, and otherwise theirs.


def merged(repo: Repo, base: Files | None, ours: Files, theirs: Files) -> Merge:
    """Without a base nobody can tell whose edit a difference is, so each is a conflict."""
    files, conflicts = dict[str, File](), dict[str, bytes | None]()
    for path in sorted(ours.keys() | theirs.keys()):
        old, mine, new = (side.get(path) for side in (base or {}, ours, theirs))
        if mine == new or (base is not None and mine == old):
            result = new
        elif base is not None and new == old:
            result = mine
        else:
            result, marked = _merged_file(repo, old, mine, new)
            if result is None:
                result, conflicts[path] = mine, marked
        if result:
            files[path] = result
    return Merge(files, conflicts)


def in_the_way(files: Files) -> list[str]:
    """Files at whose path the other side has made a folder."""
    return sorted(files.keys() & folders_above(files))


def _merged_file(
    repo: Repo, old: File | None, mine: File | None, new: File | None
) -> tuple[File | None, bytes | None]:
    if not (mine and new and all(one.mode in (REGULAR, EXECUTABLE) for one in (old, mine, new) if one)):
        return None, new and new.data
    mode = new.mode if old and mine.mode == old.mode else mine.mode
    if old and old.data in (mine.data, new.data):
        return File(mode, new.data if mine.data == old.data else mine.data), None
    text = merge_with_markers(repo, (mine.data, old.data if old else b"", new.data), _LABELS)
    if old and text and text.is_clean:
        return File(mode, text.data), None
    return None, text.data if text else new.data
