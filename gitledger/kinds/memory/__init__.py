"""Standing decisions, open questions and provisional readings, and the two files written from them."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gitledger.kinds.kind import Importer, KindStatus, Pending, RecordKind, Section
from gitledger.text import plural

if TYPE_CHECKING:
    from gitledger.gate.findings import Finding
    from gitledger.git.ledger import Ledger
    from gitledger.git.repo import Repo
    from gitledger.git.view import View
    from gitledger.git.writer import Write
    from gitledger.ledger.record import Record
    from gitledger.scan.model import Edit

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
    if has_entries(write.ledger.view) or any(record.kind == SCHEMA for record in write.added.values()):
        from gitledger.kinds.memory import guard

        guard.follow(write, checked_out)


def _mend_files(write: "Write") -> None:
    from gitledger.kinds.memory import guard

    guard.mend(write)


def _stage_files_mid_merge(repo: "Repo") -> list[str]:
    from gitledger.kinds.memory import guard

    return guard.mend_in_index(repo) if guard.is_mid_merge(repo) else []


def _change_sections(ledger: "Ledger", change: "Record", edits: "list[Edit]") -> list[Section]:
    if not ledger.view.of_kind(SCHEMA):
        return []
    from gitledger.kinds.memory.of_change import related_decisions

    related = related_decisions(ledger.view, ledger.everywhere.entry(change)["rationale"], edits)
    return [Section("related_decisions", related)] if related else []


def _status(ledger: "Ledger") -> KindStatus:
    if not has_entries(ledger.view):
        return KindStatus([Pending(key, "", []) for key in STATUS_KEYS], [])
    from gitledger.kinds.memory.status import status

    return status(ledger)


def _awaiting_reviewer(view: "View") -> list[str]:
    if not has_entries(view):
        return []
    from gitledger.kinds.memory.memory import Memory

    memory = Memory(view)
    # One that a change asks to admit is reviewed as that change.
    if not (waiting := [one for one in memory.waiting if one.is_cleared or not memory.proposals_for(one)]):
        return []
    count = plural(len(waiting), "standing decision")
    return [f"{count} that a reviewer has yet to confirm; see `git chg decision list`"]


def _recognises(path: Path) -> bool:
    from gitledger.kinds.memory import importing

    return bool(importing.files_to_import(path))


def _import(write: "Write", path: Path, agent: str | None) -> int:
    from gitledger.kinds.memory import importing

    return importing.import_path(write, path, agent)


def _ids(letter: str, ledger: "Ledger") -> list[str]:
    from gitledger.kinds.memory.memory import Memory

    memory = Memory(ledger.view)
    items = (*memory.decisions, *memory.open_questions, *memory.in_force)
    return [item.id for item in items if item.id[0] == letter]


KIND = RecordKind(
    problems=_problems,
    generated_files=FILES,
    generates=_generates,
    before_commit=_rewrite_files,
    mend_files=_mend_files,
    stage_files_mid_merge=_stage_files_mid_merge,
    change_sections=_change_sections,
    status=_status,
    awaiting_reviewer=_awaiting_reviewer,
    importer=Importer(_recognises, _import),
    names={f"{letter}-xxx": partial(_ids, letter) for letter in "DQA"},
)
