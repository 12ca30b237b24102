"""Where each plan stands, and the changes under it."""

from collections.abc import Iterator

from gitledger.kinds.plans import records as plans
from gitledger.kinds.plans.shape import PLAN_SCHEMA
from gitledger.ledger.canonical import Json
from gitledger.site.evidence import Evidence
from gitledger.site.pages.page import Page


def _plans(evidence: Evidence) -> Iterator[Json]:
    view = evidence.view
    for stored in plans.plans_among(view.of_kind(PLAN_SCHEMA), view, view.trust):
        decided = evidence.changes.get(stored.submission.hash) if stored.submission else None
        changes = [evidence.changes[one.hash] for one in stored.changes(view) if one.hash in evidence.changes]
        landed = [change.record for change in changes if evidence.landed_in(change)]
        outcome = plans.outcome(plans.in_landing_order(view, landed), view)
        yield {
            "draft": stored.draft.hash,
            "submission": decided.record.hash if decided else None,
            "status": outcome or (decided.status if decided else plans.DRAFT),
            "changes": [change.record.hash for change in changes],
        }


PAGE = Page("plans", "git-chg.plan/", lambda evidence: {"plans": list(_plans(evidence))})
