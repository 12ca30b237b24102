"""`number`: an id for each paragraph, list item and table row that belongs to no statement."""

import re
import stat
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.files import read_bytes, write_atomically
from gitledger.git.writer import Write
from gitledger.kinds.journal.documents import BULLET_SIGNS, MAX_DOCUMENT_BYTES, Part, parse_document
from gitledger.kinds.journal.fields import NUMBERED
from gitledger.kinds.journal.intake import accept
from gitledger.kinds.journal.labels import family, is_an_id
from gitledger.kinds.journal.recording import known_ids, read_documents, unrecorded
from gitledger.kinds.journal.rows import Row
from gitledger.kinds.journal.store import all_rows, append
from gitledger.text import decode, encoded_like, with_unix_newlines

DEFAULT_PREFIX = "S"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_MARKERS = re.compile(rf"(?:[\s>]|(?:[-*+]|\d{{1,9}}[.)])\s|[{BULLET_SIGNS}])*(?:\[[ xX]\] +)?")
_FIRST_CELL = re.compile(r"[\s>]*\|?[ \t]*")
# An entry in a table of contents, a footnote, and the line that makes a quotation an alert.
_NO_STATEMENT = re.compile(r"[^()]*\(#[^()]*\)|\[\^[^\]]+\]:.*|\[![A-Za-z]+\].*")


class Numbered(NamedTuple):
    item: str
    line: int
    text: str


def number_document(
    write: Write, path: Path, prefix: str | None, agent: str | None, *, preview: bool, allow_secret: bool
) -> list[Numbered]:
    """Each new id gets its `added` row at once, so that it is never given again."""
    rows = all_rows(write.ledger.view)
    (document,) = read_documents(write.ledger, [path], rows)
    data = read_bytes(path, MAX_DOCUMENT_BYTES)
    text = decode(data) or ""
    ids = _unused_ids(_prefix(prefix, document.name, rows), text, rows)
    given = [(next(ids), part) for part in _unnumbered(document.parts)]
    if not given:
        return []
    numbered = _with_ids(text, given)
    parts = parse_document(with_unix_newlines(numbered), str(path), known_ids(rows, document.name))
    _check(path, document.parts, parts, given)
    new = {item for item, _ in given}
    edits = unrecorded([document._replace(parts=parts)], rows, {NUMBERED: True}, only=new)
    accepted = accept(edits, allow_secret=allow_secret, imported=True)
    if not preview:
        file, mode = path.resolve(), stat.S_IMODE(path.stat().st_mode)
        write_atomically(file, encoded_like(numbered, data), mode)
        try:
            append(write, accepted, agent)
        except BaseException:
            write_atomically(file, data, mode)
            raise
    return [
        Numbered(row.fields["item"], part.block.line, row.fields["now"])
        for row, (_, part) in zip(accepted, given, strict=True)
    ]


def _prefix(typed: str | None, doc: str, rows: Sequence[Row]) -> str:
    used = [family(row.item) for row in rows if row.doc == doc and row.fields.get(NUMBERED) is True]
    prefix = (typed if typed is not None else used[-1] if used else DEFAULT_PREFIX).strip().removesuffix("-")
    if not is_an_id(f"{prefix}-1"):
        raise BadInput("bad-prefix", f"'{prefix[:80]}-1' would not be read as an id", "try --prefix REQ")
    return prefix


def _unused_ids(prefix: str, text: str, rows: Sequence[Row]) -> Iterator[str]:
    """Past every number that the document or any row has, even in a comment or for a removed statement."""
    taken = re.compile(rf"(?<![^\W_]){re.escape(prefix)}[-‐‑–](\d{{1,9}})", re.IGNORECASE)
    numbers = taken.findall("\n".join([text, *(row.item for row in rows)]))
    width = max((len(number) for number in numbers if number.startswith("0")), default=1)
    return (f"{prefix}-{number:0{width}}" for number in count(max(map(int, numbers), default=0) + 1))


def _unnumbered(parts: Sequence[Part]) -> Iterator[Part]:
    """A statement keeps what is nested in it, unless the items of its list have ids of their own."""
    lists, owner = set(), ""
    for part in parts:
        if not part.block.depth:
            owner = part.item
        elif part.opens and part.block.depth == 1:
            lists.add(owner)
    for part in parts:
        block = part.block
        is_item = block.depth == 1 and bool(block.bullet)
        is_inside = bool(block.depth) and not is_item  # It goes with the list item that it is in.
        is_text = not (block.level or block.is_verbatim or block.is_header or is_inside or part.label)
        has_words = re.search(r"\w", block.cells[0] if block.cells else block.text)
        is_free = not part.item or (is_item and part.item in lists)
        if is_text and is_free and has_words and not _NO_STATEMENT.fullmatch(block.text):
            yield part


def _with_ids(text: str, given: Sequence[tuple[str, Part]]) -> str:
    lines = _LINE.findall(text)
    for item, part in given:
        line = lines[part.block.line - 1]
        at = (_FIRST_CELL if part.block.cells else _MARKERS).match(line).end()  # type: ignore[union-attr]
        lines[part.block.line - 1] = f"{line[:at]}{item}: {line[at:]}"
    return "".join(lines)


def _check(
    path: Path, before: Sequence[Part], after: Sequence[Part], given: Sequence[tuple[str, Part]]
) -> None:
    """The file is written only if it reads as it did, but for the ids."""
    ids = {part.block.line: item for item, part in given}
    for place, was in enumerate(before):
        now, item = after[min(place, len(after) - 1)], ids.get(was.block.line)
        text = now.block.text.replace(f"{item}: ", "", 1) if item else now.block.text
        if text != was.block.text or (item and not (now.opens and now.item == item)):
            message = f"{path}, line {was.block.line}: an id here would change how the text reads"
            raise BadInput("cannot-number", message, "type an id for that passage yourself, and try again")
