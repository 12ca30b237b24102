"""What a change does to sources: which are new, which have moved, and which copies have left theirs."""

import posixpath
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from gitledger.agents.installers import records
from gitledger.agents.installers.origin import Doubt, Files, Origin
from gitledger.agents.installers.records import DIFFERS
from gitledger.paths import folders_above

NEW, MOVED, KEPT, UNRECORDED, REMOVED = "new", "moved", "kept", "unrecorded", "removed"


class SourceChange(NamedTuple):
    how: str  # `UNRECORDED`: the copy stays, and nothing says where it came from.
    origin: Origin  # As the change leaves it, or as it was if it is gone.
    earlier: Origin | None = None  # For one that has moved.
    copy: str = ""  # One of the states in `records`.
    differing: tuple[str, ...] = ()  # The files or folders that the change leaves unlike the source.
    is_familiar: bool = False  # Something else came from that address already.

    @property
    def brings_content(self) -> bool:
        return self.how in (NEW, MOVED)


class Comparison(NamedTuple):
    changes: list[SourceChange]
    doubts: list[Doubt]


def records_near(changed: Collection[str], exists: Callable[[str], object]) -> set[str]:
    """Those that change, and those that may speak of a file that does."""
    above = (posixpath.join(folder, name) for folder in folders_above(changed) for name in records.OF_FOLDERS)
    return {*filter(records.is_record, changed), *filter(exists, above)}


def compare(before: Files, after: Files, changed: Collection[str], near: Collection[str]) -> Comparison:
    """`near` is what `records_near` gives."""
    (old, _), (new, doubts) = (records.origins_in(side, near) for side in (before, after))
    unread = {doubt.record for doubt in doubts if doubt.is_unread}
    touched = {*changed, *folders_above(changed)}
    claimed = {place for origin in new for place in origin.installed}
    changes = []
    for was, now in _paired([one for one in old if one.record not in unread], new):
        if now is None and was and was.record in changed:
            stays = any(after.below(place) for place in was.installed if place not in claimed)
            changes.append(SourceChange(UNRECORDED if stays else REMOVED, was))
        elif now and (now.record in changed or not touched.isdisjoint(now.installed)):
            changes += _change(was, now, (before, after), touched)
    if any(one.how == NEW for one in changes):
        familiar = {origin.url for origin in records.origins_in(before).found}
        changes = [one._replace(is_familiar=one.origin.url in familiar) for one in changes]
    return Comparison(_without_echoes(changes), [one for one in doubts if one.record in changed])


def content_of(origin: Origin) -> Hashable:
    """Equal where the same content is meant. Installers add fields as they grow, and that moves no pin."""
    path = "" if origin.digest and not origin.commit else origin.path
    return origin.installer, origin.name, origin.url, path, origin.commit or (origin.ref, origin.digest)


def _paired(old: list[Origin], new: list[Origin]) -> Iterator[tuple[Origin | None, Origin | None]]:
    """Each with its earlier self, by likenesses that grow weaker."""
    likenesses: tuple[Callable[[Origin], Hashable], ...] = (
        lambda one: (one.record, content_of(one)),
        lambda one: (records.is_lock(one.record), content_of(one)),
        lambda one: (one.record, one.installer, one.name, one.url, one.path),
        lambda one: (one.record, one.installer, one.name),
    )
    for likeness in likenesses:
        waiting: dict[Hashable, list[Origin]] = {}
        for origin in reversed(old):
            waiting.setdefault(likeness(origin), []).append(origin)
        pairs = [(alike.pop() if (alike := waiting.get(likeness(one))) else None, one) for one in new]
        yield from (pair for pair in pairs if pair[0])
        old, new = [one for left in waiting.values() for one in left], [now for was, now in pairs if not was]
    yield from ((None, one) for one in new)
    yield from ((one, None) for one in old)


def _change(
    was: Origin | None, now: Origin, sides: tuple[Files, Files], touched: set[str]
) -> Iterator[SourceChange]:
    how = NEW if was is None else KEPT if content_of(was) == content_of(now) else MOVED
    earlier = was if how == KEPT else None
    if earlier and touched.isdisjoint(now.installed) and earlier.file_hashes == now.file_hashes:
        return
    differing = tuple(records.newly_differing(earlier, now, *sides))
    copy = DIFFERS if differing else records.copy_state(now, sides[1])
    yield SourceChange(how, now, was if how == MOVED else None, copy, differing)


def _without_echoes(changes: Iterable[SourceChange]) -> list[SourceChange]:
    """A manifest and its lock tell of one package. The lock says more."""

    def package(change: SourceChange) -> Hashable:
        origin = change.origin
        return change.how, origin.installer, posixpath.dirname(origin.record), origin.url, origin.path

    ordered = sorted(changes, key=lambda one: (one.origin.url, one.origin.name, one.origin.record))
    locked = {package(one) for one in ordered if records.is_lock(one.origin.record)}
    return [one for one in ordered if records.is_lock(one.origin.record) or package(one) not in locked]
