"""A write whose proposal the second reader reads, without holding the lock meanwhile."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from gitledger.actions.writing import writing
from gitledger.errors import Refused
from gitledger.git.writer import Write
from gitledger.reader.ask import second_reading
from gitledger.reader.endpoint import configured_endpoint
from gitledger.reader.reading import Reader, Reading
from gitledger.scan.model import Edit

_Result = TypeVar("_Result")
_MOST_TRIES = 3


class _Unread(Exception):
    pass


def write_with_reading(
    folder: Path | None, propose: Callable[[Write, Reader | None], _Result]
) -> tuple[_Result, Reading | None]:
    """Opens a write for `propose`, which makes one proposal and puts the reader into its `Details`.

    A model can take minutes, and must not hold the lock. So the write is given up once its edits are known,
    and is run again when they have been read.
    """
    read: tuple[Edit, ...] | None = None
    reading: Reading | None = None

    def known(edits: list[Edit]) -> Reading | None:
        if tuple(edits) != read:
            raise _Unread(*edits)
        return reading

    reader = known if configured_endpoint(folder) else None
    for _ in range(_MOST_TRIES):
        try:
            with writing(folder) as write:
                return propose(write, reader), reading
        except _Unread as unread:
            read = unread.args
        reading = second_reading(folder, read)
    message = "the files kept changing while the second reader read them"
    raise Refused("files-changing", message, "try again once they are at rest")
