"""Looking through the changes and the entries of every fetched branch."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitledger.changes.query import Change, all_changes, decisions_for
from gitledger.changes.search import Search, Wanted
from gitledger.changes.story import story
from gitledger.changes.typed_paths import tracked_path
from gitledger.dates import Period
from gitledger.errors import BadInput
from gitledger.gate.status import STATUSES
from gitledger.git.ledger import Ledger
from gitledger.ledger.canonical import Json
from gitledger.ledger.schema import CHANGE_TYPES, RISK_LEVELS
from gitledger.ledger.signers import person

LANDED = "landed"  # No status of its own: such a change is approved.


class Filters(NamedTuple):
    """As typed."""

    since: str | None = None
    until: str | None = None
    words: str | None = None
    text: str | None = None


_UNFILTERED = Filters()


class Listing(NamedTuple):
    changes: list[Change]  # Oldest first.
    is_filtered: bool
    notes: list[str]


class Log(NamedTuple):
    rows: list[Json]  # Newest first.
    by: str | None
    notes: list[str]


def list_changes(
    folder: Path | None,
    *,
    status: str | None = None,
    change_type: str | None = None,
    level: str | None = None,
    path: str | None = None,
    by: str | None = None,
    filters: Filters = _UNFILTERED,
) -> Listing:
    state = _choice("--status", status, (*STATUSES, LANDED))
    wanted = {
        "change_type": _choice("--type", change_type, CHANGE_TYPES),
        "risk_level": _choice("--risk", level, RISK_LEVELS),
    }
    ledger = Ledger.open(folder)
    search = _search(ledger, path, filters)
    changes = [
        change
        for change in all_changes(ledger)
        if all(value in (None, change.summary()[key]) for key, value in wanted.items())
        and state in (None, change.status, change.landing and LANDED)
        and (by is None or _involves(ledger, change, by))
        and search.finds_change(change)
    ]
    return Listing(changes, any((status, change_type, level, path, by, *filters)), search.notes())


def log(
    folder: Path | None,
    path: str | None = None,
    *,
    by: str | None = None,
    most: int | None = None,
    filters: Filters = _UNFILTERED,
    ledger_only: bool = False,
) -> Log:
    ledger = Ledger.open(folder)
    search = _search(ledger, path, filters)
    rows = story(ledger, search, by, with_git=not ledger_only)
    return Log(list(rows if most is None else _first(rows, most)), by, search.notes())


def _search(ledger: Ledger, path: str | None, filters: Filters) -> Search:
    since, until, words, text = filters
    if text == "":
        raise BadInput("bad-arguments", "-S is given no text", "give the words to look for: -S 'some words'")
    within = None if path is None else tracked_path(ledger.repo, path)
    return Search(ledger, Wanted(within, Period.of(since, until), words, text))


def _first(rows: Iterator[Json], most: int) -> Iterator[Json]:
    """Commits from before adoption count too."""
    while most and (row := next(rows, None)):
        del row["earlier"][most - 1 :]
        most -= 1 + len(row["earlier"])
        yield row


def _involves(ledger: Ledger, change: Change, name: str) -> bool:
    return any(
        person(one.author) == person(name) for one in (change.record, *decisions_for(ledger, change.record))
    )


def _choice(option: str, typed: str | None, choices: tuple[str, ...]) -> str | None:
    value = typed and typed.lower().replace("-", "_")
    if value is not None and value not in choices:
        raise BadInput("bad-arguments", f"{option} cannot be '{typed}'", f"use one of: {', '.join(choices)}")
    return value
