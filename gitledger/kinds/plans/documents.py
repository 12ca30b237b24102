"""Typed access to a YAML or JSON document. Every complaint names the file and the line."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from gitledger.errors import BadInput
from gitledger.formats.config import parse_config
from gitledger.formats.limits import Config, ConfigError
from gitledger.formats.yaml import parse_yaml, yaml_tree
from gitledger.scan.secrets import mask_secrets
from gitledger.text import decode, with_unix_newlines

MAX_NAME = 300
_SEE_DOCS = "see docs/plans.md for the form"
_TRUTH = {
    "true": True,
    "yes": True,
    "y": True,
    "1": True,
    "false": False,
    "no": False,
    "n": False,
    "0": False,
}


@dataclass
class Origin:
    path: str
    text: str

    @cached_property
    def tree(self) -> Any:
        """The text parsed again for positions and spellings, which only errors and odd values need."""
        return yaml_tree(self.text)


class Value:
    """A part of a document, which knows where it stands."""

    __slots__ = ("data", "key", "origin", "parent")

    def __init__(
        self, data: Any, origin: Origin | None = None, parent: "Value | None" = None, key: str | int = ""
    ) -> None:
        self.data = data
        self.origin = origin
        self.parent = parent
        self.key = key

    def fields(self, keys: Sequence[str]) -> tuple[dict[str, "Value"], dict[str, "Value"]]:
        """A value for each of `keys`, however it is cased or joined, and the values under other keys."""
        if self.data is not None and not isinstance(self.data, dict):
            raise self._wrong_type("a set of `key: value` lines")
        known: dict[str, Value] = {}
        unknown: dict[str, Value] = {}
        spellings = _spellings(tuple(keys))
        for written, data in (self.data or {}).items():
            value = Value(data, self.origin, self, str(written))
            key = spellings.get(written) or spellings.get(_plain(str(written)))
            if key in known:
                raise value.error("duplicate-key", f"{key} is given twice", "remove one of them")
            (known if key else unknown)[key or str(written)] = value
        for key in keys:
            if key not in known:
                known[key] = Value(None, self.origin, self, key)
        return known, unknown

    def items(self) -> list["Value"]:
        """The elements of a list. A lone value is a list of one."""
        if not isinstance(self.data, list):
            return [] if self.data in (None, "") else [self]
        return [Value(data, self.origin, self, at) for at, data in enumerate(self.data) if data is not None]

    def text(self, required: bool = False) -> str:
        text = self.data.strip() if isinstance(self.data, str) else self._as_written()
        if required and not text:
            raise self.error("missing-field", f"{self._label()} is missing or empty", "fill it in")
        if not text.isascii() and text.encode(errors="replace").decode() != text:
            raise self.error("not-text", f"{self._label()} is not valid Unicode", "type it again as UTF-8")
        return text

    def name(self) -> str:
        name = self.text(required=True)
        if isinstance(self.data, dict) and not isinstance(self.key, str):
            raise self._wrong_type("a name")
        if len(name) > MAX_NAME or "\n" in name:
            raise self._wrong_type(f"one line of at most {MAX_NAME} characters")
        return name

    def names(self) -> list[str]:
        return [item.name() for item in self.items()]

    def flag(self) -> bool:
        truth = self.data if isinstance(self.data, bool) else _TRUTH.get(self.text().lower() or "false")
        if truth is None:
            raise self._wrong_type("true or false")
        return truth

    def count(self) -> int:
        digits = (self.text() or "0").removesuffix(".0").replace(",", "")
        if not (digits.isdecimal() and len(digits) < 10):
            raise self._wrong_type("a whole number")
        return int(digits)

    def error(self, code: str, message: str, fix: str) -> BadInput:
        return BadInput(code, self.where() + message, fix)

    def where(self) -> str:
        if self.origin is None:
            return ""
        _, line = self._place()
        return f"{self.origin.path}:{line}: " if line else f"{self.origin.path}: "

    def _as_written(self) -> str:
        """YAML takes `Deploy in stages: schema first` for a mapping, `1.10` for 1.1 and `on` for true."""
        if self.data is None:
            return ""
        if isinstance(self.data, dict) and len(self.data) == 1:
            ((key, rest),) = self.data.items()
            if not isinstance(rest, dict | list):
                return f"{key}: {Value(rest, self.origin, self, str(key)).text()}".strip()
        if not isinstance(self.data, int | float):
            raise self._wrong_type("text")
        node, _ = self._place()
        return str(node.value) if _is(node, "scalar") else json.dumps(self.data)

    def _place(self) -> tuple[Any, int]:
        """This value's node if it has one, and its line or else that of the nearest value around it."""
        if self.parent is None:
            tree = self.origin.tree if self.origin else None
            return tree, tree.start_mark.line + 1 if tree else 0
        around, line = self.parent._place()
        if _is(around, "sequence") and isinstance(self.key, int):
            return around.value[self.key], around.value[self.key].start_mark.line + 1
        for key, node in around.value if _is(around, "mapping") else ():
            if key.value == self.key:
                return node, key.start_mark.line + 1
        return None, line

    def _label(self) -> str:
        if self.parent is None:
            return "the document"
        return self.key if isinstance(self.key, str) else f"item {self.key + 1} of {self.parent._label()}"

    def _wrong_type(self, expected: str) -> BadInput:
        return self.error("bad-field", f"{self._label()} must be {expected}", _SEE_DOCS)


def parse_document(path: str, data: bytes) -> Value:
    """With no path, the document was made from flags, and an error names no line."""
    text = decode(data)
    if text is None:
        raise BadInput(
            "not-text",
            f"{path or 'the request'} is not UTF-8 or UTF-16 text",
            "save it as UTF-8 and try again",
        )
    text = with_unix_newlines(text)
    try:
        config = _parse(path, text)
    except ConfigError as error:
        place = f"{path}:{error.line}" if error.line else path
        raise BadInput(error.code, f"{place}: {mask_secrets(error.message)}", error.fix) from None
    if isinstance(config.data, list):
        raise BadInput("bad-field", f"{path}:1: expected one document of `key: value` lines", _SEE_DOCS)
    if config.duplicates:
        line = _line_of_repeat(Origin(path, text).tree)
        message = f"{path}{f':{line}' if line else ''}: the key '{config.duplicates[0]}' is given twice"
        raise BadInput("duplicate-key", message, "remove one of them")
    return Value(config.data, Origin(path, text) if path else None)


def _parse(path: str, text: str) -> Config:
    """JSON is not quite YAML: it allows tabs, and spells characters as surrogate pairs."""
    if path.lower().endswith(".json"):
        return parse_config(path, text)
    with suppress(ConfigError):
        if text.lstrip().startswith("{"):
            return parse_config("request.json", text)
    return parse_yaml(text)


def _is(node: Any, kind: str) -> bool:
    """Asked of the node itself, so that yaml is imported only where there is YAML to read."""
    return node is not None and node.id == kind


def _line_of_repeat(node: Any) -> int | None:
    children = node.value if _is(node, "sequence") else []
    if _is(node, "mapping"):
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                return int(key.start_mark.line) + 1
            seen.add(str(key.value))
        children = [value for _, value in node.value]
    return next(filter(None, map(_line_of_repeat, children)), None)


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


@cache
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {spelling: key for key in keys for spelling in (key, _plain(key))}
