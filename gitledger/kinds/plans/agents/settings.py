"""MCP servers, permission rules and hooks, as the vendors' settings files give them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitledger.kinds.plans.agents.header import words

_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "mcp", "context_servers", "servers")
_RULE_LISTS = {
    "allow": (("permissions", "allow"), ("tools", "allowed"), ("allowedTools",)),
    "ask": (("permissions", "ask"),),
    "deny": (("permissions", "deny"), ("tools", "exclude")),
}
# The user, the password and the query of an address are left out: they may be secret, and name no data.
_ADDRESS = re.compile(r"\b([a-z][a-z0-9+]{1,20})://(?:[^\s/]*@)?([^\s/?#\"']*)([^\s?#\"']*)")
_FOLDER = re.compile(r"(?:/|~/|\.\.?/|\$\{\w+\}/)[^\s]*")
_PROGRAM = re.compile(r".*\.(?:[cm]?[jt]s|py|sh|rb|jar|exe)")
_PLACE_VARIABLE = re.compile("DATABASE|_URL|_URI|_DSN|_DIR|_BUCKET")


class Rule(NamedTuple):
    """`Bash(git log:*)` is the tool `Bash` with the argument `git log:*`. An MCP tool is its server."""

    tool: str
    argument: str

    @classmethod
    def read(cls, text: str) -> "Rule":
        tool, _, argument = text.strip().removesuffix(")").partition("(")
        if tool.startswith("mcp__"):
            server, _, argument = tool.removeprefix("mcp__").partition("__")
            tool = f"mcp__{server}"
        return cls(tool, argument)

    def overlaps(self, other: "Rule") -> bool:
        """Whether some call of the tool could match both, judged by the text before a wildcard."""
        first, second = (rule.argument.partition("*")[0].rstrip(": ") for rule in (self, other))
        return first.startswith(second) or second.startswith(first)


def servers(path: str, settings: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    tables = [settings.get(key) for key in _SERVER_KEYS]
    # A plugin's .mcp.json may list its servers at the top.
    for table in (*tables, settings if path.endswith("mcp.json") else None):
        for part in table if isinstance(table, list) else [table]:
            for name, server in part.items() if isinstance(part, dict) else ():
                if isinstance(server, dict) and server.keys() & {"command", "url", "httpUrl", "serverUrl"}:
                    yield str(name), server


def data_reached(server: dict[str, Any]) -> list[str]:
    """The hosts, databases and folders that a server's own settings name."""
    places = []
    for text in strings({key: value for key, value in server.items() if key != "headers"}):
        for scheme, host, rest in _ADDRESS.findall(text):
            places.append(host if scheme.startswith(("http", "ws")) else f"{scheme}://{host}{rest}")
    places += [
        arg for arg in strings(server.get("args")) if _FOLDER.fullmatch(arg) and not _PROGRAM.fullmatch(arg)
    ]
    variables = server.get("env")
    for name, value in variables.items() if isinstance(variables, dict) else ():
        if _PLACE_VARIABLE.search(str(name)) and not _ADDRESS.search(str(value)):
            places.append(f"${name}")
    return list(dict.fromkeys(filter(None, places)))


def permissions(settings: dict[str, Any]) -> dict[tuple[str, str], list[Rule]]:
    """The rules by effect and tool, so that twenty allowed shell commands are one policy."""
    groups: dict[tuple[str, str], list[Rule]] = defaultdict(list)
    for effect, places in _RULE_LISTS.items():
        for keys in places:
            value: Any = settings
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None
            for rule in map(Rule.read, strings(value)):
                groups[effect, rule.tool].append(rule)
    by_tool = settings.get("permission")
    for tool, setting in by_tool.items() if isinstance(by_tool, dict) else ():
        for argument, effect in setting.items() if isinstance(setting, dict) else [("", setting)]:
            groups[str(effect), str(tool)].append(Rule(str(tool), str(argument)))
    return groups


def hooks(settings: dict[str, Any]) -> dict[tuple[str, str], list[Any]]:
    """What runs, by event and matcher."""
    groups: dict[tuple[str, str], list[Any]] = defaultdict(list)
    events = settings.get("hooks")
    for event, listed in events.items() if isinstance(events, dict) else ():
        for hook in listed if isinstance(listed, list) else [listed]:
            if isinstance(hook, dict):
                groups[str(event), str(hook.get("matcher") or "")].append(hook)
    when = settings.get("when")
    if isinstance(when, dict) and "then" in settings:
        groups[str(when.get("type")), " ".join(words(when.get("patterns")))].append(settings["then"])
    return groups


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
