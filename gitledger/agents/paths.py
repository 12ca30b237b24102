"""Which files steer which agent, and what kind of change an edit to one is."""

import re
from collections.abc import Iterable
from functools import cache

from gitledger.agents.definitions import known, vendors

# The file that an example is taken to be in, where it names none.
EXAMPLE_FILE = "CLAUDE.md"
_OUR_RULES = r"^(?:\.chg/)?(?:ledger/policy\.toml|keys/(?:allowed_signers|ed25519\.pub))$"
_HOOK_SCRIPT = r"(?:^|/)hooks/(?:.*/)?[^/.]+$"


def default_govern() -> list[str]:
    return list(known().paths)


def change_type(path: str, in_skill: bool = False) -> str:
    """The change/1.0 type of an edit to `path`. `in_skill`: a folder above it holds a SKILL.md."""
    path = path.lower()
    if re.search(_OUR_RULES, path) or is_among(path, known().policy_files):
        return "policy_change"
    if in_skill or is_among(path, ["SKILL.md", *known().skill_folders]):
        return "skill_update"
    is_config = is_among(path, known().config_files) or re.search(_HOOK_SCRIPT, path)
    return "config_change" if is_config and not is_among(path, known().prompt_folders) else "prompt_edit"


def is_among(path: str, patterns: Iterable[str]) -> bool:
    """Whether the file is named by one of the patterns, or lies in a folder that is."""
    return bool(_any_of(tuple(patterns)).search(path.lower()))


def agent_name(path: str) -> str | None:
    """The agent that reads `path`, or None. A vendor's folder outranks the name of a file in it."""
    match = _agent_pattern().search(path)
    return list(vendors().values())[match.lastindex - 1].name if match and match.lastindex else None


@cache
def _agent_pattern() -> re.Pattern[str]:
    groups = "|".join(f"({_as_regex(vendor.paths, '(?:/|$)')})" for vendor in vendors().values())
    return re.compile(f"(?:^|/)(?:{groups})", re.IGNORECASE)


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"(?:^|/)(?:{_as_regex(map(str.lower, patterns), '$')})")


def _as_regex(patterns: Iterable[str], after_name: str) -> str:
    bodies = (re.escape(pattern.removeprefix("**/")).replace(r"\*", "[^/]*") for pattern in patterns)
    return "|".join(body if body.endswith("/") else body + after_name for body in bodies) or "(?!)"
