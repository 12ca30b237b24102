"""What `agent install` adds to a repository for each agent."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitledger.agents.definitions import vendors


class Addition(NamedTuple):
    """Without `keys` it is our instructions, in Markdown. With them it is a value in JSON or TOML."""

    file: str
    header: str = ""  # What a new file of instructions starts with.
    keys: Sequence[str] = ()
    value: Any = None
    known_by: str = ""  # With it, the keys lead to a list, and the value is added unless this text is there.


def installable() -> list[str]:
    return sorted(name for name, vendor in vendors().items() if vendor.install)


def additions(vendor: str) -> list[Addition]:
    return [Addition(**fields) for fields in vendors()[vendor].install]
