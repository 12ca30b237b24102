"""Standing decisions, open questions and provisional readings, and the two files written from them."""

from typing import TYPE_CHECKING

from gitledger.kinds.kind import RecordKind

if TYPE_CHECKING:
    from gitledger.gate.findings import Finding
    from gitledger.git.view import View
    from gitledger.git.writer import Write

SCHEMA = "git-chg.memory/1"
DECISIONS_FILE = "memory/DECISIONS.md"
QUESTIONS_FILE = "memory/OPEN-QUESTIONS.md"
FILES = (DECISIONS_FILE, QUESTIONS_FILE)
STATUS_KEYS = ("waiting_decisions", "unswept", "due_readings")


def has_entries(view: "View") -> bool:
    """Lets a caller spare itself the import of the rest."""
    return bool(view.all_of_kind(SCHEMA))


def _problems(view: "View", since: "View | None") -> "list[Finding]":
    if not has_entries(view):
        return []
    from gitledger.kinds.memory import guard

    return guard.problems(view, since)


def _generates(view: "View") -> bool:
    from gitledger.kinds.memory.memory import Memory

    return Memory(view).in_use


def _rewrite_files(write: "Write", checked_out: bool) -> None:
    if any(record.kind == SCHEMA for record in write.added.values()):
        from gitledger.kinds.memory import guard

        guard.mend(write, checked_out)


KIND = RecordKind(problems=_problems, generated_files=FILES, generates=_generates, after_copy=_rewrite_files)
