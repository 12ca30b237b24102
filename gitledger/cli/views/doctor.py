"""The checks that `doctor` made."""

from gitledger.actions.doctor.checks import OK, PROBLEM, WARNING, Examination
from gitledger.cli.terminal.output import Part, Styled, folded, say
from gitledger.cli.views.view import View

_STYLES = {OK: "green", WARNING: "yellow", PROBLEM: "red"}


def _print(examination: Examination) -> None:
    for topic, check in examination.checks:
        code = "" if check.status == OK else f" [{check.code}]"
        lead: list[Part] = [Styled(check.status.ljust(9), _STYLES[check.status]), topic.ljust(8)]
        folded(lead, [check.message, Styled(code, "dim")])
        if check.fix:
            say(" " * 17, "next: ", check.fix)


def _json(examination: Examination) -> object:
    checks = [{"topic": topic, **check._asdict()} for topic, check in examination.checks]
    return {"ok": examination.ok, "checks": checks}


EXAMINATION = View(_print, _json)
