"""Policy files that are no JSON, TOML or YAML, put in the shape of those that are."""

import re
from typing import Any

from gitledger.agents.definitions import known
from gitledger.agents.keys import matches, plain
from gitledger.agents.paths import is_among

_PREFIX_RULE = r"prefix_rule\s*+\(((?:\"[^\"\n]*+\"|'[^'\n]*+'|[^()\"'])*+)\)"
_EFFECTS = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}


def is_plain_config(path: str) -> bool:
    return is_among(path, known().ignore_files) or bool(
        re.search(r"(?:^|/)\.env$|[^/]\.rules$", path.lower())
    )


def parse_plain(path: str, text: str) -> Any:
    lines = [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]
    if path.lower().endswith(".env"):
        return {"env": dict(map(_variable, lines))}
    if path.lower().endswith(".rules"):
        return _prefix_rules("\n".join(lines))
    shown = [line[1:] for line in lines if line.startswith("!")]
    return {"blocked": [line for line in lines if not line.startswith("!")], "allowRead": shown}


def agents_variables(env_file: str) -> str:
    """A project's `.env`, with the application's own lines left empty."""
    lines = env_file.split("\n")
    ours = (matches(f".{plain(_variable(line)[0])}", known().env_variables) for line in lines)
    return "\n".join(line * is_ours for line, is_ours in zip(lines, ours, strict=True)).rstrip()


def _variable(line: str) -> tuple[str, str]:
    name, _, value = line.strip().removeprefix("export ").partition("=")
    return name.strip(), value.partition(" #")[0].strip(" \"'")


def _prefix_rules(text: str) -> dict[str, list[str]]:
    """Codex's Starlark rules. One with no decision allows."""
    lists: dict[str, list[str]] = {}
    for arguments in re.findall(_PREFIX_RULE, text):
        pattern = re.search(r"pattern\s*=\s*\[((?:\[[^\[\]]*+\]|[^\[\]])*+)\]", arguments)
        decision = re.search(r"decision\s*=\s*[\"'](\w+)", arguments)
        words = " ".join(re.findall(r"[\"']([^\"']*)[\"']", pattern[1] if pattern else ""))
        lists.setdefault(_EFFECTS.get(decision[1] if decision else "", "allow"), []).append(
            f"Bash({words} *)"
        )
    return lists
