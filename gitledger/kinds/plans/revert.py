"""The inverse of all that landed under a plan, keeping what other changes did to the same files."""

from gitledger.changes.propose import Selection
from gitledger.changes.revert import Inverse
from gitledger.errors import Refused
from gitledger.git.ledger import Ledger
from gitledger.kinds.plans.records import StoredPlan, in_landing_order


def select_plan_revert(ledger: Ledger, stored: StoredPlan) -> Selection:
    landed = in_landing_order(ledger.view, stored.changes(ledger.everywhere))
    # What an earlier revert undid stays undone.
    reverts = [
        at for at, change in enumerate(landed) if ledger.everywhere.entry(change).get("reverts_plan") is True
    ]
    standing = landed[reverts[-1] + 1 :] if reverts else landed
    if not standing:
        state = "has been reverted" if reverts else "has no change that landed on this branch"
        raise Refused("not-landed", f"{stored.id} {state}", f"git chg plan show {stored.id}")
    inverse = Inverse(ledger, standing[::-1])
    if inverse.conflicts:
        message = f"a later change to {min(inverse.conflicts)} conflicts with undoing {stored.id}"
        steps = ", then ".join(f"`git chg revert {change.change_id}`" for change in reversed(standing))
        raise Refused("merge-conflict", message, f"undo each change alone, which leaves markers: {steps}")
    return inverse.selection()
