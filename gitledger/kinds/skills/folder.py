"""Reading a skill from a folder. Links are recorded and never followed."""

import hashlib
import os
import re
import stat
from pathlib import Path

from gitledger import system
from gitledger.errors import BadInput
from gitledger.files import read_bytes
from gitledger.kinds.skills.content import (
    EXECUTABLE,
    MAX_SKILL_BYTES,
    REGULAR,
    SYMLINK,
    Budget,
    File,
    Files,
    digest,
    is_skill_file,
    skill_file,
)


def skill_folder(named: Path) -> Path:
    """The folder that the user means: they may have named its SKILL.md."""
    folder = named.parent if is_skill_file(named.name) and not os.path.isdir(named) else named  # noqa: PTH112
    try:
        names = [entry.name for entry in folder.iterdir()]
    except OSError as error:
        raise BadInput(
            "not-a-skill", f"cannot read {folder}: {error.strerror}", "name a folder that holds SKILL.md"
        ) from None
    if skill_file(names) is None:
        raise BadInput("not-a-skill", f"{folder} has no SKILL.md", "name a folder that holds SKILL.md")
    return folder


def read_folder(folder: Path) -> Files:
    found = _list(folder)
    if not system.HAS_MODE_BITS:
        from gitledger.git.worktree import staged_executables

        # Git keeps the bit that the file system cannot, so the digest is the same as on other systems.
        executable = staged_executables(folder)
        found = {
            path: stat.S_IFMT(mode) | stat.S_IXUSR * (path in executable) for path, mode in found.items()
        }
    return {path: _read(folder / path, mode) for path, mode in sorted(found.items())}


def signed_digest(named: Path) -> str:
    """What a bundle signs: a skill's exact digest, a file's SHA-256, or such a hash given in hex."""
    if not os.path.lexists(named) and re.fullmatch(r"(?:sha256:|exact:)?[0-9a-f]{64}", str(named)):
        return str(named)
    if named.is_dir():
        return digest(read_folder(skill_folder(named)))
    return hashlib.sha256(read_bytes(named, MAX_SKILL_BYTES)).hexdigest()


def _list(folder: Path) -> dict[str, int]:
    budget = Budget(str(folder))
    modes: dict[str, int] = {}
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            with os.scandir(folder / prefix) as entries:
                listing = [(prefix + entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
        except OSError as error:
            raise BadInput(
                "unreadable-file", f"cannot read {folder / prefix}: {error.strerror}", "check its permissions"
            ) from None
        for path, status in listing:
            if not stat.S_ISDIR(status.st_mode):
                budget.spend(path, status.st_size)
                modes[path] = status.st_mode
            elif path != ".git":
                waiting.append(path + "/")
    return modes


def _read(path: Path, mode: int) -> File:
    if stat.S_ISLNK(mode):
        return File(SYMLINK, os.readlink(os.fsencode(path)))  # noqa: PTH115 (a Path would tidy the target)
    if not stat.S_ISREG(mode):
        raise BadInput("special-file", f"{path} is a pipe, socket or device", "remove it from the skill")
    return File(EXECUTABLE if mode & stat.S_IXUSR else REGULAR, read_bytes(path.absolute()))
