"""What `log` and `list` are asked for: a path, a period, words in a reason, and text that came or went."""

from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from gitledger.changes.adoptions import commits_before
from gitledger.changes.contents import approved_content, content_set_by, edits_of
from gitledger.changes.earlier import Touch, readable, touches_of
from gitledger.changes.query import Change, decisions_on, is_within_any
from gitledger.changes.trail import Renames, Trail
from gitledger.dates import Period
from gitledger.errors import Refused
from gitledger.git.commits import commits_named
from gitledger.git.ledger import Ledger
from gitledger.ledger import schema
from gitledger.ledger.record import Record
from gitledger.text import decode, with_unix_newlines


class Wanted(NamedTuple):
    path: str | None = None
    period: Period = Period()
    words: str | None = None  # In a reason, in any letter case.
    text: str | None = None  # As for git's -S: how often it occurs in a file must change.


class Search:
    def __init__(self, ledger: Ledger, wanted: Wanted) -> None:
        self._ledger, self._wanted = ledger, wanted
        self._renames = Renames(ledger.view, ledger.everywhere)
        self._found: dict[str, list[str]] = {}
        self.narrows = wanted.path is not None or wanted.text is not None  # To some of a change's files.
        self._trail = None
        if wanted.path is not None:
            self._trail = Trail(self._renames, ledger.everywhere.all_of_kind(schema.PROPOSAL), wanted.path)

    def finds_change(self, change: Change) -> bool:
        """It is in a period if it was proposed, reviewed or landed then."""
        ledger, record = self._ledger, change.record
        if any(self._wanted.period) or self._wanted.words is not None:
            entries = [record, *decisions_on(ledger, record)]
            if not (any(map(self._is_in_period, entries)) and any(map(self._says_it, entries))):
                return False
        return bool(self.paths_in(record))

    def finds_entry(self, record: Record, change: Record | None) -> bool:
        """A review is found along with its change, unless its time says otherwise."""
        if not self._is_in_period(record):
            return False
        if change:
            return (self._says_it(record) or self._says_it(change)) and bool(self.paths_in(change))
        if self._wanted.words is not None:
            return False
        if not self.narrows:
            return True
        paths = self._trail.paths_at(record) if self._trail else {""}
        return any(
            is_within_any(path, paths) and (self._wanted.text is None or self._adopts_text(record, path))
            for path in record.baseline
        )

    def commits_before(self, adoption: Record, adopted_at: str) -> list[Touch]:
        """Those that changed what is governed now, or was on its way to being so."""
        ledger, (_, period, words, text) = self._ledger, self._wanted
        # Comparing the whole tree of every commit would take minutes in a large repository.
        paths = {path.partition("/")[0] for path in adoption.baseline if not ledger.layout.holds_rules(path)}
        if self._trail and self._wanted.path:
            paths = self._trail.paths_at(adoption)
        touches = touches_of(ledger.source, commits_before(ledger, adoption, adopted_at), paths)
        touches = [
            touch
            for touch in self._governed(touches, adoption.baseline)
            if period.holds(touch.commit.authored_at, touch.commit.committed_at)
            and (words is None or _folded(words) in _folded(touch.commit.message))
        ]
        if text is None:
            return touches
        nodes = {node for touch in touches for step in touch.files.values() for node in step[1:] if node}
        ledger.source.store.prefetch([node.oid for node in nodes])
        count = cache(lambda node: self._count(readable(ledger.source, node)))
        changing = (
            Touch(commit, {path: one for path, one in files.items() if count(one.old) != count(one.new)})
            for commit, files in touches
        )
        return [touch for touch in changing if touch.files]

    def notes(self) -> list[str]:
        """An edit that went round review has no entry to find."""
        view, within = self._ledger.view, {self._wanted.path or ""}
        return [
            f"an unapproved edit to {path} also adds or removes that text: git show {drift.since[:10]}"
            for path, drift in sorted(view.state.drift.items())
            if self._wanted.text is not None
            and is_within_any(path, within)
            and self._count(readable(view.source, view.tree.node(path)))
            != self._count(approved_content(view, path))
        ]

    def _governed(self, touches: list[Touch], baseline: Collection[str]) -> Iterable[Touch]:
        scope = self._ledger.state.scope(path for touch in touches for path in touch.files)
        followed = set(baseline)
        for commit, files in touches:
            kept = {
                path: step
                for path, step in files.items()
                if path in followed or scope.governs(path) or scope.governs(step.old_path)
            }
            followed.update(step.old_path for step in kept.values())
            if kept:
                yield Touch(commit, kept)

    def _is_in_period(self, record: Record) -> bool:
        if self._wanted.period.holds(record.time):
            return True
        landing = self._ledger.landing(record.hash)
        return bool(landing and self._wanted.period.holds(self._landing_times.get(landing.commit)))

    @cached_property
    def _landing_times(self) -> dict[str, str]:
        views = (self._ledger.view, *self._ledger.protected_views)
        commits = commits_named(self._ledger.repo, {one.commit for view in views for one in view.landings()})
        return {name: commit.committed_at for name, commit in commits.items()}

    def _says_it(self, record: Record) -> bool:
        words = self._wanted.words
        return words is None or _folded(words) in _folded(self._ledger.everywhere.entry(record)["rationale"])

    def paths_in(self, change: Record) -> list[str]:
        """Those of its files that are asked about."""
        if change.hash not in self._found:
            paths = self._trail.paths_in(change) if self._trail else list(change.files) or [change.target]
            is_narrowed = paths and self._wanted.text is not None
            self._found[change.hash] = self._changing_text(change, paths) if is_narrowed else paths
        return self._found[change.hash]

    def _changing_text(self, change: Record, paths: list[str]) -> list[str]:
        try:
            edits = edits_of(self._ledger.view, self._ledger.everywhere, change)
        except Refused:  # Its contents are not in this clone.
            return []
        gains = {edit.path: self._count(edit.after) - self._count(edit.before) for edit in edits}
        for old, new in self._renames.made_by(change).items() if any(gains.values()) else ():
            gains[old] = gains[new] = gains[old] + gains[new]
        return [path for path in (paths if change.files else gains) if gains.get(path)]

    def _adopts_text(self, adoption: Record, path: str) -> bool:
        """As when `init` commits a file for the first time."""
        view = self._ledger.view
        if adoption.hash != view.trust.ledger_id:
            return False
        store = view.source.store
        earlier = store.tree(store.tree_and_parent(view.state.adopted_at)[1]).node(path)
        adopted = content_set_by(view, view, adoption.hash, path, adoption.baseline[path])
        return self._count(adopted) != self._count(readable(view.source, earlier))

    def _count(self, data: bytes | None) -> int:
        text = (decode(data) or data.decode(errors="replace")) if data else ""
        return with_unix_newlines(text).count(with_unix_newlines(self._wanted.text or ""))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
