"""The ids and names that a person may be about to type."""

from collections.abc import Iterable
from pathlib import Path

from gitledger.changes.query import open_changes, unlanded_changes
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.kinds.registry import KINDS
from gitledger.ledger import schema


def names(folder: Path | None, topic: str) -> Iterable[str]:
    """Nothing, for a topic that neither changes nor any kind of record has."""
    if topic in ("REV", "BASE", "HEAD"):
        return [branch.label for branch in Repo(folder).branches()]
    if topic == "EMAIL":
        return sorted(Ledger.open(folder).trust.people)
    if topic == "DEC":
        return sorted(one.decision_id for one in Ledger.open(folder).everywhere.all_of_kind(schema.DECISION))
    if topic == "rules":
        from gitledger.scan.catalogue import load_catalogue

        return list(load_catalogue().rules)
    listers = [kind.names[topic] for kind in KINDS if topic in kind.names]
    return [name for lister in listers for name in lister(Ledger.open(folder))]


def change_ids(folder: Path | None, command: str, typed: str) -> list[str]:
    """Only those that the command has a use for."""
    ledger = Ledger.open(folder)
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
