"""The verdict of `check`, in a job's log and in the files that a job hands to its forge."""

import json
import sys
from contextlib import nullcontext

from gitledger.actions.check import Checked
from gitledger.cli.terminal.output import Styled, emit_document, say
from gitledger.cli.views import ci
from gitledger.cli.views.findings import PROBLEM, WARNING, print_findings
from gitledger.cli.views.flags import print_flags
from gitledger.cli.views.view import View
from gitledger.kinds.skills.acknowledgement import rulings_markdown
from gitledger.ledger.canonical import Json
from gitledger.scan.model import ScanResult


def skill_comment(checked: Checked) -> str:
    return rulings_markdown(checked.skills)


def sarif(checked: Checked) -> str:
    return json.dumps(ci.sarif_document(checked.report))


def show_on_github(checked: Checked, as_json: bool) -> None:
    with nullcontext() if as_json else ci.commands_stopped(sys.stdout):
        CHECKED.show(checked, as_json)
    log = sys.stderr if as_json else sys.stdout
    log.writelines(f"{line}\n" for line in ci.annotations(checked.report))
    ci.append_step_summary(ci.summary(checked.report, skill_comment(checked)))


def _print(checked: Checked) -> None:
    report = checked.report
    if skills := skill_comment(checked):
        emit_document(skills + "\n\n")
    if report.flags:
        say("Risk flags:")
        print_flags(report.flags, "brief")
    print_findings(say, report.warnings, WARNING)
    print_findings(say, report.problems, PROBLEM)
    verdict = Styled("Passed", "green") if report.ok else Styled("FAILED", "alarm")
    say(verdict, ": ", ci.verdict_counts(report))


def _json(checked: Checked) -> Json:
    report, skills = checked
    flags = ScanResult.of(report.flags).to_json()
    return report.to_json() | flags | {"skills": [one.to_json() for one in skills]}


CHECKED = View(_print, _json)
