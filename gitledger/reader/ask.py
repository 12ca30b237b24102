"""The way in. No gate imports this, and with no model set it loads nothing more."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gitledger.reader.endpoint import configured_endpoint
from gitledger.reader.reading import Reading
from gitledger.scan.model import Edit


def second_reading(folder: Path | None, edits: Iterable[Edit]) -> Reading | None:
    """None where no model is set, or no text changed.

    A model that fails gives a reading with gaps. Only a bad setting raises, as `BadInput`.
    """
    return next(iter(second_readings(folder, [edits])), None)


def second_readings(folder: Path | None, changes: Iterable[Iterable[Edit]]) -> Sequence[Reading | None]:
    """One for each change. Where no model is set there are none, and `changes` is not looked at."""
    if (endpoint := configured_endpoint(folder)) is None:
        return []
    from gitledger.reader.read import read_changes

    return read_changes(endpoint, list(changes))
