"""Where a plan lets a new file go."""

from collections.abc import Iterable

from gitledger.agents.layout import CALLABLE_FOLDERS

_FILE_ENDINGS = (".md", ".mdc", ".json", ".toml", ".yaml", ".yml")


def homes_for(name: str, existing: Iterable[str]) -> list[str]:
    """Where a new skill, command or subagent may be put. A path stands for itself, if nothing is there."""
    if "*" in name:
        return []
    if "/" in name.strip("/") or name.lower().endswith(_FILE_ENDINGS):
        path = name.removeprefix("./").rstrip("/")
        return [] if any(file.startswith(f"{path}/") for file in existing) else [path, f"{path}/"]
    bare = name.strip("/").rpartition(":")[2]
    return [f"**/skills/{bare}/", *(f"**/{folder}/{bare}.*" for folder in CALLABLE_FOLDERS)]
