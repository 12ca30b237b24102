"""Which files a change moves. Each reader works that out from the contents, and no entry can claim it.

A move pairs a path that goes with a path that comes, each at most once. So a copy is a new file, and two
files that swap their contents are two edits. A link never moves: from another folder it leads elsewhere.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from gitledger.changes.contents import Content, file_edits
from gitledger.git.similar import similar_pairs
from gitledger.git.view import RecordStore, View
from gitledger.ledger.record import Record
from gitledger.ledger.versions import EXECUTABLE, FILE, FileChange, mode_of
from gitledger.scan.content import MAX_BYTES
from gitledger.scan.model import Edit

Moves = dict[str, str]  # Old path: new path.
_Group = tuple[list[str], list[str]]  # Paths that go, and paths that come.
_MOST_COMPARISONS = 250_000
_BATCH = 100


def may_move(change: Record) -> bool:
    """Told without reading any content."""
    files = change.files.values()
    return any(one.before and not one.after for one in files) and any(not one.before for one in files)


def moves_of(view: View, record_store: RecordStore, change: Record) -> Moves:
    """Of a recorded change. A file whose earlier content this clone cannot find is not known to move."""
    if not may_move(change):
        return {}
    return moves_among(file_edits(view, record_store, change), change.files)


def moves_among(edits: Iterable[Edit], files: Mapping[str, FileChange]) -> Moves:
    gone, come = {}, {}
    for edit in edits:
        _, before, after = files.get(edit.path, (None, None, None))
        if before and not after and edit.before is not None:
            gone[edit.path] = Content(mode_of(before), edit.before)
        elif after and not before and edit.after is not None:
            come[edit.path] = Content(mode_of(after), edit.after)
    return find_moves(gone, come)


def find_moves(gone: Mapping[str, Content], come: Mapping[str, Content]) -> Moves:
    """Equal contents pair first, and then those that are at least half alike."""
    contents = {path: data for path, (mode, data) in {**gone, **come}.items() if mode in (FILE, EXECUTABLE)}
    moves = Moves()

    def identity(path: str) -> Hashable:
        return contents[path] or _tail(path, 1)  # All empty files are equal.

    def left(paths: Iterable[str], taken: Iterable[str]) -> list[str]:
        rest = sorted((contents.keys() & paths).difference(taken))
        return [path for path in rest if 0 < len(contents[path]) <= MAX_BYTES]

    for group in _grouped((sorted(contents.keys() & gone), sorted(contents.keys() & come)), identity):
        moves.update(_by_likest_name(group))
    for old, new in _batches(_small_groups((left(gone, moves), left(come, moves.values())))):
        pairs = similar_pairs([gone[path].data for path in old], [come[path].data for path in new])
        moves.update((old[source], new[target]) for source, target in pairs)
    return dict(sorted(moves.items()))


def _by_likest_name(group: _Group) -> Moves:
    """Among equal files, such as each skill's licence, those whose paths end alike belong together."""
    moves = Moves()
    for parts in (4, 3, 2, 1, 0):
        for old, new in _by_tail(group, parts):
            moves.update(zip(old, new, strict=False))
        taken = set(moves.values())
        group = [path for path in group[0] if path not in moves], [p for p in group[1] if p not in taken]
    return moves


def _small_groups(group: _Group) -> Iterator[_Group]:
    """Where there are too many to compare each with each, only paths that end alike are compared."""
    waiting = [(group, 1)] if all(group) else []
    while waiting:
        group, parts = waiting.pop()
        if len(group[0]) * len(group[1]) <= _MOST_COMPARISONS:
            yield group
        else:
            waiting += [(one, parts + 1) for one in _by_tail(group, parts)]


def _batches(groups: Iterable[_Group]) -> Iterator[_Group]:
    """Each call of libgit2 has a cost of its own, so tiny groups share one."""
    batch: _Group = ([], [])
    for old, new in groups:
        if batch[0] and sum(map(len, (*batch, old, new))) > _BATCH:
            yield batch
            batch = ([], [])
        batch = (batch[0] + old, batch[1] + new)
    if batch[0]:
        yield batch


def _by_tail(group: _Group, parts: int) -> list[_Group]:
    return _grouped(group, lambda path: _tail(path, parts))


def _grouped(group: _Group, key: Callable[[str], Hashable]) -> list[_Group]:
    """Only the groups that have a path on each side."""
    groups: dict[Hashable, _Group] = {}
    for side, paths in enumerate(group):
        for path in paths:
            groups.setdefault(key(path), ([], []))[side].append(path)
    return [one for one in groups.values() if all(one)]


def _tail(path: str, parts: int) -> tuple[str, ...]:
    return tuple(path.split("/")[-parts:]) if parts else ()
