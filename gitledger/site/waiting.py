"""What waits on every fetched branch: for whom, how far it has come, and what moves it on."""

from collections.abc import Iterator
from typing import NamedTuple

from gitledger.changes.advice import how_to_get_approved
from gitledger.changes.inbox import protected_ledgers, where_it_can_land
from gitledger.changes.query import Change, open_changes
from gitledger.changes.standing import standing
from gitledger.gate.carrying import edited
from gitledger.gate.status import Verdict
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Branch
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record


class Waiting(NamedTuple):
    change: Change
    facts: Json  # As the report and the read API give them.


def waiting_on_any_branch(here: Ledger) -> Iterator[Waiting]:
    """Oldest first."""
    changes = open_changes(here)
    ledgers = (protected_ledgers(here) if changes else []) or [here]
    for change in changes:
        if change.verdict:
            yield Waiting(
                change, _facts(here, change, change.verdict, where_it_can_land(ledgers, change.record))
            )


def _facts(here: Ledger, change: Change, verdict: Verdict, target: Ledger | None) -> Json:
    """`target` is a protected branch on which it can still land."""
    record = change.record
    branches = here.branches_holding(record.hash)
    is_for_its_proposer = target is None or change.status == schema.NEEDS_CHANGES or not verdict.wanted
    return change.summary() | {
        "entry_hash": record.hash,
        "proposer": record.author,
        "in_chain": here.view.get(record.hash) is not None,
        "branches": [one.label for one in _its_own(here, record, branches)],
        "approvers": list(verdict.approvers),
        "approvals_needed": verdict.needed,
        "lacking": list(verdict.lacking),
        "objectors": sorted(one.author for one in verdict.objections),
        "waits_for": [record.author] if is_for_its_proposer else sorted(verdict.wanted),
        "stale": target is None,
        "pull_request": _pull_request(here, record),
        "next": _next_step(target, change, verdict, is_pushed=any(one.remote for one in branches)),
    }


def _its_own(here: Ledger, change: Record, holding: list[Branch]) -> list[Branch]:
    """Leaves out branches that have the entry only because they were cut from a protected one."""
    protected, source = here.protected_branches, here.view.source
    if not any(one in protected for one in holding):
        return holding

    def has_the_edit(branch: Branch) -> bool:
        tree = source.store.tree(branch.commit)
        return any(source.version_in(tree, path) == change.files[path].after for path in edited(change))

    return [one for one in holding if one in protected or has_the_edit(one)]


def _pull_request(ledger: Ledger, change: Record) -> Json | None:
    """Anybody can name an address in an entry, so only the witness's word is passed on."""
    if not ledger.trust.is_witnessed(change):
        return None
    return {"number": change.pull_number, "url": ledger.everywhere.entry(change)["witnessed"]["url"]}


def _next_step(target: Ledger | None, change: Change, verdict: Verdict, is_pushed: bool) -> str:
    record = change.record
    name, pull = record.change_id, record.pull_number
    if target is None and pull:
        return f"its author updates pull request {pull}, and `git chg forge sync {pull}` proposes it again"
    if target is None:
        return f"its proposer merges and runs `git chg propose --refresh`, or runs `git chg withdraw {name}`"
    if change.status == schema.APPROVED:
        merge = f"merge pull request {pull}" if pull else f"merge its branch, or run `git chg apply {name}`"
        if pull or not target.view.get(record.hash):
            return merge
        step = standing(target, change).rpartition("; ")[2]  # Who approved it is told apart from this.
        return step.replace("next, ", "run ", 1)
    if change.status == schema.NEEDS_CHANGES:
        again = f"pushes to pull request {pull}" if pull else "runs `git chg propose -m WHY`"
        return f"its proposer improves the edit, and {again}"
    if not verdict.wanted:
        return f"its proposer supplies {'; '.join(verdict.lacking)}"
    approve = f"a reviewer runs `git chg approve {name} -m WHY{' --push' if is_pushed else ''}`"
    needs_a_key = any(one.endswith("personal key") for one in verdict.lacking)
    by_key = needs_a_key if pull else verdict.wanted & target.trust.key_holders
    return approve if by_key else how_to_get_approved(record, target.trust, committed=False)
