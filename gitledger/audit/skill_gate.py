"""What the gates ask of skills: that a person has acknowledged each capability that is added."""

from gitledger.audit.report import Report
from gitledger.changes.retirement import is_retired
from gitledger.git.objects import GitTree
from gitledger.git.view import View
from gitledger.kinds.skills import acknowledgement
from gitledger.kinds.skills.acknowledgement import Labels


def add_skill_rulings(
    report: Report, base: GitTree, result: GitTree, judged: View | None, labels: Labels | None = None
) -> None:
    """`judged` is given where the base has a ledger. Otherwise a label acknowledges, and a push has none."""
    if judged and is_retired(judged.trust):
        return
    report.skills = acknowledgement.rulings(base.store, base, result, judged, labels or Labels())
    unanswerable = judged is None and labels is None
    (report.warnings if unanswerable else report.problems).extend(
        one.problem for one in report.skills if one.problem
    )
    report.warnings += [one.warning for one in report.skills if one.warning]
