"""Adding to someone's Markdown, JSON or TOML, leaving their text, comments and layout as they are."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from gitledger.errors import BadInput
from gitledger.formats.config import parse_config
from gitledger.formats.limits import ConfigError

BEGIN, END = "<!-- git-chg: begin -->", "<!-- git-chg: end -->"
JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/|[{}\[\]:]', re.DOTALL)


def with_block(path: str, text: str, block: str, header: str = "") -> str:
    """The block goes at the end, or in place of an earlier one."""
    marked = f"{BEGIN}\n{block}{END}"
    if BEGIN not in text and END not in text:
        start = text if text.strip() else header
        return f"{start}{_gap_after(start)}{marked}\n"
    if (text.count(BEGIN), text.count(END)) != (1, 1) or text.index(END) < text.index(BEGIN):
        raise _unusable(path, f"it does not have one `{BEGIN}` and then one `{END}`")
    return text.partition(BEGIN)[0] + marked + text.partition(END)[2]


def with_json_member(path: str, text: str, keys: Sequence[str], value: object) -> str:
    """A member of that name is somebody's choice, and stays."""
    depth, _ = follow(path, text, keys)
    return text if depth == len(keys) else _with_nested(text, keys, depth, value)


def with_json_item(path: str, text: str, keys: Sequence[str], value: object, known_by: str) -> str:
    depth, found = follow(path, text, keys)
    if depth < len(keys):
        return _with_nested(text, keys, depth, [value])
    if not isinstance(found, list):
        raise _unusable(path, f"`{'.'.join(keys)}` is not a list")
    return text if known_by in json.dumps(found) else _insert(text, keys, value)


def with_toml_table(path: str, text: str, keys: Sequence[str], value: dict[str, Any]) -> str:
    import tomlkit

    if follow(path, text, keys)[0] == len(keys):
        return text
    appended = f"{text}{_gap_after(text)}[{'.'.join(keys)}]\n{tomlkit.dumps(value)}"
    with suppress(ConfigError):
        parse_config(path, appended)
        return appended
    document = toml_document(path, text)  # An inline table cannot be added to from outside.
    table = reduce(lambda outer, key: outer.setdefault(key, {}), keys[:-1], document)
    table[keys[-1]] = value
    return tomlkit.dumps(document)


def toml_document(path: str, text: str) -> Any:
    """The library that keeps the layout does not take everything that `follow` does."""
    import tomlkit

    try:
        return tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise _unusable(path, str(error)) from None


def _gap_after(text: str) -> str:
    return "" if not text else "\n" if text.endswith("\n") else "\n\n"


def follow(path: str, text: str, keys: Sequence[str]) -> tuple[int, object]:
    """How many of the keys lead somewhere, and what is there."""
    try:
        config = parse_config(path, text) if text.strip() else None
    except ConfigError as error:
        raise _unusable(path, error.message) from None
    if config and set(keys).intersection(config.duplicates):
        raise _unusable(path, "it has the same key twice")
    found = config.data if config else {}
    for depth, key in enumerate(keys):
        if not isinstance(found, dict):
            raise _unusable(
                path, f"`{'.'.join(keys[:depth])}` is not an object" if depth else "it is no object"
            )
        if key not in found:
            return depth, found
        found = found[key]
    return len(keys), found


def _with_nested(text: str, keys: Sequence[str], depth: int, value: object) -> str:
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    return _insert(text if text.strip() else "{}\n", keys[:depth], value, name=keys[depth])


def _insert(text: str, keys: Sequence[str], value: object, name: str | None = None) -> str:
    """As the first member, so that no line of theirs needs a comma added."""
    at = next(end for path, end in _openings(text) if path == list(keys))
    unit = indented[1] if (indented := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    margin = "\n" + unit * len(keys)
    member = (f"{json.dumps(name)}: " if name else "") + json.dumps(value, indent=unit)
    member = ("\n" + member).replace("\n", margin + unit)
    if comment := re.match(r"[ \t]*//.*", text[at:]):
        at += comment.end()
    rest = text[at:]
    if _is_empty(rest):
        return text[:at] + member + ("" if rest.lstrip(" \t").startswith("\n") else margin) + rest
    return f"{text[:at]}{member},{rest}"


def _is_empty(rest: str) -> bool:
    return re.match(r"(?:[\s,]|//[^\n]*+|(?>/\*.*?\*/))*+[}\]]", rest, re.DOTALL) is not None


def _openings(text: str) -> Iterator[tuple[list[str | None], int]]:
    """Each object and list: the keys that lead to it, and the place after its bracket."""
    path: list[str | None] = []
    string, key = "", None
    for token in JSON_TOKEN.finditer(text):
        if token[0].startswith('"'):
            string, key = token[0], None
        elif token[0] == ":":
            key = json.loads(string)
        elif token[0] in "{[":
            path.append(key)
            key = None
            yield path[1:], token.end()
        elif token[0] in "}]":
            path.pop()
            key = None


def _unusable(path: str, reason: str) -> BadInput:
    return BadInput("bad-agent-file", f"cannot edit {path}: {reason}", "mend the file, and run this again")
