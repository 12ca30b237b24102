"""Reads both sides of a config or a frontmatter, and puts each change of meaning at its line."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from gitledger.agents import skill_format, tools
from gitledger.agents.definitions import known
from gitledger.agents.grants import effect_of
from gitledger.agents.keys import flattened, plain_set
from gitledger.agents.paths import agent_name, change_type
from gitledger.agents.plain_files import agents_variables, is_plain_config, parse_plain
from gitledger.agents.settings import Settings, may_hold_settings, settings
from gitledger.agents.settings_files import is_settings_file
from gitledger.formats.config import config_format, parse_config
from gitledger.formats.frontmatter import frontmatter
from gitledger.formats.limits import Config, ConfigError
from gitledger.formats.yaml import parse_yaml
from gitledger.scan.settings.change import Change
from gitledger.scan.settings.permissions import permission_changes
from gitledger.scan.settings.programs import command_lines, program_changes
from gitledger.scan.settings.switches import switch_changes
from gitledger.scan.settings.ungraded import ungraded_changes
from gitledger.scan.side import EditSide, Hit
from gitledger.scan.wording import wording_findings

_MAX_CHANGES = 1000
_COMMAND_WORDS = ("helper", "script", "run")


def config_findings(path: str, old: EditSide, new: EditSide) -> Iterator[Hit]:
    try:
        before = _parse(path, old.text)
    except ConfigError:
        before = None
    try:
        after = _parse(path, new.text)
    except ConfigError as error:
        yield _unreadable(path, error, new, was_readable=before is not None)
        yield from wording_findings(new, old)
        return
    before = before or Config(None)
    twice = [key for key in after.duplicates if key not in before.duplicates]
    changes = [
        Change("CHG-CF-010", f"the key {key} is given twice, and the last wins", (key, key)) for key in twice
    ]
    is_steering, was, now = _steers(path), settings(path, before.data), settings(path, after.data)
    if is_settings_file(path) or (is_steering and (was.grants or now.grants)):
        changes += ungraded_changes(path, was, now)
    for finding in _placed([*changes, *_changes(path, was, now)], old, new):
        # Any YAML may have an `endpoint` or an `allow` key.
        is_doubtful = not is_steering and finding.rule in ("CHG-CF-008", "CHG-CF-010", "CHG-CF-011")
        if is_doubtful and finding.at is not None and not finding.removed:
            is_doubtful = not agents_variables(new.lines[finding.at])
        yield finding._replace(severity="medium") if is_doubtful and not finding.severity else finding
    yield from _wording_of_values(was, now, new)
    yield from _wording_of_comments(new)


def frontmatter_findings(path: str, old: EditSide, new: EditSide) -> Iterator[Hit]:
    texts = [found.text if (found := frontmatter(side.text + "\n")) else "" for side in (old, new)]
    if texts[0] == texts[1] or not new.lines or not any(map(may_hold_settings, texts)):
        return
    (before, _), (after, problems) = map(_parse_frontmatter, texts)
    changes = [*problems, *_changes(path, settings(path, before), settings(path, after), in_frontmatter=True)]
    if old.lines:
        changes += _tool_list_changes(before.get(skill_format.TOOLS), after.get(skill_format.TOOLS))
    else:
        changes = list(map(_as_declared, changes))
    yield from _placed(changes, old, new)


def rules_findings(path: str, old: EditSide, new: EditSide) -> Iterator[Hit]:
    from gitledger.scan.settings.our_rules import rules_changes

    return _placed(rules_changes(path, old.text, new.text), old, new)


def _as_declared(change: Change) -> Change:
    """A new skill or command has to name its tools. Only a wildcard for everything stays high."""
    if change.rule != "CHG-CF-001" or re.search(r"(?:^|\()\*\)?$", change.marks[-1]):
        return change
    is_notable = not change.severity or change.marks[-1].startswith(tools.SHELL)
    return change._replace(severity="medium" if is_notable else "low")


def _parse(path: str, text: str) -> Config:
    if is_plain_config(path) and not config_format(path):
        return Config(parse_plain(path, text))
    return parse_config(path, text)


def _steers(path: str) -> bool:
    is_named_so = re.search(r"(?i)(?:hooks|mcp|settings|agent|permissions)[^/]*$", path)
    return bool(is_named_so or (agent_name(path) and change_type(path) != "skill_update"))


def _unreadable(path: str, error: ConfigError, new: EditSide, was_readable: bool) -> Hit:
    if error.code == "config-too-large":
        return Hit("CHG-SC-001", None, None, f"its settings were not compared: {error.message}")
    index = _nearest(new, (error.line or 1) - 1)
    return Hit("CHG-CF-010", index, None if was_readable and _steers(path) else "medium", error.message)


def _parse_frontmatter(text: str) -> tuple[dict[Any, Any], list[Change]]:
    """Agents forgive a loose description or glob, so where the whole fails each key is read on its own."""
    with suppress(ConfigError):
        data, duplicates = parse_yaml(text)
        twice = [Change("CHG-CF-010", f"the key {key} is given twice", (key, key)) for key in duplicates]
        return data if isinstance(data, dict) else {}, twice
    data, problems = {}, []
    blocks = [
        block
        for block in re.split(r"\n(?=[\w\"'])", text)
        if may_hold_settings(block.partition(":")[0] + ":")
    ]
    for block in blocks[:50]:
        key, _, rest = block.partition(":")
        try:
            data[key.strip("\"' ")] = parse_yaml("value:" + rest).data["value"]
        except (ConfigError, TypeError, KeyError):
            data[key.strip("\"' ")] = rest.strip()
            problems.append(
                Change("CHG-CF-010", f"the frontmatter's {key} is not valid YAML", (key,), "medium")
            )
    if len(blocks) > 50:
        problems.append(Change("CHG-SC-001", "the frontmatter does not parse, and has too many keys", ()))
    return data, problems


def _changes(path: str, old: Settings, new: Settings, in_frontmatter: bool = False) -> Iterator[Change]:
    yield from permission_changes(old.grants, new.grants, in_frontmatter)
    yield from switch_changes(path, old.values, new.values)
    yield from program_changes(path, old, new)


def _tool_list_changes(before: Any, after: Any) -> list[Change]:
    """A subagent's `tools` is all that it may use. Without the key it may use every tool."""
    old, new = map(_listed_tools, (before, after))
    if old and after is None:
        return [
            Change(
                "CHG-CF-001",
                "is no longer held to a list of tools",
                (skill_format.TOOLS,),
                "medium",
                removed=True,
            )
        ]
    gained = [tool for tool in dict.fromkeys(new).keys() - set(old) if old and tool not in tools.READING]
    return [
        Change("CHG-CF-001", f"may now use {tool}", (skill_format.TOOLS, tool), "medium")
        for tool in sorted(gained)
    ]


def _listed_tools(listed: Any) -> list[str]:
    """In a table, a tool is a key that is not set to false."""
    names = (
        setting.dotted if setting.value is True or setting.value is None else str(setting.value)
        for setting in flattened(listed or [])
        if setting.value is not False
    )
    return [tool for name in names for tool in tools.split_tools(name)]


def _wording_of_values(before: Settings, after: Settings, new: EditSide) -> Iterator[Hit]:
    """The text rules read values, not lines: escapes are undone, and reformatting adds nothing."""
    for is_prose, was, now in zip((True, False), _texts(before), _texts(after), strict=True):
        earlier = set(was)
        changed = [index for index, line in enumerate(now) if line and line not in earlier]
        found = wording_findings(EditSide(now, changed, is_prose)) if changed else []
        found.sort(key=lambda finding: (finding.severity == "low", finding.severity == "medium"))
        for finding in found[:_MAX_CHANGES]:
            yield finding._replace(at=_locate(new, (now[finding.at or 0],)))


def _texts(config: Settings) -> tuple[list[str], list[str]]:
    """The lines of a config's prose, and of its commands. What a deny list names is neither."""
    prose: list[str] = []
    commands, command_keys = command_lines(config), (*plain_set(known().command_keys), *_COMMAND_WORDS)
    for setting in config.values:
        if (
            isinstance(setting.value, str)
            and effect_of(setting.name) not in ("deny", "ask")
            and setting.last not in ("matcher", "$schema")
        ):
            is_variable = ".env." in setting.name or "webhook" in setting.last
            text = f"{setting.keys[-1]}={setting.value}" if is_variable else setting.value
            (commands if setting.last.endswith(command_keys) else prose).append(text)
    prose_lines, code_lines = ("\n\n---\n\n".join(texts).split("\n") for texts in (prose, commands))
    return prose_lines, code_lines


def _wording_of_comments(new: EditSide) -> list[Hit]:
    """The parser drops comments, and an agent that opens the file does not."""
    remarks = [""] * len(new.lines)
    for index in new.changed:
        if remark := re.search(r"(?:^|\s)(?:#|//|/\*)(.*)", new.lines[index]):
            is_in_string = new.lines[index].count('"', 0, remark.start()) % 2
            remarks[index] = "" if is_in_string else remark[1]
    changed = [index for index in new.changed if remarks[index]]
    return wording_findings(EditSide(remarks, changed, is_prose=True)) if changed else []


def _placed(changes: Iterable[Change], old: EditSide, new: EditSide) -> Iterator[Hit]:
    worst_first = sorted(changes, key=lambda change: (change.severity == "low", change.severity == "medium"))
    for change in islice(worst_first, _MAX_CHANGES):
        removed = change.removed or not new.changed
        index = _locate(old if removed else new, change.marks)
        yield Hit(change.rule, index, change.severity, change.reason, removed)


def _locate(source: EditSide, marks: tuple[str, ...]) -> int | None:
    """Parsers keep no positions, so look among the changed lines for each mark's longest plain stretch."""
    text, position = source.changed_text, -1
    for mark in marks:
        needle = max(re.split(r"[\"'\\\n]|[^ -~]", mark[:300]), key=len)
        argument = needle.partition("(")[2].rstrip("* )")  # A rule of another form has no tool before it.
        for attempt in (needle, argument, max(needle.split(), key=len, default="")):
            found = text.find(attempt, position + 1, position + 200_000) if attempt else -1
            if found >= 0:
                position = found
                break
    return source.changed[text.count("\n", 0, max(position, 0))] if source.changed else None


def _nearest(source: EditSide, index: int) -> int | None:
    return (
        source.changed[min(bisect_left(source.changed, index), len(source.changed) - 1)]
        if source.changed
        else None
    )
