"""Where agents keep their plugins, commands, subagents and prompts, and what those are called."""

import re
from collections.abc import Container, Mapping
from functools import cache
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.paths import agent_name, is_among
from gitledger.agents.skill_format import ALLOWED_TOOLS, TOOLS

CALLABLE_FOLDERS = ("commands", "agents", "prompts", "workflows", "command", "agent")
# Files that give the agent a task, with the commands to run for it.
CALLED_FILES = (
    "SKILL.md",
    "*.agent.md",
    "*.prompt.md",
    *(f"{name}/{below}*.md" for name in ("commands", "command", "agents") for below in ("", "*/")),
)
# The first group of each is the plugin's folder.
PLUGIN_MANIFEST = re.compile(r"((?:.*/)?)\.[\w-]+-plugin/plugin\.json")
PLUGIN_PART = re.compile(r"((?:.*/)?plugins/[^/]+/)(?:skills|commands|agents|hooks)/")
_IN_CALLABLE_FOLDER = re.compile(
    rf"(?i)(?P<above>(?:.*/)?)(?P<folder>{'|'.join(CALLABLE_FOLDERS)})/(?P<name>.+?)"
    r"(?:\.(?:agent|prompt))?\.(?:md|toml)"
)
_PLUGIN_HOOKS = re.compile(r"(?:^|/)hooks/hooks[^/]*\.json$")
_DESCRIBED = re.compile(
    rf"\A(?:\xef\xbb\xbf)?---\s*\n(?:.*\n){{0,40}}?(?:description|{ALLOWED_TOOLS}|{TOOLS}):".encode()
)


class Callee(NamedTuple):
    role: str  # command, subagent or prompt.
    name: str
    aliases: list[str]


def callee(path: str, files: Mapping[str, bytes], plugins: Container[str]) -> Callee | None:
    """The command, subagent or prompt that this file is. `plugins` holds the folders of plugins."""
    if is_among(path, ["README.md", *known().instruction_files]):
        return None
    match = _IN_CALLABLE_FOLDER.fullmatch(path)
    if match and (agent_name(path) or _is_shipped(match, files, plugins)):
        role = "subagent" if match["folder"].lower().startswith("agent") else "command"
        return Callee(role, match["name"].rpartition("/")[2], [match["name"].replace("/", ":")])
    match = _prompt_file().fullmatch(path)
    return Callee("prompt", match[1], []) if match else None


def holds_settings(config_path: str) -> bool:
    return bool(agent_name(config_path) or _PLUGIN_HOOKS.search(config_path))


def _is_shipped(match: re.Match[str], files: Mapping[str, bytes], plugins: Container[str]) -> bool:
    """Outside a vendor's folder, `commands/` may as well hold a manual."""
    path, above = match[0], match["above"]
    if not path.endswith(".md") or match["folder"] == "workflows" or re.search(r"(?:^|/)docs?/", above):
        return False
    return above in plugins or _DESCRIBED.match(files[path][:8192]) is not None


@cache
def _prompt_file() -> re.Pattern[str]:
    return re.compile(rf"(?i)(?:.*/)?([^/]+)(?:{'|'.join(map(re.escape, known().prompt_endings))})")
