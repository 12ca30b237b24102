"""The verdict of `verify`."""

from functools import partial

from gitledger.actions.verify import Verified, VerifiedClones
from gitledger.cli.terminal.output import Styled, say
from gitledger.cli.views.findings import NOTE, PROBLEM, WARNING, print_findings
from gitledger.cli.views.view import View
from gitledger.gate.findings import Finding
from gitledger.ledger.canonical import Json
from gitledger.text import plural, some_of

_MOST_PAST_DRIFT = 3


def _print(verified: Verified) -> None:
    report, tip, ledger_only = verified
    print_findings(say, report.notes, NOTE)
    # With --strict they are the reason for the failure, and are all listed.
    is_the_reason = not (report.ok or report.problems)
    print_findings(say, report.warnings if is_the_reason else _past_drift_as_one(report.warnings), WARNING)
    print_findings(say, report.problems, PROBLEM)
    warnings = plural(len(report.warnings), "warning")
    if tip is None or not report.ok:
        say(Styled("FAILED", "alarm"), f": {plural(len(report.problems), 'problem')}, {warnings}.")
        return
    where = f"{tip.branch} at {tip.commit[:10]}" if tip.branch else tip.commit[:10]
    entries = plural(tip.entries, "entry", "entries")
    files = "the files were not checked" if ledger_only else "every governed file is committed as approved"
    warned = f" ({warnings})" if report.warnings else ""
    say(Styled("Verified", "green"), f" {where}: {entries} intact, and {files}{warned}.")
    if tip.in_one_step:
        say("This branch is not protected, so it was judged in one step from its merge base.")
    say("Ledger id: ", tip.ledger_id)


def _past_drift_as_one(warnings: list[Finding]) -> list[Finding]:
    """It can never be mended, so it only grows, and would bury what can."""
    past = [one for one in warnings if one.code == "past-drift"]
    if len(past) <= _MOST_PAST_DRIFT:
        return warnings
    paths = some_of(list(dict.fromkeys(one.path for one in past)))
    message = f"governed files were not as approved {len(past):,} times in the past: {paths}"
    others = [one for one in warnings if one.code != "past-drift"]
    return [Finding("past-drift", message, fix="`git chg verify --json` lists each time"), *others]


def _print_clones(verified: VerifiedClones) -> None:
    clones, ledger_only = verified
    for one in clones:
        word = Styled("verified", "green") if one.ok else Styled("FAILED  ", "alarm")
        where = f" at {one.commit[:10]}, {plural(one.entries, 'entry', 'entries')}" if one.commit else ""
        say(word, f"  {one.name}{where}")
        print_findings(partial(say, "  "), one.warnings, WARNING)
        print_findings(partial(say, "  "), one.problems, PROBLEM)
    total = plural(len(clones), "repository", "repositories")
    if failed := sum(not one.ok for one in clones):
        say(Styled("FAILED", "alarm"), f": {failed:,} of {total}.")
    else:
        say(Styled("Verified", "green"), f" {total}", "; the files were not checked." if ledger_only else ".")


def _clones_json(verified: VerifiedClones) -> Json:
    from gitledger.audit.many import report_json

    return report_json(verified.clones)


VERIFIED = View(_print, lambda verified: verified.report.to_json())
VERIFIED_CLONES = View(_print_clones, _clones_json)
