"""What a config starts by itself: MCP servers and hooks.

A *guess* is one that has the right shape, in a place where no vendor is known to put it.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitledger.agents import tools
from gitledger.agents.definitions import known
from gitledger.agents.keys import (
    Setting,
    any_key,
    as_list,
    as_table,
    flattened,
    is_one_of,
    matches,
    plain,
    plain_set,
    strings,
    tables_under,
)

Table = Mapping[Any, Any]
_TRANSPORTS = ("http", "sse", "stdio")


class Server(NamedTuple):
    name: str
    table: Table  # As written.
    argv: list[str]
    urls: list[str]
    helpers: list[str]  # Commands that fetch its credentials.
    is_guess: bool = False

    @property
    def target(self) -> str:
        """What it runs or connects to. Empty for a server that is only named here."""
        return " ".join([*self.argv, *self.urls]).strip()

    @property
    def is_off(self) -> bool:
        return self.table.get("disabled") is True or self.table.get("enabled") is False

    @property
    def variables(self) -> Any:
        return self.table.get("env")

    @property
    def inputs(self) -> list[Setting]:
        """The variables, headers and folder that it is handed."""
        handed = re.compile(rf"\.{any_key(known().server_inputs)}\b")
        return [setting for setting in flattened(self.table) if handed.match(setting.name)]


class Hook(NamedTuple):
    """One handler of an event. A group of handlers, or an event with none, is a hook with no action."""

    event: str
    matcher: str
    table: Table  # As written. Empty where the handler is a bare text.
    commands: list[str]  # One for each shell that it has a command for.
    urls: list[str]
    is_off: bool = False
    is_guess: bool = False

    @property
    def action(self) -> str:
        """Its command, address, prompt or tool."""
        if self.table.get("type") == "mcp_tool":
            return tools.mcp_tool(str(self.table.get("server")), str(self.table.get("tool")))
        action = " ".join(_argv(self.table)) or " ".join(self.urls) or self.table.get("prompt") or ""
        return str(action).strip()

    @property
    def conditions(self) -> frozenset[str]:
        """Whatever, beside the matcher, narrows the calls that it can stop."""
        keys = ("if", "async", "asyncRewake", "once")
        return frozenset(f"{key} {self.table[key]}" for key in keys if self.table.get(key))

    @property
    def fails_closed(self) -> bool:
        return self.table.get("failClosed") is True or self.table.get("onFailure") == "block"

    @property
    def timeout(self) -> float | None:
        given = (self.table.get(key) for key in ("timeout", "timeoutSec", "timeout_ms"))
        return next((value for value in given if isinstance(value, int | float)), None)

    @property
    def starts_agent(self) -> bool:
        return self.table.get("type") == "agent"


def can_block(event: str) -> bool:
    guards, notices = (tuple(plain_set(names)) for names in (known().guard_events, known().notice_events))
    return plain(event).startswith(guards) and not plain(event).startswith(notices)


def servers_in(data: Any, is_server_file: bool) -> Iterator[Server]:
    tables = list(tables_under(data, plain_set(known().servers)))
    if is_server_file or not tables:
        at_top = _servers_at_top(data, is_server_file)
        yield from (server for server in at_top if server.target or (is_server_file and not tables))
    for key, table, is_nested in tables:
        for server in _servers_of(table):
            # Any program may have `servers`, so there a name alone is not enough.
            if server.target or "mcp" in key:
                yield server._replace(is_guess=is_nested)


def hooks_in(data: Any) -> Iterator[Hook]:
    for _, table, is_nested in tables_under(data, plain_set(known().hooks)):
        for event, handlers in as_table(table).items():
            found = list(_handlers(str(event), "", handlers)) or [Hook(str(event), "", {}, [], [])]
            yield from (hook._replace(is_guess=is_nested) for hook in found)
    for form in known().hook_forms:
        listed = _at(data, form["within"]) if "within" in form else [data]
        for one in as_list(listed):
            if isinstance(handler := _at(one, form["handler"]), dict):
                event, matcher = (" ".join(strings(_at(one, form[part]))) for part in ("event", "matcher"))
                hooks = _handlers(event or form["handler"], matcher, handler, one.get("enabled") is False)
                yield from (hook._replace(is_guess=not event) for hook in hooks)


def _servers_at_top(data: Any, is_server_file: bool) -> Iterator[Server]:
    """A plugin's file of servers may list them with no key above."""
    if isinstance(data, list):
        named = (item for item in data if isinstance(item, dict) and isinstance(item.get("name"), str))
        found = [_server(item["name"], item) for item in named]
    else:
        found = [
            _server(str(name), member)
            for name, member in as_table(data).items()
            if isinstance(member, dict)
            and not is_one_of(name, known().servers)
            and (is_server_file or _looks_like_server(name, member))
        ]
    return (server._replace(is_guess=not is_server_file) for server in found)


def _looks_like_server(name: object, table: Table) -> bool:
    has_the_shape = "args" in table or table.get("type") in _TRANSPORTS
    is_handler = any(name == form["handler"] for form in known().hook_forms)
    return has_the_shape and not is_handler and not matches(f".{plain(name)}.command", known().helpers)


def _servers_of(table: Any) -> Iterator[Server]:
    """Servers come as a mapping, or as a list of names, of mappings, or of servers with a `name`."""
    is_list = isinstance(table, list)
    for item in table if is_list else [table]:
        if isinstance(item, str) and is_list:
            yield _server(item, {})
        elif isinstance(item, dict):
            if is_named := isinstance(item.get("name"), str):
                yield _server(item["name"], item)
            if not (is_named and is_list):
                yield from (server for server in _members(item) if server.target or not is_named)


def _members(table: Table) -> Iterator[Server]:
    for name, member in table.items():
        if isinstance(member, dict):
            server, is_group = _server(str(name), member), is_one_of(name, known().servers)
            if server.target or not is_group:
                yield server
            if is_group:  # As in `mcp.servers`.
                yield from _members(member)


def _server(name: str, table: Table) -> Server:
    helpers = [value for key, value in table.items() if matches(f".{plain(key)}", known().trusted_helpers)]
    return Server(name, table, _argv(table), _urls(table), strings(helpers))


def _handlers(event: str, matcher: str, value: Any, is_off: bool = False) -> Iterator[Hook]:
    if isinstance(value, str):
        yield Hook(event, matcher, {}, [value], [], is_off)
    elif isinstance(value, list):
        for item in value:
            yield from _handlers(event, matcher, item, is_off)
    elif isinstance(value, dict):
        matcher, is_off = str(value.get("matcher") or matcher), is_off or value.get("enabled") is False
        programs = (words for key in known().command_keys if (words := words_of(value.get(key))))
        commands = [" ".join([*words, *words_of(value.get("args"))]) for words in programs]
        yield Hook(event, matcher, value, commands, _urls(value), is_off)
        yield from _handlers(event, matcher, value.get("hooks"), is_off)


def _argv(table: Table) -> list[str]:
    """The command and its arguments, whichever of them are lists."""
    return words_of([table.get(key) for key in (*known().command_keys, "args")])


def words_of(value: Any) -> list[str]:
    return [str(setting.value) for setting in flattened(value) if setting.value is not None]


def _urls(table: Table) -> list[str]:
    return strings([url for key in known().url_keys if not isinstance(url := table.get(key), dict)])


def _at(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        value = as_table(value).get(key)
    return value
