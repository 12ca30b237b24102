"""Skills: what one can do, and the attestations and evals that the ledger keeps about it."""

from typing import TYPE_CHECKING

from gitledger.kinds.kind import RecordKind

if TYPE_CHECKING:
    from gitledger.changes.draft import Draft
    from gitledger.gate.findings import Finding
    from gitledger.git.view import View


def _annotate(draft: "Draft") -> None:
    if draft.fields.get("files"):
        from gitledger.kinds.skills import proposal

        proposal.annotate(draft)


def _problems(view: "View", since: "View | None") -> "list[Finding]":
    if not (since and any(record.kind.startswith("git-chg.skill-") for record in view.unindexed)):
        return []
    from gitledger.kinds.skills.validation import Validator, verify_new

    return verify_new(Validator(view, rescan=False), since).problems


def _excusable(view: "View") -> "list[Finding]":
    from gitledger.kinds.skills.validation import Validator, verify_ledger

    return verify_ledger(Validator(view)).problems


KIND = RecordKind(annotate=_annotate, problems=_problems, excusable=_excusable)
