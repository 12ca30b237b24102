"""The schemas of a manifest, an eval result and a published line. Unknown fields are allowed everywhere."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

CONTENT_HASH = re.compile(r"sha256:[0-9a-f]{64}")
DIGEST = re.compile(r"exact:[0-9a-f]{64}")
EVAL_SCHEMA = "skillproof-eval/1"
DEGRADED = "SKILL_DEGRADED_ON_NEWER_MODEL"


class Rule(NamedTuple):
    wanted: str
    holds: Callable[[Any], object]


# A dict is an object with those fields, optional where a name ends in `?`. A list is an array of one shape.
Shape = Rule | dict[str, Any] | list[Any]


def one_of(*choices: str) -> Rule:
    return Rule(" or ".join(choices), lambda value: isinstance(value, str) and value in choices)


def matching(pattern: re.Pattern[str], wanted: str) -> Rule:
    return Rule(wanted, lambda value: isinstance(value, str) and pattern.fullmatch(value))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53


TEXT = Rule("text", lambda value: isinstance(value, str))
HASH = matching(CONTENT_HASH, "sha256: and 64 hex digits")
EXACT = matching(DIGEST, "exact: and 64 hex digits")
TIME = matching(re.compile(r"[0-9]{4}-(?:0[1-9]|1[0-2])-[0-9]{2}T[0-9:.+Z-]{5,30}"), "an ISO 8601 time")
_SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
_NUMBER = Rule("a number", _is_number)
_AMOUNT = Rule("a number, not negative", lambda value: _is_number(value) and value >= 0)
_RUN = {
    "output": Rule("text or a number", lambda value: isinstance(value, str) or _is_number(value)),
    "cost": _AMOUNT,
    "time": _AMOUNT,
}

MANIFEST: Shape = {
    "schema": one_of("skillproof/1"),
    "skill": {"name": TEXT, "version": TEXT, "source": TEXT, "content_hash": HASH},
    "capabilities": {
        "network": {"outbound_domains": [TEXT], "via": [TEXT]},
        "exec": {"shell": _SWITCH, "interpreters": [TEXT]},
        "filesystem": {"reads": [TEXT], "writes": [TEXT]},
        "secrets": {"env_vars": [TEXT]},
        "agents": {"spawns_subagents": _SWITCH, "subagent_types": [TEXT]},
        "mcp": {"servers": [TEXT]},
        "hygiene?": {"unicode_issues": _AMOUNT, "external_urls": [TEXT], "prompt_injection?": [TEXT]},
    },
    "declared": {"frontmatter": {}},
    "scan_version": TEXT,
    "undeclared_findings": Rule("an array", lambda value: isinstance(value, list)),
}
PUBLISHED_ATTESTATION: Shape = {
    "schema": one_of("skillproof/1"),
    "manifest": MANIFEST,
    "signer?": {},
    "timestamp": TIME,
}
EVAL: Shape = {
    "schema": one_of(EVAL_SCHEMA),
    "skill_hash": HASH,
    "skill_version": TEXT,
    "matrix": [{"model": TEXT, "baseline": _RUN, "with_skill": _RUN, "uplift": _NUMBER}],
    "verdict": one_of("OK", DEGRADED, "IMPROVED", "INCONCLUSIVE"),
    "cost_usd": _AMOUNT,
    "runs": _AMOUNT,
    "tasks": _AMOUNT,
    "cache_key": {"hash": TEXT, "task": TEXT, "model": TEXT, "judge": TEXT, "n": _AMOUNT},
    "task_provenance": one_of("author", "generated"),
    "judge_agreement_rate": _AMOUNT,
    "trace_ref": TEXT,
}


def departures(value: Any, shape: Shape, where: str = "") -> Iterator[str]:
    """Each way in which `value` fails the shape, in words."""
    name = f"`{where}`" if where else "the record"
    if isinstance(shape, Rule):
        if not shape.holds(value):
            yield f"{name} must be {shape.wanted}"
    elif isinstance(shape, list):
        if not isinstance(value, list):
            yield f"{name} must be an array"
            return
        for position, item in enumerate(value):
            yield from departures(item, shape[0], f"{where}[{position}]")
    elif not isinstance(value, dict):
        yield f"{name} must be an object"
    else:
        for field, inner in shape.items():
            key = field.removesuffix("?")
            path = f"{where}.{key}" if where else key
            if key in value:
                yield from departures(value[key], inner, path)
            elif key == field:
                yield f"`{path}` is missing"
