"""Writing a plan's entries: the draft, its submission, and the tie of a change to it."""

from collections.abc import Mapping
from itertools import takewhile

from gitledger.changes.approvals import bring_change
from gitledger.changes.draft import Details
from gitledger.changes.propose import is_mine, propose_outside
from gitledger.errors import BadInput, Refused
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds.plans.explore import compute_again
from gitledger.kinds.plans.flags import plan_flags
from gitledger.kinds.plans.records import (
    IMPLEMENTED,
    REVERTED,
    StoredPlan,
    closing_mark,
    find_plan,
    in_landing_order,
    plan_at,
    plans_among,
)
from gitledger.kinds.plans.render import change_note
from gitledger.kinds.plans.shape import PLAN_SCHEMA
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.scan.model import Edit
from gitledger.scan.secrets import find_secrets


def create(write: Write, request: Json, plan: Json, agent: str | None, allow_secret: bool) -> Json:
    """A draft. With the id of one's own draft, it takes that draft's place."""
    if not allow_secret and find_secrets(request["text"]):
        message = "the request holds a likely live secret, and the ledger cannot forget"
        raise Refused("secret", message, "take it out; if it is no secret, add --allow-secret")
    ledger = write.ledger
    taken = plans_among(ledger.everywhere.with_subject(plan["id"]), ledger.everywhere, ledger.trust)
    if any(one.submission or not is_mine(ledger, one.draft) for one in taken):
        fix = "for a new plan, change the title, and take `id` and `createdAt` out of the file"
        raise Refused("duplicate-plan", f"the ledger has a plan {plan['id']} already", fix)
    kept = {**request, "name": request["name"].rpartition("/")[2]}
    entry = _add_draft(write, kept, plan, taken[-1] if taken else None, agent)
    write.commit(f"Draft {plan['id']}: {plan['title']}", plan["description"])
    return entry


def submit(
    write: Write, stored: StoredPlan, files: Mapping[str, bytes], agent: str | None
) -> tuple[Json, Json]:
    """The proposal, and the plan as it is submitted: where the graph has moved on, a revised draft."""
    if stored.submission:
        raise Refused(
            "already-submitted", f"{stored.id} was submitted before", f"git chg plan show {stored.id}"
        )
    if not is_mine(write.ledger, stored.draft):
        message = f"only {stored.draft.author}, with the key that drafted it, can submit {stored.id}"
        raise Refused("not-author", message, "ask them, or make your own with `git chg plan create`")
    write.bring([stored.draft.hash])
    plan, draft_hash = compute_again(stored.entry, files), stored.draft.hash
    if plan != stored.plan:
        draft_hash = _add_draft(write, stored.entry["request"], plan, stored, agent)["entry_hash"]
    lines = [
        " ".join(filter(None, (change["action"], change["capability"], change_note(change)))) + "\n"
        for change in plan["capabilityChanges"]
    ]
    fields = {"submits_plan": draft_hash, "subjects": [plan["id"]], "review_flags": plan["humanReviewFlags"]}
    why = f"{plan['title']}\n\n{plan['description']}"
    # Secrets were looked for in the draft, which holds this text already.
    details = Details(why, lambda _: None, "config_change", agent, True, fields, tuple(plan_flags(plan)))
    return propose_outside(write, Edit(plan["id"], None, "".join(lines).encode()), details).entry, plan


def tie(write: Write, stored: StoredPlan, completes: bool = False) -> Json:
    """The fields that put a change under the plan. The plan and its decisions are copied to this branch."""
    bring_change(write, stored.anchor)
    return {"plan": stored.anchor.hash, **({"completes_plan": True} if completes else {})}


def tie_proposal(write: Write, typed: str | None, completes: bool, replaces: Record | None) -> Json:
    """As `tie`, for a typed id. With none, a change stays under the plan of the one that it replaces."""
    if typed is not None:
        return tie(write, find_plan(write.ledger, typed), completes)
    record_store = write.ledger.everywhere
    stored = replaces and plan_at(replaces.plan, record_store, write.ledger.trust)
    if replaces and stored:
        mark = closing_mark(record_store.entry(replaces))
        reverts = {"reverts_plan": True} if mark == REVERTED and not completes else {}
        return tie(write, stored, completes or mark == IMPLEMENTED) | reverts
    if completes:
        raise BadInput("bad-arguments", "--completes needs a plan", "add --plan ID")
    return {}


def still_to_revert(ledger: Ledger, stored: StoredPlan) -> list[Record]:
    """What has landed under the plan since it was last reverted, newest first."""
    landed = in_landing_order(ledger.view, stored.changes(ledger.everywhere))[::-1]
    standing = list(takewhile(lambda one: closing_mark(ledger.everywhere.entry(one)) != REVERTED, landed))
    if not standing:
        state = "has been reverted" if landed else "has no change that landed on this branch"
        raise Refused("not-landed", f"{stored.id} {state}", f"git chg plan show {stored.id}")
    return standing


def _add_draft(
    write: Write, request: Json, plan: Json, earlier: StoredPlan | None, agent: str | None
) -> Json:
    fields = {"plan": plan, "request": request, "subjects": [plan["id"]]}
    if earlier:
        write.bring([earlier.draft.hash])
        fields["revises"] = earlier.draft.hash
    return write.add_authored(PLAN_SCHEMA, "plan", fields, agent)
