"""The one reader of agents' settings, in a config file or in front matter."""

import re
from typing import Any, NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.grants import Grant, effect_of, grants_in
from gitledger.agents.keys import Setting, flattened, is_one_of, plain
from gitledger.agents.programs import Hook, Server, hooks_in, servers_in
from gitledger.agents.rule_forms import in_usual_form

_TELLING_WORD = r"(?i)tools|hooks|permission|mcp|approv|sandbox|invocation|\\[xu]"
_KEY = r"""(?<![\w-])([\w-]++)["']?[ \t]*+:"""


class Settings(NamedTuple):
    values: list[Setting]
    servers: list[Server]
    hooks: list[Hook]
    grants: list[Grant]


def settings(path: str, data: Any) -> Settings:
    """`data` is what was parsed, of any shape."""
    data = in_usual_form(path, data)
    values = list(flattened(data))
    servers = list(servers_in(data, is_server_file(path)))
    return Settings(values, servers, list(hooks_in(data)), list(grants_in(values, servers)))


def is_server_file(path: str) -> bool:
    return path.endswith(tuple(known().server_files))


def may_hold_settings(yaml: str) -> bool:
    """Whether front matter is worth parsing. Most has only a name and a description."""
    tables = (*known().servers, *known().hooks)
    keys = set(re.findall(_KEY, yaml))
    return bool(re.search(_TELLING_WORD, yaml)) or any(
        is_one_of(key, tables) or effect_of(f".{plain(key)}") for key in keys
    )
