"""Runs replay over real history, from the nearest state in the cache."""

from collections.abc import Iterable, Sequence
from itertools import islice

from gitledger.gate.findings import Finding
from gitledger.gate.records import Held
from gitledger.gate.replay import Replay
from gitledger.gate.sources import Step
from gitledger.gate.state import State
from gitledger.git.index import Index, Line
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.progress import counted
from gitledger.git.repo import Repo
from gitledger.git.source import Source
from gitledger.git.steps import difference, first_parents, steps_along
from gitledger.git.view import Indexed, View
from gitledger.ledger.layout import LAYOUTS

# A long replay leaves a state this often, so that an old branch never has far to go.
_MILESTONE_COMMITS = 2000
_LONG_LINE = 100


class History:
    def __init__(self, repo: Repo, *, cached: bool = True) -> None:
        self.repo = repo
        self.store = ObjectStore(repo)
        self.source = Source(self.store)
        # In a shallow clone a commit no longer determines its history.
        self._cached = cached and not repo.is_shallow
        self.index = Index(repo.data_dir if self._cached else None)
        self.unusable: list[Finding] = []  # Why the last replay found no adoption among the records it met.
        self._views: dict[str, View | None] = {}

    def at(self, commit: str) -> View | None:
        """Replays the first-parent line. None where it was never adopted."""
        if commit not in self._views:
            self._views[commit] = self._replay_line(commit)
        return self._views[commit]

    def judged(self, commit: str, protected_tips: Sequence[str]) -> View | None:
        """An unprotected branch: one step from its merge base with the protected ones."""
        base = self.base_view(commit, protected_tips)
        if base is None or base.commit == commit:
            return base or self.at(commit)
        return self.stepped(base, commit, self.store.tree(commit))

    def base_view(self, commit: str, protected_tips: Sequence[str]) -> View | None:
        base = self.repo.merge_base(commit, *protected_tips) if protected_tips else None
        return self.at(base) if base else None

    def stepped(self, view: View, commit: str, tree: GitTree) -> View:
        """One step on from `view`. Nothing is stored: the tree may never be accepted."""
        stepped = self._continued(view, view.tree, [(commit, tree.oid)])
        assert stepped is not None
        return stepped

    def followed(self, start: str | None, line: Sequence[tuple[str, str]]) -> View | None:
        """Commit by commit from `start`, along what `first_parents` gives. The line is not stored."""
        view = self.at(start) if start else None
        if view is None and not line:
            return None
        return self._continued(view, self.store.tree(start), line)

    def recheck_drift(self, view: View) -> None:
        Replay(self.source, view.records, view.state).recheck_drift(Step(view.commit, view.tree, {}))

    def _continued(self, view: View | None, start: GitTree, line: Sequence[tuple[str, str]]) -> View | None:
        commit, oid = line[-1] if line else (view.commit if view else "", start.oid)
        tree = GitTree(self.store, oid)
        replay = (
            Replay(self.source, Held(view.records), view.state.copy())
            if view
            else Replay(self.source, Held())
        )
        for step in self._steps(start, line, from_scratch=view is None):
            replay.advance(step)
        continued = self._view(replay, commit, tree, view.line if view else {})
        if view and continued:
            continued.unindexed += view.unindexed
            continued.recent_landings = view.recent_landings | continued.recent_landings
        return continued

    def _replay_line(self, commit: str) -> View | None:
        start, commits = first_parents(self.store, commit, self.index.commits())
        stored = self.index.state(start) if start else (None, {})
        if stored is None:  # Another process has just pruned it.
            return self._replay_line(commit)
        state, line = stored
        start_tree, tree = self.store.tree(start), self.store.tree(commit)
        held = Held(self._held_at(state, start_tree)) if state else Held()
        replay = Replay(self.source, held, state.copy() if state else None)
        saver = _Saver(self.index, replay, line if self._cached else None)
        for number, step in enumerate(self._steps(start_tree, commits, from_scratch=state is None), 1):
            replay.advance(step)
            if number % _MILESTONE_COMMITS == 0 or number == len(commits):
                saver.save(step.commit, milestone=number >= _MILESTONE_COMMITS)
        return self._view(replay, commit, tree, line)

    def _held_at(self, state: State, tree: GitTree) -> Indexed:
        entry_path = state.trust.layout.entry_path
        return Indexed(self.index, lambda name: state.custody.holding(entry_path(name), tree) is not None)

    def _steps(self, start: GitTree, line: Sequence[tuple[str, str]], from_scratch: bool) -> Iterable[Step]:
        if line and (from_scratch or len(line) > _LONG_LINE) and self.store.promisors():
            self._fetch_entries(start, GitTree(self.store, line[-1][1]))
        steps = self.source.checked_ahead(steps_along(self.store, start, line))
        return counted("Replaying commits", steps, len(line))

    def _fetch_entries(self, old: GitTree, new: GitTree) -> None:
        for layout in LAYOUTS.values():
            changes = difference(self.store, old.subtree(layout.entries), new.subtree(layout.entries))
            self.store.prefetch([node.oid for _, node in changes.values() if node])

    def _view(self, replay: Replay, commit: str, tree: GitTree, line: Line) -> View | None:
        if replay.state is None:
            self.unusable = replay.unusable
            return None
        records, landings = (
            list(replay.held.new.values()),
            {one.change: one for one in replay.events.landings},
        )
        return View(
            self.source,
            self.index,
            commit,
            tree,
            replay.state,
            replay.held,
            replay.events,
            records,
            line,
            landings,
        )


class _Saver:
    """Stores a replay's progress, each record and landing once. After one failure it stores no more."""

    def __init__(self, index: Index, replay: Replay, line: Line | None) -> None:
        self._index, self._replay, self._line = index, replay, line
        self._records = self._landings = 0

    def save(self, commit: str, milestone: bool) -> None:
        replay = self._replay
        if self._line is None or (replay.state is None and replay.unusable):
            return
        records = islice(replay.held.new.values(), self._records, None)
        landings = replay.events.landings[self._landings :]
        self._line = self._index.save_state(commit, replay.state, self._line, records, landings, milestone)
        self._records, self._landings = len(replay.held.new), len(replay.events.landings)
