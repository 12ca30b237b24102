"""`check`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import check as checking
from gitledger.cli.options import AsJson
from gitledger.cli.views import check as views
from gitledger.files import write_atomically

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
            help="A pull request's label. With no ledger, skillproof-ack:COMMIT acknowledges what HEAD adds.",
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
    checked = checking.check(
        None, base, head, pushed=pushed, root=root, labels=labels or (), fetch_sources=fetch_sources
    )
    for file, render in ((skill_comment, views.skill_comment), (sarif_file, views.sarif)):
        if file:
            write_atomically(file, render(checked).encode())
    show = views.show_on_github if github else views.CHECKED.show
    show(checked, as_json)
    raise typer.Exit(0 if checked.report.ok else 1)
