"""Which of a pull request's reviews count. When in doubt, an approval does not and an objection does."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import NamedTuple

from gitledger.changes.same_edit import means_the_same
from gitledger.forges.model import Pull, Push, Review
from gitledger.gate.trust import Trust
from gitledger.git.objects import GitTree
from gitledger.git.steps import difference
from gitledger.git.view import View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.pulls.asking import brings
from gitledger.pulls.merging import Merge
from gitledger.pulls.origin import Origin

OTHER_BYTES, DISMISSED = "the agent files have changed since", "it was dismissed"
PUSHED = "they pushed some of these edits themselves"
UNKNOWN_PUSHER = (
    "the forge does not show who pushed these edits, so open the pull request again from a new branch "
    "of this repository"
)


class Counted(NamedTuple):
    review: Review
    name: str  # The person whom the policy ties to the account, if any.
    why_not: str = ""

    @property
    def blocks(self) -> bool:
        return not self.why_not and self.review.decision != APPROVED


class Counter:
    def __init__(self, merge: Merge, origin: Origin, pushes: Callable[[], list[Push]]) -> None:
        self._merge, self._origin, self._pushes = merge, origin, cache(pushes)

    def count(
        self,
        pull: Pull,
        base: View,
        changes: list[Record],
        deciders: Collection[str],
        recorded: Mapping[str, str],
    ) -> list[Counted]:
        """`recorded` has the commits that the ledger gives for reviews, which a forge may move or lose."""
        paths = {path for change in changes for path in change.files}
        shows_the_result = cache(lambda commit: self._shows_the_result(commit, base, changes, paths))

        def why_no_approval(review: Review) -> str:
            if review.before_retarget:
                return "it was given for another base branch"
            if any(self._alters(one, paths) for one in self._pushes() if one.account == review.account.id):
                return PUSHED
            if not shows_the_result(review.commit):
                return OTHER_BYTES
            is_in_doubt = any(self._alters(one, paths) for one in self._pushes() if one.account is None)
            return UNKNOWN_PUSHER if is_in_doubt else ""

        reviews = tuple(one._replace(commit=recorded.get(one.id) or one.commit) for one in pull.reviews)
        return _count(pull._replace(reviews=reviews), base.trust, deciders, why_no_approval)

    def was_pushed_by_others(self, author: int, paths: Collection[str]) -> bool:
        return any(self._alters(push, paths) for push in self._pushes() if push.account != author)

    def _alters(self, push: Push, paths: Collection[str]) -> bool:
        commits = [one for one in (push.before, push.after) if one.strip("0")]
        self._origin.try_fetch(commits)
        return not all(map(self._origin.has, commits)) or self._merge.is_altered_by(push, paths)

    def _shows_the_result(self, commit: str, base: View, changes: list[Record], paths: set[str]) -> bool:
        """Whether merging the reviewed commit would give the governed files what the merge gives them."""
        merge, store = self._merge, base.source.store
        self._origin.try_fetch([commit])
        if not self._origin.has(commit):
            return False
        scope = base.state.scope([*merge.changes, *paths])
        for path, nodes in difference(store, merge.at(commit)[0], merge.result).items():
            if path in paths or any(node and scope.governs(path, node.mode) for node in nodes):
                return False
        of_drift = [one for one in changes if not one.pull and one.files.keys() & base.state.drift]
        if not all(brings(merge, commit, base, change) for change in of_drift):
            return False
        seen = store.tree(commit)
        merged = [path for path in paths if seen.node(path) != merge.result.node(path)]
        fork = merge.fork_tree(commit) if merged else seen
        return all(self._survives_merging(path, base, fork, seen) for path in merged)

    def _survives_merging(self, path: str, base: View, fork: GitTree, seen: GitTree) -> bool:
        """The base has edited the same file. That edit must be approved, and leave this one its meaning."""
        if (
            not base.trust.carries_approvals
            or base.source.version_in(base.tree, path) != base.state.approved_at(path).version
        ):
            return False
        trees = fork, seen, base.tree, self._merge.result
        before, after, under, result = (base.source.for_scanning(tree.node(path)) or b"" for tree in trees)
        return means_the_same(path, (before, after), (under, result))


def without_approvals(pull: Pull, trust: Trust, why: str) -> list[Counted]:
    """For a pull request that asks for nothing now. Its requests for changes stand."""
    return _count(pull, trust, trust.deciders, lambda _: why)


def _count(
    pull: Pull, trust: Trust, deciders: Collection[str], why_no_approval: Callable[[Review], str]
) -> list[Counted]:
    """Each account's latest review. Dismissing that does not bring an earlier one back."""
    counted = []
    for review in {one.account.id: one for one in pull.reviews}.values():
        name = trust.account_owners.get(review.account.id, "")
        if review.dismissed:
            why_not = DISMISSED
        elif review.account.is_bot:
            why_not = "it is a bot's"
        elif review.account.id == pull.author.id:
            why_not = "it is the author's"
        elif name not in deciders:
            why_not = "the policy does not name this account for these files"
        else:
            why_not = why_no_approval(review) if review.decision == APPROVED else ""
        counted.append(Counted(review, name, why_not))
    return counted
