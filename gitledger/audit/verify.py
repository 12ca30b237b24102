"""`verify`: all of a branch's history, from its objects alone, with no cache."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitledger.audit import hops, pins
from gitledger.audit.drift import new_drift
from gitledger.audit.landings import could_need_more, found_level
from gitledger.audit.report import Report
from gitledger.audit.review_runs import ReviewRun, past_drift_finding, review_runs
from gitledger.changes.advice import upgrade_advice
from gitledger.changes.outrun import OUTRUN, was_outrun
from gitledger.changes.retirement import is_retired, retired_finding
from gitledger.changes.scrubs import HISTORY_KEPT
from gitledger.gate.custody import MISSING
from gitledger.gate.findings import Finding
from gitledger.gate.state import Drift
from gitledger.git.checkout import finish_interrupted_write
from gitledger.git.history import History
from gitledger.git.ledger import Ledger, no_ledger
from gitledger.git.repo import Branch, Repo
from gitledger.git.view import View
from gitledger.git.worktree import dirty_paths
from gitledger.kinds import registry
from gitledger.ledger.canonical import Json
from gitledger.ledger.layout import LAYOUTS
from gitledger.ledger.record import Record
from gitledger.ledger.schema import RISK_LEVELS
from gitledger.text import plural


class Verification(NamedTuple):
    report: Report
    ledger: Ledger | None
    past_drift: list[Drift]
    runs: list[ReviewRun]


def verify(
    path: Path | None = None,
    revision: str = "HEAD",
    *,
    root: str | None = None,
    seal: Json | None = None,
    strict: bool = False,
    ledger_only: bool = False,
) -> Verification:
    repo = Repo(path)
    repo.need_whole_history()
    history, commit = History(repo, cached=False), repo.commit(revision)
    finish_interrupted_write(history.store)
    if history.at(commit) is None:
        return Verification(_without_ledger(history, commit, expected=bool(root or seal)), None, [], [])
    ledger = Ledger(history, revision)
    view, report = ledger.view, Report(view=ledger.view, strict=strict)
    history.recheck_drift(view)
    stretches = stretches_of(ledger)
    runs, past_drift = review_runs(stretches[0])
    past_drift += [drift for stretch in stretches[1:] for drift in stretch.events.past_drift]

    report.problems += _record_problems(ledger)
    _check_pins(ledger, stretches, root, seal, report)
    report.problems += registry.problems(view, None)
    report.warnings += [note for stretch in stretches for note in stretch.events.notes]
    report.warnings += _breaks_and_recoveries(view)
    if revision == "HEAD" and repo.work_tree:
        report.warnings += _uncommitted_records(ledger)
    if not ledger_only:
        report.problems += [retired_finding(view.trust)] if is_retired(view.trust) else []
        report.notes += [one for stretch in stretches for one in _times_uninstalled(stretch)]
        report.problems += new_drift(None, view, protected=ledger.is_protected)
        report.warnings += map(past_drift_finding, past_drift)
        report.warnings += _outrun(stretches[0])
        report.notes += _runs_note(runs)
        report.notes += [one for stretch in stretches for one in _worse_today(stretch, view, every=strict)]
        report.warnings += hops.reference_findings(view, hops.loose_references(view))
        (report.warnings if view.trust.format >= 2 else report.notes).extend(hops.attribute_findings(view))
    report.notes += upgrade_advice(view.trust)
    return Verification(report, ledger, past_drift, runs)


def _without_ledger(history: History, commit: str, expected: bool) -> Report:
    if history.unusable:
        return Report(problems=list(history.unusable))
    tree, repo = history.store.tree(commit), history.repo
    traces = any(tree.node(layout.policy) and tree.node(layout.signers) for layout in LAYOUTS.values())
    if not (expected or traces or pins.recall(repo, repo.head_ref() or "")):
        raise no_ledger(history)
    message = "this branch should have a ledger, and its history holds no adoption entry"
    return Report(
        problems=[Finding("no-adoption", message, commit=commit, fix="find out who rewrote the history")]
    )


def stretches_of(ledger: Ledger) -> list[View]:
    """An unprotected branch is the protected one up to its merge base, and then one step."""
    if ledger.view is ledger.first_parent_view:
        return [ledger.view]
    base = ledger.history.base_view(ledger.commit, [one.commit for one in ledger.protected_branches])
    return [base, ledger.view] if base else [ledger.view]


def _record_problems(ledger: Ledger) -> list[Finding]:
    problems = ledger.state.custody.problems()
    spared = {problem.path for problem in problems} | ledger.state.custody.excused_paths()
    own = ledger.first_parent_view.state.custody.problems()
    return problems + [one for one in own if one.code == MISSING and one.path not in spared]


def _check_pins(
    ledger: Ledger, stretches: list[View], root: str | None, seal: Json | None, report: Report
) -> None:
    branch = _remembered_branch(ledger)
    remembered = pins.recall(ledger.repo, branch.ref) if branch else None
    report.problems += pins.check_root(ledger.view, root, remembered)
    if remembered:
        report.problems += pins.check_memory(ledger, remembered)
    if seal:
        keys = {key for stretch in stretches for key in stretch.events.seal_keys}
        pins.check_seal(ledger.view, seal, keys, report)
    if branch and not report.problems:
        pins.remember(ledger, branch)


def _remembered_branch(ledger: Ledger) -> Branch | None:
    """A replaced history may bring a policy that protects other names, so a remembered branch stays one."""
    if ledger.branch:
        return ledger.branch if ledger.is_protected or pins.recall(ledger.repo, ledger.branch.ref) else None
    return next((one for one in ledger.protected_branches if one.commit == ledger.commit), None)


def _breaks_and_recoveries(view: View) -> Iterator[Finding]:
    for earlier in view.state.earlier_roots:
        yield Finding(
            "earlier-root", f"the ledger {earlier} was given up for a new root", commit=view.state.adopted_at
        )
    for name in view.state.recoveries:
        change, landing = view.get(name), view.landing(name)
        if change and landing:
            recovery = f"the recovery {change.change_id}, approved by {', '.join(landing.approvers)},"
            for excuse in (one for one in change.excuses or () if one.code != HISTORY_KEPT):
                yield Finding("excused", f"{recovery} excuses {excuse.code}", excuse.path, landing.commit)
            if not change.excuses:
                yield Finding(
                    "excused", f"{recovery} accepted the files as they stood", commit=landing.commit
                )


def _times_uninstalled(stretch: View) -> Iterator[Finding]:
    for landing in stretch.events.landings:
        rules, change = stretch.events.rules_at_landing[landing.change], stretch.get(landing.change)
        if change and is_retired(rules) and rules.layout.policy in change.files:
            message = f"git chg had been uninstalled, and no file was reviewed, up to {change.change_id}"
            yield Finding("was-uninstalled", message, commit=landing.commit)


def _uncommitted_records(ledger: Ledger) -> Iterator[Finding]:
    message = "this record differs in the work tree or the index; only what is committed was verified"
    for path in dirty_paths(ledger.repo, only=ledger.layout.record_folders):
        yield Finding("uncommitted-record", message, path, fix=f"git status {ledger.layout.ledger}")


def _outrun(stretch: View) -> Iterator[Finding]:
    for landing in stretch.events.landings:
        rules = stretch.events.rules_at_landing[landing.change]
        change = stretch.get(landing.change) if rules.witness else None
        if change and was_outrun(change, landing, stretch, rules):
            message, path = f"{change.change_id} landed, but {OUTRUN}", min(change.files, default="")
            yield Finding("review-outrun", message, path, landing.commit, f"git chg show {change.change_id}")


def _runs_note(runs: list[ReviewRun]) -> Iterator[Finding]:
    if runs:
        drafts = {path for run in runs for path in run.drafts}
        unapproved = (
            f", with drafts of {plural(len(drafts), 'file')} that were never approved" if drafts else ""
        )
        message = (
            f"the files of {plural(len(runs), 'change')} are in history before the approval, as a rebase, "
            f"a fast-forward or an early merge leaves them{unapproved}; "
            "history cannot show whether those commits were ever the tip"
        )
        yield Finding("review-runs", message, fix="`git chg report` lists them, with their commits' times")


def _only_changes_rules(change: Record, view: View) -> bool:
    """It needed the largest quorum, whatever its level."""
    return bool(change.files) and all(map(view.layout.holds_rules, change.files))


def _worse_today(stretch: View, tip: View, every: bool) -> Iterator[Finding]:
    """Unless `every`, it spares a change no longer in force that had approvals enough for any level."""
    in_force = {approved.set_by for approved in tip.state.approved.values()}
    for landing in stretch.events.landings:
        change = stretch.get(landing.change)
        if not change or _only_changes_rules(change, stretch):
            continue
        if every or change.hash in in_force or could_need_more(stretch, change, landing):
            recorded = change.risk_level
            found = found_level(
                stretch, change, stretch.events.rules_at_landing[change.hash], stretch.landing
            )
            if RISK_LEVELS.index(found) > RISK_LEVELS.index(recorded):
                message = f"{change.change_id} was recorded as {recorded}, and today's scan says {found}"
                fix = f"git chg show {change.change_id}"
                yield Finding("risk-understated", message, min(change.files, default=""), landing.commit, fix)
