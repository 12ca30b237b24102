"""What every gate asks of a range: what did it break, what drift does it leave, and what risk does it add?"""

from collections.abc import Iterable, Iterator
from typing import Any

from gitledger.audit.drift import drift_finding
from gitledger.audit.report import Report
from gitledger.changes.draft import reassess
from gitledger.errors import Refused
from gitledger.gate.findings import Finding
from gitledger.gate.policy import UNKNOWN_KEY
from gitledger.gate.records import Held, Records
from gitledger.gate.state import Landing
from gitledger.gate.status import judge, replacements
from gitledger.gate.trust import Trust
from gitledger.git.objects import GitTree, malformed_tree
from gitledger.git.steps import difference
from gitledger.git.view import View
from gitledger.kinds import registry
from gitledger.ledger.record import Record
from gitledger.ledger.schema import PROPOSAL
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit, Flag


def judge_range(
    before: View | None,
    after: View,
    elsewhere: Iterable[Records] = (),
    *,
    protected: bool,
    main: View | None = None,
) -> Report:
    """`after` must have been replayed over the range itself, so that its events holds the new landings.

    Where the `main` branch enforces, so does every protected one.
    """
    report = Report(problems=new_problems([before], after), view=after)
    report.problems += registry.problems(after, before)
    unapproved = new_drift(before, after, protected=protected)
    if protected:
        unapproved += unsound_landings(before, after, Held(after, *elsewhere))
    (report.problems if protected and _any_enforces(before, after, main) else report.warnings).extend(
        unapproved
    )
    start = before.tree if before else after.source.store.tree(after.state.adopted_at or None)
    report.flags = scan_between(start, after, before or after)
    return report


def add_inherited_faults(report: Report, main: View, branch: View) -> None:
    """A new protected branch answers for the commit that it is cut from.

    Only tips are ever judged, so a commit in between may hold what was undone before the push.
    """
    known = {one.identity for one in (*report.problems, *report.warnings)} | main.state.custody.excused
    report.problems += [one for one in new_problems([main], branch) if one.identity not in known]
    unapproved = [one for one in new_drift(main, branch, protected=True) if one.identity not in known]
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


def new_drift(before: View | None, after: View, *, protected: bool) -> list[Finding]:
    old = before.state.drift if before else {}
    return [
        drift_finding(after, drift, protected=protected)
        for path, drift in sorted(after.state.drift.items())
        if path not in old or old[path].version != drift.version
    ]


def unsound_landings(before: View | None, after: View, everywhere: Any) -> Iterator[Finding]:
    """New landings that replay accepts, but a fresh scan or a reviewer's objection does not."""
    landed = {landing.change: landing for landing in after.events.landings}
    replaced = {record.replaces for name in landed if (record := after.get(name))}
    for name, landing in landed.items():
        change = after.get(name)
        if change is None or (before and before.landing(name)):
            continue
        still_sets = [path for path in change.files if after.state.approved_at(path).set_by == name]
        rules = after.events.rules_at_landing[name]
        if still_sets and (objections := judge(change, everywhere, rules).objections):
            who, decision = objections[0].author, objections[0].decision
            message = f"{change.change_id} lands here although {who} decided {decision}"
            fix = f"git fetch; git chg show {change.change_id}"
            yield Finding("standing-rejection", message, still_sets[0], landing.commit, fix)
        elif still_sets or name not in replaced:
            yield from _understated(after, change, landing)


def could_need_more(view: View, change: Record, landing: Landing) -> bool:
    """Whether any risk level would have asked for more than the change had. If not, a scan is spared."""
    policy = view.events.rules_at_landing[change.hash].policy
    counted = view.events.rules_at_landing[change.hash].reviewers.intersection(landing.approvers)
    return bool(policy.plan_required_from) or len(counted) - landing.self_approved < max(
        policy.approvals.values()
    )


def _understated(view: View, change: Record, landing: Landing) -> Iterator[Finding]:
    """The change, and the plan that let it in, must each satisfy the level that today's scan finds."""
    if not could_need_more(view, change, landing):
        return
    rules = view.events.rules_at_landing[change.hash]
    plan = view.get(change.plan) if rules.policy.plan_required_from else None
    for record in (change, plan) if plan and plan.submits_plan else (change,):
        recorded, found = record.risk_level, found_level(view, record, rules)
        if found != recorded and (lacking := judge(record, view, rules, found).lacking):
            message = f"{record.change_id} is recorded as {recorded} but scans as {found}, and so needs "
            path, fix = min(change.files, default=""), f"git chg show {record.change_id}"
            yield Finding("risk-understated", message + "; ".join(lacking), path, landing.commit, fix)


def found_level(view: View, change: Record, rules: Trust) -> str:
    try:
        return reassess(view, view, change, registry.annotate, rules.policy.team_rules).risk_level
    except Refused:
        return "critical"  # Its contents are missing, and what cannot be read is not called safe.


def scan_between(start: GitTree, after: View, rules_from: View) -> list[Flag]:
    source, scopes = after.source, (after.state.scope(), rules_from.state.scope())
    changes = difference(source.store, start, after.tree)
    for path, (_, new) in changes.items():
        # A tree that git never wrote could show the difference one file, and a checkout another.
        if after.tree.node(path) != new:
            raise malformed_tree(after.tree.oid)
    edits = (
        Edit(path, old and source.content(old), new and source.content(new))
        for path, (old, new) in changes.items()
        if any(scope.governs(path) for scope in scopes)
        and not any(node and source.is_oversize(node) for node in (old, new))
    )
    return scan_edits(edits, team=rules_from.trust.policy.team_rules).risk_flags
