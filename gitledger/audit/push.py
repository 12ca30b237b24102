"""A push, as the server judges it and as pre-push foresees that it will.

Which branches are protected, and by which ledger, is read from what was accepted before, never from the push.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitledger.audit.ranges import add_inherited_faults, judge_range, new_problems
from gitledger.audit.report import DRIFT, Report, new_root_finding
from gitledger.changes.lineage import HISTORY_REPLACED, fork_between, new_recoveries, records_left_behind
from gitledger.gate.custody import MISSING
from gitledger.gate.findings import Finding
from gitledger.gate.records import Records
from gitledger.gate.status import PROPOSED, judge
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.steps import difference, first_parents
from gitledger.git.view import View
from gitledger.ledger.schema import APPROVED, InvalidRecord


class Update(NamedTuple):
    branch: str
    old: str | None
    new: str | None


class Anchor(NamedTuple):
    """The accepted branch whose approved policy says what is protected."""

    branch: str
    view: View


def find_anchor(history: History, accepted: dict[str, str], likely: Sequence[str]) -> Anchor | None:
    """The first of the likely branches that has a ledger decides, and then any that protects itself."""
    for name in dict.fromkeys([*likely, *accepted]):
        if name not in accepted or (view := history.at(accepted[name])) is None:
            continue
        if view.trust.policy.protects(name):
            return Anchor(name, view)
        if name in likely:
            for other in filter(view.trust.policy.protects, accepted):
                successor = history.at(accepted[other])
                if successor and successor.trust.ledger_id == view.trust.ledger_id:
                    return Anchor(other, successor)
    return None


class Push:
    def __init__(
        self,
        history: History,
        accepted: dict[str, str],
        anchor: Anchor | None,
        pinned_root: str | None,
        *,
        on_server: bool,
    ) -> None:
        self._history, self._accepted, self._anchor = history, accepted, anchor
        self._root = pinned_root or (anchor.view.trust.ledger_id if anchor else None)
        self._on_server = on_server
        self._after: dict[str, str] = {}

    def judge(self, updates: Sequence[Update]) -> list[tuple[Update, Report]]:
        self._after = dict(self._accepted)
        for branch, _, new in updates:
            self._after.pop(branch, None)
            self._after |= {branch: new} if new else {}
        if self._anchor is None:
            self._anchor = self._first_anchor(updates)
        ordered = sorted(updates, key=lambda update: not self._is_protected(update.branch))
        return [
            (one, self._protected(one) if self._is_protected(one.branch) else self._unprotected(one))
            for one in ordered
        ]

    def judge_protected(self, update: Update, other_tips: Sequence[str]) -> Report:
        """One branch that is known to be protected. The other tips are searched for rejections."""
        self._after = {commit: commit for commit in other_tips}
        return self._protected(update)

    def _first_anchor(self, updates: Sequence[Update]) -> Anchor | None:
        """Trust on first use: the first ledger that is pushed to a branch that it protects."""
        for branch, _, new in updates:
            view = self._history.at(new) if new else None
            if view and view.trust.policy.protects(branch):
                self._root = self._root or view.trust.ledger_id
                return Anchor(branch, view)
        return None

    def _is_protected(self, branch: str) -> bool:
        return self._anchor is not None and self._anchor.view.trust.policy.protects(branch)

    def _protected(self, update: Update) -> Report:
        history, (branch, old, new) = self._history, update
        if new is None:
            return _refusal(
                "protected-delete", f"{branch} is protected, and cannot be deleted", "change the policy first"
            )
        if old and not history.store.has(old):
            return _refusal("force-push", f"{branch} has commits that you lack", "git pull --rebase")
        if old:
            fork, line, left_out = fork_between(history, old, new)
        else:
            (fork, line), left_out = first_parents(history.store, new, self._accepted_lines()), []
        before = history.at(start) if (start := old or fork) else None
        after = history.followed(fork, line)
        if old and fork != old:
            if history.repo.merge_base(old, new) != old:
                return self._replaced(update, before, after)
            if left_out:
                message = f"this merge puts the accepted {left_out[-1][:10]} off the first-parent line"
                return _refusal("first-parent-swapped", message, "git pull --rebase, and push again", new)
        if after is None:
            return self._without_ledger(start, new)
        main = self._anchor.view if self._anchor else None
        report = judge_range(before, after, self._all_branches(after), protected=True, main=main)
        if main and before and not old:
            add_inherited_faults(report, main, after)
        self._check_root(before, after, report)
        return report

    def _replaced(self, update: Update, before: View | None, after: View | None) -> Report:
        """The one force push that passes: a scrub, whose recovery the accepted reviewers approved."""
        if before and after and after.trust.ledger_id == before.trust.ledger_id:
            recoveries = new_recoveries(after, before.state.recoveries, before.trust)
            excused = {excuse for recovery in recoveries for excuse in recovery.excuses or ()}
            named = {path for _, path, _ in excused} | before.state.custody.excused_paths()
            if (HISTORY_REPLACED, "", update.old) in excused and named.issuperset(
                records_left_behind(before, after)
            ):
                return judge_range(before, after, self._all_branches(after), protected=True)
        fix = f"git pull --rebase; for a scrub, get `git chg recover --replaces {update.old}` approved"
        return _refusal(
            "force-push", f"{update.branch} is protected, and this would rewrite it", fix, update.new or ""
        )

    def _without_ledger(self, start: str | None, new: str) -> Report:
        """A branch from before the adoption has nothing approved, so its agent files must not change."""
        assert self._anchor is not None
        store, view = self._history.store, self._anchor.view
        changes = difference(store, store.tree(start), store.tree(new))
        scope = view.state.scope(path for path, _ in store.tree(new).walk())
        message = "this governed file changes on a protected branch that has no ledger"
        fix = f"merge {self._anchor.branch} into it, and propose the edit"
        found = [
            Finding(DRIFT, message, path, new, fix)
            for path, nodes in changes.items()
            if any(node and scope.governs(path, node.mode) for node in nodes)
        ]
        report = Report(problems=list(self._history.unusable))
        (report.problems if view.trust.policy.enforce else report.warnings).extend(found)
        return report

    def _unprotected(self, update: Update) -> Report:
        history, (_, old, new) = self._history, update
        old = old if old and history.store.has(old) else None
        grows = bool(old and new and history.repo.merge_base(old, new) == old)
        report = self._branch_report(old if grows else None, new) if new else Report()
        if old and not grows:
            report.problems += self._orphaned_decisions(old)
        return report

    def _branch_report(self, old: str | None, new: str) -> Report:
        history = self._history
        tips = [commit for name, commit in self._after.items() if self._is_protected(name)]
        base = history.base_view(new, tips)
        after = history.stepped(base, new, history.store.tree(new)) if base else history.at(new)
        if after is None:
            return Report(problems=list(history.unusable))
        before = history.judged(old, tips) if old else base
        report = judge_range(before, after, protected=False)
        inherited = {one.identity for one in base.state.custody.problems()} if base else set()
        report.problems = [one for one in report.problems if one.identity not in inherited]
        if old and before:
            report.problems += _dropped(
                before, after, {one.path for one in (*report.problems, *new_problems([], after))}
            )
        _tolerate_pending_recovery(after, report)
        if after.state.earlier_roots:
            self._check_root(before, after, report)
        if self._anchor is None:
            protected = ", ".join(after.trust.policy.protected)
            message = f"the policy protects {protected}, and no such branch here has a ledger yet"
            report.warnings.append(
                Finding("nothing-protected", message, fix="push or merge to it, or mend the policy")
            )
        return report

    def _check_root(self, before: View | None, after: View, report: Report) -> None:
        root = after.trust.ledger_id
        if root == self._root or (before and root == before.trust.ledger_id):
            return
        fix = f"the server's owner runs `git chg hooks install --server --root {root}` there"
        if after.state.earlier_roots:
            (report.problems if self._on_server else report.warnings).append(new_root_finding(after, fix))
        else:
            message = f"this branch has the ledger {root[:12]}, and not the one accepted here"
            report.problems.append(Finding("wrong-root", message, commit=after.state.adopted_at, fix=fix))

    def _orphaned_decisions(self, old: str) -> Iterator[Finding]:
        if self._anchor is None:
            return
        store, view = self._history.store, self._anchor.view
        folder, trees = view.layout.entries, [store.tree(commit) for commit in set(self._after.values())]
        for name, (_, node) in difference(
            store, view.tree.subtree(folder), store.tree(old).subtree(folder)
        ).items():
            path = folder + name
            if (
                node is None
                or path in view.state.custody.excused_paths()
                or any(tree.node(path) == node for tree in trees)
            ):
                continue
            try:
                record = self._history.source.record(view.layout, path, node)
            except InvalidRecord:
                continue
            if record and view.trust.is_reviewers_decision(record):
                message = (
                    f"this would leave the decision of {record.author} on {record.change_id} on no branch"
                )
                fix = f"git fetch; then on {self._anchor.branch} run `git chg sync`, push that, and try again"
                yield Finding("decision-orphaned", message, path, old, fix)

    def _accepted_lines(self) -> set[str]:
        tips = [commit for name, commit in self._accepted.items() if self._is_protected(name)]
        return {commit for tip in tips for commit, _ in first_parents(self._history.store, tip)[1]}

    def _all_branches(self, after: View) -> list[Records]:
        """Only a landing can meet a rejection, so without one no other branch is read."""
        commits = {*self._accepted.values(), *self._after.values()}
        return [Fetched(self._history, after, commits)] if after.events.landings else []


def _dropped(before: View, after: View, reported: set[str]) -> list[Finding]:
    """One step from the merge base cannot see that the branch let go of its own records."""
    spared = reported | after.state.custody.excused_paths()
    message, fix = "this record was on the branch and is gone", "run `git chg sync` to bring it back"
    return [
        Finding(MISSING, message, path, after.commit, fix)
        for path in records_left_behind(before, after)
        if path not in spared
    ]


def _tolerate_pending_recovery(after: View, report: Report) -> None:
    """A scrubbed history has to reach its reviewers somehow, and an unprotected branch is the way."""
    pending = [
        change
        for change in (after.recovery_proposals() if report.problems else ())
        if after.trust.signer(change) and judge(change, after, after.trust).status in (PROPOSED, APPROVED)
    ]
    named = {excuse.path for change in pending for excuse in change.excuses or ()}
    report.warnings += [one for one in report.problems if one.path and one.path in named]
    report.problems = [one for one in report.problems if not (one.path and one.path in named)]


def _refusal(code: str, message: str, fix: str, commit: str = "") -> Report:
    return Report(problems=[Finding(code, message, commit=commit, fix=fix)])
