"""What is unproposed, what waits for somebody, and what is wrong."""

from pathlib import Path
from typing import NamedTuple

from gitledger.changes.advice import upgrade_advice
from gitledger.changes.newcomers import newcomers_here
from gitledger.changes.overview import overview
from gitledger.changes.query import Change
from gitledger.changes.retirement import is_retired, retired_finding
from gitledger.changes.standing import objections_in_words, standing
from gitledger.gate.findings import Finding
from gitledger.git.ledger import Ledger
from gitledger.git.worktree import status_with_ignored
from gitledger.kinds import registry
from gitledger.kinds.kind import Pending
from gitledger.live.disk import overlooked_edits
from gitledger.live.local_files import LocalFile, local_finding, unseen_files

# Where a change stands takes several questions to git, so it is worked out only for the newest.
_MOST_EXPLAINED = 20


class Status(NamedTuple):
    ledger_id: str
    branch: str | None
    commit: str
    is_protected: bool
    is_bare: bool
    mode: str
    entries: int
    hooks_installed: bool
    unproposed: list[str]
    drift: list[str]
    waiting: list[Change]  # Oldest first.
    explained: list[tuple[Change, str]]  # The newest of those, each with where it stands.
    turned_down: list[Change]  # Rejected, and still in the work tree.
    objections: dict[str, list[str]]  # By the hash of each change that is explained or turned down.
    pending: list[Pending]  # What the kinds of record add.
    problems: list[Finding]
    warnings: list[Finding]
    notes: list[Finding]
    format: int
    is_retired: bool
    local: list[tuple[LocalFile, Finding]]  # Agent files that git does not track, where more is to be said.


def status(folder: Path | None) -> Status:
    ledger = Ledger.open(folder)
    listed = ledger.repo.work_tree and status_with_ignored(ledger.repo, ledger.layout.record_folders)
    found, of_kinds = overview(ledger, listed.dirty if listed else None), registry.status(ledger)
    unseen = unseen_files(ledger, listed.untracked) if listed else []
    ungoverned = newcomers_here(ledger, listed.dirty) if listed and not is_retired(ledger.trust) else []
    return Status(
        ledger_id=ledger.trust.ledger_id,
        branch=ledger.branch.label if ledger.branch else None,
        commit=ledger.commit,
        is_protected=ledger.is_protected,
        is_bare=ledger.repo.work_tree is None,
        mode=ledger.trust.policy.mode,
        entries=ledger.state.custody.count,
        hooks_installed=found.hooks_installed,
        unproposed=found.unproposed,
        drift=sorted(ledger.state.drift),
        waiting=found.waiting,
        explained=[(one, standing(ledger, one)) for one in found.waiting[-_MOST_EXPLAINED:]],
        turned_down=found.turned_down,
        objections={
            one.record.hash: objections_in_words(ledger, one)
            for one in (*found.waiting[-_MOST_EXPLAINED:], *found.turned_down)
        },
        pending=of_kinds.pending,
        problems=found.problems + of_kinds.problems,
        warnings=found.warnings + overlooked_edits(ledger) + ungoverned,
        notes=[retired_finding(ledger.trust)] if is_retired(ledger.trust) else upgrade_advice(ledger.trust),
        format=ledger.trust.format,
        is_retired=is_retired(ledger.trust),
        local=[(file, local_finding(file, ledger.layout.policy)) for file in unseen],
    )
