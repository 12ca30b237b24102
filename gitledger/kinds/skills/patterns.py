"""When one path or tool grant includes another. In doubt it does not, so no addition is hidden."""

from fnmatch import fnmatchcase

from gitledger.agents.tools import MCP_PREFIX, SHELL
from gitledger.kinds.skills.capability import PATH_KINDS, UNKNOWN, Item, Kind


def wildcard_match(pattern: str, text: str) -> bool:
    """Only `*` is special."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))


def includes(wide: Item, narrow: Item) -> bool:
    if wide.kind != narrow.kind or UNKNOWN in wide.value or UNKNOWN in narrow.value:
        return False
    if wide.kind == Kind.GRANT:
        return _grant_includes(wide.value, narrow.value)
    return wide.kind in PATH_KINDS and _path_includes(wide.value, narrow.value)


def _grant_includes(wide: str, narrow: str) -> bool:
    wide_tool, _, wide_scope = wide.removesuffix(")").partition("(")
    narrow_tool, _, narrow_scope = narrow.removesuffix(")").partition("(")
    if wide_tool.startswith(MCP_PREFIX):
        return (
            narrow_tool.startswith(wide_tool.removesuffix("__*") + "__")
            and wide_tool.removesuffix("__*").count("__") == 1
        )
    if wide_tool != narrow_tool:
        return False
    if not wide_scope or (wide_tool == SHELL and wide_scope == "*"):
        return True
    if wide_tool != SHELL:
        return _path_includes(wide_scope.removeprefix("./"), narrow_scope.removeprefix("./"))
    chained = any(operator in narrow_scope for operator in ";&|`$><")
    return not chained and wildcard_match(wide_scope.replace(":*", " *"), narrow_scope.replace(":*", " *"))


def _path_includes(wide: str, narrow: str) -> bool:
    """As a shell expands it: no wildcard stands for a dot-file, a parent, the root or the home folder."""
    wide_parts, narrow_parts = wide.split("/"), narrow.split("/")
    if wide_parts[-1] == "**":
        wide_parts[-1:] = ["*"] * max(1, len(narrow_parts) - len(wide_parts) + 1)
    elif "**" in narrow_parts:
        return False
    return len(wide_parts) == len(narrow_parts) and all(
        pattern == part or (part[:1] not in ("", ".", "~") and wildcard_match(pattern, part))
        for pattern, part in zip(wide_parts, narrow_parts, strict=True)
    )
