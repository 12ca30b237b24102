"""A push, as the server judges it and as pre-push foresees that it will.

Which branches are protected, and by which ledger, is read from what was accepted before, never from the push.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitledger.audit.anchor import Anchor
from gitledger.audit.landings import REJECTION
from gitledger.audit.ranges import add_inherited_faults, judge_protected, judge_unprotected, new_problems
from gitledger.audit.report import DRIFT, Report, new_root_finding
from gitledger.audit.review_runs import drafts_left_in_history
from gitledger.changes.lineage import fork_between, records_left_behind
from gitledger.changes.scrubs import has_the_named_result, new_recoveries
from gitledger.gate.custody import MISSING
from gitledger.gate.findings import Finding
from gitledger.gate.status import PROPOSED, judge
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.steps import difference, first_parents
from gitledger.git.view import View
from gitledger.kinds.registry import GENERATED_FILES
from gitledger.ledger.schema import APPROVED, InvalidRecord


class Update(NamedTuple):
    branch: str
    old: str | None
    new: str | None


class Push:
    def __init__(
        self,
        history: History,
        accepted: dict[str, str],
        anchor: Anchor | None,
        pinned_root: str | None,
        *,
        on_server: bool,
        kept: Sequence[str] = (),
    ) -> None:
        """`kept` are further commits in which to look for objections."""
        self.anchor = anchor
        self._history, self._accepted, self._kept = history, accepted, kept
        self._root = pinned_root or (anchor.view.trust.ledger_id if anchor else None)
        self._on_server = on_server
        self._after: dict[str, str] = {}

    def judge(self, updates: Sequence[Update]) -> list[tuple[Update, Report]]:
        self._after = dict(self._accepted)
        for branch, _, new in updates:
            self._after.pop(branch, None)
            self._after |= {branch: new} if new else {}
        if self.anchor is None or self.anchor.view.trust.ledger_id != self._root:
            self.anchor = self._first_anchor(updates) or self.anchor
        ordered = sorted(updates, key=lambda update: not self._is_protected(update.branch))
        judged = [
            (one, self.judge_protected(one) if self._is_protected(one.branch) else self._unprotected(one))
            for one in ordered
        ]
        for update, report in judged:
            if self.anchor and update.branch == self.anchor.branch and report.ok and report.view:
                report.problems += self._newly_protected(Anchor(update.branch, report.view))
        return judged

    def _first_anchor(self, updates: Sequence[Update]) -> Anchor | None:
        """A ledger that is pushed to a branch that it protects: the pinned one, or on first use any."""
        found = [
            Anchor(branch, view)
            for branch, _, new in updates
            if new
            and not self._is_protected(branch)
            and (view := self._history.at(new))
            and view.trust.policy.protects(branch)
        ]
        pinned = [one for one in found if one.view.trust.ledger_id == self._root]
        if first := next(iter(pinned if pinned or self.anchor else found), None):
            self._root = self._root or first.view.trust.ledger_id
        return first

    def _is_protected(self, branch: str) -> bool:
        return self.anchor is not None and self.anchor.protects(branch)

    def _newly_protected(self, anchor: Anchor) -> Iterator[Finding]:
        """Anyone could have prepared a branch under a name that the policy now comes to protect."""
        names = [name for name in self._after if anchor.protects(name) and not self._is_protected(name)]
        others = {name: commit for name, commit in self._after.items() if name not in names}
        for name in names:
            push = Push(self._history, others, anchor, self._root, on_server=self._on_server, kept=self._kept)
            for problem in push.judge_protected(Update(name, None, self._after[name])).problems:
                message = f"this would protect {name}, and there {problem.message}"
                yield problem._replace(message=message, fix=f"mend or delete {name} first")

    def judge_protected(self, update: Update) -> Report:
        """One branch that is known to be protected."""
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
        report = self._judge_range(branch, before, after)
        if self.anchor and before and not old:
            add_inherited_faults(report, self.anchor.view, after)
        self._check_root(before, after, report)
        if not self._on_server and report.ok and before and before.trust.policy.enforce:
            report.warnings += drafts_left_in_history(before, after)
        return report

    def _replaced(self, update: Update, before: View | None, after: View | None) -> Report:
        """The one force push that passes: a scrub, whose recovery the accepted reviewers approved."""
        if before and after and after.trust.ledger_id == before.trust.ledger_id:
            left_behind = set(records_left_behind(before, after)) - before.state.custody.excused_paths()
            for recovery in new_recoveries(after, before.state.recoveries, before.trust):
                if left_behind <= {excuse.path for excuse in recovery.excuses or ()} and has_the_named_result(
                    self._history, recovery, before, after, GENERATED_FILES
                ):
                    report = self._judge_range(update.branch, before, after)
                    # A rewrite is never merely advised against.
                    report.problems += [one for one in report.warnings if one.code == REJECTION]
                    return report
        fix = f"git pull --rebase; for a scrub, get `git chg recover --replaces {update.old}` approved"
        return _refusal(
            "force-push", f"{update.branch} is protected, and this would rewrite it", fix, update.new or ""
        )

    def _without_ledger(self, start: str | None, new: str) -> Report:
        """A branch from before the adoption has nothing approved, so its agent files must not change."""
        assert self.anchor is not None
        store, view = self._history.store, self.anchor.view
        changes = difference(store, store.tree(start), store.tree(new))
        scope = view.state.scope(path for path, _ in store.tree(new).walk())
        message = "this governed file changes on a protected branch that has no ledger"
        fix = f"merge {self.anchor.branch} into it, and propose the edit"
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
        report = judge_unprotected(before, after)
        inherited = {one.identity for one in base.state.custody.problems()} if base else set()
        report.problems = [one for one in report.problems if one.identity not in inherited]
        if old and before:
            report.problems += _dropped(
                before, after, {one.path for one in (*report.problems, *new_problems([], after))}
            )
        _tolerate_pending_recovery(after, report)
        if after.state.earlier_roots:
            self._check_root(before, after, report)
        if self.anchor is None:
            protected = ", ".join(after.trust.policy.protected)
            message = f"the policy protects {protected}, and no such branch here has a ledger yet"
            report.warnings.append(
                Finding("nothing-protected", message, fix="merge this branch into it, if that name is right")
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
        if self.anchor is None:
            return
        store, view = self._history.store, self.anchor.view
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
                fix = f"git fetch; then on {self.anchor.branch} run `git chg sync`, push that, and try again"
                yield Finding("decision-orphaned", message, path, old, fix)

    def _accepted_lines(self) -> set[str]:
        tips = [commit for name, commit in self._accepted.items() if self._is_protected(name)]
        return {commit for tip in tips for commit, _ in first_parents(self._history.store, tip)[1]}

    def _judge_range(self, branch: str, before: View | None, after: View) -> Report:
        commits = {*self._accepted.values(), *self._after.values(), *self._kept}
        is_other = (
            self.anchor
            and self.anchor.branch != branch
            and self.anchor.view.trust.ledger_id == after.trust.ledger_id
        )
        main = self.anchor.view if self.anchor and is_other else None
        return judge_protected(before, after, lambda: Fetched(self._history, after, commits), main)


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
