"""Whether a JSON value has the fields that it should. Unknown fields are allowed everywhere.

Stored entries are judged by these rules, so what each accepts is permanent.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class Rule(NamedTuple):
    wanted: str
    holds: Callable[[Any], object]


# A dict is an object with those fields, optional where a name ends in `?`. A list is an array of one shape.
Shape = Rule | dict[str, Any] | list[Any]

TEXT = Rule("text", lambda value: isinstance(value, str))
FLAG = Rule("true or false", lambda value: isinstance(value, bool))
INTEGER = Rule("a whole number", lambda value: type(value) is int)


def one_of(*choices: str | None) -> Rule:
    return Rule(" or ".join("null" if one is None else one for one in choices), choices.__contains__)


def matching(pattern: re.Pattern[str], wanted: str) -> Rule:
    return Rule(wanted, lambda value: isinstance(value, str) and pattern.fullmatch(value))


def fits(value: Any, shape: Shape) -> bool:
    return next(_faults(value, shape), None) is None


def departures(value: Any, shape: Shape, where: str = "") -> Iterator[str]:
    """Each way in which `value` fails the shape, in words."""
    for path, fault in _faults(value, shape):
        name = (where + path).removeprefix(".")
        yield f"`{name}` {fault}" if name else f"the record {fault}"


def _faults(value: Any, shape: Shape) -> Iterator[tuple[str, str]]:
    if isinstance(shape, Rule):
        if not shape.holds(value):
            yield "", f"must be {shape.wanted}"
    elif isinstance(shape, list):
        if not isinstance(value, list):
            yield "", "must be an array"
            return
        for position, item in enumerate(value):
            for path, fault in _faults(item, shape[0]):
                yield f"[{position}]{path}", fault
    elif not isinstance(value, dict):
        yield "", "must be an object"
    else:
        for field, inner in shape.items():
            key = field.removesuffix("?")
            if key in value:
                for path, fault in _faults(value[key], inner):
                    yield f".{key}{path}", fault
            elif key == field:
                yield f".{key}", "is missing"
