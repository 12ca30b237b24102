"""A skill as paths and bytes, wherever it came from, and the two hashes that name it."""

import hashlib
import posixpath
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.files import MAX_FILE_BYTES
from gitledger.text import with_unix_newlines

REGULAR, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
MAX_FILES = 10_000
MAX_SKILL_BYTES = 256 * 1024 * 1024
CONTENT_PREFIX, DIGEST_PREFIX = "sha256:", "exact:"
_MAX_LINK_HOPS = 40


class File(NamedTuple):
    mode: str
    data: bytes  # For a symlink, its target; for a submodule, its commit id.


Files = Mapping[str, File]


class Budget:
    """Refuses a skill as soon as it passes a limit, before the offending file is read."""

    def __init__(self, skill: str) -> None:
        self._skill, self._files, self._bytes = skill, 0, 0

    def spend(self, path: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        if size > MAX_FILE_BYTES:
            cause = f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for a file"
        elif self._files > MAX_FILES:
            cause = f"it has more than {MAX_FILES:,} files"
        elif self._bytes > MAX_SKILL_BYTES:
            cause = f"it is over the limit of {MAX_SKILL_BYTES:,} bytes"
        else:
            return
        raise BadInput(
            "skill-too-large",
            f"cannot read the skill {self._skill}: {cause}",
            "move the bulk out of its folder",
        )


def content_hash(files: Files) -> str:
    """SkillProof's hash. Different bytes can share it, so it finds records and never binds trust."""
    named = [
        (path.replace("\\", "/"), file.data)
        for path, file in files.items()
        if file.mode in (REGULAR, EXECUTABLE)
    ]
    hasher = hashlib.sha256()
    for path, data in sorted(named, key=lambda pair: pair[0].encode("utf-16-be", "surrogatepass")):
        if not path.startswith((".git/", "node_modules/")):
            text = with_unix_newlines(data.decode(errors="replace"))
            hasher.update(_path_bytes(path) + b"\0" + text.encode() + b"\0")
    return CONTENT_PREFIX + hasher.hexdigest()


def digest(files: Files) -> str:
    """The exact digest: every path, mode, link target and byte, `node_modules` included."""
    return digest_of_hashes(file_hashes(files))


def digest_of_hashes(hashes: Mapping[str, tuple[str, str]]) -> str:
    """The same digest from each path's mode and SHA-256, which is what proposals record."""
    return DIGEST_PREFIX + hashlib.sha256(listing(hashes)).hexdigest()


def file_hashes(files: Files) -> dict[str, tuple[str, str]]:
    return {path: (file.mode, hashlib.sha256(file.data).hexdigest()) for path, file in files.items()}


def listing(hashes: Mapping[str, tuple[str, str]]) -> bytes:
    """The bytes that the digest is the SHA-256 of, and that a Sigstore bundle signs."""
    return b"".join(
        " ".join(hashes[path]).encode() + b" " + _path_bytes(path) + b"\0"
        for path in sorted(hashes, key=_path_bytes)
        if path != ".git"  # In a worktree or submodule, git's pointer to its own folder.
    )


def is_skill_file(path: str) -> bool:
    """Blind to letter case, as macOS and Windows are when an agent opens SKILL.md."""
    return posixpath.basename(path).lower() == "skill.md"


def skill_file(paths: Iterable[str]) -> str | None:
    return min((path for path in paths if "/" not in path and is_skill_file(path)), default=None)


def follow_links(files: Files, path: str) -> str | None:
    """Where `path` ends up, link by link as the system would go. None if it leaves the skill or loops."""
    reached: list[str] = []
    ahead = path.split("/")[::-1]
    hops = 0
    while ahead:
        part = ahead.pop()
        if part == "..":
            if not reached:
                return None
            reached.pop()
        elif part not in ("", "."):
            file = files.get("/".join([*reached, part]))
            if file is None or file.mode != SYMLINK:
                reached.append(part)
                continue
            hops += 1
            if hops > _MAX_LINK_HOPS or file.data.startswith(b"/"):
                return None
            ahead += file.data.decode(errors="surrogateescape").split("/")[::-1]
    return "/".join(reached)


def _path_bytes(path: str) -> bytes:
    return path.encode(errors="surrogateescape")
