"""History from before adoption, which only git holds and nobody reviewed here."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitledger.changes.query import is_within_any
from gitledger.formats.diff import diff_lines, split_lines
from gitledger.gate.sources import Changes, Node
from gitledger.git.commits import Commit, blamed_commits, commits_near, renames_in
from gitledger.git.source import Source
from gitledger.git.steps import differences
from gitledger.ledger.versions import SUBMODULE
from gitledger.text import decode


class FileStep(NamedTuple):
    old_path: str
    old: Node | None
    new: Node | None


class Touch(NamedTuple):
    commit: Commit
    files: dict[str, FileStep]  # By the path that each has afterwards.


def touches_of(source: Source, revisions: Collection[str], paths: Collection[str]) -> list[Touch]:
    """The commits that changed these files or folders, under these names or former ones. Newest first."""
    stops = [one for one in revisions if one.startswith("^")]
    found: dict[str, Touch] = {}
    while paths and len(revisions) > len(stops):
        parents, former = set(), set()
        for commit, files in _touching(source, revisions, set(paths)):
            known = found.setdefault(commit.id, Touch(commit, {})).files
            for path, step in files.items():
                if path not in known and not is_within_any(step.old_path, paths):
                    parents.add(f"{commit.parent}")
                    former.add(step.old_path)
            known |= files
        revisions, paths = [*parents, *stops], former
    return sorted(found.values(), key=lambda touch: touch.commit.committed_at, reverse=True)


def commits_of_lines(source: Source, commit: str, path: str, lines: list[str]) -> dict[int, Commit]:
    """By their place in `lines`, for those that the file had at that commit."""
    data = readable(source, source.store.tree(commit).node(path))
    text = decode(data) or ""
    if not text or text.count("\n") != data.count(b"\n"):  # In UTF-16, git may count other lines.
        return {}
    commits = blamed_commits(source.store.repo, commit, path)
    return {
        new_start + offset: commits[old_start + offset]
        for tag, old_start, _, new_start, new_end in diff_lines(split_lines(text), lines)
        if tag == "equal"
        for offset in range(new_end - new_start)
    }


def readable(source: Source, node: Node | None) -> bytes:
    """Empty where there is nothing to read, or too much."""
    return source.content(node) if node and node.mode != SUBMODULE and not source.is_oversize(node) else b""


def _touching(source: Source, revisions: Collection[str], paths: set[str]) -> Iterator[Touch]:
    store = source.store
    commits = commits_near(store.repo, revisions, paths)
    pairs = [(store.tree(one.parent).oid, store.tree(one.id).oid) for one in commits]
    for commit, changes in zip(commits, differences(store, pairs), strict=True):
        wanted = {path for path in changes if is_within_any(path, paths)}
        renames = renames_in(store.repo, commit) if _may_rename(changes, wanted) else {}
        files = {path: FileStep(path, *changes[path]) for path in sorted(wanted)}
        for path, old_path in renames.items():
            if wanted.intersection((path, old_path)):
                files.pop(old_path, None)
                files[path] = FileStep(old_path, changes[old_path][0], changes[path][1])
        if files:
            yield Touch(commit, files)


def _may_rename(changes: Changes, wanted: set[str]) -> bool:
    gone = {path for path, (_, new) in changes.items() if new is None}
    come = {path for path, (old, _) in changes.items() if old is None}
    return bool(gone and come and wanted & (gone | come))
