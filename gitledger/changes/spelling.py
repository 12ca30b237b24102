"""Patterns that are valid but do not say what their writer means, such as `./prompts/` or `*.{md,txt}`.

What a pattern matches can never change, so the mistake is caught where it is written. One that matches
something as it stands is never a mistake: names can hold commas, braces and spaces.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitledger.changes.policy_file import as_toml, pattern_for
from gitledger.errors import BadInput
from gitledger.gate.patterns import compile_patterns, folded
from gitledger.gate.policy import Policy
from gitledger.git.repo import Repo

GOVERN, MARKERS, OWNED, PROTECTED = "govern", "govern_folders_with", "owners.paths", "protected"

_MOST_ALTERNATIVES = 256
_BRACES = re.compile(r"(?<!\[)\{([^{}]*,[^{}]*)\}|(?<=\.)\{(\w+)\}")
_CLASS = r"\[[^\]]+\]"
_LISTED = re.compile(rf"(?:\\.|{_CLASS}|[^,;])+", re.DOTALL)
# A backslash is an escape only before what needs one. `[*]` is the way to write a star.
_BACKSLASHES = re.compile(rf"(\\[][?!# ,;]|{_CLASS})|\\+")
_REGEX = re.compile(r"^\^|\$$|\||\.[*+]\\\.|[@+!]\(.*\)")
_ON_A_DISK = re.compile(r"~/|[A-Za-z]:/|/(?:home|Users)/[^/]+/.")


class Misspelling(NamedTuple):
    key: str
    pattern: str
    advice: str

    @property
    def message(self) -> str:
        return f"{as_toml(self.pattern)} in `{self.key}` cannot match what it seems to name"


class _UnclearError(Exception):
    """No spelling says the same. The argument is the advice."""


class Spelling:
    def __init__(self, repo: Repo, paths: Callable[[], Iterable[str]]) -> None:
        """`paths` gives the repository's files, and is asked only about a doubtful pattern."""
        self._repo, self._list_paths = repo, paths

    def misspellings(self, policy: Policy, known: Policy | None = None) -> Iterator[Misspelling]:
        old = set(patterns_in(known)) if known else set()
        for key, pattern in (one for one in patterns_in(policy) if one not in old):
            try:
                if (meant := self._meant(key, pattern)) != [pattern]:
                    yield Misspelling(key, pattern, f"write {', '.join(map(as_toml, meant))}")
            except _UnclearError as unclear:
                yield Misspelling(key, pattern, str(unclear))

    def as_typed(self, pattern: str, key: str = GOVERN) -> list[str]:
        """From a command line that may have been typed in a subfolder."""
        here = self._repo.relative(".")
        try:
            return [one for meant in self._meant(key, pattern, here) for one in self._from(here, meant)]
        except _UnclearError as unclear:
            raise BadInput("bad-pattern", Misspelling(key, pattern, "").message, str(unclear)) from None

    def matches(self, key: str, pattern: str) -> bool:
        if key == PROTECTED:
            return any(fnmatchcase(name, pattern.lower()) for name in self._branches)
        if key == MARKERS:
            return any(folded(posixpath.basename(path)) == folded(pattern) for path in self._paths)
        with suppress(ValueError):
            return any(map(compile_patterns((pattern.removeprefix("!"),)).match, self._paths))
        return False

    @cached_property
    def _paths(self) -> list[str]:
        return list(self._list_paths())

    @cached_property
    def _branches(self) -> set[str]:
        return {branch.name.lower() for branch in self._repo.branches()}

    def _meant(self, key: str, pattern: str, here: str = "") -> list[str]:
        try:
            meant = self._respelt(key, pattern, here)
        except _UnclearError:
            if not self.matches(key, pattern):
                raise
            return [pattern]
        return [pattern] if meant == [pattern] or self.matches(key, pattern) else meant

    def _respelt(self, key: str, pattern: str, here: str) -> list[str]:
        bare = _trimmed(pattern)
        sign = "!" if bare.startswith("!") and key not in (PROTECTED, MARKERS) else ""
        if _REGEX.search(re.sub(_CLASS, "_", bare)):
            raise _UnclearError("use * as the wildcard, with one pattern for each alternative")
        meant = []
        for one in _alternatives(bare.removeprefix(sign)):
            one = _BACKSLASHES.sub(lambda found: found[1] or "/", one)
            if key == PROTECTED:
                meant.append(self._branch(one))
            else:
                meant.append(_file_name(one) if key == MARKERS else sign + self._path(one, here))
        if not meant:
            raise _UnclearError("name something, or leave it out")
        return list(dict.fromkeys(meant))

    def _path(self, pattern: str, here: str) -> str:
        sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
        if (inside := self._absolute(body)) is not None:
            body = inside
        elif {".", ".."}.isdisjoint(body.split("/")):
            return pattern
        start = pattern_for(here)[1:] if body.startswith(("./", "../")) or body in (".", "..") else ""
        path = posixpath.normpath(posixpath.join(start, body.lstrip("/")))
        if path.partition("/")[0] == "..":
            raise _UnclearError("it leads out of the repository; write the path from the repository's top")
        return sign + ("/**" if path == "." else f"/{path}" + "/" * body.endswith("/"))

    def _absolute(self, pattern: str) -> str | None:
        """From the top, for a path on this machine. A leading slash alone only ties a pattern to the top."""
        if not re.match(r"~?/|[A-Za-z]:/", pattern):
            return None
        top, path = self._repo.cwd, Path.home() / pattern[2:] if pattern[0] == "~" else Path(pattern)
        with suppress(OSError, ValueError):
            for folder in reversed([path, *path.parents]):
                if folder.is_absolute() and folder.resolve() == top:
                    return f"/{path.relative_to(folder).as_posix()}" + "/" * pattern.endswith("/")
            if pattern[0] == "/" and (len(path.parts) < 3 or (top / path.parts[1]).exists()):
                return None
            if _ON_A_DISK.match(pattern) or Path(*path.parts[:3]).exists():
                raise _UnclearError(
                    "it lies outside the repository; write the path from the top, with no slash before it"
                )
        return None

    def _from(self, here: str, pattern: str) -> list[str]:
        """`a/b` starts at the top, but whoever types it in a subfolder may mean the one that is there."""
        body = pattern.removeprefix("!")
        if not here or "/" not in body.rstrip("/") or body.startswith(("/", "**/")):
            return [pattern]
        both = [pattern, f"{pattern.removesuffix(body)}{pattern_for(here)}/{body}"]
        return [one for one in both if self.matches(GOVERN, one)] or both

    def _branch(self, pattern: str) -> str:
        remotes = "|".join(map(re.escape, dict.fromkeys([*self._repo.remotes, "origin"])))
        name = re.sub(rf"^\.?/*(?:(?:refs/)?(?:heads|remotes/[^/]+)/|(?:{remotes})/)?", "", pattern)
        if not name or name == "HEAD" or re.search(r"^!|^refs/|[\s~:]", name):
            raise _UnclearError("write the name of each branch to protect, such as main or release/*")
        return re.sub("/+", "/", name) + "*" * name.endswith("/")


def patterns_in(policy: Policy) -> list[tuple[str, str]]:
    """Each with its key."""
    lists: dict[str, Sequence[str]] = {
        PROTECTED: policy.protected,
        GOVERN: policy.govern,
        MARKERS: policy.govern_folders_with,
        "exclude": policy.exclude,
        OWNED: [path for owners in policy.owners for path in owners.paths],
    }
    return [(key, pattern) for key, patterns in lists.items() for pattern in dict.fromkeys(patterns)]


def _trimmed(pattern: str) -> str:
    """Without the spaces around it, or the quotes that some shells pass on."""
    bare = pattern.lstrip() if pattern.endswith("\\ ") else pattern.strip()
    return bare[1:-1] if bare[1:] and bare[0] == bare[-1] and bare[0] in "'\"" else bare


def _alternatives(pattern: str) -> Iterator[str]:
    waiting = [pattern]
    for _ in range(_MOST_ALTERNATIVES):
        one = waiting.pop()
        if braces := _BRACES.search(one):
            choices = (braces[1] or braces[2]).split(",")[::-1]
            waiting += [one[: braces.start()] + choice.strip() + one[braces.end() :] for choice in choices]
        else:
            yield from filter(None, map(_trimmed, _LISTED.findall(one)))
        if not waiting:
            return
    raise _UnclearError("write one pattern for each alternative")


def _file_name(pattern: str) -> str:
    name = re.sub(r"^(?:(?:\.|\*+)?/)+", "", pattern)
    if not name or re.search(r"^!|[/*?]", name):
        raise _UnclearError("write a plain file name, such as SKILL.md; patterns and folders go in `govern`")
    return name
