"""What a pull request gives its base: now, at one of its earlier commits, or when it was merged."""

from collections.abc import Collection
from functools import cache, partial

from gitledger.audit.check import merge_result
from gitledger.forges.model import MERGED, Pull, Push
from gitledger.gate.sources import Changes
from gitledger.git.commits import commits_named, commits_near
from gitledger.git.history import History
from gitledger.git.objects import GitTree
from gitledger.git.steps import difference
from gitledger.kinds.sources.trees import compare_trees

_MOST_DRAFTS = 100


class Merge:
    def __init__(self, history: History, pull: Pull, tip: str) -> None:
        """`tip` is that of the base branch."""
        self.history, self.head, self.is_done = history, pull.head, pull.state == MERGED
        self.base = _base_before_merge(history, pull) if self.is_done else tip
        self.base_tree = history.store.tree(self.base)
        self.at = cache(self._merged_at)
        done = history.store.tree(pull.merge_commit or None), list[str]()
        self.result, self.conflicts = done if self.is_done else self.at(pull.head)
        self.changes: Changes = difference(history.store, self.base_tree, self.result)
        self.sources = cache(partial(compare_trees, history.source, (self.base_tree, self.result)))

    def _merged_at(self, commit: str) -> tuple[GitTree, list[str]]:
        """With the paths that conflict."""
        return merge_result(self.history, self.base, commit)

    def fork_tree(self, commit: str) -> GitTree:
        """What the forge compares this commit with, to show it to a reviewer."""
        return self.history.store.tree(self.history.repo.merge_base(self.base, commit))

    def is_altered_by(self, push: Push, paths: Collection[str]) -> bool:
        """Whether it changed what these paths get. A clean merge of the base, or a rebase, does not."""
        store = self.history.store
        before = push.before or store.tree_and_parent(push.after)[1] or ""
        ends = before if before.strip("0") else self.base, push.after
        # The plain comparison serves where merging gives conflict markers, which name their commits.
        for old, new in (map(store.tree, ends), (self.at(commit)[0] for commit in ends)):
            if all(old.node(path) == new.node(path) for path in paths):
                return False
        return True

    def drafts(self, paths: Collection[str]) -> dict[str, set[str | None]]:
        """The other versions that the paths would pass through, if the commits landed one by one."""
        commits = commits_near(self.history.repo, [self.head, f"^{self.base}"], paths)
        found: dict[str, set[str | None]] = {}
        for commit in commits if 1 < len(commits) <= _MOST_DRAFTS else ():
            tree, conflicts = self.at(commit.id)
            for path in set(paths).difference(conflicts):
                if (node := tree.node(path)) not in (self.base_tree.node(path), self.result.node(path)):
                    found.setdefault(path, set()).add(node and self.history.source.version(node))
        return found


def _base_before_merge(history: History, pull: Pull) -> str:
    """A rebase or a fast-forward leaves several commits, which keep their authors, times and messages."""
    repo, store, landed = history.repo, history.store, pull.merge_commit
    fork = repo.merge_base(landed, pull.head)
    if fork == pull.head and repo.find_commit(f"{landed}^2") == pull.head:
        return store.tree_and_parent(landed)[1] or landed
    fork = pull.fork_point if fork == pull.head else fork
    own = repo.text("rev-list", pull.head, *([f"^{fork}"] if fork else []), "--").split()
    line = repo.text("rev-list", "--first-parent", f"--max-count={len(own) + 1}", landed, "--").split()
    commits = commits_named(repo, {*own, *line})
    marks = {name: (one.email, one.authored_at, one.message) for name, one in commits.items()}
    ours = {marks[name] for name in own}
    if marks[landed] not in ours:  # A squash.
        return line[1] if line[1:] else landed
    return next((name for name in line if marks[name] not in ours), line[-1])
