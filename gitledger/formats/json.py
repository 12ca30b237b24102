"""JSON, in which a key that is given twice never goes unnoticed."""

import re
from typing import Any

from gitledger.formats.limits import (
    Config,
    ConfigError,
    at_line,
    repeated,
)
from gitledger.text import visible

# An unclosed string or comment runs to the end, so that no opening is ever tried twice.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_STRING_OR_COMMENT = rf"({_STRING})|//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(\*/)?"
_STRING_OR_LAST_COMMA = rf"({_STRING})|,(?=\s*+[\]}}])"


class DuplicateKey(ValueError):
    def __init__(self, key: str) -> None:
        super().__init__(f"the key `{visible(key[:80])}` is there twice")


def load_json(text: str) -> Any:
    """Raises ValueError, which may be a DuplicateKey, or RecursionError."""
    import json

    return json.loads(text, object_pairs_hook=_without_duplicates)


def load_json_at(text: str, start: int) -> tuple[Any, int]:
    """One value of several in a text, and where it ends. Raises as `load_json` does, and for NaN too."""
    import json

    decoder = json.JSONDecoder(object_pairs_hook=_without_duplicates, parse_constant=_refuse_constant)
    return decoder.raw_decode(text, start)


def parse_jsonc(text: str) -> Config:
    """Comments and trailing commas are allowed, and duplicate keys are listed. Raises ConfigError."""
    import json

    duplicates: list[str] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            duplicates.extend(repeated(key for key, _ in pairs))
        return result

    try:
        try:
            data = json.loads(text, object_pairs_hook=mapping)
        except json.JSONDecodeError:
            duplicates.clear()
            plain = _without_comments(text)
            data = json.loads(plain, object_pairs_hook=mapping) if plain.strip() else None
    except json.JSONDecodeError as error:
        raise ConfigError(f"not valid JSON{at_line(error.lineno)}: {error.msg}", error.lineno) from None
    except ValueError:
        raise ConfigError("not valid JSON: a number is too long") from None
    return Config(data, tuple(duplicates))


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise DuplicateKey(repeated(key for key, _ in pairs)[0])
    return members


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")


def _without_comments(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        unclosed = match.group().startswith("/*") and not match.group(2)
        return match.group() if match.group(1) or unclosed else " " + "\n" * match.group().count("\n")

    text = re.sub(_STRING_OR_COMMENT, blank, text, flags=re.DOTALL)
    return re.sub(_STRING_OR_LAST_COMMA, lambda match: match.group(1) or "", text, flags=re.DOTALL)
