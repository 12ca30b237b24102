"""What `scan` reads from the file system, and the approved policy if there is one."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitledger.agents.recognising import agent_files_among
from gitledger.errors import BadInput, ChgError
from gitledger.scan.content import MAX_BYTES, UNREADABLE, is_prose
from gitledger.scan.model import Edit

if TYPE_CHECKING:
    from gitledger.gate.team_rules import TeamRules
    from gitledger.gate.trust import Trust
    from gitledger.git.view import View

_INSTALLED = frozenset({"node_modules", ".venv", "venv", "site-packages"})


class Approved(NamedTuple):
    trust: "Trust | None" = None
    warning: str = ""  # Why there is none, although there is a ledger.
    view: "View | None" = None

    @property
    def team(self) -> "TeamRules | None":
        return self.trust.policy.team_rules if self.trust else None


def approved_rules(folder: Path | None, revision: str = "HEAD") -> Approved:
    """The rules as approved, never those of the work tree. Git is loaded only where there is a ledger."""
    top = _top(folder or Path())
    if not any((top / name / "ledger" / "entries").is_dir() for name in ("", ".chg")):
        return Approved()
    from gitledger.git.history import History
    from gitledger.git.ledger import Ledger
    from gitledger.git.repo import Repo

    try:
        repo = Repo(folder)
        repo.need_whole_history()
        ledger = Ledger(History(repo), revision)
        return Approved(ledger.trust, view=ledger.view)
    except ChgError as error:
        if error.code in ("no-ledger", "not-a-repository"):
            return Approved()
        return Approved(warning=f"the team's rules were not applied: {error.message}")


def edits_of_files(here: Path, paths: Sequence[Path], trust: "Trust | None") -> Iterator[Edit]:
    """The paths start from `here`, and so do the names of the edits."""
    if not paths:
        prefix = here.resolve().relative_to(_top(here))
        found = {(prefix / path).as_posix(): path for path in _walk(here, Path(), skip=_INSTALLED)}
        if trust:
            from gitledger.gate.scope import Scope

            chosen = list(filter(Scope(trust, found).governs, found))
        else:
            chosen = agent_files_among(found, found, lambda name: _read_inside(here, found[name], Path()))
        yield from _found_files(here, map(found.__getitem__, chosen), Path())
    for path in dict.fromkeys(paths):
        if str(path) == "-":
            yield Edit("stdin", None, sys.stdin.buffer.read(MAX_BYTES + 1))
        elif (here / path).is_dir():
            yield from _found_files(here, _walk(here, path), path)
        else:
            try:
                yield Edit(path.as_posix(), None, _read(here / path))
            except OSError as error:
                raise BadInput(
                    "unreadable-file", f"cannot read {path}: {error.strerror}", "check the path"
                ) from None


def path_from_top(here: Path, name: str) -> str | None:
    """Where the file really is. None outside the repository."""
    file, top = Path(os.path.realpath(here / name)), _top(here)
    return file.relative_to(top).as_posix() if file.is_relative_to(top) else None


def _walk(here: Path, folder: Path, skip: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Every file, link and folder that cannot be listed, in a fixed order. Linked folders come last.

    Each link is followed once, since they can form a circle.
    """
    pending, linked, followed = [folder], list[Path](), set[Path]()
    while pending or linked:
        current = pending.pop() if pending else linked.pop(0)
        try:
            with os.scandir(here / current) as listing:
                entries = sorted(
                    (entry for entry in listing if entry.name != ".git"), key=lambda entry: entry.name
                )
        except OSError:
            yield current
            continue
        folders = []
        for entry in entries:
            path = current / entry.name
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in skip and not _is_worktree(here / path):
                    folders.append(path)
            elif (
                entry.is_symlink()
                and os.path.isdir(entry)  # noqa: PTH112 (pathlib raises where it may not look)
                and _is_inside(here, path, folder)
                and (link := (here / current).resolve() / entry.name) not in followed
            ):
                followed.add(link)
                linked.append(path)
            else:
                yield path
        pending += reversed(folders)


def _is_worktree(folder: Path) -> bool:
    """Another checkout of the repository, such as agents make. No commit can hold the file that says so."""
    with suppress(OSError):
        return bool(re.fullmatch(rb"gitdir: .*/worktrees/[^/]+\s*", _read(folder / ".git")))
    return False


def _found_files(here: Path, paths: Iterable[Path], folder: Path) -> Iterator[Edit]:
    """One that is also reached through a linked folder is read once. So is a page under another name."""
    seen = set()
    for path in sorted(paths, key=lambda one: os.path.islink(here / one)):  # noqa: PTH114 (it may be locked)
        data, place = _read_inside(here, path, folder), Path(os.path.realpath(here / path.parent), path.name)
        is_page = data != UNREADABLE and is_prose(path.as_posix(), data[:2].decode("latin-1"))
        if (key := (os.path.realpath(place) if is_page else str(place), is_page)) not in seen:
            seen.add(key)
            yield Edit(path.as_posix(), None, data)


def _read_inside(here: Path, path: Path, folder: Path) -> bytes:
    with suppress(OSError):
        if _is_inside(here, path, folder) and (here / path).is_file():
            return _read(here / path)
    return UNREADABLE


def _is_inside(here: Path, path: Path, folder: Path) -> bool:
    """A link is followed only within the folder or the repository: a flag would quote what it reached."""
    target, top = Path(os.path.realpath(here / path)), _top(here)
    return not target.is_relative_to(top / ".git") and (
        target.is_relative_to((here / folder).resolve())
        or (target.is_relative_to(top) and (top / ".git").exists())
    )


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)  # One byte over is enough for the scan to say that it left some out.


def _top(start: Path) -> Path:
    here = start.resolve()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
