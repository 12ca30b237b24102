"""`report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gitledger.cli.commands.site import Revision, Root, verified_evidence
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_document, emit_json, say
from gitledger.files import write_atomically
from gitledger.site.report import Period, report_of
from gitledger.site.report_text import as_csv, as_markdown
from gitledger.text import plural

app = typer.Typer()


class Format(StrEnum):
    MARKDOWN = "markdown"
    CSV = "csv"


@app.command("report")
def report(
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, in UTC.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day, in UTC.")] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: markdown, or csv for a .csv file."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it to this file.")] = None,
    revision: Revision = "HEAD",
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """List each landing of a period for an audit, with self-approvals, delegations and drift set apart."""
    period = Period.of(since, until)
    found = report_of(verified_evidence(revision, root), period)
    is_csv = form is Format.CSV or (form is None and out is not None and out.suffix.lower() == ".csv")
    render = as_csv if is_csv else as_markdown
    if out:
        # Excel takes a CSV file for UTF-8 only if it has a byte order mark.
        write_atomically(out, render(found).encode("utf-8-sig" if is_csv else "utf-8"))
    if as_json:
        emit_json(found)
    elif out:
        say(f"Wrote {plural(len(found['landings']), 'landing')} to {out}.")
    else:
        emit_document(render(found))
