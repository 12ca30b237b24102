"""Which risk flags a hook mentions. Reviewers have seen those of the changes that they approved."""

from gitledger.audit.report import Report
from gitledger.changes.contents import approved_content
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit, Flag


def unapproved_flags(report: Report) -> list[Flag]:
    view = report.view
    if view is None:
        return report.flags
    flags = [flag for flag in report.flags if flag.path in view.state.drift]
    # Where an approved change and a further edit come together, only the edit is news.
    mixed = {
        flag.path
        for flag in flags
        if view.state.approved_at(flag.path).set_by in view.events.rules_at_landing
    }
    if not mixed:
        return flags
    edits = [Edit(path, approved_content(view, path), view.read(path)) for path in sorted(mixed)]
    further = scan_edits(edits, team=view.trust.policy.team_rules).risk_flags
    return [*(flag for flag in flags if flag.path not in mixed), *further]
