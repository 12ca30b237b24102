"""What goes into a scan and what comes out."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gitledger.ledger.schema import RISK_LEVELS

RANK = {level: rank for rank, level in enumerate(RISK_LEVELS)}
PROTOCOL_PROFILE = "change/1.0"
# With the limits on each field, this keeps a result under half of a ledger entry's 4 MiB.
MAX_FLAGS = 500
MAX_EVIDENCE = 200


def worst(levels: Iterable[str]) -> str:
    return max(levels, key=RANK.__getitem__, default="none")


class Edit(NamedTuple):
    """One file before and after. None means that it is absent."""

    path: str
    before: bytes | None
    after: bytes | None


class Flag(NamedTuple):
    rule: str
    category: str
    severity: str
    title: str
    evidence: str
    added_line: int | None  # Counts from 1 among the added lines; None for a removal.
    path: str
    line: int | None  # In the new file; for a removal, in the old one; None for the file as a whole.
    reason: str | None = None  # What it means here, in plain words, or why it was lowered.

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"

    def to_json(self) -> dict[str, Any]:
        return {
            name: storable(value) if isinstance(value, str) else value
            for name, value in zip(self._fields, self, strict=True)
        }


class ScanResult(NamedTuple):
    risk_level: str
    risk_flags: list[Flag]

    @classmethod
    def of(cls, flags: Iterable[Flag]) -> "ScanResult":
        """The flags, worst first and bounded in number, graded by the worst."""
        ordered = sorted(set(flags), key=worst_first)
        if len(ordered) > MAX_FLAGS:
            ordered = sorted(_keep_worst(ordered), key=worst_first)
        return cls(ordered[0].severity if ordered else "none", ordered)

    def to_json(self) -> dict[str, Any]:
        return {"risk_level": self.risk_level, "risk_flags": [flag.to_json() for flag in self.risk_flags]}


def storable(text: str) -> str:
    """Text that UTF-8 can hold: a lone surrogate is spelt as an escape."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def worst_first(flag: Flag) -> tuple[int, str, str, int, str, str]:
    return -RANK[flag.severity], flag.rule, flag.path, flag.line or 0, flag.evidence, flag.reason or ""


def _keep_worst(ordered: list[Flag]) -> list[Flag]:
    """Within a severity the rules take turns, so that a flood from one cannot push out another."""
    turns: dict[tuple[str, str], int] = {}
    queue = []
    for place, flag in enumerate(ordered):
        turn = turns[flag.severity, flag.rule] = turns.get((flag.severity, flag.rule), 0) + 1
        queue.append((-RANK[flag.severity], turn, place))
    kept = [ordered[place] for _, _, place in sorted(queue)]
    first_left = kept[MAX_FLAGS - 1]
    notice = Flag(
        rule="CHG-SC-002",
        category="scan",
        severity=first_left.severity,
        title="More flags than are listed",
        evidence="",
        added_line=None,
        path=first_left.path,
        line=None,
        reason=f"{len(kept) - MAX_FLAGS + 1:,} more flags, none worse than {first_left.severity}",
    )
    return [*kept[: MAX_FLAGS - 1], notice]
