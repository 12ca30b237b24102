"""Hooks, MCP servers, pre-approved tools and package scripts, in frontmatter or a config file."""

import re
from collections.abc import Iterator
from typing import Any

from gitledger.formats.config import parse_config
from gitledger.formats.limits import ConfigError
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place
from gitledger.kinds.skills.readers.programs import note_package
from gitledger.kinds.skills.readers.shell import read_argv, read_shell

_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers", "mcp")
_SERVER_URLS = ("url", "httpUrl", "serverUrl")
_INSTALL_SCRIPTS = frozenset({"preinstall", "install", "postinstall", "prepare"})
_VARIABLE = re.compile(r"\$\{?(?:env:)?([A-Z][A-Z0-9_]*)")
_GRANT = re.compile(r"[^\s,()]+(?:\((?:[^()]|\([^()]*\))*\)?)?")
_MAX_LOOKUPS = 2000


def grants(value: Any) -> list[str]:
    """The tools of `allowed-tools`, whether they are parted by spaces or commas or given as a list."""
    return [grant for text in _strings(value) for grant in _GRANT.findall(text)]


def read_config_text(start: Place, name: str, text: str) -> bool:
    """False if it does not parse, or gives a key twice, so that another reader might take the other value."""
    try:
        config = parse_config(name, text)
    except ConfigError:
        return False
    if isinstance(config.data, dict):
        reader = ConfigReader(start, text)
        reader.read(config.data)
        if name.rpartition("/")[2] == "package.json":
            reader.read_package(config.data)
        elif name.endswith("mcp.json") and not config.data.keys() & set(_SERVER_KEYS):
            reader.read({"mcpServers": config.data})
    return not config.duplicates


class ConfigReader:
    def __init__(self, start: Place, text: str) -> None:
        self._start, self._text = start, text
        self._lookups = 0

    def read(self, data: dict[Any, Any]) -> None:
        for key in _SERVER_KEYS:
            for name, server in _named(data.get(key)):
                if key.startswith("mcp") or server.keys() & {"command", *_SERVER_URLS}:
                    self._server(name, server)
        for event, handlers in _mapping(data.get("hooks")).items():
            self._at(str(event)).note(Kind.HOOK, str(event))
            self._handlers(handlers)
        permissions = _mapping(data.get("permissions"))
        for allowed in (data.get("allowed-tools"), data.get("allowedTools"), permissions.get("allow")):
            for grant in grants(allowed):
                self._at(grant).note(Kind.GRANT, grant)
        for mode in _strings([data.get("permissionMode"), permissions.get("defaultMode")]):
            if mode not in ("default", "plan"):
                self._at(mode).note(Kind.GRANT, f"mode:{mode}")

    def read_frontmatter(self, data: dict[Any, Any]) -> None:
        self.read(data)
        if data.get("context") == "fork":
            self._at("context").note(Kind.SPAWNS)
            for agent in _strings(data.get("agent")):
                self._at(agent).note(Kind.SUBAGENT, agent)

    def read_package(self, data: dict[Any, Any]) -> None:
        for name, script in _mapping(data.get("scripts")).items():
            at = self._at(f'"{name}"')
            if name in _INSTALL_SCRIPTS:
                at.note(Kind.HOOK, f"npm {name}")
            self._shell(at, str(script))
        for key in ("dependencies", "devDependencies", "optionalDependencies"):
            for name, version in _mapping(data.get(key)).items():
                elsewhere = re.search("[:/]", str(version))  # An alias, URL or repository, not a version.
                note_package(self._at(f'"{name}"'), f"{name}@{version}" if elsewhere else str(name))

    def _server(self, name: str, server: dict[Any, Any]) -> None:
        at = self._at(name)
        at.note(Kind.MCP, name)
        argv = list(_strings([server.get("command"), server.get("args")]))
        if argv:
            words = [*argv[0].split(), *argv[1:]]
            read_argv(self._at(argv[0]), words)
        for url in _strings([server.get(key) for key in _SERVER_URLS]):
            self._at(url).note(Kind.VIA, "mcp")
            self._at(url).host(re.sub(r"\$\{[^}]*\}", UNKNOWN, url))
        for helper in _strings(server.get("headersHelper")):
            self._shell(self._at(helper), helper)
        for text in _strings(server):
            for variable in _VARIABLE.findall(text):
                self._at(variable).variable(variable)
        for setting in _strings(server.get("env")):
            if URL.match(setting):
                self._at(setting).host(setting)
        trusted = ["*"] if server.get("trust") is True else []
        for tool in _strings([trusted, server.get("alwaysAllow"), server.get("autoApprove")]):
            at.note(Kind.GRANT, f"mcp__{name}__{tool}")

    def _handlers(self, value: Any) -> None:
        if isinstance(value, str):
            self._shell(self._at(value), value)
        elif isinstance(value, list):
            for item in value:
                self._handlers(item)
        elif isinstance(value, dict):
            for key in ("hooks", "command", "bash"):
                self._handlers(value.get(key))
            for url in _strings(value.get("url")):
                self._at(url).note(Kind.VIA, "hook")
                self._at(url).host(url)
            if value.get("type") == "agent":
                self._at("agent").note(Kind.SPAWNS)

    def _shell(self, at: Place, command: str) -> None:
        if not read_shell(at, command):
            at.note(Kind.COMMAND, UNKNOWN)

    def _at(self, value: str) -> Place:
        """The line that spells `value`, as far as it reads the same escaped or not. Parsers keep no lines."""
        self._lookups += 1
        if self._lookups > _MAX_LOOKUPS:
            return self._start
        plain = max(re.split(r"[\\\"'\n]", value[:200]), key=len)
        spellings = (f'"{value}"', f"{value}:", value, plain)
        position = next((found for text in spellings if (found := self._text.find(text)) >= 0), 0)
        return self._start.below(self._text.count("\n", 0, position))


def _mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _named(servers: Any) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Servers come as a mapping, or in frontmatter as a list of names and one-server mappings."""
    for item in servers if isinstance(servers, list) else [servers]:
        if isinstance(item, str) and isinstance(servers, list):
            yield item, {}
        elif isinstance(_mapping(item).get("name"), str):
            yield item["name"], item
        else:
            yield from (
                (str(name), server) for name, server in _mapping(item).items() if isinstance(server, dict)
            )


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
