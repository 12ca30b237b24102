"""What the parsers share: the limits on their input, and how they report it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gitledger.errors import BadInput

MAX_CONFIG_CHARACTERS = 2 * 1024 * 1024
MAX_DEPTH = 64
MAX_VALUES = 200_000


class TooComplex(Exception):
    """Code that nests further, or takes a parser longer, than any honest script does."""


class ConfigError(BadInput):
    """The text does not parse, or is past a limit. `line` counts from 1, where the parser gives one."""

    def __init__(self, message: str, line: int | None = None, code: str = "bad-config") -> None:
        super().__init__(code, message, "correct the file and try again")
        self.line = line


class Config(NamedTuple):
    data: Any
    duplicates: tuple[str, ...] = ()  # Keys given twice in one mapping. The last value is the one kept.


def check_bounds(data: Any) -> None:
    level, count = [data], 0
    for _ in range(MAX_DEPTH + 1):
        containers = (value for value in level if isinstance(value, dict | list))
        level = [
            item for value in containers for item in (value.values() if isinstance(value, dict) else value)
        ]
        count += len(level)
        if count > MAX_VALUES:
            raise past_limit(f"more than {MAX_VALUES:,} values")
        if not level:
            return
    raise past_limit(f"nested more than {MAX_DEPTH} deep")


def repeated(keys: Iterable[str]) -> list[str]:
    seen: dict[str, bool] = {}
    for key in keys:
        seen[key] = key in seen
    return [key for key, again in seen.items() if again]


def within_size(text: str) -> str:
    if len(text) > MAX_CONFIG_CHARACTERS:
        raise past_limit(f"more than {MAX_CONFIG_CHARACTERS:,} characters")
    return text.removeprefix("\ufeff")


def past_limit(what: str) -> ConfigError:
    return ConfigError(f"past the limits for a config: {what}", code="config-too-large")


def at_line(line: int | None) -> str:
    return f" at line {line}" if line else ""
