"""`package`: record what is unrecorded, write the client's two files, and record the handoff."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from gitledger.dates import today
from gitledger.files import write_atomically
from gitledger.git.writer import Write
from gitledger.kinds.journal.doubts import about_marks
from gitledger.kinds.journal.intake import Given, NewRow, accept
from gitledger.kinds.journal.marks import doc_key, latest_handoff
from gitledger.kinds.journal.recording import Document, read_documents, unrecorded
from gitledger.kinds.journal.render import package_html, package_markdown
from gitledger.kinds.journal.review import Chapter, chapters
from gitledger.kinds.journal.rows import HANDOFF, Origin, Row
from gitledger.kinds.journal.store import add_rows, all_rows
from gitledger.ledger.versions import sha256

FOLDER = "history/handoffs"
_NOT_YET_WRITTEN = Origin(2**63, "", "", "", None, False, False)


class Package(NamedTuple):
    name: str
    html: Path
    markdown: Path
    chapters: list[Chapter]
    recorded: list[Row]  # The edits that nobody had recorded, then the handoffs. None for a preview.
    notes: list[str]  # For the sender, and not in the files.


def make_package(
    write: Write,
    paths: Sequence[Path],
    folder: Path | None,
    agent: str | None,
    *,
    preview: bool,
    allow_secret: bool,
) -> Package:
    view, repo = write.ledger.view, write.ledger.repo
    folder = folder or repo.need_work_tree() / FOLDER
    rows = all_rows(view)
    documents = read_documents(repo, paths, rows)
    edits = accept(unrecorded(documents, rows, {}), allow_secret=allow_secret, imported=True)
    pending = [Row(*edit, _NOT_YET_WRITTEN, number) for number, edit in enumerate(edits)]
    shown = chapters(view, [*rows, *pending], documents)
    notes = about_marks(view, rows, [document.name for document in documents])
    # Marks start from the latest date, so a clock that is behind must not name an earlier one.
    day = max([today(), *(chapter.since.day for chapter in shown if chapter.since)])
    name = _name(day, documents, rows, folder) + ("-preview" if preview else "")
    html, markdown = folder / f"{name}.html", folder / f"{name}.md"
    files = {html: package_html(name, shown).encode(), markdown: package_markdown(name, shown).encode()}
    recorded = []
    try:
        for path, data in files.items():
            write_atomically(path, data)
        if not preview:
            recorded = add_rows(write, edits, agent)
            recorded += add_rows(write, _handoffs(day, name, documents, files), agent, packaged=True)
            write.commit(f"Journal: handoff {name}")
    except BaseException:
        # A package with no handoff row could be sent, and the next one would mark the wrong statements.
        for path in filter(Path.is_file, files):
            path.unlink()
        raise
    return Package(name, html, markdown, shown, recorded, notes)


def _name(day: str, documents: Sequence[Document], rows: Sequence[Row], folder: Path) -> str:
    key = doc_key(documents[0].name) if len(documents) == 1 else "project"
    taken = {row.text("source").removeprefix("handoff:") for row in rows}
    earlier = {
        row.text("source") for row in rows if row.kind == HANDOFF and latest_handoff([row], documents[0].name)
    }
    names = (f"{day}-{key}-rev{number}" for number in count(len(earlier) + 1))
    return next(
        name
        for name in names
        if name not in taken and not any((folder / f"{name}{end}").exists() for end in (".html", ".md"))
    )


def _handoffs(day: str, name: str, documents: Sequence[Document], files: dict[Path, bytes]) -> list[NewRow]:
    hashes = {path.name: sha256(data) for path, data in files.items()}
    shared = {"kind": HANDOFF, "source": f"handoff:{name}", "sha256": hashes}
    rows = ({"date": day, "doc": one.name, "item": f"doc:{doc_key(one.name)}", **shared} for one in documents)
    return accept((Given("", row) for row in rows), allow_secret=True)
