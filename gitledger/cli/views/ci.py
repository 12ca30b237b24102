"""The verdict of `check` in the forms that forges show: annotations, a Markdown summary and SARIF."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from gitledger.audit.report import Report
from gitledger.cli.terminal.markers import defused
from gitledger.cli.terminal.output import tell
from gitledger.formats.tables import text_table
from gitledger.gate.findings import Finding
from gitledger.scan import sarif
from gitledger.text import plural, visible

_MOST_ANNOTATIONS = 50  # GitHub shows no more for a job.
_MOST_ROWS = 100
_MOST_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's whole summary past 1 MiB.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def verdict_counts(report: Report) -> str:
    return f"{plural(len(report.problems), 'problem')}, {plural(len(report.warnings), 'warning')}."


def sarif_document(report: Report) -> dict[str, Any]:
    # SARIF needs a file for each result. What is about no one file is put on the policy.
    anywhere = report.view.layout.policy if report.view else "."
    graded = [*((one, "high") for one in report.problems), *((one, "medium") for one in report.warnings)]
    findings = [
        sarif.SarifResult(one.code, one.code, severity, _with_fix(one), one.path or anywhere)
        for one, severity in graded
    ]
    return sarif.to_sarif([*findings, *report.flags])


def annotations(report: Report) -> list[str]:
    """Only what fails the check is an error: a risk flag advises."""
    lines = [_command("error", one.code, _with_fix(one), one.path) for one in report.problems]
    lines += [_command("warning", one.code, _with_fix(one), one.path) for one in report.warnings]
    for flag in map(sarif.finding_of, report.flags):
        level = "warning" if flag.severity in ("high", "critical") else "notice"
        lines.append(_command(level, f"{flag.rule} ({flag.severity})", flag.message, flag.path, flag.line))
    return lines[:_MOST_ANNOTATIONS]


@contextmanager
def commands_stopped(stream: TextIO) -> Iterator[None]:
    """A runner obeys any `::command::` in the log, and ours quotes the pull request's own lines."""
    token = secrets.token_hex(16)
    stream.write(f"::stop-commands::{token}\n")
    try:
        yield
    finally:
        stream.write(f"::{token}::\n")


def summary(report: Report, skills: str) -> str:
    lines = [f"## git chg: {'passed' if report.ok else 'failed'}", "", verdict_counts(report)]
    for title, findings in (("Problems", report.problems), ("Warnings", report.warnings)):
        rows = [(one.code, one.path, one.message, one.fix) for one in findings]
        lines += _table(title, ("code", "file", "what", "next"), rows)
    flags = [
        (one.severity, one.rule, f"{one.path}:{one.line}" if one.line else one.path, one.message)
        for one in map(sarif.finding_of, report.flags)
    ]
    lines += _table("Risk flags", ("risk", "rule", "where", "what"), flags)
    whole = "\n".join([*lines, "", skills]).rstrip().encode()
    if len(whole) > _MOST_SUMMARY_BYTES:
        whole = whole[:_MOST_SUMMARY_BYTES].rpartition(b"\n")[0] + b"\n\nCut short here."
    return whole.decode() + "\n"


def append_step_summary(markdown: str) -> None:
    """A summary that cannot be written changes no verdict."""
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(name).open("a", encoding="utf-8", newline="\n") as file:
                file.write(markdown)
        except OSError as error:
            tell(f"warning: cannot write the step summary to {name}: {error.strerror}")


def _with_fix(finding: Finding) -> str:
    return f"{finding.message}. Next: {finding.fix}" if finding.fix else finding.message


def _command(level: str, title: str, message: str, path: str, line: int | None = None) -> str:
    given = {"file": path, "line": str(line or ""), "title": f"git chg: {title}"}
    properties = ",".join(
        f"{key}={visible(text).translate(_IN_PROPERTY)}" for key, text in given.items() if text
    )
    return "::" + defused(f"{level} {properties}::{visible(message).translate(_IN_MESSAGE)}")


def _table(title: str, heads: tuple[str, ...], rows: list[tuple[str, str, str, str]]) -> list[str]:
    if not rows:
        return []
    rest = ["", f"And {len(rows) - _MOST_ROWS:,} more."] if len(rows) > _MOST_ROWS else []
    return ["", f"### {title}", "", *text_table(heads, rows[:_MOST_ROWS]), *rest]
