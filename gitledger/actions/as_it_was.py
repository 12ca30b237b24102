"""What the agent had at an earlier time: one file line by line, or each file of a folder."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.blame import BEFORE_ADOPTION, blamed_rows
from gitledger.changes.adoptions import adoptions, commits_before
from gitledger.changes.blame import commit_at, governed_text, origin_json
from gitledger.changes.earlier import commits_of_lines, readable, touches_of
from gitledger.changes.query import is_within_any
from gitledger.changes.typed_paths import tracked_path
from gitledger.errors import BadInput
from gitledger.formats.diff import split_lines
from gitledger.git.commits import Commit, commits_named
from gitledger.git.ledger import Ledger
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from gitledger.ledger.canonical import Json
from gitledger.ledger.layout import LAYOUTS
from gitledger.text import decode


class FileAt(NamedTuple):
    path: str
    commit: str
    approved: bool
    last_approved: Json
    content: str
    lines: list[Json]


class FolderAt(NamedTuple):
    path: str  # Empty for everything.
    commit: str
    committed_at: str
    files: list[Json]


def files_at(folder: Path | None, path: str | None, when: str) -> FileAt | FolderAt:
    """`when` is a revision or a date. A path that was not there yet is followed back through renames."""
    repo = Repo(folder)
    commit, name = commit_at(repo, when), "" if path is None else repo.relative(path)
    tree = ObjectStore(repo).tree(commit)
    if path and not (tree.node(name) or tree.has_folder(name)):  # A link of today may have been a folder.
        name = tracked_path(repo, path)
    then = _Unreviewed.of(folder, commit, tree) or _Reviewed(Ledger.open(folder, commit))
    if tree.node(name):
        return then.file(name)
    paths = then.governed({name})
    if name and not paths:
        paths = then.governed(_former_paths(then.ledger, commit, {name}))
        if len(paths) == 1 and tree.store.tree(repo.commit("HEAD")).node(name):
            return then.file(paths[0])
    if name and not paths:
        message = f"there is no governed file at {name} in {commit[:10]}"
        raise BadInput("unknown-path", message, f"git chg log {name}")
    now, source = tree.store.tree(repo.commit("HEAD")), then.ledger.source
    files = [
        {"path": one, "approved": approved, "last_approved": origin, "exists": bool(tree.node(one))}
        | {"differs_now": tree.node(one) != now.node(one)}
        | {"content": decode(data) if (data := readable(source, tree.node(one))) else None}
        for one, (approved, origin) in then.standing(paths).items()
    ]
    return FolderAt(name, commit, commits_named(repo, [commit])[commit].committed_at, files)


class _Reviewed:
    """A commit with a ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def governed(self, within: Collection[str]) -> list[str]:
        state, tree = self.ledger.state, self.ledger.view.tree
        scope = state.scope()
        return sorted(
            path
            for path in {*state.approved_paths(), *state.drift}
            if is_within_any(path, within)
            and (path in state.drift or ((node := tree.node(path)) and scope.governs(path, node.mode)))
        )

    def standing(self, paths: list[str]) -> dict[str, tuple[bool, Json]]:
        view, state = self.ledger.view, self.ledger.state
        setters = {path: state.approved_at(path).set_by for path in paths}
        origins = {name: origin_json(view, view.get(name)) for name in set(setters.values())}
        return {path: (path not in state.drift, origins[setters[path]]) for path in paths}

    def file(self, path: str) -> FileAt:
        content = governed_text(self.ledger.view, path)
        approved, origin = self.standing([path])[path]
        return FileAt(path, self.ledger.commit, approved, origin, content, blamed_rows(self.ledger, path))


class _Unreviewed(NamedTuple):
    """A commit from before adoption, seen by the rules of today."""

    ledger: Ledger
    commit: str
    tree: GitTree

    @classmethod
    def of(cls, folder: Path | None, commit: str, tree: GitTree) -> "_Unreviewed | None":
        if any(tree.has_folder(layout.entries) for layout in LAYOUTS.values()):
            return None
        ledger = Ledger.open(folder)
        before = commits_before(ledger, *adoptions(ledger)[0])
        return (
            cls(ledger, commit, tree)
            if before and ledger.repo.merge_base(commit, *before) == commit
            else None
        )

    def governed(self, within: Collection[str]) -> list[str]:
        nodes = dict(self.tree.walk())
        state = self.ledger.state
        scope, came_later = state.scope(nodes), set(state.approved_paths()) - nodes.keys()
        # No pattern need match the name that a governed file had then.
        moved = _former_paths(self.ledger, self.commit, set(filter(state.scope().governs, came_later)))
        return sorted(
            path
            for path, node in nodes.items()
            if is_within_any(path, within)
            and (path in moved or scope.governs(path, node.mode))
            and not self.ledger.layout.holds_rules(path)
        )

    def standing(self, paths: list[str]) -> dict[str, tuple[bool, Json]]:
        touches = touches_of(self.ledger.source, [self.commit], set(paths))
        last = {path: touch.commit for touch in reversed(touches) for path in touch.files}
        return {path: (False, self._origin(last.get(path))) for path in paths}

    def file(self, path: str) -> FileAt:
        source, node = self.ledger.source, self.tree.node(path)
        if node is None or (content := decode(source.content(node))) is None:
            raise BadInput("not-text", f"{path} is not text", f"git chg log {path}")
        lines = split_lines(content)
        commits = commits_of_lines(source, self.commit, path, lines)
        rows = [
            {"line": place + 1, "text": text, **self._origin(commits.get(place))}
            for place, text in enumerate(lines)
        ]
        return FileAt(path, self.commit, *self.standing([path])[path], content, rows)

    def _origin(self, commit: Commit | None) -> Json:
        nobody = origin_json(self.ledger.view, None)
        return nobody | {"origin": BEFORE_ADOPTION, "earlier": commit and commit.to_json()}


def _former_paths(ledger: Ledger, commit: str, paths: set[str]) -> set[str]:
    touches = touches_of(ledger.source, [ledger.repo.commit("HEAD"), f"^{commit}"], paths)
    names = {step.old_path for touch in touches for step in touch.files.values()}
    return {name for name in names if not is_within_any(name, paths)}
