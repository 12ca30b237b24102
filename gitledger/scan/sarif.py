"""SARIF 2.1.0, as code scanning services read it, from flags and from any other finding."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

from gitledger.scan.catalogue import load_catalogue
from gitledger.scan.model import RANK, Flag, storable
from gitledger.text import visible
from gitledger.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}


class SarifResult(NamedTuple):
    rule: str  # A rule id, or a problem's stable code.
    title: str
    severity: str  # low, medium, high or critical.
    message: str
    path: str
    line: int | None = None
    help: str = ""
    accepted: str = ""  # By whom, if it is.


def finding_of(flag: Flag) -> SarifResult:
    message = flag.title + (f" ({flag.reason})" if flag.reason else "")
    if flag.evidence:
        message += f": {flag.evidence}"
    known = flag.rule in load_catalogue().rules
    advice = f"Run `git chg rules {flag.rule}` for what this rule means, with examples." if known else ""
    # A removed line has no place in the file as it is now.
    line = flag.line if flag.added_line is not None else None
    return SarifResult(flag.rule, flag.title, flag.severity, message, flag.path, line, advice)


def to_sarif(findings: Iterable[SarifResult | Flag], failures: Iterable[str] = ()) -> dict[str, Any]:
    found = [finding_of(item) if isinstance(item, Flag) else item for item in findings]
    worst_of_rule = {item.rule: item for item in sorted(found, key=lambda item: RANK[item.severity])}
    places = {rule: place for place, rule in enumerate(sorted(worst_of_rule))}
    driver = {
        "name": "git-chg",
        "version": __version__,
        "rules": [_rule(worst_of_rule[rule]) for rule in places],
    }
    results = [_result(item, places[item.rule]) for item in found]
    run: dict[str, Any] = {"tool": {"driver": driver}, "results": results}
    if notes := [{"level": "error", "message": {"text": _plain(one)}} for one in failures]:
        run["invocations"] = [{"executionSuccessful": False, "toolExecutionNotifications": notes}]
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(finding: SarifResult) -> dict[str, Any]:
    return {
        "id": finding.rule,
        "shortDescription": {"text": visible(finding.title)},
        "fullDescription": {"text": visible(finding.title)},
        "help": {"text": visible(finding.help or finding.title)},
        "properties": {"tags": ["security"], "security-severity": _SCORES[finding.severity]},
    }


def _result(finding: SarifResult, rule_index: int) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(storable(finding.path))},
        "region": {"startLine": finding.line or 1},
    }
    suppression = {"kind": "external", "status": "accepted", "justification": visible(finding.accepted)}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": {"text": _plain(finding.message)},
        "locations": [{"physicalLocation": location}],
        "properties": {"severity": finding.severity},
        **({"suppressions": [suppression]} if finding.accepted else {}),
    }


def _plain(text: str) -> str:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return visible(text).translate(str.maketrans(escapes))
