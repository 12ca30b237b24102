"""Hooks, MCP servers, pre-approved tools and package scripts, in frontmatter or a config file."""

import re
from typing import Any

from gitledger.agents.first_reader import first_settings
from gitledger.agents.keys import strings
from gitledger.agents.paths import agent_name
from gitledger.agents.programs import Hook, Server
from gitledger.agents.settings import settings
from gitledger.agents.skill_format import forked_agents
from gitledger.formats.config import parse_config
from gitledger.formats.limits import ConfigError
from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place
from gitledger.kinds.skills.readers.programs import note_package
from gitledger.kinds.skills.readers.shell import read_argv, read_shell

_INSTALL_SCRIPTS = frozenset({"preinstall", "install", "postinstall", "prepare"})
_VARIABLE = re.compile(r"\$\{?(?:env:)?([A-Z][A-Z0-9_]*)")
_MAX_LOOKUPS = 2000
_NAMED_AS_SETTINGS = r"(?i)(?:mcp|hooks?|settings|plugin|package|config)[^/]*$"


def is_named_as_settings(path: str) -> bool:
    return bool(re.search(_NAMED_AS_SETTINGS, path))


def read_config_text(start: Place, name: str, text: str) -> bool:
    """False if it does not parse, or gives a key twice, so that another reader might take the other value."""
    try:
        config = parse_config(name, text)
    except ConfigError:
        return False
    reader = ConfigReader(start, text)
    # In examples and data, an `allow` key or a nested `servers` is mostly some other program's.
    reader.read(name, config.data, with_guesses=is_named_as_settings(name) or bool(agent_name(name)))
    if name.rpartition("/")[2] == "package.json":
        reader.read_package(_mapping(config.data))
    return not config.duplicates


class ConfigReader:
    def __init__(self, start: Place, text: str) -> None:
        self._start, self._text = start, text
        self._lookups = 0

    def read(self, name: str, data: Any, *, with_guesses: bool) -> None:
        found = (first_settings if self._start.book.as_first_scan else settings)(name, data)
        for server in found.servers:
            if with_guesses or not server.is_guess:
                self._server(server)
        for hook in found.hooks:
            if with_guesses or not hook.is_guess:
                self._hook(hook)
        for grant in found.grants:
            if grant.effect == "allow" and grant.call and (with_guesses or not grant.is_guess):
                self._at(grant.text).note(Kind.GRANT, grant.call)

    def read_frontmatter(self, data: dict[Any, Any]) -> None:
        self.read("", data, with_guesses=True)
        if (agents := forked_agents(data)) is not None:
            self._at("context").note(Kind.SPAWNS)
            for agent in agents:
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

    def _server(self, server: Server) -> None:
        self._at(server.name).note(Kind.MCP, server.name)
        if argv := server.argv:
            read_argv(self._at(argv[0]), [*argv[0].split(), *argv[1:]])
        for url in server.urls:
            self._at(url).note(Kind.VIA, "mcp")
            self._at(url).host(re.sub(r"\$\{[^}]*\}", UNKNOWN, url))
        for helper in server.helpers:
            self._shell(self._at(helper), helper)
        for text in strings(server.table):
            for variable in _VARIABLE.findall(text):
                self._at(variable).variable(variable)
        for setting in strings(server.variables):
            if URL.match(setting):
                self._at(setting).host(setting)

    def _hook(self, hook: Hook) -> None:
        self._at(hook.event).note(Kind.HOOK, hook.event)
        for command in hook.commands:
            self._shell(self._at(command), command)
        for url in hook.urls:
            self._at(url).note(Kind.VIA, "hook")
            self._at(url).host(url)
        if hook.starts_agent:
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
