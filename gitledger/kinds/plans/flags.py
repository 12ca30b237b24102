"""Risk flags for a submitted plan, and for a change that is held against its plan."""

from collections.abc import Iterator
from contextlib import suppress

from gitledger.changes.under_assessment import Draft
from gitledger.errors import ChgError
from gitledger.gate.plan_scope import outside
from gitledger.gate.status import judge
from gitledger.kinds.plans.records import DRAFT, StoredPlan, in_landing_order, outcome, plan_at
from gitledger.kinds.plans.risk import worse
from gitledger.ledger.canonical import Json
from gitledger.ledger.schema import APPROVED
from gitledger.scan.model import MAX_EVIDENCE, Flag

_TITLES = {
    "CHG-PL-001": "The plan's risk",
    "CHG-PL-002": "The plan needs a person's review",
    "CHG-PL-003": "The plan is not approved",
    "CHG-PL-004": "Outside the plan's scope",
    "CHG-PL-005": "The plan is closed",
    "CHG-PL-006": "The plan cannot be read",
}


def annotate(draft: Draft) -> None:
    """A submission gets its flags from `submit` when it is written, and from here when it is looked at."""
    fields = draft.fields
    is_submission = "submits_plan" in fields
    stored = plan_at(fields["entry_hash" if is_submission else "plan"], draft.record_store, draft.view.trust)
    if stored is None:
        draft.flags.append(_flag("CHG-PL-006", "high", fields["target"], "it names no valid plan"))
    else:
        draft.flags += (_as_it_is_now if is_submission else _against_plan)(draft, stored)


def plan_flags(plan: Json) -> list[Flag]:
    risk = worse(plan["risk"], worse(plan["computedRisk"], plan["statedRisk"]))
    flags = [_flag("CHG-PL-002", "low", plan["id"], text) for text in plan["humanReviewFlags"]]
    return [_flag("CHG-PL-001", risk, plan["id"], f"it is {risk}"), *flags]


def _as_it_is_now(draft: Draft, stored: StoredPlan) -> list[Flag]:
    """Until work has landed under it, the plan is computed again, so its author cannot talk the risk down."""
    from gitledger.kinds.plans.explore import compute_again
    from gitledger.kinds.plans.trees import committed_files

    flags = plan_flags(stored.plan)
    if not in_landing_order(draft.view, stored.changes(draft.record_store)):
        with suppress(ChgError):
            today = compute_again(stored.entry, committed_files(draft.view))
            if wider := outside(
                today["scopePaths"], set(stored.plan["scopePaths"]) - set(today["scopePaths"])
            ):
                flags.append(
                    _flag("CHG-PL-002", "low", stored.id, f"The graph does not put {wider[0]} in scope")
                )
            flags += plan_flags(today)
    return flags


def _against_plan(draft: Draft, stored: StoredPlan) -> Iterator[Flag]:
    landed = in_landing_order(draft.view, stored.changes(draft.record_store))
    hashes = [change.hash for change in landed]
    own_hash = draft.fields.get("entry_hash", "")
    earlier = landed[: hashes.index(own_hash)] if own_hash in hashes else landed
    paths = [edit.path for edit in draft.edits]
    if draft.fields.get("reverts_plan") is True:
        scope = [path for change in earlier for path in change.files]
    else:
        scope = stored.plan["scopePaths"]
        # A reviewer who has left since this change landed still approved its plan.
        trust = draft.view.events.rules_at_landing.get(own_hash, draft.view.trust)
        status = judge(stored.submission, draft.record_store, trust).status if stored.submission else DRAFT
        if status != APPROVED:
            yield _flag("CHG-PL-003", "medium", stored.id, f"its status is {status}")
        if closed := outcome(earlier, draft.record_store):
            yield _flag("CHG-PL-005", "medium", stored.id, f"it was {closed} before this change")
    for path in outside(scope, paths):
        yield _flag("CHG-PL-004", "medium", path, f"{stored.id} does not cover this file")


def _flag(rule: str, severity: str, path: str, reason: str) -> Flag:
    return Flag(rule, "plan", severity, _TITLES[rule], "", None, path, None, reason[: 2 * MAX_EVIDENCE])
