"""A change's row: what the timeline and the read API say of it. The browser holds it against the entries."""

from gitledger.changes.query import Change
from gitledger.ledger.canonical import Json
from gitledger.site.evidence import Evidence

_HEADLINE_CHARACTERS = 160


def row_of(evidence: Evidence, change: Change) -> Json:
    record, landing, verdict = change.record, change.landing, change.verdict
    approval, landed = landing or verdict, evidence.landed_in(change)
    delegated_by = landing.delegated_by if landing else ()
    if verdict and verdict.delegated:
        delegated_by = evidence.view.state.delegations.get(record.risk_level, ())
    return change.summary() | {
        "entry_hash": record.hash,
        "proposer": record.author,
        "agent": record.agent,
        "headline": evidence.entry(record)["rationale"].partition("\n")[0][:_HEADLINE_CHARACTERS],
        "paths": sorted(record.files),
        "imported": approval is None,
        "approvers": list(approval.approvers) if approval else [],
        "witnessed": list(approval.witnessed) if approval else [],
        "self_approved": bool(approval and approval.self_approved),
        "delegated_by": list(delegated_by),
        "landed": landed,
        "landed_at": evidence.commit_times.get(landed or ""),
    }
