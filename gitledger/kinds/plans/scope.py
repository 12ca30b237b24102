"""Which files a plan covers.

A pattern is a path from the top of the repository. A leading `**/` stands for any folders or none, a trailing
`/` for everything below, and a trailing `.*` for any extension. No other character is special.
"""

from collections.abc import Iterable

from gitledger.agents.layout import CALLABLE_FOLDERS

_FILE_ENDINGS = (".md", ".mdc", ".json", ".toml", ".yaml", ".yml")


def outside(patterns: Iterable[str], paths: Iterable[str]) -> list[str]:
    scope = set(patterns)
    return sorted(path for path in paths if scope.isdisjoint(_patterns_matching(path)))


def _patterns_matching(path: str) -> Iterable[str]:
    parts = path.split("/")
    stems = parts[-1].split(".")
    for first in range(len(parts)):
        folders = parts[first:-1]
        tails = ["/".join(parts[first:])]
        tails += ["/".join(folders[:count]) + "/" for count in range(1, len(folders) + 1)]
        tails += ["/".join([*folders, ".".join(stems[:count])]) + ".*" for count in range(1, len(stems))]
        yield from (f"**/{tail}" for tail in tails)
        if first == 0:
            yield from tails


def homes_for(name: str, existing: Iterable[str]) -> list[str]:
    """Where a new skill, command or subagent may be put. A path stands for itself, if nothing is there."""
    if "*" in name:
        return []
    if "/" in name.strip("/") or name.lower().endswith(_FILE_ENDINGS):
        path = name.removeprefix("./").rstrip("/")
        return [] if any(file.startswith(f"{path}/") for file in existing) else [path, f"{path}/"]
    bare = name.strip("/").rpartition(":")[2]
    return [f"**/skills/{bare}/", *(f"**/{folder}/{bare}.*" for folder in CALLABLE_FOLDERS)]
