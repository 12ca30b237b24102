"""The files in which agents are given permissions, and the keys there that give none."""

from functools import lru_cache

from gitledger.agents.definitions import known
from gitledger.agents.keys import matches
from gitledger.agents.paths import is_among


def is_settings_file(path: str) -> bool:
    return any(is_among(path, one["files"]) for one in known().settings_files)


def is_inert(path: str, name: str) -> bool:
    """Whether the setting is known to let an agent do nothing more, whatever its value."""
    return matches(name, _inert_keys(path)) and not matches(name, known().never_inert)


@lru_cache(maxsize=64)
def _inert_keys(path: str) -> tuple[str, ...]:
    own = (one.get("inert", ()) for one in known().settings_files if is_among(path, one["files"]))
    return (*known().inert, *(key for keys in own for key in keys))
