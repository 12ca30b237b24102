"""What `forge sync` found, in a job's log. The comment has the change itself."""

from gitledger.actions.forge.sync import Synced
from gitledger.cli.terminal.output import Styled, say
from gitledger.cli.views.findings import PROBLEM, WARNING, print_findings
from gitledger.cli.views.remarks import print_warnings
from gitledger.cli.views.second_reading import warn_of_gaps
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json
from gitledger.pulls.comment import headline
from gitledger.text import plural


def _print(synced: Synced) -> None:
    found = synced.summary
    say(
        f"Pull request {synced.pull.number}. ",
        Styled(headline(found), "green" if found.may_merge else "bold"),
    )
    for name in found.objectors:
        say(f"  Changes were requested by {name}.")
    for need in found.needs:
        say(f"  It needs {need}.")
    for name, is_witnessed in found.approvers.items():
        say(
            f"  Approved by {name}: ", "their review, witnessed by the CI key." if is_witnessed else "signed."
        )
    for login, why in found.uncounted[:20]:
        say(f"  The review by {login} does not count: {why}.")
    print_findings(say, found.warnings, WARNING)
    print_findings(say, found.problems, PROBLEM)
    if synced.recorded:
        say(f"Recorded {plural(len(synced.recorded), 'entry', 'entries')} on the ledger.")


def _warn(synced: Synced) -> None:
    print_warnings(synced.warnings)
    for reading in synced.summary.readings:
        warn_of_gaps(reading)


def _json(synced: Synced) -> Json:
    found = synced.summary
    return {
        "number": synced.pull.number,
        "may_merge": found.may_merge,
        "outcome": found.outcome,
        "files": [edit.path for edit in found.edits],
        **found.scan.to_json(),
        "second_readings": [one.to_json() for one in found.readings],
        "change_ids": found.change_ids,
        "approvers": list(found.approvers),
        "witnessed": [name for name, is_witnessed in found.approvers.items() if is_witnessed],
        "needs": found.needs,
        "objectors": found.objectors,
        "not_counted": [{"login": login, "why": why} for login, why in found.uncounted],
        "problems": [one.to_json() for one in found.problems],
        "warnings": [one.to_json() for one in found.warnings],
        "recorded": [one.hash for one in synced.recorded],
    }


SYNCED = View(_print, _json, warnings=_warn)
