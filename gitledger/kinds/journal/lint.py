"""`lint`: the changelog against the releases, and the client's documents against carrying a journal."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitledger.dates import parse_day
from gitledger.errors import BadInput
from gitledger.formats.prose import Block, without_comments
from gitledger.kinds.journal.changelog import (
    UNRELEASED,
    Entry,
    Release,
    failure_marker,
    read_entries,
    releases,
    wording,
)
from gitledger.kinds.journal.documents import blocks
from gitledger.kinds.journal.rows import RELEASE, Row, release_id

_JOURNAL_HEADING = re.compile(
    r"(?:(?:statement|document|change|edit) )?journal(?: of (?:changes|edits))?|(?:change|revision|edit) ?log"
    r"|(?:change|revision|version|document|edit) history"
    r"|(?:history|log|record) of (?:changes|revisions|edits)"
    r"|журнал(?: документа)?|(?:журнал|история) (?:изменений|правок|версий)|(?:журнал|історія) змін"
    r"|(?:変更|改訂|更新)履歴|(?:变更|修订|修改|變更|修訂)(?:记录|历史|日志|記錄|紀錄)|(?:변경|개정) ?이력"
    r"|änderungs(?:historie|protokoll|verlauf)|(?:historique|journal) des modifications"
    r"|(?:historial|registro) de cambios"
)
# These also name parts of a product, so they count only above dated lines.
_MAYBE_JOURNAL = re.compile(r"history|changes|revisions|log|история|изменения|履歴|历史")
_TITLE = re.compile(r"[\W\d_]*(?:appendix \w+\W+)?(.*?)\W*(?:\(.*\))?")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[./]\d\d?[./]\d{4}\b")


class Problem(NamedTuple):
    code: str
    path: str
    line: int | None
    message: str
    fix: str


def lint_changelog(text: str, path: str, rows: Sequence[Row]) -> Iterator[Problem]:
    known = releases(rows)[0]
    ages = {release.id.lower(): age for age, release in enumerate(known)}
    internal = {release_id(row).lower() for row in rows if row.kind == RELEASE} - ages.keys()
    paired: dict[str, Entry] = {}
    above: Entry | None = None
    for entry in read_entries(text, path):
        key = entry.id.lower()
        if key in paired:
            message = f"{entry.id} has an entry at line {paired[key].line} too"
            yield Problem("duplicate-entry", path, entry.line, message, "join the two")
        elif key in ages:
            if above and ages[key] > ages[above.id.lower()]:
                message = f"{entry.id} is newer than {above.id}, which stands above it"
                yield Problem("entry-order", path, entry.line, message, "put the newest entry first")
            yield from _lint_entry(entry, known[ages[key]], path)
            paired[key] = above = entry
        elif key in internal:
            message = f"{entry.id} is marked internal, so it has nothing to tell the client"
            yield Problem("entry-for-internal-release", path, entry.line, message, "take the entry out")
        elif key != UNRELEASED.lower():
            fix = "correct the id, or run `git chg journal add --kind release --id ID`"
            yield Problem(
                "entry-without-release", path, entry.line, f"no release has the id '{entry.id}'", fix
            )
    for release in known:
        if release.id.lower() not in paired:
            message = f"the release {release.id} of {release.day} has no entry"
            yield Problem(
                "release-without-entry", path, None, message, "git chg journal changelog draft --write"
            )


def lint_document(text: str, path: str) -> Iterator[Problem]:
    found = blocks(text, path)
    for place, block in enumerate(found):
        if _opens_a_journal(block, found[place + 1 : place + 4]):
            fix = "take it out: the review package tells each statement's story"
            yield Problem(
                "journal-in-document", path, block.line, "a client's document carries a journal", fix
            )


def _lint_entry(entry: Entry, release: Release, path: str) -> Iterator[Problem]:
    with suppress(BadInput):
        typed = _DATE.search(entry.heading.replace(entry.id, "", 1))
        if typed and parse_day(typed[0]) != release.day:
            message = f"{entry.id} is dated {typed[0]}, and was released on {release.day}"
            yield Problem("entry-date", path, entry.line, message, "correct the heading")
    read = _squeezed(" ".join(block.text for block in blocks(entry.markdown, path)))
    for row in release.rows:
        if row.is_failure and _squeezed(wording(row)) not in read and not _is_reworded(row, entry, path):
            message = f"{entry.id} leaves out a failure that the client saw: {wording(row)}"
            fix = f"tell it in those words, or in your own with {failure_marker(row)} after them"
            yield Problem("failure-left-out", path, entry.line, message, fix)


def _is_reworded(row: Row, entry: Entry, path: str) -> bool:
    """The marker counts only after words that the client can read."""
    marker, token = failure_marker(row), failure_marker(row).split()[1]
    shown = blocks(entry.markdown.replace(marker, token), path)
    return any(
        not block.level and re.search(r"[^\W\d_]", without_comments(block.text.partition(token)[0]))
        for block in shown
        if token in block.text
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold()) or text


def _opens_a_journal(block: Block, following: Sequence[Block]) -> bool:
    text = block.text.lower()
    if block.is_verbatim or text.startswith("{"):
        return all(f'"{name}"' in text for name in ("date", "item", "kind", "doc"))
    if {"date", "was", "now"} <= set(text.split(" | ")):
        return True
    title = _TITLE.fullmatch(text) if (block.level or block.is_set_off) and len(text) < 100 else None
    if not title:
        return False
    is_dated = any(_DATE.search(one.text) for one in following)
    return bool(_JOURNAL_HEADING.fullmatch(title[1]) or (is_dated and _MAYBE_JOURNAL.fullmatch(title[1])))
