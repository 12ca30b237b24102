"""A target is a parser as a function of bytes, with inputs to start from. It raises only on a bug."""

import json

from gitledger.text import decode, with_unix_newlines

TARGETS = {}


def target(*seeds):
    """A seed is bytes or a text. Any other value is written as JSON."""

    def register(function):
        texts = [seed if isinstance(seed, str | bytes) else json.dumps(seed) for seed in seeds]
        TARGETS[function.__name__] = (function, [s.encode() if isinstance(s, str) else s for s in texts])
        return function

    return register


def text_of(data):
    return with_unix_newlines(decode(data) or "")


def sides_of(data, count=2):
    """One input as several, parted by form feeds."""
    return [*data.split(b"\f", count - 1), *[b""] * count][:count]


def table_of(data):
    """The input as a JSON object, which is empty if it is none."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
