"""Governed files that differ from their approved content, in the work tree, the index or HEAD."""

from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from gitledger.changes.attributes import unapproved_attributes
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import Content
from gitledger.changes.query import is_within, is_within_any
from gitledger.errors import BadInput, Refused
from gitledger.gate.scope import Scope, folder_of
from gitledger.gate.sources import Node
from gitledger.gate.trust import Trust
from gitledger.git.ledger import Ledger
from gitledger.git.source import too_large
from gitledger.git.worktree import Dirty, dirty_paths, work_tree_nodes
from gitledger.ledger.record import Record
from gitledger.ledger.versions import SUBMODULE, SYMLINK, Version, version_of


class Workspace:
    """The user's files as they are now: in the work tree, or with `staged` in the index."""

    def __init__(
        self, ledger: Ledger, *, staged: bool = False, dirty: dict[str, Dirty] | None = None
    ) -> None:
        """`dirty` spares a `git status` where the caller has just run one."""
        self._ledger, self._staged = ledger, staged
        self._top = ledger.repo.need_work_tree()
        self._dirty = dirty_paths(ledger.repo, skip=ledger.layout.record_folders) if dirty is None else dirty
        self._nodes: dict[str, Node | None] = {}

    def nodes(self, paths: Iterable[str]) -> dict[str, Node | None]:
        wanted, to_read = list(paths), {}
        for path in wanted:
            if path in self._nodes:
                continue
            dirty, committed = self._dirty.get(path), self._ledger.view.tree.node(path)
            self._nodes[path] = dirty.staged if dirty else committed
            # A path that is in neither may be a file that git ignores.
            if not self._staged and (dirty.is_edited if dirty else committed is None):
                to_read[path] = self._nodes[path]
        self._nodes |= work_tree_nodes(self._ledger.repo, to_read)
        return {path: self._nodes[path] for path in wanted}

    def read_from_disk(self, paths: Iterable[str]) -> None:
        """Git reports no edit of a file that is marked `assume-unchanged` or `skip-worktree`."""
        tree = self._ledger.view.tree
        staged = {path: one.staged if (one := self._dirty.get(path)) else tree.node(path) for path in paths}
        self._nodes |= work_tree_nodes(self._ledger.repo, staged)

    def versions(self, paths: Iterable[str]) -> dict[str, Version]:
        return {path: node and self._ledger.source.version(node) for path, node in self.nodes(paths).items()}

    def contents(self, paths: Iterable[str]) -> dict[str, Content | None]:
        source, nodes = self._ledger.source, self.nodes(paths)
        for path, node in nodes.items():
            if node and source.is_oversize(node):
                raise too_large(path)
        return {path: node and Content(node.mode, source.content(node)) for path, node in nodes.items()}

    def checkout(self, also: Mapping[str, Content | None] = {}) -> Checkout:
        """These files, with some that are only drafted."""
        dirty = [path for path, one in self._dirty.items() if one.is_staged or not self._staged]
        return Checkout(
            self._ledger.source,
            self._ledger.view.tree,
            {*dirty, *also},
            lambda path: also[path] if path in also else self.contents([path])[path],
        )

    def unapproved_attributes(self, governed: Iterable[str]) -> list[str]:
        return sorted(unapproved_attributes(self._ledger.view, self.checkout(), governed))

    def holds(self, change: Record) -> bool:
        """Whether every file is as the change proposes it."""
        return self.versions(change.files) == {path: file.after for path, file in change.files.items()}

    def has_uncommitted(self, path: str, other_than: Version, committed: Container[Node | None]) -> bool:
        """Whether writing `other_than` to the path would destroy something that is in no commit."""
        source, dirty = self._ledger.source, self._dirty.get(path)
        held = [self.nodes([path])[path], dirty.staged if dirty else None]
        return any(node and node not in committed and source.version(node) != other_than for node in held)

    def unapproved(self, named: Sequence[str] = (), *, under_new_rules: bool = True) -> list[str]:
        """With `named`, only those at or below them, and whatever these would newly put under the policy."""
        state, tree = self._ledger.state, self._ledger.view.tree
        self._notice_ignored(named)
        chosen = {path for path in (*self._dirty, *state.drift) if not named or is_within_any(path, named)}
        if self._staged:
            chosen = {path for path in chosen if path in state.drift or self._dirty[path].is_staged}
        trust = self._proposed_rules(chosen) if under_new_rules else state.trust
        skip = state.trust.layout.record_folders
        nearby: set[str] = set()
        if trust is not state.trust:
            nearby.update(dict(tree.walk(skip=skip)), state.approved, self._dirty)
        old_scope = state.scope()
        scope = state.scope([*chosen, *nearby.difference(self._dirty)], trust)
        for marker in filter(scope.is_marker, chosen - state.markers):
            folder = folder_of(marker)
            nearby.update(dict(tree.walk(folder, skip)), (p for p in self._dirty if p.startswith(folder)))
        chosen |= {path for path in nearby if not self._is_governed(old_scope, path)}
        versions = self.versions(path for path in sorted(chosen) if self._is_governed(scope, path))
        differing = [path for path, version in versions.items() if version != state.approved_at(path).version]
        present = {
            *filter(scope.governs, state.approved_paths()),
            *(path for path in differing if versions[path]),
        }
        attributes = self.unapproved_attributes(present)
        differing += [
            path for path in attributes if path not in differing and (not named or is_within_any(path, named))
        ]
        for name in named:
            if not any(is_within(path, name) for path in differing):
                self._check_named(name, scope)
        return differing

    def _notice_ignored(self, named: Sequence[str]) -> None:
        for name in named:
            if (self._top / name).is_file() and not self._ledger.view.tree.node(name):
                self._dirty.setdefault(name, Dirty(None, is_staged=False, is_edited=True))

    def _proposed_rules(self, chosen: set[str]) -> Trust:
        trust = self._ledger.trust
        if trust.layout.policy not in chosen:
            return trust
        contents = self.contents(chosen.intersection(trust.layout.trust_files))
        return trust.with_files({path: content and content.data for path, content in contents.items()})

    def _is_governed(self, scope: Scope, path: str) -> bool:
        if scope.governs(path):
            return True
        if not scope.governs(path, SYMLINK):
            return False
        node = self.nodes([path])[path] or self._ledger.view.tree.node(path)
        return node is not None and scope.governs(path, node.mode)

    def _check_named(self, name: str, scope: Scope) -> None:
        file = self._top / name
        if file.is_dir() or name in self._ledger.state.approved:
            return
        if not (file.exists() or file.is_symlink() or self._ledger.view.tree.node(name)):
            raise BadInput("unknown-path", f"there is no {name} in this repository", "git chg status")
        if not self._is_governed(scope, name):
            fix = (
                f"add it to `govern` in {self._ledger.layout.policy}, and run `git chg propose` with no path"
            )
            raise BadInput("not-governed", f"{name} is not governed", fix)


def landed_upstream(ledger: Ledger, workspace: Workspace, paths: Iterable[str]) -> list[str]:
    """Those whose edit has landed on this protected branch's upstream, and not been pulled."""
    upstream = ledger.upstream if ledger.is_protected else None
    view = ledger.history.at(upstream.commit) if upstream and upstream.commit != ledger.commit else None
    if view is None:
        return []
    landed = {path: view.state.approved_at(path) for path in paths}
    news = [path for path, approved in landed.items() if not ledger.view.landing(approved.set_by)]
    return [
        path
        for path, version in workspace.versions(news).items()
        if version == landed[path].version and view.landing(landed[path].set_by)
    ]


def refuse_overwriting(ledger: Ledger, contents: Mapping[str, Content | None]) -> None:
    """Before these are checked out: nothing that is in no commit may be lost."""
    workspace, top = Workspace(ledger), ledger.repo.need_work_tree()
    workspace.read_from_disk(contents)
    committed = set(map(ledger.view.tree.node, contents))  # `git mv` stages one of these under a new name.
    for path, content in contents.items():
        in_the_way = [
            str(folder) for folder in PurePosixPath(path).parents[:-1] if str(folder) not in contents
        ]
        blocked = any((top / name).is_symlink() or (top / name).is_file() for name in in_the_way)
        if content and content.mode != SUBMODULE and (top / path).is_dir() and not (top / path).is_symlink():
            inside = (file for file in (top / path).rglob("*") if file.is_symlink() or file.is_file())
            blocked = blocked or any(file.relative_to(top).as_posix() not in contents for file in inside)
        if (content and blocked) or workspace.has_uncommitted(
            path, content and version_of(*content), committed
        ):
            message = f"writing {path} would overwrite work of yours that is not part of this change"
            fix = "set it aside with `git stash -u`, or move the file if git hides it, and run this again"
            raise Refused("uncommitted-edits", message, fix)
