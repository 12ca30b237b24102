"""pre-commit: from HEAD to the index. It refuses damage to records, and only advises on drift."""

import shlex

from gitledger.audit.drift import new_drift
from gitledger.audit.ranges import new_problems, scan_between
from gitledger.audit.report import Report
from gitledger.changes.retirement import is_retired
from gitledger.gate.findings import Finding
from gitledger.git.checkout import has_interrupted_write
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.watch import write_watch_list
from gitledger.git.worktree import staged_tree
from gitledger.kinds import registry


def judge_index(repo: Repo) -> Report:
    history = History(repo)
    head, tree = repo.find_commit("HEAD"), staged_tree(history.store)
    if head is None or history.at(head) is None:
        # A merge may be bringing the ledger in, and with it faults that are not this commit's.
        after = history.followed(head, [("", tree.oid)])
        found = after.state.custody.problems() if after else history.unusable
        return Report(warnings=found, view=after)
    ledger = Ledger(history)
    if is_retired(ledger.trust):
        return Report()
    write_watch_list(repo, ledger.trust, registry.GENERATED_FILES)
    after = history.stepped(ledger.view, "", tree)
    report = Report(
        problems=new_problems([ledger.view], after),
        warnings=new_drift(ledger.view, after, protected=ledger.is_protected),
        view=after,
    )
    if report.problems or report.warnings:
        _forgive_what_is_merged_in(ledger, report)
    are_many = len(report.problems) > 1
    report.problems = [_with_local_fix(ledger, problem, are_many) for problem in report.problems]
    report.problems += registry.problems(after, ledger.view)
    report.flags = scan_between(ledger.view.tree, after, ledger.view)
    return report


def _forgive_what_is_merged_in(ledger: Ledger, report: Report) -> None:
    """A protected branch's own faults and files are not the doing of whoever merges it."""
    assert report.view is not None
    views = ledger.protected_views
    theirs = {one.identity for view in views for one in view.state.custody.problems()}
    report.problems = [one for one in report.problems if one.identity not in theirs]
    tree = report.view.tree
    report.warnings = [
        one
        for one in report.warnings
        if all(view.tree.node(one.path) != tree.node(one.path) for view in views)
    ]


def _with_local_fix(ledger: Ledger, problem: Finding, are_many: bool) -> Finding:
    if has_interrupted_write(ledger.repo):
        return problem._replace(
            fix="a git chg command was cut off: run `git chg status` to put things in order"
        )
    if are_many and ledger.layout.is_record(problem.path) and ledger.view.tree.node(problem.path):
        # One command for them all. With --overlay it keeps the records that are new.
        folders = " ".join(filter(ledger.view.tree.has_folder, ledger.layout.record_folders))
        return problem._replace(fix=f"git restore --overlay --source=HEAD --staged --worktree -- {folders}")
    if ledger.view.tree.node(problem.path):
        return problem._replace(
            fix=f"git restore --source=HEAD --staged --worktree -- {shlex.quote(problem.path)}"
        )
    if problem.object:
        return problem._replace(fix=f"git rm --cached -- {shlex.quote(problem.path)}")
    return problem
