"""What a forge does not tell outright: which commit was reviewed, who pushed, and what a dismissal ends."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from gitledger.forges.model import Push, Review

NO_BRANCH = "0" * 40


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


def gaps(moves: Sequence[Move], opened: datetime, head: str) -> Iterator[Push]:
    """The stretches that no move explains. For what was there at the opening, the author answers."""
    reached, last = {NO_BRANCH, *(move.after for move in moves)}, NO_BRANCH
    for move in moves:
        if move.before not in reached and move.time > opened:
            yield Push(None, last, move.before)
        last = move.after
    if head not in reached:
        yield Push(None, last, head)


def without_revivals(reviews: Iterable[Review]) -> tuple[Review, ...]:
    """A review replaces its author's earlier ones, and they stay replaced when it is dismissed."""
    ended: set[int] = set()
    newest_first = []
    for review in reversed(list(reviews)):
        if review.dismissed:
            ended.add(review.account.id)
        newest_first.append(review._replace(dismissed=review.account.id in ended))
    return tuple(reversed(newest_first))
