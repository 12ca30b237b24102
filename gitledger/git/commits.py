"""What git's own history says of a file. None of it is signed, and no program of the repository's is run."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gitledger.dates import utc_time
from gitledger.git.repo import NO_COMMIT_GRAPH, Repo
from gitledger.ledger.canonical import Json
from gitledger.system import from_git

# Plumbing, so that no setting can run gpg or show notes, and `%an` knows no mailmap.
_REV_LIST = (*NO_COMMIT_GRAPH, "rev-list", "--stdin", "--encoding=UTF-8", "--no-commit-header")
_FIELDS = ("%H", "%P", "%an", "%ae", "%at", "%ct", "%B")
_MOST_PATHSPECS = 100
_BLAMED = re.compile(rb"^([0-9a-f]{40}) \d+ (\d+) (\d+)$", re.MULTILINE)


class Commit(NamedTuple):
    id: str
    parent: str | None
    author: str
    email: str
    authored_at: str
    committed_at: str
    message: str

    def to_json(self) -> Json:
        claimed = {name: getattr(self, name) for name in self._fields[2:]}
        return {"commit": self.id, "reviewed": False, **claimed}


def commits_named(repo: Repo, ids: Collection[str]) -> dict[str, Commit]:
    return {one.id: one for one in _listed(repo, ids, "--no-walk")} if ids else {}


def commits_near(repo: Repo, revisions: Iterable[str], paths: Collection[str]) -> list[Commit]:
    """Newest first, with no merges: all that change these files or folders, and perhaps their neighbours."""
    while len(paths) > _MOST_PATHSPECS:
        deepest = max(path.count("/") for path in paths)
        paths = {"/".join(path.split("/")[:deepest]) for path in paths}
    pathspecs = [] if "" in paths else [f":(top,literal){path}" for path in paths]
    return _listed(repo, revisions, "--no-merges", "--date-order", "--", *pathspecs)


def renames_in(repo: Repo, commit: Commit) -> dict[str, str]:
    """New path: old path."""
    options = ("-r", "-z", "-M", "--name-status", "--diff-filter=R", "--no-ext-diff", "--no-textconv")
    fields = from_git(repo.git("diff-tree", *options, f"{commit.parent}", commit.id, "--")).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=False))


def blamed_commits(repo: Repo, commit: str, path: str) -> list[Commit]:
    """One for each line. A list of commits to ignore would let the repository say who wrote what."""
    options = ("--incremental", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8")
    output = repo.git(*NO_COMMIT_GRAPH, "blame", *options, commit, "--", path)
    runs = sorted((int(start), int(length), name.decode()) for name, start, length in _BLAMED.findall(output))
    commits = commits_named(repo, {name for _, _, name in runs})
    return [commits[name] for _, length, name in runs for _ in range(length)]


def _listed(repo: Repo, revisions: Iterable[str], *arguments: str) -> list[Commit]:
    asked = "".join(f"{one}\n" for one in revisions).encode()
    output = repo.git(*_REV_LIST, f"--format={'%x00'.join(_FIELDS)}%x00", *arguments, stdin=asked)
    fields = [iter(output.decode(errors="replace").split("\0"))] * len(_FIELDS)
    return [
        Commit(name.strip(), parents[:40] or None, author, email, _time(written), _time(made), text.strip())
        for name, parents, author, email, written, made, text in zip(*fields, strict=False)
    ]


def _time(seconds: str) -> str:
    return utc_time(int(seconds[:20]) if seconds.isdecimal() else 0)
