"""What a person should hear before they trust the marks, or believe that a row will reach the client."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gitledger.errors import ChgError
from gitledger.git.ledger import Ledger
from gitledger.git.view import View
from gitledger.kinds.journal.fields import KNOWN
from gitledger.kinds.journal.marks import Handoff, doc_key, latest_handoff, named_handoff
from gitledger.kinds.journal.rows import (
    EDITS,
    EVENTS,
    HANDOFF,
    RELEASE,
    Row,
    item_and_parents,
    package_day,
    release_id,
    written_order,
)
from gitledger.kinds.journal.store import by_item
from gitledger.ledger.chain import behind
from gitledger.text import plural, shortened, some_of

if TYPE_CHECKING:
    from gitledger.kinds.journal.recording import Document
    from gitledger.kinds.journal.review import Chapter

_MOST_NAMED = 3
_MOST_LOOKED_UP = 20


def about_marks(view: View, rows: Sequence[Row], docs: Collection[str] | None = None) -> list[str]:
    """Of these documents, or of all that have statements."""
    naming, by_doc = [row for row in rows if package_day(row.fields)], _by_document(rows)
    entries_behind = cache(lambda entry: behind([entry], view.get)[0])
    notes: list[str] = []
    strangers: dict[object, str] = {}
    for doc in _with_statements(rows) if docs is None else docs:
        handoff = latest_handoff(view, naming, doc)
        named = [one for row in naming if (one := named_handoff(row, doc))]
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
    """These marks come from rows. An edit that nobody recorded has none, nor has text with no id."""
    by_doc, naming = _by_document(rows), [row for row in rows if package_day(row.fields)]
    for doc in sorted({row.doc for row in rows if row.kind in EDITS or row.origin.packaged}):
        with suppress(OSError, ValueError, RuntimeError):
            try:
                yield from _about_document(ledger, doc, by_doc[doc], latest_handoff(ledger.view, naming, doc))
            except ChgError as error:
                yield f"{doc} may have edits that are not shown here: {error.message}"


def about_repeated_ids(documents: Sequence["Document"]) -> Iterator[str]:
    """A table or a list of contents may well repeat an id. Two headings or paragraphs seldom should."""
    for document in documents:
        first = {part.item.lower(): part for part in document.parts if part.opens}
        repeated = {
            label.item
            for block, _, opens, label in document.parts
            if label and not opens
            if (own := first[label.item.lower()]).label
            and (own.label.rank, bool(own.block.cells)) == (label.rank, bool(block.cells))
        }
        if repeated:
            yield (
                f"{document.path} opens more than one passage with {_some(repeated)}; "
                "the first is the statement, and the others are compared as ordinary text"
            )


def about_rows_left_out(doc: str, chapter: "Chapter", rows: Sequence[Row]) -> Iterator[str]:
    """Comments and answers since the last package that this one has no place for."""
    homes, sent = set(_with_statements(rows)), chapter.since
    after = written_order(sent.row) if sent and sent.row else None
    no_statement, elsewhere = set(), set()
    for row in rows:
        is_new = written_order(row) > after if after else not sent or row.day >= sent.day
        if row.kind in (*EDITS, *EVENTS) or row.is_internal or not is_new:
            continue
        has_place = any(name in chapter.marks for name in item_and_parents(row.item))
        if row.doc in chapter.names and not has_place:
            no_statement.add(row.item)
        elif has_place and row.doc not in chapter.names and row.doc not in homes:
            elsewhere.add(row.doc)
    if no_statement:
        yield f"{doc} has no statement {_some(no_statement)}, so the package leaves out what was said of it"
    if elsewhere:
        yield (
            f"the package leaves out the rows for {_some(elsewhere)}; "
            f"if they are about {doc}, add them again with --doc {doc}"
        )


def about_other_branches(doc: str, since: Handoff | None, rows: Sequence[Row], folder: Path) -> Iterator[str]:
    """A package's files stay in the folder when its handoff is on a branch that is not merged."""
    recorded = {row.text("source").removeprefix("handoff:") for row in rows}
    written = {file.stem for file in folder.glob(f"????-??-??-{doc_key(doc)}-rev*[0-9].html")}
    if unknown := {name for name in written - recorded if not since or name >= since.day}:
        yield (
            f"this branch has no record of the package {_some(unknown)}, so nothing is compared with it; "
            "if the client has it, merge the branch that made it, and then make the package"
        )


def about_renames(view: View, top: Path, doc: str, rows: Sequence[Row]) -> Iterator[str]:
    """Of a document that was never sent. Only its sender can tell a rename from another client's text."""
    from gitledger.kinds.journal.passages import last_copy

    sent = [row for row in rows if row.origin.packaged]
    copies = (last_copy(view, latest_handoff(view, sent, other)) for other in {row.doc for row in sent})
    if gone := {one.path for one in copies if one and one.passages and not os.path.lexists(top / one.path)}:
        yield (
            f"{doc} is shown as new, and {_some(gone)} was sent earlier and is gone; "
            "if you renamed it, the client sees what changed only in a package made under its old name"
        )


def about_fields(added: Sequence[Row]) -> Iterator[str]:
    """What is stored, but may not do what its author meant."""
    unknown = {f"`{shortened(name, 40)}`" for row in added for name in row.fields if name not in KNOWN}
    if unknown:
        yield f"the journal keeps {_some(unknown)} but gives it no meaning; a row's words go in `now`"
    if any(row.kind == RELEASE and row.text("id") not in ("", release_id(row)) for row in added):
        yield "a release's id must be one word, so the changelog names that release otherwise"
    remarks = [row for row in added if row.kind not in (*EDITS, *EVENTS) and not row.is_internal]
    if any(row.text("was") or (row.text("now") and row.text("why")) for row in remarks):
        yield "of a comment, an answer or a verdict a package shows only `now`, or `why` if there is no `now`"
    if any(row.is_internal and row.kind in EDITS for row in added):
        yield "a package leaves out an internal row, but still marks the edit in the document"


def about_new_rows(view: View, added: Sequence[Row]) -> Iterator[str]:
    yield from about_fields(added)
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


def _about_document(ledger: Ledger, doc: str, rows: Sequence[Row], handoff: Handoff | None) -> Iterator[str]:
    from gitledger.kinds.journal.comparing import compare
    from gitledger.kinds.journal.passages import copy_of, last_copy
    from gitledger.kinds.journal.recording import read_documents, unrecorded

    top, sent = ledger.repo.work_tree, last_copy(ledger.view, handoff)
    path = sent.path if sent else doc
    if not top or not (top / path).resolve().is_relative_to(top):
        return
    if not (top / path).is_file():
        if sent and sent.passages:
            yield f"{path} was sent to the client, and is gone"
        return
    (document,) = read_documents(ledger, [top / path], rows)
    if count := len(list(unrecorded([document], rows, {}))):
        yield f"{doc} has {plural(count, 'unrecorded edit')}, not shown here; see `git chg journal record`"
    shown = compare(sent.passages, copy_of(document.parts, top, path).passages) if sent else []
    if any(one.mark and (one.remark or not one.passage.item) for one in shown):
        yield (
            f"{doc} has moved text, or changed text with no id, which is not shown here; "
            "see `git chg journal package --preview`"
        )


def _passed_over(doc: str, handoff: Handoff, rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        named = named_handoff(row, doc)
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
    return some_of(sorted(names), _MOST_NAMED)
