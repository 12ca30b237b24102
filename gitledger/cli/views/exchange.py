"""What was imported or exported."""

from gitledger.actions.exchange import Exported, Imported
from gitledger.cli.terminal.output import say
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View
from gitledger.text import plural


def _print_imported(imported: Imported) -> None:
    count = imported.records
    say(f"Imported {plural(count, 'record')}." if count else "The ledger holds all of that already.")
    if imported.issuer is not None:
        say(f"The seal says they are from '{imported.issuer}'. It proves that only if you trust its key.")


def _note_seal(exported: Exported) -> None:
    if not exported.has_repository_key:
        print_notes([f"this is sealed with your seal key, not the one in {exported.seal_key}"])


def _print_exported(exported: Exported) -> None:
    entries = plural(exported.changes, "change/1.0 entry", "change/1.0 entries")
    say(f"Wrote {plural(len(exported.files), 'file')} to {exported.destination}, with {entries}.")


def _exported_json(exported: Exported) -> object:
    return {"count": exported.changes, "files": exported.files, "repository_key": exported.has_repository_key}


IMPORTED = View(_print_imported, lambda imported: {"imported": imported.records, "commit": imported.commit})
EXPORTED = View(_print_exported, _exported_json, notes=_note_seal)
