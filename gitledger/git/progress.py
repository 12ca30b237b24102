"""Lets whoever is watching know how far a long loop has got. Nobody is, unless the command line says so."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")

# Each is told the work's title, how much is done and the total. The last call has the two equal.
listeners: list[Callable[[str, int, int], None]] = []


def counted(title: str, items: Iterable[_Item], total: int) -> Iterable[_Item]:
    return _reporting(title, items, total) if listeners else items


def _reporting(title: str, items: Iterable[_Item], total: int) -> Iterator[_Item]:
    try:
        for done, item in enumerate(items):
            report(title, done, total)
            yield item
    finally:
        report(title, total, total)


def report(title: str, done: int, total: int) -> None:
    for listener in listeners:
        listener(title, done, total)
