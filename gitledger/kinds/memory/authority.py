"""Whose entry counts. Each is judged by the rules in force when it reached the branch, and never again.

So a decision outlives its reviewer's place on the team, and a key that comes or goes changes no old entry.
"""

from typing import NamedTuple

from gitledger.errors import ChgError
from gitledger.gate.quorums import sole_reviewer
from gitledger.gate.trust import Trust
from gitledger.git.objects import GitTree
from gitledger.git.view import View
from gitledger.ledger.chain import behind
from gitledger.ledger.record import Record


class Rights(NamedTuple):
    reviewer: bool
    registered: bool
    may_ask: bool  # May open a question or a reading, as they may propose.
    is_old: bool  # It reached the branch under format 1.
    is_alone: bool  # It is signed by the sole reviewer.


class _Turn(NamedTuple):
    """A commit at which the rules changed."""

    commit: str
    tree: GitTree
    old_rules: Trust
    new_rules: Trust


class Authority:
    def __init__(self, view: View) -> None:
        self._view = view
        self._roots = [*view.state.earlier_roots, view.trust.ledger_id]
        self._histories: dict[str, tuple[list[_Turn], Trust]] = {}
        self._carried_over: set[str] | None = None

    def rights(self, record: Record, about: Record | None = None) -> Rights:
        """An entry about another arrives only with it, so nobody can confirm now what they publish later."""
        rules = self._rules_on_arrival([record, about] if about else [record])
        registered = any(trust.signer(record) for trust in rules)
        return Rights(
            any(trust.reviewer(record) for trust in rules),
            registered,
            registered or any(not trust.policy.registered_proposers_only for trust in rules),
            any(trust.policy.format < 2 for trust in rules),
            any((name := trust.signer(record)) and name == sole_reviewer(trust) for trust in rules),
        )

    def _rules_on_arrival(self, records: list[Record]) -> list[Trust]:
        """Of the last of these. In the very commit that changed the rules, the old or the new will do."""
        root = records[0].ledger_id
        if root != self._roots[-1] and not all(one.hash in self._from_earlier_roots() for one in records):
            return []
        if root not in self._histories:
            self._histories[root] = self._history_of(root)
        turns, last = self._histories[root]
        paths = [self._view.layout.entry_path(one.hash) for one in records]
        for turn in turns:
            if all(map(turn.tree.node, paths)):
                came_with_it = any(self._arrived_in(turn.commit, one) for one in records)
                return [turn.old_rules, turn.new_rules] if came_with_it else [turn.old_rules]
        return [last]

    def _from_earlier_roots(self) -> set[str]:
        """A new root takes over what it links to. The keys that it gave up can add nothing later."""
        if self._carried_over is None:
            self._carried_over = {
                name
                for old, new in zip(self._roots, self._roots[1:], strict=False)
                for name, record in behind([new], self._view.get)[0].items()
                if record.ledger_id == old
            }
        return self._carried_over

    def _history_of(self, root: str) -> tuple[list[_Turn], Trust]:
        view, store = self._view, self._view.source.store
        commits = self._rule_changes(root)
        adoption = view.get(root)
        if adoption is None or (not commits and root == view.trust.ledger_id):
            return [], view.trust
        trust, turns = Trust(view.layout, root, adoption.trust_files), []
        for commit, paths in commits.items():
            tree = store.tree(commit) if commit else view.tree
            # What lands in a commit leaves its paths as that commit's tree has them.
            contents = {path: store.read(node.oid) if (node := tree.node(path)) else None for path in paths}
            try:
                turns.append(_Turn(commit, tree, trust, trust.with_files(contents)))
            except ChgError:
                continue
            trust = turns[-1].new_rules
        return turns, trust

    def _arrived_in(self, commit: str, record: Record) -> bool:
        view, store = self._view, self._view.source.store
        # An unprotected branch is one step from its base, and not from its tip's parent.
        if not commit or view.events.relevant_commits == [commit]:
            return record.hash in view.records.new
        return not store.tree(store.tree_and_parent(commit)[1]).node(view.layout.entry_path(record.hash))

    def _rule_changes(self, root: str) -> dict[str, set[str]]:
        """The commits at which the policy or the signers changed, in order, with those paths."""
        view = self._view
        paths: dict[str, set[str]] = {}
        for path in (view.layout.policy, view.layout.signers):
            bases = [root]
            while bases:
                for change in view.proposals_built_on(bases.pop(), path):
                    if view.landing(change.hash):
                        paths.setdefault(change.hash, set()).add(path)
                        bases.append(change.hash)
        commits: dict[str, set[str]] = {}
        for landing in view.landings() if paths else ():
            if landing.change in paths:
                commits.setdefault(landing.commit, set()).update(paths[landing.change])
        return commits
