"""What a person should hear before they trust the marks, or believe that a row will reach the client."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from gitledger.errors import ChgError
from gitledger.git.ledger import Ledger
from gitledger.git.view import View
from gitledger.kinds.journal.marks import Handoff, latest_handoff
from gitledger.kinds.journal.rows import (
    EDITS,
    EVENTS,
    HANDOFF,
    Row,
    item_and_parents,
    package_day,
    written_order,
)
from gitledger.kinds.journal.store import by_item
from gitledger.ledger.chain import behind
from gitledger.text import plural

_MOST_NAMED = 3
_MOST_LOOKED_UP = 20


def about_marks(view: View, rows: Sequence[Row], docs: Collection[str] | None = None) -> list[str]:
    """Of these documents, or of all that have statements."""
    naming, by_doc = [row for row in rows if package_day(row.fields)], _by_document(rows)
    entries_behind = cache(lambda entry: behind([entry], view.get)[0])
    notes: list[str] = []
    strangers: dict[object, str] = {}
    for doc in _with_statements(rows) if docs is None else docs:
        handoff = latest_handoff(naming, doc)
        named = [one for row in naming if (one := latest_handoff([row], doc))]
        bearing = by_doc[doc] + [one.row for one in named if one.row]
        # What a registered key has since sent to the client is not worth a warning for ever.
        if handoff and handoff.row and handoff.row.origin.verified:
            settled = entries_behind(handoff.row.origin.entry)
            bearing = [row for row in bearing if row.origin.entry not in settled]
        strangers |= {written_order(row): row.origin.author for row in bearing if not row.origin.verified}
        notes += _passed_over(doc, handoff, bearing) if handoff else []
    if strangers:
        notes.append(
            f"an unregistered key signed {plural(len(strangers), 'row')}, as {_some({*strangers.values()})}; "
            "check them in `git chg journal list`, or register the key with `git chg signer add`"
        )
    return list(dict.fromkeys(notes))


def about_documents(ledger: Ledger, rows: Sequence[Row]) -> Iterator[str]:
    """Marks come from rows, so an edit that nobody recorded has none."""
    from gitledger.kinds.journal.recording import read_documents, unrecorded

    top, by_doc = ledger.repo.work_tree, _by_document(rows)
    for doc in _with_statements(rows):
        with suppress(ChgError, OSError, ValueError, RuntimeError):
            if top and (top / doc).resolve().is_relative_to(top) and (top / doc).is_file():
                documents = read_documents(ledger.repo, [top / doc], by_doc[doc])
                if count := len(list(unrecorded(documents, by_doc[doc], {}))):
                    edits = plural(count, "unrecorded edit")
                    yield f"{doc} has {edits}, not shown here; see `git chg journal record`"


def about_new_rows(view: View, added: Sequence[Row]) -> Iterator[str]:
    if any(row.kind == HANDOFF and not package_day(row.fields) for row in added):
        yield "a handoff moves no mark unless its source is handoff:YYYY-MM-DD-NAME"
    items = list(dict.fromkeys(row.item for row in added if row.kind not in (*EDITS, *EVENTS)))
    unknown = {
        item
        for item in items[:_MOST_LOOKED_UP]
        if not any(row.kind in EDITS for row in by_item(view, item_and_parents(item)[0]))
    }
    if unknown:
        yield f"no statement {_some(unknown)} is recorded; a package shows a row only beside its statement"


def _passed_over(doc: str, handoff: Handoff, rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        named = latest_handoff([row], doc)
        if not named or named.name == handoff.name:
            continue
        if named.day > handoff.day or (named.day == handoff.day and not row.origin.verified):
            yield (
                f"{doc} is marked from {handoff.name}, and not from {named.name}, "
                "which no registered key has recorded as a handoff"
            )


def _by_document(rows: Sequence[Row]) -> defaultdict[str, list[Row]]:
    by_doc = defaultdict(list)
    for row in rows:
        by_doc[row.doc].append(row)
    return by_doc


def _with_statements(rows: Sequence[Row]) -> list[str]:
    return sorted({row.doc for row in rows if row.kind in EDITS})


def _some(names: set[str]) -> str:
    return ", ".join(sorted(names)[:_MOST_NAMED]) + (" and others" if len(names) > _MOST_NAMED else "")
