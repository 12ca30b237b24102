"""Which commit was reviewed, where the forge cannot be taken at its word, and what a dismissal ends."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from gitledger.forges.model import Review


class Move(NamedTuple):
    """A branch came to stand at `after`."""

    time: datetime
    before: str
    after: str
    account: int | None = None
    is_forced: bool = False


def only_head(moves: Sequence[Move], start: datetime, end: datetime) -> str:
    """The commit at which the branch stood all that time. Empty if it moved, or if that is not known."""
    heads = {move.after for move in moves if start <= move.time <= end}
    heads.add(next((move.after for move in reversed(moves) if move.time < start), ""))
    return heads.pop() if len(heads) == 1 else ""


def without_revivals(reviews: Iterable[Review]) -> tuple[Review, ...]:
    """A review replaces its author's earlier ones, and they stay replaced when it is dismissed."""
    ended: set[int] = set()
    newest_first = []
    for review in reversed(list(reviews)):
        if review.dismissed:
            ended.add(review.account.id)
        newest_first.append(review._replace(dismissed=review.account.id in ended))
    return tuple(reversed(newest_first))
