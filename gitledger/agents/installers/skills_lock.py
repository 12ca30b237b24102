"""`skills-lock.json`, which the program `skills` writes."""

import hashlib
import posixpath
import re
import string
import unicodedata
from collections.abc import Mapping

from gitledger.agents.installers.addresses import address, is_own
from gitledger.agents.installers.origin import (
    SKILLS,
    Files,
    Origin,
    Origins,
    field,
    inner_path,
    label,
    raw,
    table_in,
    unknown_version,
    within_limit,
)
from gitledger.agents.keys import as_table

NAME = "skills-lock.json"
_VERSIONS = ("1",)
_COPY = r"(?i)((\.[^/]+/(?:[^/]+/)?|agent/|data/)?skills/([^/]+))/skill\.md"
_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$" + string.digits + string.ascii_lowercase


def read(record: str, data: bytes, files: Files) -> Origins:
    lock, base = table_in(NAME, data), posixpath.dirname(record)
    within_limit(entries := as_table(lock.get("skills")))
    copies, found = _copies(base, files), []
    for name, value in entries.items():
        entry = as_table(value)
        url, places = _address(entry, base), copies.get(_folder_name(name), {})
        # A plain skills/ is where projects keep their own, so it counts only for want of an agent's folder.
        installed = [one for one in places if places[one]] or ([] if is_own(url) else list(places))
        path = inner_path(re.sub(r"(?i)(?:^|/)skill\.md$", "", raw(entry, "skillPath")))
        ref, digest = field(entry, "ref", "version"), field(entry, "computedHash")
        found.append(Origin(SKILLS, label(name), url, record, path, ref, "", digest, tuple(installed)))
    return Origins(found, unknown_version(record, lock.get("version"), _VERSIONS))


def digests(copy: Mapping[str, bytes]) -> set[str]:
    """`copy` is by the path within the skill. On Windows, the hash is of text that git gave CRLF endings."""
    hashed = sorted((one for one in copy if "node_modules" not in one.split("/")[:-1]), key=_as_node_sorts)
    plain, from_windows = hashlib.sha256(), hashlib.sha256()
    for path in hashed:
        name, data = path.encode(errors="replace"), copy[path]
        plain.update(name + data)
        from_windows.update(name + (data if b"\0" in data else re.sub(rb"\r?\n", b"\r\n", data)))
    return {plain.hexdigest(), from_windows.hexdigest()}


def _address(entry: Mapping[str, object], base: str) -> str:
    source, kind = raw(entry, "sourceUrl", "source"), raw(entry, "sourceType")
    if kind == "node_modules":
        return address(f"npm:{source}")
    if kind == "local" and re.fullmatch(r"\w[^:]*|\.[^./\\][^:]*", source):
        return address(f"./{source}", base)
    if kind == "gitlab" and re.match(r"[\w-]+/", source):
        return address(f"gitlab.com/{source}")
    return address(source, base)


def _copies(base: str, files: Files) -> dict[str, dict[str, bool]]:
    """By a skill's name, each folder that holds it, and whether that is an agent's."""
    found: dict[str, dict[str, bool]] = {}
    copy, start = re.compile(_COPY), len(base) + bool(base)
    for path in files.below(base):
        if match := copy.fullmatch(path, start):
            found.setdefault(match[3].lower(), {})[path[:start] + match[1]] = bool(match[2])
    return found


def _folder_name(name: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-")


def _as_node_sorts(path: str) -> tuple[list[int], list[int], list[bool]]:
    """JavaScript's `localeCompare`: by letters first, then by accents, and small letters before capitals."""
    pieces = [unicodedata.normalize("NFD", character) for character in path]
    letters = [piece[0].lower()[0] for piece in pieces]
    return (
        [_ORDER.index(one) if one in _ORDER else len(_ORDER) + ord(one) for one in letters],
        [sum(map(ord, piece[1:])) for piece in pieces],
        [character.isupper() for character in path],
    )
