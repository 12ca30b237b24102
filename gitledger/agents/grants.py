"""What a config allows, asks about or denies, whichever form its vendor writes that in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from gitledger.agents import tools
from gitledger.agents.definitions import conventions, known
from gitledger.agents.keys import Setting, any_key, is_one_of, matches, plain
from gitledger.agents.programs import Server

EFFECTS = ("allow", "ask", "deny")
_APPROVES = ("approve", "approverequest", "approveresponse")
_ONLY_SAYS_EFFECT = r"\.(?:allow|deny|ask|(?:dis)?allowed(?:tools)?)$"


class Subject(Enum):
    TOOL = auto()
    UNASKED_TOOL = auto()
    COMMAND = auto()
    UNSANDBOXED_COMMAND = auto()
    PATH = auto()
    HOST = auto()
    SWITCH = auto()  # A mode, or trust in a whole server.


class Grant(NamedTuple):
    effect: str  # allow, ask or deny.
    call: str  # In the one spelling of tools.py, such as `Bash(git log*)` or `mcp__db__query`.
    text: str  # As written.
    key: str = ""  # The last key above it.
    scope: str = ""  # The list that it is in, without the word for its effect.
    subject: Subject = Subject.TOOL
    is_guess: bool = False  # No vendor is known to have this list.
    is_ordered: bool = False  # A later rule of its scope outranks it.


class _List(NamedTuple):
    effect: str
    scope: str
    is_guess: bool


def grants_in(settings: Sequence[Setting], servers: Sequence[Server]) -> Iterator[Grant]:
    owners = defaultdict(list)
    for server in servers:
        owners[id(server.table)].append(server.name)
    for setting in settings:
        if _may_grant(setting.name):
            yield from _stated_by(setting, owners.get(id(setting.table), []))


def is_permission(setting: Setting) -> bool:
    """Whether it is an item of a list or a table of permissions. A mode is not."""
    stated = _stated_by(setting, []) if _may_grant(setting.name) else ()
    return any(grant.subject is not Subject.SWITCH for grant in stated)


def effect_of(name: str) -> str:
    """The effect of the list with this name. It is empty for any other setting."""
    return found.effect if (found := _list_named(name)) else ""


def _stated_by(setting: Setting, servers: list[str]) -> Iterator[Grant]:
    keys, name, value, _ = setting
    if value in EFFECTS and re.search(_in_effect_table(), name):
        yield _from_effect_table(keys, value)
    elif isinstance(value, bool):
        rule = keys[:-1] if setting.last in _APPROVES else keys
        if len(rule) > 1 and matches(f".{plain(rule[-2])}", known().approval_tables):
            yield _from_approval_table(plain(".".join(rule[:-1])), rule[-1], value)
        elif value and is_one_of(keys[-1], known().trust_keys):
            for server in servers:
                yield Grant("allow", tools.mcp_tool(server, "*"), server, keys[-1], subject=Subject.SWITCH)
    elif isinstance(value, str):
        if listed := _list_named(name):
            for text in tools.split_tools(value) if name.endswith("tools") else [value]:
                yield from _from_list(listed, keys[-1], text, servers)
        elif matches(name, known().modes) and value not in known().asking_modes:
            yield Grant("allow", f"mode:{value}", value, keys[-1], subject=Subject.SWITCH)


def _from_list(listed: _List, key: str, text: str, servers: list[str]) -> Iterator[Grant]:
    subject = _subject_of(listed.scope)
    if subject is Subject.COMMAND:
        calls = [f"{tools.SHELL}({text.replace('.*', '*').rstrip('*')}*)"]
    elif subject in (Subject.TOOL, Subject.UNASKED_TOOL):
        calls = [tools.mcp_tool(server, text) for server in servers] or [text]
    else:
        calls = [f"{key}({text})"]
    return (Grant(listed.effect, call, text, key, listed.scope, subject, listed.is_guess) for call in calls)


def _from_effect_table(keys: tuple[str, ...], effect: str) -> Grant:
    """OpenCode's `permission.bash."git *" = "allow"`."""
    at = next((at for at, key in enumerate(keys) if is_one_of(key, known().effect_tables)), 0)
    tool, pattern = [*keys[at + 1 :], "*", "*"][:2]
    text, scope = tool if pattern == "*" else f"{tool}({pattern})", ".".join(keys[:at])
    return Grant(effect, text, text, keys[-1], scope, is_ordered=True)


def _from_approval_table(name: str, key: str, approves: bool) -> Grant:
    """VS Code's `"chat.tools.terminal.autoApprove": {"git": true}`, or `{"git": {"approve": true}}`."""
    tool = tools.SHELL if "terminal" in name else tools.FETCH if "urls" in name else tools.EDIT
    pattern = "*" if re.fullmatch(r"/\^?\.[*+]\$?/\w*", key) else key + "*" * (tool == tools.SHELL)
    return Grant("allow" if approves else "ask", f"{tool}({pattern})", f"{tool}({pattern})", key)


@lru_cache(maxsize=1024)
def _list_named(name: str) -> _List | None:
    for effect in ("allow", "deny", "ask"):
        if matches(name, patterns := getattr(known(), effect)):
            by_vendors = [pattern for pattern in patterns if pattern not in getattr(conventions(), effect)]
            return _List(effect, re.sub(_ONLY_SAYS_EFFECT, "", name), not matches(name, by_vendors))
    return None


@lru_cache(maxsize=1024)
def _subject_of(scope: str) -> Subject:
    lists = {
        Subject.UNSANDBOXED_COMMAND: known().lists_outside_sandbox,
        Subject.COMMAND: known().lists_of_commands,
        Subject.PATH: known().lists_of_paths,
        Subject.HOST: known().lists_of_hosts,
        Subject.UNASKED_TOOL: known().lists_of_unasked_tools,
    }
    return next((subject for subject, patterns in lists.items() if matches(scope, patterns)), Subject.TOOL)


@lru_cache(maxsize=1024)
def _may_grant(name: str) -> bool:
    """A skill may hold megabytes of data, which this passes over at little cost."""
    return matches(name, _granting_keys())


@cache
def _granting_keys() -> tuple[str, ...]:
    every = known()
    tables = [
        f"{table}{below}" for table in (*every.effect_tables, *every.approval_tables) for below in ("", ".**")
    ]
    return (*every.allow, *every.ask, *every.deny, *every.modes, *every.trust_keys, *tables)


@cache
def _in_effect_table() -> str:
    return rf"\.{any_key(known().effect_tables)}(?:\.|$)"
