"""`git chg scan`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.scan.files import approved_trust, edits_of_files
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json, risk, say, tell
from gitledger.cli.views.flags import print_flags
from gitledger.errors import BadInput
from gitledger.scan.engine import check_profile, scan_edits
from gitledger.scan.model import RANK, ScanResult, worst
from gitledger.text import plural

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
    as_sarif: Annotated[bool, typer.Option("--sarif", help="Print the result as SARIF 2.1.0.")] = False,
    as_json: AsJson = False,
) -> None:
    """Flag risky text and settings. It needs no ledger or repository, and runs nothing.

    A file is scanned as if all of it were new. With --staged or --range only the change is scanned:
    that of the PATHs, or else of the governed files, or with no ledger of the agent files and Markdown.
    """
    check_profile(profile)
    _at_most_one({"--staged": staged, "--range": revisions is not None, "--batch": batch is not None})
    _at_most_one({"--batch": batch is not None, "PATH": bool(paths)})
    _at_most_one({"--sarif": as_sarif, "--json" if as_json else "--batch": as_json or batch is not None})
    if batch is not None:
        level = _scan_batch(batch, profile)
    else:
        in_git = staged or revisions is not None
        result, count = (
            _scan_change(paths or [], revisions, profile) if in_git else _scan_files(paths or [], profile)
        )
        _report(result, count, as_json, as_sarif)
        level = result.risk_level
    if fail_on and RANK[level] >= RANK[fail_on]:
        raise typer.Exit(1)


def _scan_files(paths: list[Path], profile: str | None) -> tuple[ScanResult, int]:
    trust = approved_trust()
    team = trust.policy.team_rules if trust else None
    results = [scan_edits([edit], team=team, profile=profile) for edit in edits_of_files(paths, trust)]
    return ScanResult.of(flag for result in results for flag in result.risk_flags), len(results)


def _scan_change(paths: list[Path], revisions: str | None, profile: str | None) -> tuple[ScanResult, int]:
    from gitledger.actions.scan.commits import read_change

    edits, team, passed_over = read_change(paths, revisions)
    if passed_over:
        tell(f"note: left out {plural(passed_over, 'other changed file')}; name a file or folder to scan it")
    return scan_edits(edits, team=team, profile=profile), len(edits)


def _scan_batch(file: Path, profile: str | None) -> str:
    from gitledger.actions.scan.batch import scan_lines

    trust = approved_trust()
    results = scan_lines(file, trust.policy.team_rules if trust else None, profile)
    for result in results:
        emit_json(result.to_json())
    return worst(result.risk_level for result in results)


def _report(result: ScanResult, count: int, as_json: bool, as_sarif: bool) -> None:
    if as_sarif:
        from gitledger.scan.sarif import to_sarif

        emit_json(to_sarif(result.risk_flags))
    elif as_json:
        emit_json(result.to_json())
    elif not count:
        say("Nothing to scan: no agent file found or changed. Name a file or folder to scan it.")
    else:
        print_flags(result.risk_flags)
        say(
            "Risk: ",
            risk(result.risk_level),
            f" ({plural(len(result.risk_flags), 'flag')}, {plural(count, 'file')} scanned)",
        )
        if result.risk_flags:
            say(f"`git chg rules {result.risk_flags[0].rule}` explains a rule.")


def _at_most_one(given: dict[str, bool]) -> None:
    names = [name for name, is_given in given.items() if is_given]
    if len(names) > 1:
        raise BadInput(
            "conflicting-options", f"{' and '.join(names)} cannot be used together", "leave one out"
        )
