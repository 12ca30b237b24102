"""Where something came from, as a file says. It is only a claim: nothing here asks the source."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sized
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from gitledger.formats.config import parse_config
from gitledger.formats.limits import ConfigError, past_limit
from gitledger.text import decode, shortened, visible

SKILLS, APM, GH_SKILL, PLUGIN, MARKETPLACE = "skills", "apm", "gh skill", "plugin", "marketplace"
MOST_LOCKED = 2000
_LONGEST_FIELD = 200


class Origin(NamedTuple):
    installer: str
    name: str
    url: str  # As `addresses.address` spells it.
    record: str  # The file that says so.
    path: str = ""  # Within the source.
    ref: str = ""  # A branch, a tag or a version, any of which can come to mean other content.
    commit: str = ""
    digest: str = ""  # The installer's own hash of the content.
    installed: tuple[str, ...] = ()  # The folders, and single files, that are here because of it.
    file_hashes: Mapping[str, str] = MappingProxyType({})  # SHA-256 by path, where each file has one.

    @property
    def place(self) -> str:
        return f"{self.url}:{self.path}" if self.path else self.url

    @property
    def pin(self) -> str:
        """In a few words. Empty if it follows the source's default branch."""
        exact = self.commit[:10] or (self.digest and f"hash {self.digest.rpartition(':')[2][:10]}")
        ref = "" if self.ref == self.commit else self.ref
        return f"{ref} ({exact})" if ref and exact else ref or exact

    def to_json(self) -> dict[str, Any]:
        texts = {name: value or None for name, value in self._asdict().items() if isinstance(value, str)}
        return {**texts, "installed": list(self.installed)}


class Doubt(NamedTuple):
    """Why a record may name sources that were not found."""

    record: str
    reason: str
    is_unread: bool  # Otherwise it was read, as the nearest version that is known.


class Origins(NamedTuple):
    found: list[Origin]
    doubts: list[Doubt]


class Files:
    """A tree, a work tree or what is approved. `read` gives None for a file that is absent."""

    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes | None]) -> None:
        self._unlisted, self.read = paths, read
        # By installer and place, since any number of a lock's entries may name one copy.
        self.hashes: dict[tuple[str, str], set[str]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """Only a lock needs them, so most changes spare the walk over a tree."""
        return sorted(self._unlisted)

    def below(self, place: str) -> list[str]:
        """The files in this folder at any depth, or this one file."""
        return self._by_place.get(place, [])

    @cached_property
    def _by_place(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {"": self.paths}
        for path in self.paths:
            place = path
            while place:
                found.setdefault(place, []).append(path)
                place = place.rpartition("/")[0]
        return found


def table_in(name: str, data: bytes) -> dict[Any, Any]:
    """`name` gives the format. Raises ConfigError."""
    if (text := decode(data)) is None:
        raise ConfigError("not text")
    table = parse_config(name, text).data
    if not isinstance(table, dict | None):
        raise ConfigError("not a table of keys")
    return table or {}


def within_limit(entries: Sized) -> None:
    if len(entries) > MOST_LOCKED:
        raise past_limit(f"more than {MOST_LOCKED:,} entries")


def raw(table: Mapping[Any, Any], *keys: str) -> str:
    """The first of these keys that holds a text or a number."""
    values = (table.get(key) for key in keys)
    return next((str(one) for one in values if one != "" and isinstance(one, str | int | float)), "")


def field(table: Mapping[Any, Any], *keys: str) -> str:
    return label(raw(table, *keys))


def label(text: object) -> str:
    return shortened(visible(str(text)[: _LONGEST_FIELD + 1]), _LONGEST_FIELD)


def inner_path(path: str) -> str:
    return label(posixpath.normpath(f"/{path}").lstrip("/"))


def unknown_version(record: str, version: object, known: tuple[str, ...]) -> list[Doubt]:
    stated = "no version" if version is None else f"version {label(version)}"
    reason = f"it has {stated}, and this release knows {', '.join(known)}"
    return [] if str(version).removesuffix(".0") in known else [Doubt(record, reason, is_unread=False)]
