"""`import` and `export`: other systems' ledgers in, and the published forms out."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from gitledger.actions.writing import writing
from gitledger.changes.importing import import_chain, read_sealed_chain
from gitledger.changes.published import export_changes, refuse_losing_entries
from gitledger.cli.options import Agent, AsJson
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.errors import Refused
from gitledger.files import write_atomically
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds.journal import exchange as journal
from gitledger.kinds.journal.store import all_rows
from gitledger.kinds.memory import importing as decisions
from gitledger.kinds.skills import published as skills
from gitledger.text import plural

app = typer.Typer()


class Importer(NamedTuple):
    recognises: Callable[[Path], bool]
    add: Callable[[Write, Path, str | None], object]  # Adds to the write; the last argument is the agent.


# Tried in order. Whatever none of them recognises is read as a change/1.0 ledger.
IMPORTERS: list[Importer] = [
    Importer(lambda path: bool(skills.files_to_import(path)), skills.import_path),
    Importer(journal.recognises, journal.import_rows),
    Importer(lambda path: bool(decisions.files_to_import(path)), decisions.import_path),
]
# Each gives files by their path below the export's folder.
EXPORTERS: list[Callable[[Ledger], dict[str, bytes]]] = [
    lambda ledger: skills.published_files(ledger.view),
    journal.export_files,
]


@app.command("import")
def import_ledger(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A published ledger, or the folder that holds it.")
    ],
    seal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its seal, if that is not beside it.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The seal's public key, likewise.")] = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Check another ledger and keep its records here. They authorise nothing, and are never added twice."""
    chain_file = _chain_file(file)
    importers = [importer for importer in IMPORTERS if importer.recognises(file)]
    wants_chain = not importers or (file.is_dir() and chain_file.is_file())
    chain = read_sealed_chain(chain_file, seal, key) if wants_chain else None
    with writing() as write:
        vouching = import_chain(write, chain, agent) if chain else None
        count = len(write.added) - bool(vouching)
        for importer in importers:
            before = len(write.added)
            added = importer.add(write, file, agent)
            # One entry of the journal holds many rows, and each row is a record to the user.
            count += len(added) if isinstance(added, list) else len(write.added) - before
        commit = (
            write.commit(f"Import {plural(count, 'record')} from {file.resolve().name}")
            if write.nodes
            else None
        )
    if as_json:
        emit_json({"imported": count, "commit": commit})
        return
    say(f"Imported {plural(count, 'record')}." if count else "The ledger holds all of that already.")
    if chain and vouching:
        say(
            f"The seal says they are from '{chain.seal['issuer']}'. It proves that only if you trust its key."
        )


@app.command("export")
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")],
    as_json: AsJson = False,
) -> None:
    """Write this branch's records in their published forms, sealed with your seal key."""
    ledger = Ledger.open()
    top = ledger.repo.work_tree
    if top and folder.resolve() == (top / ledger.layout.prefix).resolve():
        raise Refused(
            "export-over-ledger", "that would overwrite the ledger's own files", "name another folder"
        )
    refuse_losing_entries(ledger, folder / "ledger" / "ledger.json")
    changes = export_changes(ledger)
    files = changes.files | {name: data for exporter in EXPORTERS for name, data in exporter(ledger).items()}
    if journal.PUBLISHED in files:
        journal.refuse_losing_rows(folder / journal.PUBLISHED, all_rows(ledger.view))
    for name, data in files.items():
        write_atomically(folder / name, data)
    if not changes.sealed_with_repository_key:
        tell(
            Styled("note: ", "yellow"),
            f"this is sealed with your seal key, not the one in {ledger.layout.seal_key}",
        )
    if as_json:
        emit_json(
            {
                "count": changes.entries,
                "files": sorted(files),
                "repository_key": changes.sealed_with_repository_key,
            }
        )
    else:
        entries = plural(changes.entries, "change/1.0 entry", "change/1.0 entries")
        say(f"Wrote {plural(len(files), 'file')} to {folder}, with {entries}.")


def _chain_file(file: Path) -> Path:
    if not file.is_dir():
        return file
    return file / "ledger.json" if (file / "ledger.json").is_file() else file / "ledger" / "ledger.json"
