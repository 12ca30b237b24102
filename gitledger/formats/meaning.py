"""What an edit changes in a settings file or in front matter, apart from where in the text it stands."""

from collections import Counter
from collections.abc import Iterator

from gitledger.formats.config import config_format, parse_config
from gitledger.formats.frontmatter import frontmatter
from gitledger.formats.limits import ConfigError
from gitledger.text import decode

_Value = tuple[tuple[str, ...], str]  # With the keys that lead to it.


def difference_in_meaning(path: str, before: bytes, after: bytes) -> tuple[Counter[_Value], Counter[_Value]]:
    """The values that go, and those that come."""
    old, new = (Counter(_values(_settings(path, decode(data) or ""), ())) for data in (before, after))
    return old - new, new - old


def _settings(path: str, text: str) -> object:
    """A text that does not parse counts as one value, so that no two edits of it are the same."""
    try:
        if config_format(path):
            return parse_config(path, text).data
    except ConfigError:
        return [text]
    header = frontmatter(text)
    return header and (header.lenient_fields() or [header.text])


def _values(data: object, keys: tuple[str, ...]) -> Iterator[_Value]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _values(value, (*keys, str(key)))
    elif isinstance(data, list):
        yield from ((keys, repr(item)) for item in data)  # Whole, since its fields qualify each other.
    elif isinstance(data, str):
        yield from ((keys, line) for line in data.split("\n"))
    else:
        yield keys, repr(data)
