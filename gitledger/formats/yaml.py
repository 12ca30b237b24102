"""YAML, read within limits and written without aliases. The library is loaded on first use."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from gitledger.formats.limits import (
    MAX_DEPTH,
    MAX_VALUES,
    Config,
    ConfigError,
    at_line,
    check_bounds,
    past_limit,
    repeated,
    within_size,
)
from gitledger.text import visible


def load_yaml(text: str) -> Any:
    """The value of one YAML document. Raises ConfigError, also for a duplicate key."""
    config = parse_yaml(text)
    if config.duplicates:
        raise ConfigError(f"the key '{config.duplicates[0]}' is given twice", code="duplicate-key")
    return config.data


def parse_yaml(text: str) -> Config:
    """Several documents give a list. Dates stay text, and no tag ever builds an object."""
    import yaml

    text = within_size(text)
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
        raise ConfigError(f"not valid YAML{at_line(line)}: {error.problem}", line) from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        # PyYAML lets the last five through for a scalar that does not fit its tag.
        raise ConfigError(f"not valid YAML: {str(error).partition(chr(10))[0]}") from None
    data = documents if len(documents) > 1 else documents[0] if documents else None
    check_bounds(data)
    return Config(data, tuple(duplicates))


def as_yaml(data: Mapping[str, Any]) -> str:
    import json

    import yaml

    spelt = json.dumps(data, ensure_ascii=False)
    # Any script is written as it is, unless the text hides a character: then all are escaped.
    # Reading the JSON back gives a copy that shares no list, so the YAML has no aliases.
    return yaml.safe_dump(
        json.loads(spelt), sort_keys=False, allow_unicode=visible(spelt) == spelt, width=110
    )


def yaml_tree(text: str) -> Any:
    """PyYAML's nodes, with positions and spellings, for a text that is known to be within limits."""
    import yaml

    try:
        return yaml.compose(text.replace("\t", " "), _yaml_loader())  # JSON may be indented with tabs.
    except yaml.YAMLError:
        return None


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
                raise past_limit("an alias that contains itself")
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
            raise past_limit(f"nested more than {MAX_DEPTH} deep")
        if total > MAX_VALUES:
            raise past_limit(f"more than {MAX_VALUES:,} values, aliases expanded")


def _duplicate_yaml_keys(root: Any) -> list[str]:
    duplicates, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.id == "sequence":
            pending += node.value
        elif node.id == "mapping":
            duplicates += repeated(
                key.value for key, _ in node.value if key.id == "scalar" and key.value != "<<"
            )
            pending += [value for _, value in node.value]
    return duplicates
