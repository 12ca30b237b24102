"""A parsed config as a flat list of settings, and the patterns that name them.

A *key pattern* matches the end of a setting's dotted path, whatever the letter case, `_` and `-`.
`*` is any part of one key, `?` one character of it, and `**` any keys. A leading `/` is the top of the file.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

_WILDCARDS = {"**": ".*", "*": r"\w*", "?": r"\w"}


class Setting(NamedTuple):
    keys: tuple[str, ...]  # As written. Each item of a list has the list's keys.
    name: str  # Each key after a dot, in lower case and without `_` or `-`.
    value: Any  # A scalar.
    table: Any = None  # The mapping that has its last key.

    @property
    def dotted(self) -> str:
        return ".".join(self.keys)

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


def plain(key: object) -> str:
    return str(key).lower().replace("_", "").replace("-", "")


def is_one_of(key: object, names: Iterable[str]) -> bool:
    return plain(key) in plain_set(names)


def plain_set(names: Iterable[str]) -> frozenset[str]:
    return _plain_set(tuple(names))


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether one of the key patterns names the setting."""
    return bool(_at_end(tuple(patterns)).search(name))


def any_key(patterns: Iterable[str]) -> str:
    """A regular expression for these keys, with nothing said of what comes before or after."""
    return f"(?:{'|'.join(map(_as_regex, patterns)) or '(?!)'})"


def flattened(value: Any, keys: tuple[str, ...] = (), name: str = "", table: Any = None) -> Iterator[Setting]:
    if isinstance(value, dict):
        for key, item in value.items():
            short = str(key)[:200]
            yield from flattened(item, (*keys, short), f"{name[-200:]}.{plain(short)}", value)
    elif isinstance(value, list | tuple | set):
        for item in sorted(value, key=str) if isinstance(value, set) else value:
            yield from flattened(item, keys, name, table)
    else:
        yield Setting(keys, name, value, table)


def as_table(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def strings(value: Any) -> list[str]:
    """The texts among the values, at any depth."""
    return [setting.value for setting in flattened(value) if isinstance(setting.value, str)]


def tables_under(
    value: Any, names: frozenset[str], is_nested: bool = False
) -> Iterator[tuple[str, Any, bool]]:
    """Each of these plain keys at any depth, with its value and whether it is below the top."""
    if isinstance(value, dict):
        for key, item in value.items():
            if (name := plain(key)) in names:
                yield name, item, is_nested
            else:
                yield from tables_under(item, names, True)
    elif isinstance(value, list):
        for item in value:
            yield from tables_under(item, names, True)


@cache
def _plain_set(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(plain, names))


@cache
def _at_end(patterns: tuple[str, ...]) -> re.Pattern[str]:
    whole = any_key(pattern for pattern in patterns if not pattern.startswith(("*", "/")))
    ends = any_key(pattern[1:] for pattern in patterns if pattern.startswith("*"))
    from_top = any_key(pattern[1:] for pattern in patterns if pattern.startswith("/"))
    return re.compile(rf"(?:\.{whole}|{ends}|^\.{from_top})$")


def _as_regex(pattern: str) -> str:
    return "".join(
        _WILDCARDS.get(part) or re.escape(part) for part in re.split(r"(\*\*?|\?)", plain(pattern))
    )
