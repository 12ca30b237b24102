"""From the changes that a pull request asks for, and the gate's report, to its summary."""

from contextlib import suppress

from gitledger.audit.report import DRIFT, Report
from gitledger.changes.assessment import assess, reassess
from gitledger.changes.move_effects import followed
from gitledger.changes.outrun import OUTRUN
from gitledger.changes.policy_file import as_toml, pattern_for
from gitledger.changes.under_assessment import Draft
from gitledger.errors import Refused
from gitledger.gate.findings import Finding
from gitledger.gate.quorums import quorums_of, say_in
from gitledger.gate.state import Landing
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.git.view import RecordStore
from gitledger.kinds import registry
from gitledger.ledger.record import Record
from gitledger.pulls.counting import DISMISSED, OTHER_BYTES, PUSHED
from gitledger.pulls.summary import Summary
from gitledger.pulls.witnessing import Witnessed
from gitledger.reader.reading import recorded_reading
from gitledger.scan.model import ScanResult

# What the gate says of any change that still waits, in words that are meant for a terminal.
_OF_WAITING = (DRIFT, "capability-added", "unapproved-attributes", "source-not-allowed")


def describe_change(summary: Summary, ledger: Ledger, records: RecordStore, change: Record) -> str:
    """Returns the level that today's scan finds."""
    draft = Draft.of(ledger.view, records, change)
    scan = assess(draft, registry.annotate, ledger.landing, ledger.trust.policy.team_rules)
    summary.edits += followed(draft.edits, draft.relocation.moves)
    summary.moves += draft.relocation.moves
    summary.scan = ScanResult.of([*summary.scan.risk_flags, *scan.risk_flags])
    if ledger.trust.is_witnessed(change) and (reading := recorded_reading(draft.fields)):
        summary.readings.append(reading)
        summary.read.update(change.files)
    return scan.risk_level


def describe_landing(
    summary: Summary, ledger: Ledger, change: Record, landing: Landing, is_outrun: bool
) -> None:
    with suppress(Refused):  # Its contents may have been scrubbed since.
        scan = reassess(ledger.view, ledger.view, change, registry.annotate, ledger.landing)
        summary.scan = ScanResult.of([*summary.scan.risk_flags, *scan.risk_flags])
    if is_outrun:
        summary.problems.append(Finding("review-outrun", OUTRUN, fix="revert it, unless the reviewers agree"))
    summary.approvers |= {name: name in landing.witnessed for name in landing.approvers}
    summary.is_delegated |= not landing.approvers
    summary.change_ids.append(change.change_id)


def describe_witnessed(summary: Summary, ledger: Ledger, found: Witnessed) -> None:
    trust = ledger.trust
    summary.problems += found.refusals
    summary.objectors = [one.review.account.login for one in found.counted if one.blocks]
    # With no change to hold them against, the refusal is the reason.
    unsaid = ("", DISMISSED, *([OTHER_BYTES] if found.refusals and not found.changes else []))
    summary.uncounted = [
        (one.review.account.login, one.why_not) for one in found.counted if one.why_not not in unsaid
    ]
    pushers = {one.name for one in found.counted if one.why_not == PUSHED}
    blocking = {one.name for one in found.counted if one.blocks}
    for change in found.changes:
        level = describe_change(summary, ledger, found.records, change)
        verdict = judge(change, found.records, trust, level)
        shown = [one.decision_id for one in verdict.held_by if trust.speaker(one) in blocking]
        summary.needs += [line for line in verdict.lacking if not any(name in line for name in shown)]
        summary.objectors += [
            name for name, one in verdict.standing.items() if one.is_objection and name not in blocking
        ]
        summary.approvers |= {name: name in verdict.witnessed for name in verdict.approvers}
        summary.is_delegated |= verdict.delegated
        quorums = quorums_of(
            say_in(change, found.records, trust), verdict.needed, trust, {level, change.risk_level}
        )
        if verdict.lacking and any(len(one.able - pushers) < one.number for one in quorums):
            summary.note = (
                "Too few of them can approve this pull request. Its author can open a new one, from a new "
                "branch with the edits in one commit of their own."
            )
        if change is found.draft:
            continue
        summary.change_ids.append(change.change_id)
        signed = set(verdict.approvers).difference(verdict.witnessed)
        if verdict.lacking and any(one.in_person and len(one.able & signed) < one.number for one in quorums):
            summary.signable.append(change.change_id)


def add_report(summary: Summary, report: Report, policy_path: str, is_witnessed: bool) -> None:
    is_explained = is_witnessed and bool(summary.needs or summary.objectors or summary.problems)
    may_govern_more = any(edit.path == policy_path for edit in summary.edits)
    failing = {one.identity for one in report.problems}
    conflicts = {one.path for one in (*report.problems, *report.warnings) if one.code == "merge-conflict"}
    for finding in (*report.problems, *report.warnings):
        if finding.code == DRIFT and finding.path in conflicts:
            continue
        if finding.code == "ungoverned-reference" and is_witnessed:
            if is_explained and may_govern_more:
                continue
            line = as_toml(pattern_for(finding.object))
            finding = finding._replace(
                fix=f"add `{line},` to `govern` in {policy_path}, in this pull request"
            )
        elif is_explained and finding.code in (*_OF_WAITING, "standing-rejection"):
            continue
        (summary.problems if finding.identity in failing else summary.warnings).append(finding)
