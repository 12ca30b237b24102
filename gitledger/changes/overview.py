"""What `status` reports: what is unproposed, what waits, and what is wrong."""

from typing import NamedTuple

from gitledger.changes import unfinished_revert
from gitledger.changes.advice import CATCH_UP
from gitledger.changes.pending import Workspace, landed_upstream
from gitledger.changes.query import Change, is_stale, unlanded_changes
from gitledger.errors import ChgError
from gitledger.gate.findings import Finding
from gitledger.git import hooks
from gitledger.git.ledger import Ledger
from gitledger.git.worktree import Dirty
from gitledger.ledger.record import Record
from gitledger.ledger.schema import REJECTED


class Overview(NamedTuple):
    unproposed: list[str]
    waiting: list[Change]
    turned_down: list[Change]
    problems: list[Finding]
    warnings: list[Finding]
    hooks_installed: bool


def overview(ledger: Ledger, dirty: dict[str, Dirty] | None = None) -> Overview:
    unlanded, problems, unproposed = unlanded_changes(ledger), ledger.state.custody.problems(), set[str]()
    waiting, turned_down = [change for change in unlanded if change.is_open], list[Change]()
    warnings = _warnings(ledger)
    if ledger.repo.work_tree:
        workspace = Workspace(ledger, dirty=dirty)
        if (revert := unfinished_revert.recall(ledger)) and revert.is_under_way(ledger):
            fix = f"resolve it, and {unfinished_revert.WAY_ON}"
            warnings.append(Finding("revert-in-progress", "a revert has stopped at a conflict", fix=fix))
        if operation := ledger.repo.operation_in_progress():
            message = f"a {operation} is under way, so the files may not be as they will end up"
            fix = f"resolve any conflict and run `git {operation} --continue`, before you propose"
            warnings.append(Finding("operation-in-progress", message, fix=fix))
        try:
            unproposed = set(workspace.unapproved())
        except ChgError as error:
            problems.append(Finding(error.code, error.message, fix=error.fix))
            unproposed = (
                set(workspace.unapproved(under_new_rules=False)) if error.code != "file-too-large" else set()
            )
        for path in landed_upstream(ledger, workspace, sorted(unproposed)):
            unproposed.remove(path)
            warnings.append(Finding("landed-upstream", "this edit has landed upstream", path, fix=CATCH_UP))
        # A rejected change is of interest for as long as its edit is still here.
        differing = set(unproposed)
        built_on = {(file.base, path) for one in waiting for path, file in one.record.files.items()}
        for change in (one for one in unlanded if one.is_open or one.status == REJECTED):
            record = change.record
            if (
                differing.intersection(record.files)
                and _is_in_place(workspace, record, built_on)
                and not is_stale(ledger, record)
            ):
                unproposed.difference_update(_held(workspace, record))
                turned_down += [] if change.is_open else [change]
    wanted = hooks.LOCAL_HOOKS if ledger.repo.work_tree else hooks.SERVER_HOOKS
    return Overview(
        sorted(unproposed),
        waiting,
        turned_down,
        problems,
        warnings,
        not hooks.missing(ledger.repo, wanted),
    )


def _is_in_place(workspace: Workspace, change: Record, built_on: set[tuple[str, str]]) -> bool:
    """Each file is as proposed, unless a change on a stacked branch takes it further."""
    return all((change.hash, path) in built_on for path in change.files.keys() - _held(workspace, change))


def _held(workspace: Workspace, change: Record) -> set[str]:
    return {path for path, one in workspace.versions(change.files).items() if one == change.files[path].after}


def _warnings(ledger: Ledger) -> list[Finding]:
    if ledger.protected_branches:
        return []
    message = (
        f"the policy protects {', '.join(ledger.trust.policy.protected)}, and there is no such branch here"
    )
    return [
        Finding("nothing-protected", message, fix=f"fetch it, or mend `protected` in {ledger.layout.policy}")
    ]
