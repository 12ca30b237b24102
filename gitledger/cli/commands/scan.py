"""`git chg scan`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.scan.edits import scan_batch, scan_change, scan_files
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import tell
from gitledger.cli.views.scan import BATCH, scan_view
from gitledger.errors import BadInput

app = typer.Typer()


class Level(StrEnum):
    low = "low"
    medium = "medium"
    high = "high"
    critical = "critical"


@app.command()
def scan(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files or folders; - is standard input. Default: the agent files here."
        ),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Scan what is staged, against HEAD.")] = False,
    revisions: Annotated[
        str | None,
        typer.Option(
            "--range", metavar="A..B", help="Scan from commit A to B; A...B starts at their merge base."
        ),
    ] = None,
    batch: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Read JSON lines of {path, before, after}, and print one result a line."
        ),
    ] = None,
    fail_on: Annotated[
        Level | None,
        typer.Option(
            metavar="LEVEL", case_sensitive=False, help="Exit 1 at or above: low, medium, high, critical."
        ),
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="change/1.0 gives plain catalogue severities, with nothing lowered."
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List every flag, in place of a summary.")
    ] = False,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Accept the flags that an earlier `scan --all --json` printed."),
    ] = None,
    as_sarif: Annotated[bool, typer.Option("--sarif", help="Print the result as SARIF 2.1.0.")] = False,
    as_json: AsJson = False,
) -> None:
    """Flag risky text and settings. It needs no ledger or repository, and runs nothing.

    A file is scanned as if all of it were new. With --staged or --range only the change is scanned:
    that of the PATHs, or else of the governed files, or with no ledger of the agent files and Markdown.
    With CHG_MODEL_URL set, a language model reads it too, and can raise the level.
    """
    sources = {"--staged": staged, "--range": revisions is not None, "--batch": batch is not None}
    _at_most_one(sources | {"--baseline": baseline is not None})
    _at_most_one({"--batch": batch is not None, "PATH": bool(paths)})
    _at_most_one({"--sarif": as_sarif, "--json" if as_json else "--batch": as_json or batch is not None})
    if batch is not None:
        scanned = scan_batch(None, batch, profile)
    elif staged or revisions is not None:
        scanned = scan_change(None, paths or (), revisions, profile)
    else:
        scanned = scan_files(None, paths or (), profile, baseline)
    (BATCH if batch else scan_view(everything, as_sarif)).show(scanned, as_json and not batch)
    if fail_on and scanned.reaches(fail_on):
        raise typer.Exit(1)
    if fail_on and any(reading and reading.gaps for reading in scanned.readings):
        tell("--fail-on does not pass an incomplete reading; an empty CHG_MODEL_URL turns the reader off")
        raise typer.Exit(1)


def _at_most_one(given: dict[str, bool]) -> None:
    names = [name for name, is_given in given.items() if is_given]
    if len(names) > 1:
        raise BadInput(
            "conflicting-options", f"{' and '.join(names)} cannot be used together", "leave one out"
        )
