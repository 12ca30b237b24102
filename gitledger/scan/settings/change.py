"""What a comparison of settings reports."""

from typing import NamedTuple


class Change(NamedTuple):
    rule: str
    reason: str
    marks: tuple[str, ...]  # Texts that lead to its line, each at or after the one before.
    severity: str | None = None
    removed: bool = False


def spelt(value: object) -> str:
    """A setting's value, as a config writes it."""
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)[:200]
