"""What the ledger adds to a plan on a terminal, and what plans add to `show` of a change."""

from gitledger.changes.query import decisions_on
from gitledger.changes.standing import signed_by, standing
from gitledger.cli.terminal.output import Styled, say
from gitledger.cli.views.plan import print_impact_briefly, print_plan
from gitledger.git.ledger import Ledger
from gitledger.kinds.plans.of_change import impact_of_change
from gitledger.kinds.plans.records import IMPLEMENTED, REVERTED, Standing, closing_mark, plan_at, standing_of
from gitledger.kinds.plans.risk import name_some
from gitledger.ledger.record import Record

_ROLES = {IMPLEMENTED: "completing change", REVERTED: "revert", None: "change"}


def history_lines(ledger: Ledger, plan: Standing) -> list[str]:
    draft, record_store = plan.stored.draft, ledger.everywhere
    lines = [f"drafted by {signed_by(ledger, draft)}, {draft.time}"]
    if decided := plan.decided:
        lines.append(
            f"submitted as {decided.record.change_id}, {decided.record.time}: {standing(ledger, decided)}"
        )
        counting = {one.hash for one in decided.verdict.standing.values()} if decided.verdict else set()
        for one in decisions_on(ledger, decided.record):
            void = "" if one.hash in counting else " (does not count)"
            said = record_store.entry(one)["rationale"]
            lines.append(f"{one.decision} by {signed_by(ledger, one)}, {one.time}{void}: {said}")
    for change in plan.changes:
        record = change.record
        role = _ROLES[closing_mark(record_store.entry(record))]
        beyond = plan.outside_scope(record, record_store)
        note = f"; outside the scope: {name_some(beyond)}" if beyond else ""
        lines.append(f"{role} {record.change_id} ({record.target}): {standing(ledger, change)}{note}")
    return lines


def print_plan_sections(ledger: Ledger, record: Record) -> None:
    """Of a submission, its plan. Of any other change, the plan that it is under, and its impact."""
    is_submission = record.submits_plan
    named = record.hash if is_submission else record.plan
    if named and (stored := plan_at(named, ledger.everywhere, ledger.trust)):
        plan = standing_of(ledger, stored)
        say()
        if is_submission:
            print_plan(plan.as_json())
        else:
            role = _ROLES[closing_mark(ledger.everywhere.entry(record))].capitalize()
            say(f"{role} under ", Styled(stored.id, "bold"), f" ({plan.status}): {stored.plan['title']}")
    if impact := impact_of_change(ledger, record):
        print_impact_briefly(impact)
