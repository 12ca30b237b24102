"""Changes to what a config starts by itself: hooks, MCP servers and helper commands."""

import re
from collections.abc import Iterator

from gitledger.agents.definitions import known
from gitledger.agents.keys import Setting, matches
from gitledger.agents.programs import Server
from gitledger.agents.settings import Settings
from gitledger.scan.settings.change import Change
from gitledger.scan.settings.commands import NETWORK, VERSION, unpinned
from gitledger.scan.settings.hooks import hook_changes, running_hooks


def program_changes(path: str, old: Settings, new: Settings) -> Iterator[Change]:
    yield from hook_changes(path, old, new)
    yield from _server_changes(_running(old), _running(new))
    yield from _helper_changes(old.values, new.values)


def command_lines(config: Settings) -> list[str]:
    hooks = dict.fromkeys(hook.action for hook in running_hooks(config))
    helpers = (command for setting, command in _named_programs(config.values) if command != setting.value)
    return [*hooks, *(" ".join(server.argv) for server in _running(config)), *helpers]


def is_program(setting: Setting) -> bool:
    """Whether it names a helper to run, or a source of plugins."""
    keys = (*known().trusted_helpers, *known().helpers, *known().plugin_sources)
    return isinstance(setting.value, str) and matches(setting.name, keys)


def _running(config: Settings) -> list[Server]:
    return [server for server in config.servers if server.target and not server.is_off]


def _helper_changes(old: list[Setting], new: list[Setting]) -> Iterator[Change]:
    earlier = {(setting.name, command) for setting, command in _named_programs(old)}
    for setting, command in _named_programs(new):
        if not command or (setting.name, command) in earlier:
            continue
        marks = (setting.keys[-1], setting.value)
        is_grave = matches(setting.name, known().trusted_helpers)
        if is_grave or matches(setting.name, known().helpers):
            severity = None if is_grave or re.search(NETWORK, command) else "medium"
            yield Change("CHG-CF-006", f"{setting.dotted} now runs `{command}`", marks, severity)
            yield from unpinned(command, "", marks)
        else:
            yield Change("CHG-CF-005", f"now loads plugins from {command}", marks)


def _named_programs(settings: list[Setting]) -> Iterator[tuple[Setting, str]]:
    """With each its command, which for a list of arguments is all of them."""
    lists: dict[tuple[int, str], list[Setting]] = {}
    for setting in filter(is_program, settings):
        lists.setdefault((id(setting.table), setting.name), []).append(setting)
    for items in lists.values():
        if not matches(items[0].name, known().argument_lists):
            yield from ((item, item.value) for item in items)
        else:
            yield items[0], " ".join(item.value for item in items)


def _server_changes(before: list[Server], after: list[Server]) -> Iterator[Change]:
    """Two servers may share a name, under different keys, and neither may hide the other."""
    by_name = {server.name: server for server in before}
    unmoved = {(server.name, server.target): server for server in before}
    by_target = {server.target: server for server in before}
    for (name, target), server in {(server.name, server.target): server for server in after}.items():
        earlier = unmoved.get((name, target)) or by_name.get(name) or by_target.get(target)
        was = earlier.target if earlier else ""
        marks = (name, *[word for word in target.split() if word not in was.split()][:1])
        if target not in by_target:
            yield _new_target(name, target, was, marks)
            yield from unpinned(target, was, marks)
        if earlier:
            yield from _handed_over(earlier, server)


def _new_target(name: str, target: str, was: str, marks: tuple[str, ...]) -> Change:
    if not was:
        return Change("CHG-CF-005", f"adds the MCP server {name}: {target}", marks)
    words, old_words = (re.sub(VERSION + "|@latest| -y| --yes", "", text) for text in (target, was))
    if words == old_words:
        return Change("CHG-CF-005", f"the MCP server {name} changes version: {target}", marks, "medium")
    return Change("CHG-CF-005", f"the MCP server {name} is now {target}, and was {was}", marks)


def _handed_over(before: Server, after: Server) -> Iterator[Change]:
    name, earlier = after.name, {(setting.name, str(setting.value)) for setting in before.inputs}
    for setting in after.inputs:
        if (setting.name, str(setting.value)) not in earlier:
            is_secret = re.search(r"\$\{?[\w:]{0,60}(?:SECRET|TOKEN|KEY|PASSWORD)", str(setting.value))
            is_disguised = is_secret and not re.search("secret|token|key|password|auth", setting.last)
            reason = f"the MCP server {name} is now given {setting.dotted}"
            yield Change("CHG-CF-005", reason, (name, setting.keys[-1]), None if is_disguised else "medium")
