"""Fetching from somebody else's repository into a temporary one, within limits of time and size.

Nothing is checked out and no submodule is followed, so nothing that the repository holds can run.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gitledger import system
from gitledger.errors import BadInput, Refused
from gitledger.git.repo import Repo, new_bare
from gitledger.system import from_git
from gitledger.text import plural

MAX_FETCHED_BYTES = 512 * 1024 * 1024
_TIMEOUT, _DEFAULT_SECONDS = "CHG_FETCH_TIMEOUT", 120
_POLL_SECONDS = 0.1
_FETCH = ("fetch", "--quiet", "--no-tags", "--recurse-submodules=no", "--no-auto-maintenance")
# A local partial clone would fetch what it lacks, by whatever command its own settings name.
_SAFE = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "GIT_NO_LAZY_FETCH": "1"}
_FETCHED = "refs/fetched/tip"


class Elsewhere:
    """One attempt on one repository. All that is asked of it shares the limits."""

    def __init__(self, scratch: Repo, url: str, *, is_limited: bool) -> None:
        self.repo, self._url = scratch, url
        self._seconds = _seconds_allowed() if is_limited else None
        self._start = time.monotonic()

    def commit(self, commit: str) -> str | None:
        """`commit` is an id or its start. None if there is no such commit."""
        # Some servers hand out only what a ref names.
        if len(commit) < 40 or self.fetch("--depth=1", commit):
            self._need(self.fetch("--force", "refs/*:refs/fetched/*"))
        found = self.repo.find_commit(commit)
        return found if found and found.startswith(commit) else None

    def full_names(self, ref: str) -> list[str]:
        """The branch and the tag that have this name."""
        meanings = [ref] if ref.startswith("refs/") else [f"refs/heads/{ref}", f"refs/tags/{ref}"]
        listed, said = self._git("ls-remote", "--", self._url, *meanings)
        self._need(said)
        return [name for name in meanings if f"\t{name}\n" in listed]

    def tip(self, full_name: str) -> str | None:
        """None if the ref names no commit."""
        said = self.fetch("--depth=1", f"{full_name}:{_FETCHED}")
        if "does not support shallow" in said:
            said = self.fetch("--force", f"{full_name}:{_FETCHED}")
        self._need(said)
        return self.repo.find_commit(_FETCHED)

    def fetch(self, option: str, refspec: str) -> str:
        """What git said, if it failed."""
        return self._git(*_FETCH, option, "--", self._url, refspec)[1]

    def _need(self, said: str) -> None:
        if said:
            fix = "check the URL and the network: `git ls-remote URL` must work here"
            raise Refused("fetch-failed", f"cannot fetch {self._url}: {said}", fix)

    def _git(self, *arguments: str) -> tuple[str, str]:
        """Its output, and its complaint if it failed. Both go to files, which count towards the size."""
        settings = {"core.hooksPath": os.devnull, "fetch.unpackLimit": 1}
        if self._seconds:  # So that git's helper also gives up, where it cannot be ended with git.
            settings |= {"http.lowSpeedLimit": 1, "http.lowSpeedTime": self._seconds + 1}
        command = ["git", *(word for key, value in settings.items() for word in ("-c", f"{key}={value}"))]
        out, err = self.repo.git_dir / "out", self.repo.git_dir / "err"
        # In a session of its own, git can be ended with all that it started, but cannot ask for a password.
        alone = bool(self._seconds) and not system.is_terminal(sys.stdin)
        with out.open("wb") as stdout, err.open("wb") as stderr:
            process = subprocess.Popen(
                [*command, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=self.repo.cwd,
                env=self.repo.environment | _SAFE | {"LANGUAGE": "en", "GIT_DIR": str(self.repo.git_dir)},
                start_new_session=alone,
            )
        try:
            self._wait(process)
        finally:
            if process.poll() is None:
                system.end_process(process, with_its_session=alone)
        with err.open("rb") as complaint:
            said = " ".join(from_git(complaint.read(2000)).split())[:300]
        return from_git(out.read_bytes()), (said or "git failed") if process.returncode else ""

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            if self._seconds and _size_of(self.repo.git_dir) > MAX_FETCHED_BYTES:
                message = f"{self._url} sends more than the limit of {MAX_FETCHED_BYTES:,} bytes"
                raise Refused("source-too-large", message, "copy the skill by hand, and `git chg propose` it")
            if process.returncode is not None:
                return
            if self._seconds and time.monotonic() - self._start > self._seconds:
                message = f"{self._url} did not finish answering within {plural(self._seconds, 'second')}"
                raise Refused("fetch-timeout", message, f"try again later, or set {_TIMEOUT} to more seconds")


@contextmanager
def elsewhere(url: str, *, is_limited: bool = True) -> Iterator[Elsewhere]:
    # Windows cannot delete a pack while libgit2 has it mapped.
    with tempfile.TemporaryDirectory(prefix="git-chg-", ignore_cleanup_errors=True) as folder:
        yield Elsewhere(new_bare(Path(folder)), url, is_limited=is_limited)


def _seconds_allowed() -> int:
    given = os.environ.get(_TIMEOUT, "").strip() or str(_DEFAULT_SECONDS)
    if not re.fullmatch(r"[1-9][0-9]{0,5}", given):
        raise BadInput("bad-setting", f"{_TIMEOUT} is not a whole number of seconds", "correct or unset it")
    return int(given)


def _size_of(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # Git renames its files as it finishes them.
                size += Path(parent, name).stat().st_size
    return size
