"""Whether a branch's new tip carries on from its old one, or sets accepted history aside."""

from typing import NamedTuple

from gitledger.git.history import History
from gitledger.git.steps import difference, first_parents
from gitledger.git.view import View


class Fork(NamedTuple):
    commit: str | None  # The newest commit on both first-parent lines.
    new_line: list[tuple[str, str]]
    left_out: list[str]  # Commits of the old line alone that touched a record or a governed file.


def fork_between(history: History, old: str, new: str) -> Fork:
    fork, new_line = first_parents(history.store, new, {old})
    if fork == old:
        return Fork(old, new_line, [])
    places = {commit: place for place, (commit, _) in enumerate(new_line)}
    fork, old_line = first_parents(history.store, old, places)
    old_view = history.followed(fork, old_line)
    left_out = old_view.events.relevant_commits if old_view else []
    return Fork(fork, new_line[places[fork] + 1 :] if fork else new_line, left_out)


def records_left_behind(old: View, new: View) -> list[str]:
    """Paths of records that the old tip's tree holds and the new history never did."""
    changes = difference(old.source.store, old.tree, new.tree)
    gone = [path for path in changes if old.layout.is_record(path) and path not in old.state.custody.invalid]
    return sorted(path for path in gone if old.tree.node(path) and not new.record_file(path))
