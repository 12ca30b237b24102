"""The list of kinds, and the questions that proposals, gates and `verify` put to all of them."""

from gitledger.changes.draft import Draft
from gitledger.gate.findings import Finding
from gitledger.git.view import View
from gitledger.git.writer import Write
from gitledger.kinds import journal, memory, plans, skills

KINDS = (skills.KIND, plans.KIND, memory.KIND, journal.KIND)
GENERATED_FILES = tuple(path for kind in KINDS for path in kind.generated_files)


def annotate(draft: Draft) -> None:
    for kind in KINDS:
        if kind.annotate:
            kind.annotate(draft)


def problems(view: View, since: View | None) -> list[Finding]:
    return [problem for kind in KINDS if kind.problems for problem in kind.problems(view, since)]


def excusable(view: View) -> list[Finding]:
    return [problem for kind in KINDS if kind.excusable for problem in kind.excusable(view)]


def is_generated(view: View, path: str) -> bool:
    """Whether the gates hold this file to the ledger, so that it need not be governed."""
    return any(path in kind.generated_files and kind.generates and kind.generates(view) for kind in KINDS)


def after_copy(write: Write, checked_out: bool) -> None:
    for kind in KINDS:
        if kind.after_copy:
            kind.after_copy(write, checked_out)
