"""Where a change stands and who signed a record, in the words that every front end uses."""

from collections.abc import Sequence

from gitledger.changes.outrun import OUTRUN, was_outrun
from gitledger.changes.query import Change, is_stale, landed_form
from gitledger.changes.same_edit import would_carry
from gitledger.gate.carrying import edited, repeated_by
from gitledger.gate.status import PROPOSED, Verdict
from gitledger.git.ledger import Ledger
from gitledger.ledger import schema
from gitledger.ledger.record import Record
from gitledger.text import WITNESSED, names_text, shortened

_LONGEST_REASON = 200


def signed_by(ledger: Ledger, record: Record) -> str:
    agent = f" (agent {record.agent})" if record.agent is not None else ""
    if record.kind in schema.IMPORTED:
        return f"{record.author} (imported, unsigned)"
    if carried := repeated_by(record, ledger.everywhere):
        carrier = ledger.trust.key_owners.get(record.key, "an unregistered key")
        return f"{signed_by(ledger, carried[-1])} (as {carried[-1].change_id}, carried by {carrier})"
    change = ledger.everywhere.get(record.proposal_hash) if record.kind == schema.DECISION else None
    landing = ledger.landing(landed_form(ledger, change).hash) if change else None
    if ledger.trust.signer(record):
        return record.author + agent
    if record.pull:
        return f"{record.author} {on_a_forge(record.pull_number, ledger.trust.is_witnessed(record))}"
    if landing and record.decision == schema.APPROVED and record.author.lower() in landing.approvers:
        return f"{record.author}{agent} (an approver when it landed; this key is not registered now)"
    return f"{record.author}{agent} (unverified: the key is not registered to this name)"


def on_a_forge(pull: int, is_witnessed: bool) -> str:
    how = WITNESSED if is_witnessed else "signed by a key that is not the witness now"
    return f"(in pull request {pull}, {how})"


def standing(ledger: Ledger, change: Change) -> str:
    """Where the change is on its way, in one line."""
    record, verdict, landing = change.record, change.verdict, change.landing
    if verdict is None:
        return "imported from another ledger; it authorises nothing here"
    if landing:
        by = approvers_text(landing.approvers, landing.self_approved, landing.delegated_by, landing.witnessed)
        late = "; a later objection undoes nothing" if verdict.objections else ""
        if was_outrun(record, landing, ledger.everywhere, ledger.trust):
            late = f"; but {OUTRUN}"
        form = "" if landing.change == record.hash else f" as {landed_form(ledger, record).change_id}"
        return f"landed in {landing.commit[:10]}{form}, {by}{late}{_first_merge(ledger)}"
    if change.status not in (PROPOSED, schema.APPROVED):
        return f"{change.status} by {', '.join(one.author for one in verdict.objections) or record.author}"
    is_overtaken = ledger.view.get(record.hash) and is_stale(ledger, record)
    if is_overtaken and record.pull:
        return f"overtaken by another change; `git chg forge sync {record.pull_number}` proposes it again"
    if is_overtaken and not would_carry(ledger, record):
        return "overtaken by another change; its proposer runs `git chg propose --refresh`, or `withdraw`"
    if change.status == PROPOSED:
        return f"needs {'; '.join(verdict.lacking)}"
    delegated_by = ledger.state.delegations.get(record.risk_level, ())
    by = approvers_text(verdict.approvers, verdict.self_approved, delegated_by, verdict.witnessed)
    if not (record.files or record.admits):
        return by
    if record.pull:
        return f"{by}; lands when pull request {record.pull_number} is merged"
    if is_overtaken and edited(record) <= ledger.state.drift.keys():
        return f"{by}; `git chg sync` carries that over to the merged files"
    # Where no gate refuses drift, a fast-forward leaves the same history as approving after the fact.
    how = "" if ledger.trust.policy.enforce else " with `git merge --no-ff`"
    if ledger.lands_on_merge(record.hash):
        return f"{by}; lands when this branch is merged{how}"
    if step := _to_bring_approvals(ledger, record, verdict):
        return f"{by} on another branch; {step}"
    holding = ledger.branches_holding(record.hash)
    if not any(branch in ledger.protected_branches for branch in holding):
        return f"{by}; merge its branch{how}, or run `git chg apply {record.change_id}`"
    behind = any(not ledger.view.get(decision.hash) for decision in verdict.standing.values())
    first = "`git pull --rebase --autostash`, then" if behind else "next,"
    return f"{by}; {first} `git chg apply {record.change_id}`"


def objections_in_words(ledger: Ledger, change: Change) -> list[str]:
    """Who holds the change back and why, each in one line."""
    lines = []
    for objection in (*change.verdict.objections, *change.verdict.held_by) if change.verdict else ():
        reason = " ".join(ledger.everywhere.entry(objection)["rationale"].split())
        about = "" if objection.proposal_hash == change.record.hash else f", on {objection.change_id}"
        lines.append(f"{objection.author}{about}: {shortened(reason, _LONGEST_REASON)}")
    return lines


def _first_merge(ledger: Ledger) -> str:
    """A ledger that was started on a side branch is judged there alone."""
    tips = ledger.protected_branches
    if not tips or ledger.protected_views or any(one.commit == ledger.commit for one in tips):
        return ""
    return f"; it takes force when this branch is merged into {tips[0].name}"


def _to_bring_approvals(ledger: Ledger, change: Record, verdict: Verdict) -> str:
    """Where the change's files are committed here, and an approval is all that this branch lacks."""
    away = [one.hash for one in verdict.standing.values() if not ledger.view.get(one.hash)]
    if not (away and change.files.keys() & ledger.state.drift.keys()):
        return ""
    upstream = ledger.upstream
    if upstream and all(upstream in ledger.branches_holding(name) for name in away):
        return "`git pull --rebase --autostash` brings it here"
    return "`git chg sync` brings it here"


def approvers_text(
    approvers: Sequence[str], self_approved: bool, delegated_by: Sequence[str], witnessed: Sequence[str]
) -> str:
    if not approvers:
        return f"under a delegation approved by {', '.join(delegated_by)}"
    return f"approved by {names_text(approvers, witnessed)}" + (" (self-approved)" if self_approved else "")
