"""Change plans: the blast radius of a change, computed, signed and decided before anything is edited."""

from typing import TYPE_CHECKING

from gitledger.kinds.kind import RecordKind

if TYPE_CHECKING:
    from gitledger.changes.draft import Draft


def _annotate(draft: "Draft") -> None:
    if "plan" in draft.fields or "submits_plan" in draft.fields:
        from gitledger.kinds.plans import flags

        flags.annotate(draft)


KIND = RecordKind(annotate=_annotate)
