"""Order among records. It comes from their links and never from their clocks."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable

from gitledger.ledger.record import Record

Lookup = Callable[[str], Record | None]


def behind(starts: Iterable[str], get: Lookup) -> tuple[dict[str, Record], set[str]]:
    """Every record at or behind the starts, and the links that led nowhere."""
    found: dict[str, Record] = {}
    missing: set[str] = set()
    waiting = list(starts)
    while waiting:
        link = waiting.pop()
        if link in found or link in missing:
            continue
        if record := get(link):
            found[link] = record
            waiting += record.links
        else:
            missing.add(link)
    return found, missing


def ancestors_since(records: Iterable[Record], floor: str, get: Lookup) -> set[str]:
    """The hashes behind `records`. Those behind `floor` may be left out, which spares a walk to genesis."""
    found: set[str] = set()
    waiting = deque(link for record in records for link in record.links)
    old, old_waiting = {floor}, deque([floor])
    while waiting:
        # A side branch can lead round the floor. Marking its past at twice the pace catches that walk up.
        for _ in range(2):
            if old_waiting and (older := get(old_waiting.popleft())):
                old_waiting.extend(link for link in older.links if link not in old)
                old.update(older.links)
        link = waiting.popleft()
        if link not in found and link not in old:
            found.add(link)
            if parent := get(link):
                waiting.extend(parent.links)
    return found


def parents_first(records: Iterable[Record]) -> list[Record]:
    """Each record after those of the others that it links to; concurrent ones by claimed time, then hash."""
    by_hash = {record.hash: record for record in records}
    children: dict[str, list[str]] = {}
    blockers = dict.fromkeys(by_hash, 0)
    for record in by_hash.values():
        for link in record.links:
            if link in by_hash:
                children.setdefault(link, []).append(record.hash)
                blockers[record.hash] += 1
    ready = sorted((by_hash[name].time, name) for name, count in blockers.items() if not count)
    ordered = []
    while ready:
        _, name = heapq.heappop(ready)
        ordered.append(by_hash[name])
        for child in children.get(name, ()):
            blockers[child] -= 1
            if not blockers[child]:
                heapq.heappush(ready, (by_hash[child].time, child))
    return ordered
