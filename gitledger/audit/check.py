"""`check BASE HEAD`: the server's verdict, for a forge on which no hook can run."""

from collections.abc import Sequence

from gitledger.audit.anchor import Anchor, find_anchor, likely_anchors
from gitledger.audit.push import Push, Update
from gitledger.audit.ranges import judge_protected, new_problems
from gitledger.audit.report import Report, new_root_finding
from gitledger.audit.skill_gate import add_skill_rulings
from gitledger.gate.findings import Finding
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.merge import merge_commits
from gitledger.git.objects import GitTree
from gitledger.git.repo import Branch, Repo
from gitledger.git.steps import first_parents
from gitledger.git.view import View
from gitledger.kinds.skills.acknowledgement import Labels

_JUDGED = "the branch"


def check(
    repo: Repo,
    base: str,
    head: str,
    *,
    root: str | None = None,
    pushed: bool = False,
    labels: Sequence[str] = (),
) -> Report:
    """BASE is trusted. With `pushed`, HEAD is the branch's new tip as it is, and not something to merge."""
    repo.need_whole_history()
    history, base_name, base, head = History(repo), base, repo.commit(base), repo.commit(head)
    before, (branches, kept) = history.at(base), repo.branches_and_kept()
    tips = [head, *(branch.commit for branch in branches), *kept]
    named = [one for one in branches if base_name in (one.ref, one.label) or (pushed and one.commit == head)]
    main = _main_branch(history, before, branches, named) if before else None
    if pushed and before:
        anchor = main or Anchor(_JUDGED, before)
        push = Push(
            history, {_JUDGED: base}, anchor, root or before.trust.ledger_id, on_server=True, kept=tips
        )
        report = push.judge_protected(Update(_JUDGED, base, head))
    else:
        report = _as_merged(history, before, base, head, tips, main and main.view)
        if before is None:
            result = history.store.tree(head) if pushed else merge_result(history, base, head)[0]
            add_skill_rulings(
                report, history.store.tree(base), result, None, None if pushed else Labels(labels, head)
            )
        after = report.view
        if (
            after
            and after.state.earlier_roots
            and after.trust.ledger_id not in (root, before and before.trust.ledger_id)
        ):
            report.problems.append(new_root_finding(after, f"pass --root {after.trust.ledger_id}"))
    if root and (report.view is None or report.view.trust.ledger_id != root) and not report.problems:
        report.problems.append(Finding("wrong-root", f"the ledger here is not {root}", fix="check the id"))
    return report


def merge_result(history: History, base: str, head: str) -> tuple[GitTree, list[str]]:
    """With the paths that conflict."""
    if history.repo.merge_base(base, head) == base:
        return history.store.tree(head), []
    return merge_commits(history.store, base, head)


def _main_branch(history: History, base: View, branches: list[Branch], named: list[Branch]) -> Anchor | None:
    """None where BASE is that branch, or an earlier state of it. `named` are those that it is known to be."""
    accepted = {one.name: one.commit for one in branches}  # Fetched ones come last, and win.
    remote = next((one.remote for one in (*named, *branches) if one.remote), "")
    likely = likely_anchors(history.repo, remote)
    anchor = find_anchor(history, accepted, [*likely, *base.trust.policy.protected], base.trust.ledger_id)
    if anchor is None:
        return None
    if names := {one.name for one in named if anchor.protects(one.name)}:
        return None if anchor.branch in names else anchor
    is_in_line = history.repo.merge_base(base.commit, anchor.view.commit) in (base.commit, anchor.view.commit)
    return None if is_in_line else anchor


def _as_merged(
    history: History, before: View | None, base: str, head: str, tips: list[str], main: View | None
) -> Report:
    tree, conflicts = merge_result(history, base, head)
    after = history.followed(base, [(head, tree.oid)])
    if after is None:
        note = Finding("no-ledger", "neither side has a ledger, so nothing is governed", fix="git chg init")
        return Report(problems=list(history.unusable), warnings=[] if history.unusable else [note])
    report = judge_protected(before, after, lambda: Fetched(history, after, tips), main)
    scope = after.state.scope()
    for path in conflicts:
        finding = Finding(
            "merge-conflict", "this file conflicts with the base", path, head, "rebase, or merge the base"
        )
        (report.problems if scope.governs(path) or after.layout.is_record(path) else report.warnings).append(
            finding
        )
    if before and not report.problems:
        report.warnings += _only_if_replayed(history, before, head)
    return report


def _only_if_replayed(history: History, before: View, head: str) -> list[Finding]:
    """Damage that a branch did and undid leaves no trace in a merge or a squash, but does in a rebase."""
    fork, line = first_parents(
        history.store, head, {before.commit, history.repo.merge_base(before.commit, head) or ""}
    )
    along = history.followed(fork, line) if fork else None
    fix = "land this branch by a merge or a squash, and not by a rebase or a fast-forward"
    return [one._replace(fix=fix) for one in new_problems([before], along)] if along else []
