"""The ids and names that an argument can take, by its command, its option and its metavar."""

from collections.abc import Iterable

from gitledger.changes.query import open_changes, unlanded_changes
from gitledger.gate.status import STATUSES
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.ledger import schema

_CHOICES = {"--status": STATUSES, "--type": schema.CHANGE_TYPES, "--risk": schema.RISK_LEVELS}


def values_for(path: list[str], option: str, metavar: str, typed: str) -> Iterable[str]:
    command = path[0]
    if command in ("list", "propose") and option in _CHOICES:
        return _CHOICES[option]
    if metavar in ("REV", "BASE", "HEAD"):
        return [branch.label for branch in Repo().branches()]
    if metavar == "EMAIL":
        return sorted(Ledger.open().trust.people)
    if metavar == "DEC":
        decisions = Ledger.open().everywhere.all_of_kind(schema.DECISION)
        return sorted(one.decision_id for one in decisions)
    if metavar in ("D-xxx", "Q-xxx", "A-xxx"):
        from gitledger.kinds.memory.memory import Memory

        memory = Memory(Ledger.open().view)
        items = (*memory.decisions, *memory.open_questions, *memory.in_force)
        return [item.id for item in items if item.id[0] == metavar[0]]
    if metavar != "ID" or command == "skill":
        return []
    if command == "journal":
        from gitledger.kinds.journal.store import all_rows

        return sorted({row.item for row in all_rows(Ledger.open().view)}) if "item" in option else []
    if command == "rules":
        from gitledger.scan.catalogue import load_catalogue

        return list(load_catalogue().rules)
    if command == "plan" or option == "--plan" or typed.lower().startswith("p"):
        from gitledger.kinds.plans.records import all_plans

        return [plan.id for plan in all_plans(Ledger.open())]
    return _change_ids(command, typed)


def _change_ids(command: str, typed: str) -> list[str]:
    """Only those that the command has a use for."""
    ledger = Ledger.open()
    if command in ("approve", "reject", "request-changes"):
        records = [change.record for change in unlanded_changes(ledger)]
    elif command == "withdraw":
        records = [change.record for change in open_changes(ledger)]
    elif command == "apply":
        records = [change.record for change in open_changes(ledger) if change.status == schema.APPROVED]
    else:
        records = ledger.everywhere.with_change_id_starting(f"chg_{typed[4:].upper()}")
        records = [one for one in records if command != "revert" or ledger.landing(one.hash)]
    return sorted(record.change_id for record in records)
