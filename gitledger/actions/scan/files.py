"""What `scan` reads from the file system, and the approved policy if there is one."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gitledger.agents.paths import agent_name
from gitledger.cli.terminal.output import tell
from gitledger.errors import BadInput, ChgError
from gitledger.scan.content import MAX_BYTES
from gitledger.scan.model import Edit

if TYPE_CHECKING:
    from gitledger.gate.trust import Trust

_INSTALLED = frozenset({"node_modules", ".venv", "venv", "site-packages"})
# Stands in for what cannot be read. Being binary, it is flagged as not scanned.
UNREADABLE = b"\xff" * 64


def approved_trust(revision: str = "HEAD") -> "Trust | None":
    """The rules as approved, never those of the work tree. Git is loaded only where there is a ledger."""
    top = _top()
    if not any((top / name / "ledger" / "entries").is_dir() for name in ("", ".chg")):
        return None
    from gitledger.git.history import History
    from gitledger.git.ledger import Ledger
    from gitledger.git.repo import Repo

    try:
        repo = Repo()
        repo.need_whole_history()
        return Ledger(History(repo), revision).trust
    except ChgError as error:
        if error.code not in ("no-ledger", "not-a-repository"):
            tell(f"warning: the team's rules were not applied: {error.message}")
        return None


def chooser(paths: list[str], trust: "Trust | None") -> Callable[[str], bool]:
    """Tells whether a path is governed or, with no ledger, an agent file. `paths` show the skill folders."""
    if trust:
        from gitledger.gate.scope import Scope

        return Scope(trust, paths).governs
    skills = tuple(path[: -len("skill.md")] for path in paths if f"/{path.lower()}".endswith("/skill.md"))
    return lambda path: agent_name(path) is not None or path.startswith(skills)


def edits_of_files(paths: list[Path], trust: "Trust | None") -> Iterator[Edit]:
    if not paths:
        here = Path.cwd().relative_to(_top())
        found = {(here / path).as_posix(): path for path in _walk(Path(), skip=_INSTALLED)}
        is_chosen = chooser(list(found), trust)
        yield from (_found_file(path, Path()) for name, path in found.items() if is_chosen(name))
    for path in dict.fromkeys(paths):
        if str(path) == "-":
            yield Edit("stdin", None, sys.stdin.buffer.read(MAX_BYTES + 1))
        elif path.is_dir():
            yield from (_found_file(file, path) for file in _walk(path))
        else:
            try:
                yield Edit(path.as_posix(), None, _read(path))
            except OSError as error:
                raise BadInput(
                    "unreadable-file", f"cannot read {path}: {error.strerror}", "check the path"
                ) from None


def _walk(folder: Path, skip: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Every file, link and folder that cannot be listed, in a fixed order."""
    pending = [folder]
    while pending:
        current = pending.pop()
        try:
            with os.scandir(current) as listing:
                entries = sorted(
                    (entry for entry in listing if entry.name != ".git"), key=lambda entry: entry.name
                )
        except OSError:
            yield current
            continue
        folders = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
        yield from (current / entry.name for entry in entries if not entry.is_dir(follow_symlinks=False))
        pending += [current / name for name in reversed(folders) if name not in skip]


def _found_file(path: Path, folder: Path) -> Edit:
    """A link is followed only within the folder or the repository: a flag would quote what it reached."""
    try:
        target = Path(os.path.realpath(path))
        is_inside = target.is_relative_to(folder.resolve()) or (
            target.is_relative_to(_top()) and (_top() / ".git").exists()
        )
        return Edit(path.as_posix(), None, _read(path) if is_inside and path.is_file() else UNREADABLE)
    except OSError:
        return Edit(path.as_posix(), None, UNREADABLE)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)  # One byte over is enough for the scan to say that it left some out.


def _top() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
