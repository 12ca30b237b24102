"""The client's changelog: releases with the work that each brought, drafted as entries and read back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitledger.dates import with_plain_hyphens
from gitledger.kinds.journal.documents import blocks
from gitledger.kinds.journal.markup import markdown_line
from gitledger.kinds.journal.rows import RELEASE, RELEASE_ID, WORK, Row, oldest_first, release_id
from gitledger.ledger.versions import sha256

CHANGELOG = "history/CHANGELOG.md"
UNRELEASED = "Unreleased"


class Release(NamedTuple):
    id: str
    day: str
    rows: list[Row]  # Its own, and the work since the release before. None is internal.


class Entry(NamedTuple):
    id: str
    line: int
    heading: str
    markdown: str


def releases(rows: Iterable[Row]) -> tuple[list[Release], list[Row]]:
    """Those that the client should hear of, oldest first, and the work that none has brought yet."""
    ordered = [row for row in sorted(rows, key=oldest_first) if row.kind in (RELEASE, WORK)]
    internal = {release_id(row).lower() for row in ordered if row.kind == RELEASE and row.is_internal}
    found: dict[str, Release] = {}
    waiting: list[Row] = []
    for row in (row for row in ordered if not row.is_internal):
        if row.kind == WORK:
            waiting.append(row)
        elif earlier := found.get(release_id(row).lower()):
            earlier.rows.append(row)  # A later word on the same release.
        else:
            found[release_id(row).lower()] = Release(release_id(row), row.day, [row, *waiting])
            waiting = []
    # Work that names its release goes there, whenever it was written down, and waits until it is out.
    for rows_of_one in (*(release.rows for release in found.values()), waiting):
        for row in [row for row in rows_of_one if row.kind == WORK and row.text("release").strip()]:
            name = row.text("release").strip().lower()
            home = found[name].rows if name in found else rows_of_one if name in internal else waiting
            if home is not rows_of_one:
                rows_of_one.remove(row)
                home.append(row)
    return list(found.values()), waiting


def failure_marker(row: Row) -> str:
    """Lets a person reword the failure freely, and `lint` still find it."""
    return f"<!-- failure:{sha256(f'{row.day} {wording(row)}'.encode())[:8]} -->"


def wording(row: Row) -> str:
    return row.words or row.text("task") or ("Something went wrong." if row.is_failure else "")


def draft_entry(release: Release) -> str:
    def told(row: Row) -> str:
        return markdown_line(wording(row)) + (f" {failure_marker(row)}" if row.is_failure else "")

    heading = f"## {markdown_line(release.id)} — {release.day}" if release.day else f"## {release.id}"
    opening = [told(row) for row in release.rows if row.kind == RELEASE]
    work = "\n".join(f"- {told(row)}" for row in release.rows if row.kind == WORK and wording(row))
    return "\n\n".join(filter(None, [heading, *opening, work])) + "\n"


def read_entries(text: str, name: str) -> list[Entry]:
    """Each second-level heading opens one, and its first word is the id."""
    lines = text.split("\n")
    headings = [block for block in blocks(text, name) if block.level in (1, 2) and not block.depth]
    ends = [*(block.line - 1 for block in headings[1:]), len(lines)]
    entries = []
    for block, end in zip(headings, ends, strict=False):
        if block.level == 2:
            found = RELEASE_ID.search(re.sub("[‐‑]", "-", block.text))
            markdown = "\n".join(lines[block.line - 1 : end])
            entries.append(
                Entry(found[0] if found else "", block.line, with_plain_hyphens(block.text), markdown)
            )
    return entries


def with_entries(text: str, entries: list[Entry], drafted: Iterable[Release], known: list[Release]) -> str:
    """The changelog with each draft above the first older entry. What is there is left as it is."""
    ages = {release.id.lower(): age for age, release in enumerate(known)}
    lines = (text.rstrip("\n") or "# Changelog").split("\n")
    entries = [entry for entry in entries if entry.id.lower() in ages]
    for release in sorted(drafted, key=lambda release: ages[release.id.lower()]):
        older = (entry.line - 1 for entry in entries if ages[entry.id.lower()] < ages[release.id.lower()])
        if (at := next(older, None)) is None:
            at = len(lines) - 1
            own, _, rest = lines[at].partition("\n")
            lines[at] = f"{own}\n\n{draft_entry(release)}{rest}".rstrip("\n")
        else:
            lines[at] = f"{draft_entry(release)}\n{lines[at]}"
    return "\n".join(lines) + "\n"
