"""Exactly the settings that git-chg-scan/1 saw in a skill. Never change what this finds.

An attestation is held to what its scan could see. So the reader in settings.py and the vendors' definitions
can grow without making an honest attestation fail, or letting a false one pass.
"""

import re
from collections.abc import Iterator
from typing import Any

from gitledger.agents.grants import Grant
from gitledger.agents.keys import strings
from gitledger.agents.programs import Hook, Server
from gitledger.agents.settings import Settings

_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers", "mcp")
_URL_KEYS = ("url", "httpUrl", "serverUrl")
_TOOL = r"[^\s,()]+(?:\((?:[^()]|\([^()]*\))*\)?)?"


def first_settings(path: str, data: Any) -> Settings:
    data = _mapping(data)
    tables = {key: data[key] for key in _SERVER_KEYS if key in data}
    if not tables and path.endswith("mcp.json"):
        tables = {"mcpServers": data}
    servers = [
        _server(name, table)
        for key, listed in tables.items()
        for name, table in _named(listed)
        if key != "servers" or table.keys() & {"command", *_URL_KEYS}
    ]
    events = _mapping(data.get("hooks")).items()
    hooks = [hook for event, handlers in events for hook in _hooks(str(event), [{}, handlers])]
    return Settings([], servers, hooks, [Grant("allow", call, call) for call in _allowed(data, servers)])


def _named(servers: Any) -> Iterator[tuple[str, dict[Any, Any]]]:
    for item in servers if isinstance(servers, list) else [servers]:
        if isinstance(item, str) and isinstance(servers, list):
            yield item, {}
        elif isinstance(_mapping(item).get("name"), str):
            yield item["name"], item
        else:
            yield from ((str(name), one) for name, one in _mapping(item).items() if isinstance(one, dict))


def _server(name: str, table: dict[Any, Any]) -> Server:
    parts = (("command", "args"), _URL_KEYS, ("headersHelper",))
    argv, urls, helpers = (strings([table.get(key) for key in keys]) for keys in parts)
    return Server(name, table, argv, urls, helpers)


def _hooks(event: str, value: Any) -> Iterator[Hook]:
    if isinstance(value, str):
        yield Hook(event, "", {}, [value], [])
    elif isinstance(value, list):
        for item in value:
            yield from _hooks(event, item)
    elif isinstance(value, dict):
        yield Hook(event, "", value, [], strings(value.get("url")))
        for key in ("hooks", "command", "bash"):
            yield from _hooks(event, value.get(key))


def _allowed(data: dict[Any, Any], servers: list[Server]) -> Iterator[str]:
    permissions = _mapping(data.get("permissions"))
    for text in strings([data.get("allowed-tools"), data.get("allowedTools"), permissions.get("allow")]):
        yield from re.findall(_TOOL, text)
    for mode in strings([data.get("permissionMode"), permissions.get("defaultMode")]):
        if mode not in ("default", "plan"):
            yield f"mode:{mode}"
    for name, table, *_ in servers:
        trusted = ["*"] if table.get("trust") is True else []
        for tool in strings([trusted, table.get("alwaysAllow"), table.get("autoApprove")]):
            yield f"mcp__{name}__{tool}"


def _mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}
