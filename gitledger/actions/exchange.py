"""Taking in other systems' ledgers, and writing this one in the published forms."""

from pathlib import Path
from typing import NamedTuple

from gitledger.actions.writing import writing
from gitledger.changes.importing import import_chain, read_sealed_chain
from gitledger.changes.published import export_changes, refuse_losing_entries
from gitledger.errors import Refused
from gitledger.files import write_atomically
from gitledger.git.ledger import Ledger
from gitledger.kinds.registry import KINDS
from gitledger.text import plural


class Imported(NamedTuple):
    records: int
    commit: str | None
    issuer: str | None  # Whom the seal names, where a sealed ledger brought something new.


class Exported(NamedTuple):
    destination: Path
    files: list[str]
    changes: int  # Entries of change/1.0.
    has_repository_key: bool  # Otherwise it is sealed with the exporter's own key.
    seal_key: str  # Where the repository keeps its key.


def import_records(
    folder: Path | None,
    source: Path,
    *,
    seal: Path | None = None,
    key: Path | None = None,
    agent: str | None = None,
) -> Imported:
    """Each kind takes what it recognises. What none recognises is read as a change/1.0 ledger."""
    chain_file = _chain_file(source)
    importers = [kind.importer for kind in KINDS if kind.importer and kind.importer.recognises(source)]
    wants_chain = not importers or (source.is_dir() and chain_file.is_file())
    chain = read_sealed_chain(chain_file, seal, key) if wants_chain else None
    with writing(folder) as write:
        vouching = import_chain(write, chain, agent) if chain else None
        count = len(write.added) - bool(vouching)
        count += sum(importer.add(write, source, agent) for importer in importers)
        subject = f"Import {plural(count, 'record')} from {source.resolve().name}"
        commit = write.commit(subject) if write.nodes else None
    return Imported(count, commit, chain.seal["issuer"] if chain and vouching else None)


def export(folder: Path | None, destination: Path) -> Exported:
    ledger = Ledger.open(folder)
    top = ledger.repo.work_tree
    if top and destination.resolve() == (top / ledger.layout.prefix).resolve():
        raise Refused(
            "export-over-ledger", "that would overwrite the ledger's own files", "name another folder"
        )
    refuse_losing_entries(ledger, destination / "ledger" / "ledger.json")
    changes = export_changes(ledger)
    files = dict(changes.files)
    for kind in KINDS:
        if kind.export:
            files |= kind.export(ledger.view, destination)
    for name, data in files.items():
        write_atomically(destination / name, data)
    return Exported(
        destination,
        sorted(files),
        changes.entries,
        changes.sealed_with_repository_key,
        ledger.layout.seal_key,
    )


def _chain_file(file: Path) -> Path:
    if not file.is_dir():
        return file
    return file / "ledger.json" if (file / "ledger.json").is_file() else file / "ledger" / "ledger.json"
