"""JSON, JSONC, TOML and YAML, read safely and within limits. Values are plain dicts, lists and scalars."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from gitledger.errors import BadInput

MAX_CONFIG_CHARACTERS = 2 * 1024 * 1024
MAX_DEPTH = 64
MAX_VALUES = 200_000
_FORMATS = {"json": "json", "jsonc": "json", "hook": "json", "toml": "toml", "yaml": "yaml", "yml": "yaml"}
# An unclosed string or comment runs to the end, so that no opening is ever tried twice.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_STRING_OR_COMMENT = rf"({_STRING})|//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(\*/)?"
_STRING_OR_LAST_COMMA = rf"({_STRING})|,(?=\s*+[\]}}])"
_TOML_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_DEEP_TOML_KEY = rf"(?m)(?:^|[{{,])[ \t\[]*+(?:{_TOML_KEY_PART}){{{MAX_DEPTH}}}"


class ConfigError(BadInput):
    """The text does not parse, or is past a limit. `line` counts from 1, where the parser gives one."""

    def __init__(self, message: str, line: int | None = None, code: str = "bad-config") -> None:
        super().__init__(code, message, "correct the file and try again")
        self.line = line


class Config(NamedTuple):
    data: Any
    duplicates: tuple[str, ...] = ()  # Keys given twice in one mapping. The last value is the one kept.


def config_format(path: str) -> str | None:
    """`json`, `toml` or `yaml`, by the file's name; None for a file that is no config."""
    name = path.rpartition("/")[2].lower()
    return "yaml" if name == ".roomodes" else _FORMATS.get(name.rpartition(".")[2]) if "." in name else None


def parse_config(path: str, text: str) -> Config:
    """Raises ConfigError. JSON may have comments and trailing commas; an empty file holds None."""
    kind = config_format(path)
    if kind is None:
        raise ConfigError(f"{path} is not named as a JSON, TOML or YAML file")
    if kind == "yaml":
        return parse_yaml(text)
    text = _within_size(text)
    try:
        config = _parse_json(text) if kind == "json" else _parse_toml(text)
    except RecursionError:
        raise _past_limit(f"nested more than {MAX_DEPTH} deep") from None
    _check_bounds(config.data)
    return config


def load_yaml(text: str) -> Any:
    """The value of one YAML document. Raises ConfigError, also for a duplicate key."""
    config = parse_yaml(text)
    if config.duplicates:
        raise ConfigError(f"the key '{config.duplicates[0]}' is given twice", code="duplicate-key")
    return config.data


def parse_yaml(text: str) -> Config:
    """Several documents give a list. Dates stay text, and no tag ever builds an object."""
    import yaml

    text = _within_size(text)
    duplicates: list[str] = []
    try:
        _check_yaml_events(yaml.parse(text, _yaml_loader()))
        loader = _yaml_loader()(text)
        documents = []
        while loader.check_node():
            node = loader.get_node()
            duplicates += _duplicate_yaml_keys(node)
            documents.append(loader.construct_document(node))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise ConfigError(f"not valid YAML{_at(line)}: {error.problem}", line) from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        # PyYAML lets the last five through for a scalar that does not fit its tag.
        raise ConfigError(f"not valid YAML: {str(error).partition(chr(10))[0]}") from None
    data = documents if len(documents) > 1 else documents[0] if documents else None
    _check_bounds(data)
    return Config(data, tuple(duplicates))


@cache
def _yaml_loader() -> Any:
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("timestamp", "value"):
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", loader.construct_yaml_str)
    loader.add_constructor("tag:yaml.org,2002:int", _construct_int)
    return loader


def _construct_int(loader: Any, node: Any) -> int | str:
    """Base-60 integers take quadratic time, and `12:30` never means one."""
    text = str(node.value)
    return text if ":" in text or len(text) > 100 else int(loader.construct_yaml_int(node))


def _check_yaml_events(events: Iterable[Any]) -> None:
    """Bounds depth and size, aliases expanded, before anything recurses or is built."""
    sizes: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in events:
        kind = type(event).__name__
        if kind == "AliasEvent":
            if any(anchor == event.anchor for anchor, _ in open_nodes):
                raise _past_limit("an alias that contains itself")
            total += sizes.get(event.anchor, 1)
        elif kind == "ScalarEvent":
            sizes[event.anchor] = 1 + len(event.value) // 64
            total += sizes[event.anchor]
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            open_nodes.append((event.anchor, total))
            total += 1
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            anchor, start = open_nodes.pop()
            sizes[anchor or ""] = total - start
        if len(open_nodes) > MAX_DEPTH:
            raise _past_limit(f"nested more than {MAX_DEPTH} deep")
        if total > MAX_VALUES:
            raise _past_limit(f"more than {MAX_VALUES:,} values, aliases expanded")


def _duplicate_yaml_keys(root: Any) -> list[str]:
    duplicates, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.id == "sequence":
            pending += node.value
        elif node.id == "mapping":
            duplicates += _repeated(
                key.value for key, _ in node.value if key.id == "scalar" and key.value != "<<"
            )
            pending += [value for _, value in node.value]
    return duplicates


def _parse_json(text: str) -> Config:
    import json

    duplicates: list[str] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            duplicates.extend(_repeated(key for key, _ in pairs))
        return result

    try:
        try:
            data = json.loads(text, object_pairs_hook=mapping)
        except json.JSONDecodeError:
            duplicates.clear()
            plain = _without_comments(text)
            data = json.loads(plain, object_pairs_hook=mapping) if plain.strip() else None
    except json.JSONDecodeError as error:
        raise ConfigError(f"not valid JSON{_at(error.lineno)}: {error.msg}", error.lineno) from None
    except ValueError:
        raise ConfigError("not valid JSON: a number is too long") from None
    return Config(data, tuple(duplicates))


def _without_comments(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        unclosed = match.group().startswith("/*") and not match.group(2)
        return match.group() if match.group(1) or unclosed else " " + "\n" * match.group().count("\n")

    text = re.sub(_STRING_OR_COMMENT, blank, text, flags=re.DOTALL)
    return re.sub(_STRING_OR_LAST_COMMA, lambda match: match.group(1) or "", text, flags=re.DOTALL)


def _parse_toml(text: str) -> Config:
    import tomllib

    # tomllib takes quadratic time over the parts of one dotted key.
    if re.search(_DEEP_TOML_KEY, text):
        raise _past_limit(f"nested more than {MAX_DEPTH} deep")
    try:
        return Config(tomllib.loads(text))
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise ConfigError(f"not valid TOML: {error}", int(line.group(1)) if line else None) from None


def _check_bounds(data: Any) -> None:
    level, count = [data], 0
    for _ in range(MAX_DEPTH + 1):
        containers = (value for value in level if isinstance(value, dict | list))
        level = [
            item for value in containers for item in (value.values() if isinstance(value, dict) else value)
        ]
        count += len(level)
        if count > MAX_VALUES:
            raise _past_limit(f"more than {MAX_VALUES:,} values")
        if not level:
            return
    raise _past_limit(f"nested more than {MAX_DEPTH} deep")


def _repeated(keys: Iterable[str]) -> list[str]:
    seen: dict[str, bool] = {}
    for key in keys:
        seen[key] = key in seen
    return [key for key, again in seen.items() if again]


def _within_size(text: str) -> str:
    if len(text) > MAX_CONFIG_CHARACTERS:
        raise _past_limit(f"more than {MAX_CONFIG_CHARACTERS:,} characters")
    return text.removeprefix("\ufeff")


def _past_limit(what: str) -> ConfigError:
    return ConfigError(f"past the limits for a config: {what}", code="config-too-large")


def _at(line: int | None) -> str:
    return f" at line {line}" if line else ""
