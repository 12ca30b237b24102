"""`journal`: writing rows and reading them back."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.cli.commands import journal_client
from gitledger.cli.options import Agent, AllowSecret, AsJson
from gitledger.cli.terminal.output import emit_document, emit_json, say, tell
from gitledger.cli.views.journal import print_added, print_marks, print_notes, print_rows
from gitledger.dates import parse_day, today
from gitledger.errors import BadInput
from gitledger.files import read_text, write_atomically
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.kinds.journal import doubts, exchange, intake, marks, store
from gitledger.kinds.journal.rows import FAILURE, INTERNAL, KINDS, oldest_first
from gitledger.text import plural

app = typer.Typer()
group = typer.Typer(help="The history of a specification agreed with a client, statement by statement.")
app.add_typer(group, name="journal")

Doc = Annotated[str | None, typer.Option("--doc", metavar="DOC", help="Only this document.")]


@group.command("add")
def add(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="JSON lines. With no FILE or flags: standard input."),
    ] = None,
    item: Annotated[str | None, typer.Option(metavar="ID", help="C-04, C-04.a3, project or doc:KEY.")] = None,
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help=f"{', '.join(KINDS)}.")] = None,
    doc: Annotated[
        str | None, typer.Option("--doc", metavar="DOC", help="The document that it is about.")
    ] = None,
    day: Annotated[str | None, typer.Option("--date", metavar="DATE", help="Default: today.")] = None,
    was: Annotated[str | None, typer.Option(metavar="TEXT", help="The statement before.")] = None,
    now: Annotated[
        str | None,
        typer.Option("--now", "-m", metavar="TEXT", help="The statement after, or what the row says."),
    ] = None,
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="The reason.")] = None,
    source: Annotated[str | None, typer.Option(metavar="TEXT", help="Such as handoff:PACKAGE.")] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The task behind it.")] = None,
    decision: Annotated[str | None, typer.Option(metavar="ID", help="The decision behind it.")] = None,
    by: Annotated[str | None, typer.Option(metavar="WHO", help="Who said or did it.")] = None,
    own_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="A release's id. Default: R-DATE.")
    ] = None,
    release: Annotated[
        str | None, typer.Option(metavar="ID", help="The release that work belongs to. Default: the next.")
    ] = None,
    internal: Annotated[
        bool, typer.Option("--internal", help="Keep it out of the changelog and packages.")
    ] = False,
    failure: Annotated[
        bool, typer.Option("--client-saw-failure", help="The changelog may not leave it out.")
    ] = False,
    agent: Agent = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Append one row from flags, or many from JSON lines, in one commit."""
    typed = {"date": day, "doc": doc, "item": item, "kind": kind, "id": own_id, "was": was, "now": now}
    typed |= {"why": why, "source": source, "task": task, "decision": decision, "by": by, "release": release}
    fields: dict[str, object] = {name: value for name, value in typed.items() if value is not None}
    fields |= {mark: True for mark, is_set in ((INTERNAL, internal), (FAILURE, failure)) if is_set}
    rows = intake.accept(_given(file, fields), allow_secret=allow_secret)
    if not rows:
        raise _no_rows()
    with writing() as write:
        added = store.append(write, rows, agent)
    print_added(added, as_json)
    print_notes(doubts.about_new_rows(Ledger.open().view, added))


@group.command("item")
def story(
    item: Annotated[str, typer.Argument(metavar="ID", help="A statement's id, project or doc:KEY.")],
    as_json: AsJson = False,
) -> None:
    """One statement's story with that of its sub-items, oldest first."""
    print_rows(store.by_item(Ledger.open().view, item), as_json, f"The journal has no row for {item}.")


@group.command("list")
def list_rows(
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only this kind.")] = None,
    doc: Doc = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this day on.")] = None,
    as_json: AsJson = False,
) -> None:
    """Every row, oldest first."""
    if kind is not None and (kind := kind.strip().lower()) not in KINDS:
        raise BadInput("unknown-kind", f"'{kind}' is not a kind of row", f"use {', '.join(KINDS)}")
    first_day, ledger = "" if since is None else parse_day(since), Ledger.open()
    docs = {doc, _doc_name(ledger.repo, doc)} if doc else None
    rows = [
        row
        for row in sorted(store.all_rows(ledger.view), key=oldest_first)
        if row.day >= first_day and kind in (None, row.kind) and (docs is None or row.doc in docs)
    ]
    print_rows(rows, as_json, "No rows.")


@group.command("changed")
def changed(
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="From the start of this day. Default: the last handoff."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The statements to mark as new, changed or removed."""
    day = None if since is None else parse_day(since)
    ledger = Ledger.open()
    rows = store.all_rows(ledger.view)
    print_marks(marks.marks_from(ledger.view, rows, day), as_json)
    print_notes([*doubts.about_marks(ledger.view, rows), *doubts.about_documents(ledger, rows)])


@group.command("last-handoff")
def last_handoff(doc: Doc = None, as_json: AsJson = False) -> None:
    """The date that marks start from: the latest in any package's name."""
    ledger = Ledger.open()
    handoff = marks.last_handoff(ledger.view, doc and _doc_name(ledger.repo, doc))
    if as_json:
        emit_json({"date": handoff and handoff.day, "package": handoff and handoff.name})
    elif handoff:
        say(handoff.day)
    else:
        tell("No package has gone out yet.")


@group.command("import")
def import_rows(
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="JSON lines.")] = Path(exchange.PUBLISHED),
    agent: Agent = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Take in a history/ledger.jsonl, unknown keys included. No row is added twice."""
    with writing() as write:
        count = len(exchange.import_rows(write, file, agent, allow_secret))
        commit = write.commit(f"Journal: import {plural(count, 'row')}") if count else None
    if as_json:
        emit_json({"imported": count, "commit": commit})
    else:
        say(f"Imported {plural(count, 'row')}." if count else "That has no row that the journal lacks.")


@group.command("export")
def export_rows(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard output.")] = None,
) -> None:
    """Write every row as JSON lines, as history/ledger.jsonl has them."""
    view = Ledger.open().view
    rows = store.all_rows(view)
    if file is None or str(file) == "-":
        for row in rows:
            emit_json(row.fields) if sys.stdout.isatty() else emit_document(row.line)
        return
    file = exchange.journal_file(file)
    exchange.refuse_losing_rows(file, rows)
    write_atomically(file, exchange.published_form(rows))
    say(f"Wrote {plural(len(rows), 'row')} to {file}.")


group.add_typer(journal_client.commands)


def _given(file: Path | None, fields: dict[str, object]) -> Iterable[intake.Given]:
    if fields and file:
        raise BadInput("bad-arguments", "give a row as flags or rows in a file, not both", "drop one of them")
    if fields:
        if doc := fields.get("doc"):
            fields["doc"] = _doc_name(Repo(), str(doc))
        return [intake.Given("", {"date": today(), **fields})]
    if file is None and sys.stdin.isatty():
        raise _no_rows()
    file = file or Path("-")
    return intake.json_lines(read_text(file), "standard input" if str(file) == "-" else str(file))


def _doc_name(repo: Repo, typed: str) -> str:
    """A file that is here is named from the top of the repository, as `record` names it."""
    path = Path(typed)
    try:
        return repo.relative(path) if path.is_file() else typed
    except (BadInput, OSError):
        return typed


def _no_rows() -> BadInput:
    fix = "git chg journal add --doc DOC --item ID --kind KIND --now TEXT, or pipe in JSON lines"
    return BadInput("no-rows", "no row was given", fix)
