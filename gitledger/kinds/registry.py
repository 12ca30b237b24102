"""Where the other kinds of record plug into proposals, gates and `verify`.

Each kind is imported where it is called, since most commands need none of them.
"""

from typing import TYPE_CHECKING

from gitledger.changes.draft import Draft
from gitledger.gate.findings import Finding
from gitledger.git.view import View
from gitledger.git.writer import Write, after_bringing
from gitledger.kinds import memory as decisions

if TYPE_CHECKING:
    from gitledger.changes.propose import Proposed

# Files outside the ledger's folders whose edit pre-commit must see.
GENERATED_FILES: tuple[str, ...] = decisions.FILES


def annotate(draft: Draft) -> None:
    """Adds flags and fields to a change, when it is proposed and whenever it is scanned again."""
    if draft.fields.get("files"):
        from gitledger.kinds.skills import proposal

        proposal.annotate(draft)
    if "plan" in draft.fields or "submits_plan" in draft.fields:
        from gitledger.kinds.plans import flags

        flags.annotate(draft)


def problems(view: View, since: View | None) -> list[Finding]:
    """What is refused in either mode. With `since`, only what the range from there to `view` brought."""
    found: list[Finding] = []
    if since and any(record.kind.startswith("git-chg.skill-") for record in view.unindexed):
        from gitledger.kinds.skills.validation import Validator, verify_new

        found += verify_new(Validator(view, rescan=False), since).problems
    if decisions.has_entries(view):
        from gitledger.kinds.memory import guard

        found += guard.problems(view, since)
    return found


def excusable(view: View) -> list[Finding]:
    """Faults in the kinds' own entries. Nothing can take an entry back, so `recover` lists them too."""
    from gitledger.kinds.skills.validation import Validator, verify_ledger

    return verify_ledger(Validator(view)).problems


def is_generated(view: View, path: str) -> bool:
    """Whether the gates hold this file to the ledger, so that it need not be governed."""
    if path not in GENERATED_FILES:
        return False
    from gitledger.kinds.memory.memory import Memory

    return Memory(view).in_use


def notes_on(view: View, proposed: "Proposed") -> list[str]:
    """All that a proposer should be told."""
    loose = [
        f"{path} refers to {target}, which is not governed: add it to {view.layout.policy}"
        for path, target in proposed.loose_references
        if not is_generated(view, target)
    ]
    return loose + proposed.notes


def _rewrite_generated_files(write: Write, checked_out: bool) -> None:
    if any(record.kind == decisions.SCHEMA for record in write.added.values()):
        from gitledger.kinds.memory import guard

        guard.mend(write, checked_out)


after_bringing.append(_rewrite_generated_files)
