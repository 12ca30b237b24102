"""The forge as a git remote, reached with the same token as its API."""

import base64
import time
from collections.abc import Iterable
from pathlib import Path

from gitledger.errors import Refused
from gitledger.forges.connect import Connection
from gitledger.forges.model import ForgeError
from gitledger.git.remote import push_commits, said
from gitledger.git.repo import Branch, Repo

REMOTE = "origin"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance")
_WAITS = (0.5, 1, 2, 4)


def branch_ref(name: str) -> str:
    return f"refs/remotes/{REMOTE}/{name}"


class Origin:
    def __init__(self, folder: Path | None, connection: Connection) -> None:
        self._repo = Repo(folder)
        login = base64.b64encode(f"{connection.forge.git_user}:{connection.token}".encode()).decode()
        # In the environment, where no other user can read it. The empty value drops a job's own header.
        header = f"http.{connection.site}/.extraHeader"
        environment = self._repo.environment
        start = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, value in enumerate(("", f"Authorization: Basic {login}"), start):
            environment |= {f"GIT_CONFIG_KEY_{number}": header, f"GIT_CONFIG_VALUE_{number}": value}
        environment |= {"GIT_CONFIG_COUNT": str(start + 2), "GIT_TERMINAL_PROMPT": "0"}

    def fetch_branches(self) -> None:
        """All of them: an objection, or an approval signed with a personal key, can wait on any."""
        self._insist("--prune", "--recurse-submodules=no", "--", REMOTE, f"+refs/heads/*:{branch_ref('*')}")

    def fetch_commit(self, commit: str) -> None:
        """A forge copies a fork's commit to the base repository some moments after the push."""
        if not self.has(commit):
            self._insist("--recurse-submodules=no", "--", REMOTE, commit)

    def has(self, commit: str) -> bool:
        return _is_commit_id(commit) and self._repo.find_commit(commit) == commit

    def try_fetch(self, commits: Iterable[str]) -> None:
        """For those that a force push left behind, and that the forge may have dropped."""
        for commit in set(commits):
            if _is_commit_id(commit) and not self.has(commit):
                self._repo.attempt(*_FETCH, "--recurse-submodules=no", "--", REMOTE, commit)

    def push(self, branch: Branch, commit: str) -> bool:
        """False where the branch has moved meanwhile."""
        try:
            return push_commits(self._repo, {branch: commit})
        except Refused as error:
            self.fetch_branches()
            if self._repo.find_commit(branch.ref) != branch.commit:
                return False
            fix = f"let the token's account push to {branch.name}; `git chg doctor` checks the settings"
            raise ForgeError(error.code, error.message, fix) from None

    def _insist(self, *arguments: str) -> None:
        for wait in (*_WAITS, 0):
            if not (done := self._repo.attempt(*_FETCH, *arguments)).returncode:
                return
            time.sleep(wait)
        message = f"cannot fetch from {REMOTE}: {said(done.stderr)}"
        raise ForgeError("fetch-failed", message, "run it again later; nothing is lost")


def _is_commit_id(text: str) -> bool:
    return len(text) == 40 and not text.strip("0123456789abcdef") and bool(text.strip("0"))
