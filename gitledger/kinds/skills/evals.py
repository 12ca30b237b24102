"""Eval results: reading them, and telling when a skill does worse on a newer model."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any

from gitledger.errors import BadInput
from gitledger.formats.json import load_json_at
from gitledger.formats.shapes import departures
from gitledger.kinds.skills import shapes

MAX_RESULT_BYTES = 1024 * 1024
_MAX_DEPTH = 24
_SPACE = re.compile(r"\s*")


def json_values(text: str, name: str) -> Iterator[tuple[str, Any]]:
    """Each value of a JSON or JSON Lines file, with where it starts. An array counts as its elements."""
    position, line = 0, 1
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            value, position = load_json_at(text, start)
            _check_storable(value, _MAX_DEPTH)
        except (ValueError, RecursionError) as error:
            cause = "nested too deeply" if isinstance(error, RecursionError) else error
            raise BadInput(
                "bad-json", f"{name}:{line} is not usable JSON: {cause}", "correct the file"
            ) from None
        yield from ((f"{name}:{line}", item) for item in (value if isinstance(value, list) else [value]))
        line += text.count("\n", start, position)


def read_results(text: str, name: str) -> list[dict[str, Any]]:
    results = [checked_result(value, where) for where, value in json_values(text, name)]
    if not results:
        raise BadInput("bad-eval", f"{name} is empty", f"give a {shapes.EVAL_SCHEMA} result as JSON")
    return results


def checked_result(value: Any, where: str) -> dict[str, Any]:
    if isinstance(value, dict) and isinstance(named := value.get("skill_hash"), str):
        value = value | {"skill_hash": "sha256:" + named.strip().lower().removeprefix("sha256:")}
    problems = list(islice(departures(value, shapes.EVAL), 5))
    if not problems and not value["matrix"]:
        problems = ["`matrix` names no model"]
    if not problems and len(json.dumps(value)) > MAX_RESULT_BYTES:
        problems = [
            f"it is over the limit of {MAX_RESULT_BYTES:,} bytes; keep transcripts behind `trace_ref`"
        ]
    if problems:
        raise BadInput(
            "bad-eval",
            f"{where} is not a {shapes.EVAL_SCHEMA} result: {'; '.join(problems)}",
            "correct it; `git chg skill hash DIR` prints the skill_hash",
        )
    return dict(value)


def regressions(results: Iterable[Mapping[str, Any]]) -> list[str]:
    """Why a content seems worse on a newer model. Give the oldest first: a later run replaces it."""
    latest: dict[tuple[str, str], tuple[Mapping[str, Any], Mapping[str, Any]]] = {}
    for result in results:
        latest |= {(result["cache_key"]["task"], row["model"]): (row, result) for row in result["matrix"]}
    families: dict[tuple[str, ...], list[Mapping[str, Any]]] = {}
    for (task, model), (row, _) in latest.items():
        families.setdefault((task, *re.findall(r"[a-z]+", model.lower())), []).append(row)
    reasons = [
        f"uplift falls from {_uplift(older)} to {_uplift(newer)}"
        for rows in families.values()
        for older, newer in pairwise(sorted(rows, key=_version))
        if _version(older) < _version(newer) and _is_worse(older, newer)
    ]
    if not reasons and any(result["verdict"] == shapes.DEGRADED for _, result in latest.values()):
        return [f"an eval's verdict is {shapes.DEGRADED}"]
    return list(dict.fromkeys(reasons))


def _uplift(row: Mapping[str, Any]) -> str:
    return f"{row['uplift']:+g} on {row['model']}"


def _version(row: Mapping[str, Any]) -> tuple[list[int], str]:
    """`sonnet-4-20250514` is older than `sonnet-4-5`: a date is no minor version."""
    model = row["model"][:200]
    date = re.search(r"20\d\d-?\d\d-?\d\d", model)
    numbers = re.findall(r"\d+", model.replace(date.group(), "") if date else model)
    return [int(number) for number in numbers], date.group().replace("-", "") if date else ""


def _is_worse(older: Mapping[str, Any], newer: Mapping[str, Any]) -> bool:
    """Less uplift is no harm where the model caught up and the score with the skill held."""
    if newer["uplift"] >= older["uplift"]:
        return False
    try:
        held = float(newer["with_skill"]["output"]) >= float(older["with_skill"]["output"])
    except ValueError:
        held = False
    return newer["uplift"] < 0 or not held


def _check_storable(value: Any, depth: int) -> None:
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(item, depth - 1)
    elif isinstance(value, str):
        value.encode()  # A lone surrogate raises a ValueError.
    elif isinstance(value, int | float) and not abs(value) < 2**53:
        raise ValueError("a number is too large")
