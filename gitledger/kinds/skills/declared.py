"""Whether the frontmatter owns up to a capability."""

import re
from collections.abc import Iterable
from typing import Any

from gitledger.agents.skill_format import allowed_tools
from gitledger.agents.tools import FETCH, READING, SHELL, SPAWNING, WRITING, mcp_tool
from gitledger.kinds.skills.capability import PATH_KINDS, Evidence, Item, Kind
from gitledger.kinds.skills.patterns import wildcard_match

_TOOLS: dict[str, tuple[str, ...]] = {
    Kind.READ: READING,
    Kind.WRITE: WRITING,
    Kind.SPAWNS: SPAWNING,
    Kind.SUBAGENT: SPAWNING,
}
_EXECUTION = (Kind.SHELL, Kind.INTERPRETER, Kind.COMMAND, Kind.PACKAGE, Kind.EVALUATES)
_NETWORK = (Kind.DOMAIN, Kind.VIA)
_ONLINE = re.compile(r"(?i)(?<!\bno )(?<!without )\b(?:internet|network)\b")


class Declarations:
    def __init__(self, fields: dict[Any, Any], path: str, last_line: int) -> None:
        self._path, self._last_line = path, last_line
        self._scopes: dict[str, list[str]] = {}
        for grant in allowed_tools(fields)[:200]:
            tool, _, scope = grant.partition("(")
            self._scopes.setdefault(tool, []).append(scope.removesuffix(")") or "*")
        notes = f"{fields.get('compatibility', '')} {fields.get('metadata', '')}"
        self._online = bool(_ONLINE.search(str(fields.get("compatibility", ""))))
        self._words = set(re.findall(r"[\w.-]*\w", notes))

    def cover(self, item: Item, evidence: Iterable[Evidence]) -> bool:
        return self._names(item) or all(self._covers_use(item, use) for use in evidence)

    def _names(self, item: Item) -> bool:
        kind, value = item
        if kind in (Kind.INJECTION, Kind.HIDDEN, Kind.OPAQUE):
            return False
        if value in self._words or (kind in _NETWORK and self._online):
            return True
        if kind == Kind.DOMAIN:
            return self._allows(FETCH, f"domain:{value}")
        if kind == Kind.MCP:
            return any(f"{tool}__".startswith(mcp_tool(value, "")) for tool in self._scopes)
        if item == (Kind.VIA, "instruction"):
            return FETCH in self._scopes
        if kind == Kind.SHELL:
            return SHELL in self._scopes
        tools = _TOOLS.get(kind, ())
        return any(self._allows(tool, value) if value else tool in self._scopes for tool in tools)

    def _covers_use(self, item: Item, use: Evidence) -> bool:
        if use.path == self._path and use.line <= self._last_line:
            return item.kind not in (Kind.INJECTION, Kind.HIDDEN)
        if item.kind in _NETWORK:
            # A blanket `Bash` permits the network, but tells a reader nothing about it.
            return any(_runs(scope, use.command) for scope in self._scopes.get(SHELL, []) if scope != "*")
        if item.kind == Kind.INTERPRETER and not use.command:
            names = (item.value.rstrip("3"), "uv", use.path)
            scopes = self._scopes.get(SHELL, [])
            return any(scope == "*" or any(name in scope for name in names) for scope in scopes)
        if item.kind in _EXECUTION or (item.kind in PATH_KINDS and use.command):
            return any(_runs(scope, use.command) for scope in self._scopes.get(SHELL, []))
        return False

    def _allows(self, tool: str, value: str) -> bool:
        return any(wildcard_match(scope.removeprefix("./"), value) for scope in self._scopes.get(tool, []))


def _runs(scope: str, command: str) -> bool:
    return wildcard_match(scope.replace(":*", " *"), command + " ") or scope == command
