"""What the second reader made of a change, and how a proposal records it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gitledger.ledger.canonical import Json
from gitledger.scan.model import MAX_EVIDENCE, Edit, Flag, ScanResult, worst

FIELD = "second_reading"
RULE = "CHG-RD-001"
MAX_SUMMARY, MAX_REASON, MAX_GAPS = 600, 300, 20


class Reading(NamedTuple):
    """No text in it can be trusted, so escape each one where it is shown."""

    model: str
    prompt_version: int
    summary: str
    findings: tuple[Flag, ...]  # `evidence` is the changed line, and `reason` is in the model's words.
    gaps: tuple[str, ...]  # Why it is incomplete.
    advice: tuple[str, ...] = ()  # What to do about the gaps. It can quote the server, and is never recorded.

    @property
    def is_complete(self) -> bool:
        return not self.gaps

    @property
    def level(self) -> str:
        return worst(flag.severity for flag in self.findings)

    def raising(self, result: ScanResult) -> ScanResult:
        return ScanResult.of([*result.risk_flags, *self.findings])

    def to_json(self) -> Json:
        """Without its findings, which go among the other flags."""
        return {
            "model": self.model,
            "prompt_version": self.prompt_version,
            "summary": self.summary,
            "complete": self.is_complete,
            "gaps": list(self.gaps),
        }

    def add_to(self, proposal: Json) -> None:
        """With `review_flags`, a change that was not read to the end goes to a person."""
        proposal |= {FIELD: self.to_json(), "risk_flags": [flag.to_json() for flag in self.findings]}
        if self.gaps:
            proposal["review_flags"] = [
                *proposal.get("review_flags", ()),
                "The second reading is incomplete.",
            ]


Reader = Callable[[list[Edit]], Reading | None]


def finding(level: str, why: str, text: str, path: str, line: int | None, added_line: int | None) -> Flag:
    title = "The second reader sees a risk"
    return Flag(RULE, "reader", level, title, text[:MAX_EVIDENCE], added_line, path, line, why[:MAX_REASON])


def recorded_reading(entry: Json) -> Reading | None:
    """Only the proposer's word. Whatever has the wrong form is left out, and makes the reading incomplete."""
    if FIELD not in entry:
        return None
    field = entry[FIELD] if isinstance(entry[FIELD], dict) else {}
    listed = field.get("gaps")
    gaps = [_text(one)[:MAX_REASON] for one in listed[:MAX_GAPS]] if isinstance(listed, list) else []
    if not gaps and field.get("complete") is not True:
        gaps = ["the record does not say that it is complete"]
    return Reading(
        _text(field.get("model"))[:MAX_REASON],
        _number(field.get("prompt_version")) or 0,
        _text(field.get("summary"))[:MAX_SUMMARY],
        tuple(_recorded_findings(entry["risk_flags"])),
        tuple(gaps),
    )


def _recorded_findings(flags: Iterable[Json]) -> Iterable[Flag]:
    for flag in (one for one in flags if one["rule"] == RULE):
        place = _text(flag.get("path")), _number(flag.get("line")), _number(flag.get("added_line"))
        yield finding(flag["severity"], _text(flag.get("reason")), flag["evidence"], *place)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _number(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
