"""What every gate asks of a range: what did it break, what drift does it leave, and what risk does it add?"""

from collections.abc import Callable, Iterable, Iterator

from gitledger.audit.drift import new_drift
from gitledger.audit.hops import new_loose_ends
from gitledger.audit.landings import Landings, removed_keys, rules_binding
from gitledger.audit.report import Report
from gitledger.audit.skill_gate import add_skill_rulings
from gitledger.changes.move_effects import relocation_between
from gitledger.changes.move_scan import scan_with_moves
from gitledger.changes.retirement import is_retired
from gitledger.gate.findings import Finding
from gitledger.gate.policy import UNKNOWN_KEY
from gitledger.gate.status import judge, replacements
from gitledger.git.objects import GitTree, malformed_tree
from gitledger.git.steps import difference
from gitledger.git.view import RecordStore, View
from gitledger.kinds import registry
from gitledger.kinds.sources.allowing import refused_between
from gitledger.kinds.sources.trees import flags_between
from gitledger.ledger.schema import PROPOSAL
from gitledger.scan.model import Edit, Flag, ScanResult


def judge_unprotected(before: View | None, after: View) -> Report:
    report = _records_and_risk(before, after)
    report.warnings += new_drift(before, after, protected=False)
    return report


def judge_protected(
    before: View | None, after: View, everywhere: Callable[[], RecordStore], main: View | None = None
) -> Report:
    """The one verdict of the server, pre-push and `check`. `after` was replayed over the range itself.

    `main` is given for any other protected branch, on which its mode and its removals hold too.
    """
    report = _records_and_risk(before, after)
    unapproved = [*new_drift(before, after, protected=True), *new_loose_ends(before, after)]
    if landings := Landings(before, after):  # Only a landing can meet an objection on another branch.
        unapproved += [
            *landings.objected_to(everywhere(), main),
            *landings.understated(),
            *landings.changed_in_meaning(),
        ]
        unapproved += landings.without_authority(main) if main else ()
    if main and before:
        unapproved += _generated_under_old_rules(main, before, after)
    (report.problems if _any_enforces(before, after, main) else report.warnings).extend(unapproved)
    if before:
        add_skill_rulings(report, before.tree, after.tree, after)
        ends = [rules_binding(main, one) if main else one.trust for one in (before, after)]
        report.problems += refused_between(before, after, [one.policy for one in ends])
    return report


def _records_and_risk(before: View | None, after: View) -> Report:
    report = Report(problems=new_problems([before], after), view=after)
    report.problems += registry.problems(after, before)
    start = before.tree if before else after.source.store.tree(after.state.adopted_at or None)
    report.flags = scan_between(start, after, before or after)
    return report


def _generated_under_old_rules(main: View, before: View, after: View) -> Iterator[Finding]:
    """An entry can reach these files with no change landing, on the word of the branch's own reviewers."""
    is_behind = after.trust.format < main.trust.format or removed_keys(main) & after.trust.deciders_keys()
    was_alone = len(after.trust.reviewers) == 1 and after.trust.reviewers != main.trust.reviewers
    for path in registry.GENERATED_FILES if is_behind or was_alone else ():
        node = after.tree.node(path)
        if node not in (before.tree.node(path), main.tree.node(path)) and registry.is_generated(after, path):
            message = "this file changes under rules that the main branch has left behind"
            fix = "bring the changes of rules from there first, with `git chg apply ID`"
            yield Finding("authority-outdated", message, path, after.commit, fix)


def add_inherited_faults(report: Report, main: View, branch: View) -> None:
    """A new protected branch answers for the commit that it is cut from.

    Only tips are ever judged, so a commit in between may hold what was undone before the push.
    """
    known = {one.identity for one in (*report.problems, *report.warnings)} | main.state.custody.excused
    report.problems += [one for one in new_problems([main], branch) if one.identity not in known]
    unapproved = [one for one in new_drift(main, branch, protected=True) if one.identity not in known]
    if is_retired(branch.trust) and not is_retired(main.trust):
        message = "this branch is cut from a time when git chg was uninstalled, and would govern nothing"
        fix = "cut it from another commit"
        unapproved.append(Finding("authority-outdated", message, branch.layout.policy, branch.commit, fix))
    for path, (_, set_by) in sorted(branch.state.approved.items()):
        change = main.get(set_by) if set_by != main.state.approved_at(path).set_by else None
        if change is None or change.kind != PROPOSAL:
            continue
        if judge(change, main, branch.trust).objections or replacements(change, main, branch.trust):
            message = f"{change.change_id} sets this file here, and was turned down or replaced afterwards"
            unapproved.append(
                Finding("standing-rejection", message, path, branch.commit, "cut it from another commit")
            )
    (report.problems if _any_enforces(main, branch) else report.warnings).extend(unapproved)


def _any_enforces(*views: View | None) -> bool:
    return any(view.trust.policy.enforce for view in views if view)


def new_problems(earlier: Iterable[View | None], after: View) -> list[Finding]:
    known = {problem.identity for view in earlier if view for problem in view.state.custody.problems()}
    # Rules that this release cannot read stop it for good, however long ago they came.
    return [
        one for one in after.state.custody.problems() if one.identity not in known or one.code == UNKNOWN_KEY
    ]


def scan_between(start: GitTree, after: View, rules_from: View) -> list[Flag]:
    source, scopes = after.source, (after.state.scope(), rules_from.state.scope())
    changes = difference(source.store, start, after.tree)
    for path, (_, new) in changes.items():
        # A tree that git never wrote could show the difference one file, and a checkout another.
        if after.tree.node(path) != new:
            raise malformed_tree(after.tree.oid)
    edits = [
        Edit(path, old and source.content(old), new and source.content(new))
        for path, (old, new) in changes.items()
        if any(scope.governs(path) for scope in scopes)
        and not any(node and source.is_oversize(node) for node in (old, new))
    ]
    paths, trust = [edit.path for edit in edits], rules_from.trust
    moves = relocation_between(source, (start, after.tree), paths, (trust, after.trust)).moves
    flags = scan_with_moves(edits, moves, trust.policy.team_rules).risk_flags
    return ScanResult.of([*flags, *flags_between(source, (start, after.tree), paths, after.trust)]).risk_flags
