"""Change plans: the blast radius of a change, computed, signed and decided before anything is edited."""

from typing import TYPE_CHECKING

from gitledger.kinds.kind import RecordKind, Section

if TYPE_CHECKING:
    from gitledger.changes.under_assessment import Draft
    from gitledger.git.ledger import Ledger
    from gitledger.ledger.canonical import Json
    from gitledger.ledger.record import Record
    from gitledger.scan.model import Edit


def _annotate(draft: "Draft") -> None:
    if "plan" in draft.fields or "submits_plan" in draft.fields:
        from gitledger.kinds.plans import flags

        flags.annotate(draft)


def _change_sections(ledger: "Ledger", change: "Record", edits: "list[Edit]") -> list[Section]:
    from gitledger.kinds.plans.of_change import sections_of_change

    return sections_of_change(ledger, change)


def _change_fields(ledger: "Ledger", change: "Record") -> "Json":
    from gitledger.kinds.plans.of_change import impact_of_change

    return {"impact": impact_of_change(ledger, change)}


def _ids(ledger: "Ledger") -> list[str]:
    from gitledger.kinds.plans.records import all_plans

    return [plan.id for plan in all_plans(ledger)]


KIND = RecordKind(
    annotate=_annotate, change_sections=_change_sections, change_fields=_change_fields, names={"plan": _ids}
)
