"""`check`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from gitledger.audit import check as checking
from gitledger.audit.pins import parse_root
from gitledger.audit.report import Report
from gitledger.audit.skill_gate import check_skills
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_document, emit_json, say
from gitledger.cli.views import ci as ci_output
from gitledger.cli.views.findings import print_findings, print_flags
from gitledger.files import write_atomically
from gitledger.git.repo import Repo
from gitledger.kinds.skills.acknowledgement import rulings_markdown
from gitledger.scan.model import ScanResult

app = typer.Typer()


@app.command("check")
def check(
    base: Annotated[str, typer.Argument(metavar="BASE", help="The protected branch, which is trusted.")],
    head: Annotated[str, typer.Argument(metavar="HEAD", help="What is to be merged into it.")],
    pushed: Annotated[
        bool, typer.Option("--pushed", help="HEAD is the branch's new tip: judge it commit by commit.")
    ] = False,
    root: Annotated[
        str | None, typer.Option(metavar="LEDGER_ID", help="Demand that this is the ledger.")
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            "--label",
            metavar="NAME",
            help="A pull request's label. With no ledger, skillproof-ack acknowledges added capabilities.",
        ),
    ] = None,
    fetch_sources: Annotated[
        bool, typer.Option("--fetch-sources", help="Fetch the sources that new skill attestations pin.")
    ] = False,
    skill_comment: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the skills' capability difference here, as Markdown."),
    ] = None,
    github: Annotated[
        bool, typer.Option("--github", help="Also write GitHub Actions annotations and the step summary.")
    ] = False,
    sarif_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the findings here, as SARIF 2.1.0.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judge a pull request in CI as the server hook would judge its merge."""
    report = checking.check(Repo(), base, head, root=parse_root(root) if root else None, pushed=pushed)
    skills = check_skills(report, Repo(), base, head, pushed=pushed, labels=labels or (), fetch=fetch_sources)
    markdown = rulings_markdown(skills)
    if skill_comment:
        write_atomically(skill_comment, markdown.encode())
    if sarif_file:
        write_atomically(sarif_file, json.dumps(ci_output.sarif_document(report)).encode())
    if as_json:
        emit_json(
            report.to_json()
            | ScanResult.of(report.flags).to_json()
            | {"skills": [one.to_json() for one in skills]}
        )
    else:
        with ci_output.commands_stopped(sys.stdout) if github else nullcontext():
            _print(report, markdown)
    if github:
        log = sys.stderr if as_json else sys.stdout
        log.writelines(f"{line}\n" for line in ci_output.annotations(report))
        ci_output.append_step_summary(ci_output.summary(report, markdown))
    raise typer.Exit(0 if report.ok else 1)


def _print(report: Report, skills: str) -> None:
    if skills:
        emit_document(skills + "\n\n")
    if report.flags:
        say("Risk flags:")
        print_flags(say, report.flags)
    print_findings(say, report.warnings, Styled("warning:", "yellow"))
    print_findings(say, report.problems, Styled("problem:", "red"))
    verdict = Styled("Passed", "green") if report.ok else Styled("FAILED", "alarm")
    say(verdict, ": ", ci_output.verdict_counts(report))
