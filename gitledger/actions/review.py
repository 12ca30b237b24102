"""Reviewing changes: one by its id, or all that wait. A review is signed here, or pushed to its proposal."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitledger.actions.examine import Examined, examine_record, scan_again
from gitledger.actions.writing import writing
from gitledger.changes import approvals
from gitledger.changes.advice import if_keys_are_lost
from gitledger.changes.approvals import Decision
from gitledger.changes.query import describe, find_change
from gitledger.changes.standing import standing
from gitledger.errors import ChgError
from gitledger.gate.status import judge
from gitledger.git.commit import writable_branch
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Branch
from gitledger.kinds import registry
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.text import plural

if TYPE_CHECKING:
    from gitledger.actions.propose import Reason
    from gitledger.changes.inbox import Waiting

_Homes = Mapping[str, Branch | None]  # By a change's hash, where its review goes. None is this branch.


class Reviewed(NamedTuple):
    entry: Json
    home: Branch | None  # Where it was pushed. None is this branch.
    standing: str  # Of the change, now.
    warning: str  # Why the review does not count. Empty where it does.
    pull: int = 0  # The pull request that the change stands for.


class NotRecorded(NamedTuple):
    decision: Decision
    home: Branch | None
    error: ChgError


class Inbox(NamedTuple):
    waiting: "list[Waiting]"  # Worst first, then oldest first.
    notes: list[str]  # On what was left out.
    has_remotes: bool


class Offer(NamedTuple):
    """A waiting change, as it is put to a reviewer. Only one that they come to need be examined."""

    record: Record
    home: Branch | None
    examine: Callable[[], Examined]
    check_approvable: Callable[[], None]  # Raises the reason why it is not.


def review(
    folder: Path | None,
    change_id: str,
    verdict: str,
    why: "Reason",
    *,
    supersedes: str | None = None,
    push: bool = False,
    present: Callable[[Examined], None] | None = None,
) -> Reviewed:
    """`present` is given the change before the reason is asked for, and before anything is signed."""
    ledger = Ledger.open(folder)
    change = find_change(ledger, change_id)
    approvals.check_decidable(ledger, change, verdict)
    home = approvals.home_branch(ledger, change) if push else None
    if present:
        present(examined := examine_record(ledger, change))
        level: str | None = examined.scan.risk_level
    else:
        level = _level_today(ledger, change, verdict)
    if callable(why):
        why = why(f"Why is {change.change_id} {verdict}?", [change.target])
    entries = _record(folder, ledger, [Decision(change, verdict, why, supersedes)], {change.hash: home})
    return _reviewed(Ledger(ledger.history), change, entries[change.hash], home, level)


def inbox(folder: Path | None) -> Inbox:
    """What waits for the person whose key is set up here, on every fetched branch."""
    from gitledger.changes.inbox import waiting_changes

    here = Ledger.open(folder)
    waiting, overtaken = waiting_changes(here, lambda ledger, record: scan_again(ledger, record).risk_level)
    stale = [f"{plural(overtaken, 'overtaken change')}, for `git chg propose --refresh`"] if overtaken else []
    notes = [f"left out {what}" for what in (*stale, *registry.awaiting_reviewer(here.view))]
    return Inbox(waiting, notes, bool(here.repo.remotes))


def review_waiting(
    folder: Path | None,
    waiting: "Sequence[Waiting]",
    ask: Callable[[list[Offer]], list[Decision]],
    *,
    push: bool = True,
) -> list[Reviewed | NotRecorded]:
    """Signs what `ask` returns: one push to each remote, and one commit for what is only here."""
    ledger, offers = Ledger.open(folder), [_offer(one, push) for one in waiting]
    homes = {one.record.hash: one.home for one in offers}
    if None in homes.values():
        writable_branch(ledger.repo)  # Refuses now, and not once the reviewer has spent their time.
    decisions = ask(offers)
    by_remote: dict[str, list[Decision]] = {}
    for decision in decisions:
        home = homes[decision.change.hash]
        by_remote.setdefault(home.remote if home else "", []).append(decision)
    results: dict[str, Json | ChgError] = {}
    for batch in by_remote.values():
        results |= _record_what_can_be(folder, ledger, batch, homes)
    after, outcomes = Ledger.open(folder), list[Reviewed | NotRecorded]()
    for decision in decisions:
        change = decision.change
        result, home = results[change.hash], homes[change.hash]
        if isinstance(result, ChgError):
            outcomes.append(NotRecorded(decision, home, result))
        else:
            outcomes.append(
                _reviewed(after, change, result, home, _level_today(after, change, decision.decision))
            )
    return outcomes


def _offer(item: "Waiting", push: bool) -> Offer:
    ledger, record = item.ledger, item.change.record
    is_pushed = push and any(branch.remote for branch in ledger.branches_holding(record.hash))
    return Offer(
        record,
        approvals.home_branch(ledger, record) if is_pushed else None,
        partial(examine_record, ledger, record, item.approved_earlier),
        partial(approvals.check_decidable, ledger, record, APPROVED),
    )


def _level_today(ledger: Ledger, change: Record, verdict: str) -> str | None:
    """Only an approval is scanned, so that a change that cannot be read can still be turned down."""
    return scan_again(ledger, change).risk_level if verdict == APPROVED else None


def _record(folder: Path | None, ledger: Ledger, decisions: list[Decision], homes: _Homes) -> dict[str, Json]:
    """All or none, for one remote or for this branch. Returns the entries by their change's hash."""
    by_branch: dict[Branch, list[Decision]] = {}
    for decision in decisions:
        if home := homes[decision.change.hash]:
            by_branch.setdefault(home, []).append(decision)
    if by_branch:
        entries = approvals.decide_and_push(ledger, by_branch, registry.before_commit)
    else:
        with writing(folder) as write:
            entries = approvals.decide_here(write, decisions)
    return {entry["proposal_hash"]: entry for entry in entries}


def _record_what_can_be(
    folder: Path | None, ledger: Ledger, batch: list[Decision], homes: _Homes
) -> Mapping[str, Json | ChgError]:
    """One that fails holds back no other."""
    try:
        return _record(folder, ledger, batch, homes)
    except ChgError as error:
        if len(batch) == 1 or error.code == "signing-failed":
            return {one.change.hash: error for one in batch}
    results: dict[str, Json | ChgError] = {}
    for decision in batch:
        results |= _record_what_can_be(folder, ledger, [decision], homes)
    return results


def _reviewed(
    ledger: Ledger, change: Record, entry: Json, home: Branch | None, level: str | None
) -> Reviewed:
    me, warning = entry["decider"].lower(), ""
    verdicts = [
        judge(change, ledger.everywhere, view.trust, level) for view in (ledger.view, *ledger.protected_views)
    ]
    if not any(one.standing.get(me) and one.standing[me].hash == entry["entry_hash"] for one in verdicts):
        fix = "check git's user.email, or send `git chg signer me` to a reviewer to add"
        fix += if_keys_are_lost(change, ledger.trust)
        warning = f"this review does not count: no reviewer here is {me} with your key; {fix}"
    elif (
        entry["decision"] == APPROVED
        and verdicts[0].lacking
        and not ledger.view.landing(change.hash)
        and not any(me in one.approvers for one in verdicts)
    ):
        warning = "your approval of your own change does not count while others can review it"
    if home and change.pull:  # It may have been put beside a branch that refused it.
        home = next((one for one in ledger.branches_holding(entry["entry_hash"]) if one.remote), home)
    return Reviewed(
        entry, home, standing(ledger, describe(ledger, change, level)), warning, change.pull_number
    )
