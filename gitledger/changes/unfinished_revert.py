"""A revert that stopped at a conflict: its files are in the work tree, and a note says what it is."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitledger.changes.conflicts import count_markers, markers_left
from gitledger.changes.contents import Content
from gitledger.changes.pending import Workspace, refuse_overwriting
from gitledger.errors import Refused
from gitledger.files import write_atomically
from gitledger.gate.sources import Node
from gitledger.git.checkout import Update, update_index_and_files
from gitledger.git.ledger import Ledger
from gitledger.git.unmerged import mark_unmerged, resolved_paths, unmerged_paths
from gitledger.ledger.record import Record

if TYPE_CHECKING:  # `status` asks whether there is one, and needs no scanner for that.
    from gitledger.changes.propose import Selection
    from gitledger.changes.revert import Inverse

WAY_ON = "run `git chg revert --continue`; `git chg revert --abort` gives up"
_PATHS_SHOWN = 10


class UnfinishedRevert(NamedTuple):
    change: str  # Its hash, or that of a plan whose changes are all undone.
    why: str
    agent: str | None
    paths: list[str]
    # For each file with markers, how many such lines its two sides have of their own.
    marked: dict[str, int]
    unmarked: list[str]  # Conflicts that no marker can show.

    def is_under_way(self, ledger: Ledger) -> bool:
        """Not once the user has thrown its files away, as with `git reset --hard`."""
        conflicts = {*self.marked, *self.unmarked}
        if conflicts & unmerged_paths(ledger.repo):
            return True
        return bool(conflicts & resolved_paths(ledger.repo) and self._edited(ledger))

    def resolve(self, ledger: Ledger) -> None:
        """Refuses while a conflict is left. To take a file's markers out is enough, without `git add`."""
        workspace, unmerged = Workspace(ledger), unmerged_paths(ledger.repo)
        for path, content in workspace.contents(self.marked).items():
            if count_markers(content) > self.marked[path]:
                raise markers_left(path)
        if undecided := sorted(unmerged.intersection(self.unmarked)):
            raise Refused("merge-conflict", f"{_some(undecided)} is not resolved", _choose("run this again"))
        _set_files(ledger, workspace.nodes(unmerged.intersection(self.marked)), check_out=False)

    def selection(self, ledger: Ledger) -> "Selection":
        from gitledger.changes.propose import Selection

        if not (edited := self._edited(ledger)):
            forget(ledger)
            raise Refused(
                "nothing-to-propose", "the files are as approved, so the revert is over", "git chg log"
            )
        return Selection(Workspace(ledger).contents(edited), None, frozenset(edited))

    def abort(self, ledger: Ledger) -> list[str]:
        """Returns the paths that it put back. Edits made since the revert was thrown away are kept."""
        paths = self.paths if self.is_under_way(ledger) else []
        _set_files(ledger, {path: ledger.view.tree.node(path) for path in paths}, check_out=True)
        forget(ledger)
        return paths

    def _edited(self, ledger: Ledger) -> list[str]:
        versions = Workspace(ledger).versions(self.paths)
        return [path for path, one in versions.items() if one != ledger.state.approved_at(path).version]


def recall(ledger: Ledger) -> UnfinishedRevert | None:
    try:
        return UnfinishedRevert(**json.loads(_note(ledger).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def forget(ledger: Ledger) -> None:
    _note(ledger).unlink(missing_ok=True)


def refuse_second(ledger: Ledger) -> None:
    if (revert := recall(ledger)) and revert.is_under_way(ledger):
        raise Refused("revert-in-progress", "another revert is not finished", WAY_ON)


def leave_conflicts(
    ledger: Ledger, inverse: "Inverse", change: Record, name: str, why: str, agent: str | None
) -> Refused:
    """Writes all of the inverse to the work tree, and returns what to tell the user."""
    contents, conflicts = inverse.contents, inverse.conflicts
    refuse_overwriting(ledger, contents)
    marked = {
        path: count_markers(sides.approved) + count_markers(sides.before_change)
        for path, sides in conflicts.items()
        if contents[path] != sides.approved
    }
    unmarked = sorted(conflicts.keys() - marked)
    revert = UnfinishedRevert(change.hash, why, agent, sorted(contents), marked, unmarked)
    write_atomically(_note(ledger), json.dumps(revert._asdict()).encode())

    def node(content: Content | None) -> Node | None:
        return content and ledger.source.node_for(*content)

    _set_files(ledger, {path: node(content) for path, content in contents.items()}, check_out=True)
    mark_unmerged(ledger.repo, {path: list(map(node, sides)) for path, sides in conflicts.items()})
    found = [f"there are conflict markers in {_some(sorted(marked))}"] if marked else []
    found += [f"{_some(unmarked)} cannot be merged line by line"] if unmarked else []
    fix = ("edit out the markers; " if marked else "") + (_choose(WAY_ON) if unmarked else f"then {WAY_ON}")
    message = f"later changes conflict with reverting {name}: {', and '.join(found)}"
    return Refused("merge-conflict", message, fix)


def _choose(then: str) -> str:
    return (
        "keep a file that has no markers with `git add PATH`, delete it with `git rm PATH`, "
        f"or get its earlier content with `git checkout --theirs PATH` and add it; then {then}"
    )


def _some(paths: list[str]) -> str:
    more = len(paths[_PATHS_SHOWN:])
    return ", ".join(paths[:_PATHS_SHOWN]) + (f" and {more:,} more (see `git status`)" if more else "")


def _set_files(ledger: Ledger, nodes: Mapping[str, Node | None], *, check_out: bool) -> None:
    if nodes:
        update_index_and_files(
            ledger.repo, {path: Update(None, one, check_out) for path, one in nodes.items()}
        )


def _note(ledger: Ledger) -> Path:
    return ledger.repo.git_dir / "chg" / "revert.json"
