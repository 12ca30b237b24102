"""Fetching skills from their sources, and the ledgers of their publishers."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput, ChgError, Refused
from gitledger.git.elsewhere import Elsewhere, elsewhere
from gitledger.git.history import History
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from gitledger.kinds.skills import content, trees
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.origin import Origin
from gitledger.kinds.skills.source import PinnedSource, Wanted, checked_url, fetchable
from gitledger.text import some_of


class Copy(NamedTuple):
    origin: Origin
    files: Files
    is_fixed: bool  # The ref is a tag or a commit, so no newer version is expected there.

    @property
    def folder_name(self) -> str:
        return re.split(r"[/:]", self.origin.path or self.origin.url.removesuffix(".git").rstrip("/"))[-1]


class _Tip(NamedTuple):
    commit: str
    tree: GitTree
    is_fixed: bool


class Sources:
    """Each ref of a repository is fetched once, however many skills come from it."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._tips: dict[tuple[str, str], _Tip | ChgError] = {}

    def fetch(self, wanted: Wanted) -> Copy:
        commit, tree, is_fixed = self._tip(wanted.url, wanted.ref)
        if not trees.is_skill(tree.store, tree, wanted.path):
            raise _no_skill(wanted, tree)
        files = trees.tree_files(tree.store, tree, wanted.path)
        return Copy(
            Origin(wanted.url, wanted.ref, commit, wanted.path, content.digest(files)), files, is_fixed
        )

    def as_stated(self, origin: Origin) -> Files:
        """Refused with `source-mismatch` unless the source really holds what was stated."""
        try:
            copy = self.fetch(Wanted(origin.url, origin.commit, origin.path))
        except BadInput as error:
            if error.code not in ("unknown-ref", "not-a-skill"):
                raise
            raise Refused("source-mismatch", error.message, "ask its proposer") from None
        if copy.origin.digest != origin.digest:
            message = f"{origin.pinned} holds other content than the change claims"
            raise Refused("source-mismatch", message, "ask its proposer")
        return copy.files

    def folder_at(self, wanted: Wanted) -> tuple[str, GitTree]:
        """The commit and the folder's tree there, whatever that holds."""
        commit, tree, _ = self._tip(wanted.url, wanted.ref)
        return commit, tree.subtree(wanted.path)

    def _tip(self, url: str, ref: str) -> _Tip:
        if (url, ref) not in self._tips:
            try:
                tip = _fetched(self._stack.enter_context(elsewhere(fetchable(url))), url, ref)
                self._tips |= {(url, ref): tip, (url, tip.commit): tip._replace(is_fixed=True)}
            except ChgError as error:
                self._tips[url, ref] = error
        if isinstance(found := self._tips[url, ref], ChgError):
            raise found
        return found


@contextmanager
def sources() -> Iterator[Sources]:
    with ExitStack() as stack:
        yield Sources(stack)


def fetch_source(source: PinnedSource) -> Files:
    with elsewhere(fetchable(source.url)) as other:
        if other.commit(source.commit) is None:
            raise Refused(
                "source-mismatch", f"{source.url} has no commit {source.commit}", "check the source"
            )
        store = ObjectStore(other.repo)
        return trees.tree_files(store, store.tree(source.commit), source.path)


@contextmanager
def other_history(location: str) -> Iterator[tuple[History, str]]:
    """Another repository's default branch, always in a copy: its own cache and settings are not believed."""
    url = str(Repo(Path(location)).git_dir) if os.path.isdir(location) else checked_url(location)  # noqa: PTH112
    with elsewhere(fetchable(url), is_limited=False) as other:
        if said := other.fetch("--update-shallow", "HEAD:refs/asked"):
            raise BadInput("fetch-failed", f"cannot fetch {location}: {said}", "check the path or URL")
        fetched = Repo(other.repo.git_dir)
        fetched.need_whole_history()
        yield History(fetched, cached=False), fetched.commit("refs/asked")


def _fetched(other: Elsewhere, url: str, ref: str) -> _Tip:
    # A whole commit id is never taken for a ref's name: a ref can be moved.
    names = ["HEAD"] if not ref else [] if re.fullmatch(r"[0-9a-f]{40}", ref) else other.full_names(ref)
    if names[1:]:
        raise BadInput(
            "ambiguous-revision", f"{url} has a branch and a tag named {ref}", f"write {' or '.join(names)}"
        )
    if names:
        commit = other.tip(names[0])
    else:
        commit = other.commit(ref) if re.fullmatch(r"[0-9a-f]{7,40}", ref) else None
    if commit is None:
        raise BadInput(
            "unknown-ref", f"{url} has no branch, tag or commit {ref}", "`git ls-remote URL` lists its refs"
        )
    return _Tip(commit, ObjectStore(other.repo).tree(commit), not names or names[0].startswith("refs/tags/"))


def _no_skill(wanted: Wanted, tree: GitTree) -> BadInput:
    folders = sorted(posixpath.dirname(path) or "." for path, _ in tree.walk() if content.is_skill_file(path))
    likely = [folder for folder in folders if wanted.path.rpartition("/")[2] in folder] or folders
    where = f"in {wanted.path}" if wanted.path else "at its top"
    fix = f"after the colon, name one of its skills: {some_of(likely, 10)}" if likely else "check the source"
    return BadInput("not-a-skill", f"{wanted.url} has no SKILL.md {where}", fix)
