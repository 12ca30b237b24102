"""Looking through the changes and the entries of every fetched branch."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gitledger.changes.query import Change, all_changes, decisions_on, touches
from gitledger.changes.story import story
from gitledger.errors import BadInput
from gitledger.gate.status import STATUSES
from gitledger.git.ledger import Ledger
from gitledger.ledger.canonical import Json
from gitledger.ledger.schema import CHANGE_TYPES, RISK_LEVELS
from gitledger.ledger.signers import person


class Listing(NamedTuple):
    changes: list[Change]  # Oldest first.
    is_filtered: bool


class Log(NamedTuple):
    rows: list[Json]  # Newest first.
    by: str | None


def list_changes(
    folder: Path | None,
    *,
    status: str | None = None,
    change_type: str | None = None,
    level: str | None = None,
    path: str | None = None,
    by: str | None = None,
) -> Listing:
    wanted = {
        "status": _choice("--status", status, STATUSES),
        "change_type": _choice("--type", change_type, CHANGE_TYPES),
        "risk_level": _choice("--risk", level, RISK_LEVELS),
    }
    ledger = Ledger.open(folder)
    within = None if path is None else ledger.repo.relative(path)
    changes = [
        change
        for change in all_changes(ledger)
        if all(value in (None, change.summary()[key]) for key, value in wanted.items())
        and (within is None or touches(change.record, within))
        and (by is None or _involves(ledger, change, by))
    ]
    return Listing(changes, any((status, change_type, level, path, by)))


def log(
    folder: Path | None, path: str | None = None, *, by: str | None = None, most: int | None = None
) -> Log:
    ledger = Ledger.open(folder)
    rows = story(ledger, None if path is None else ledger.repo.relative(path), by)
    return Log(list(islice(rows, most)), by)


def _involves(ledger: Ledger, change: Change, name: str) -> bool:
    return any(
        person(one.author) == person(name) for one in (change.record, *decisions_on(ledger, change.record))
    )


def _choice(option: str, typed: str | None, choices: tuple[str, ...]) -> str | None:
    value = typed and typed.lower().replace("-", "_")
    if value is not None and value not in choices:
        raise BadInput("bad-arguments", f"{option} cannot be '{typed}'", f"use one of: {', '.join(choices)}")
    return value
