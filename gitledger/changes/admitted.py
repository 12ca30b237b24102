"""The text of a change that admits entries. It is read from those, and never from what it quotes of them."""

import re
from collections.abc import Iterable, Iterator

from gitledger.errors import Refused
from gitledger.gate.quorums import INSTRUCTION_PATHS
from gitledger.git.view import RecordStore
from gitledger.ledger.canonical import Json
from gitledger.scan.model import Edit

_ENVELOPE = frozenset({"schema", "entry_type", "author", "agent", "created_at", "signature"})
_HASH_OR_DAY = re.compile(r"[0-9a-f]{64}|[0-9]{4}-[0-9]{2}-[0-9]{2}")


def admitted_edit(record_store: RecordStore, entries: Iterable[Json]) -> Edit:
    """What they supersede is removed, and what they are about stays, for the reader's sake."""
    before, after = [], []
    for entry in entries:
        about, older = entry.get("of"), entry.get("supersedes")
        context = list(_quoted(entries_named(record_store, [about], needed=False)))
        superseded = entries_named(record_store, older if isinstance(older, list) else [], needed=False)
        before += [*context, *_quoted(superseded)]
        after += [*context, *_quoted([entry])]
    return Edit(INSTRUCTION_PATHS[1], *("\n".join(side).encode() or None for side in (before, after)))


def entries_named(record_store: RecordStore, hashes: Iterable[object], needed: bool = True) -> Iterator[Json]:
    for name in hashes:
        if record := record_store.get(name) if isinstance(name, str) else None:
            yield record_store.entry(record)
        elif needed:
            raise Refused(
                "record-missing", f"the entry {name} is on no branch here", "git fetch; git chg sync"
            )


def _quoted(entries: Iterable[Json]) -> Iterator[str]:
    """Every text in them, so that no field can carry words past the reviewer."""
    for entry in entries:
        yield f"## {entry['entry_type']}\n"
        for name in sorted(entry.keys() - _ENVELOPE, key=lambda name: (name != "title", name)):
            yield from (f"{text}\n" for text in _texts(entry[name]) if not _HASH_OR_DAY.fullmatch(text))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
