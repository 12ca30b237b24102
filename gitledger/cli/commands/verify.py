"""`verify`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gitledger.audit import pins
from gitledger.audit import verify as verifying
from gitledger.changes.importing import read_seal
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, say
from gitledger.cli.views.findings import print_findings
from gitledger.errors import BadInput
from gitledger.git.repo import Repo
from gitledger.text import plural

app = typer.Typer()


@app.command("verify")
def verify(
    revision: Annotated[str, typer.Argument(metavar="[REV]", help="The branch or commit to audit.")] = "HEAD",
    root: Annotated[
        str | None, typer.Option(metavar="LEDGER_ID", help="Demand that this is the ledger.")
    ] = None,
    seal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Demand that this saved seal is contained.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on warnings too, and scan every landing again.")
    ] = False,
    ledger_only: Annotated[
        bool, typer.Option("--ledger-only", help="Check the records, and not the files.")
    ] = False,
    forget: Annotated[
        bool, typer.Option("--forget", help="First drop what this clone verified earlier.")
    ] = False,
    repos: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Audit many clones: a path a line, and after it any LEDGER_ID."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Audit all of a branch's history, offline: every record, and every governed file."""
    if repos is not None:
        if root is not None or seal or forget:
            message = "--root, --seal and --forget are about one clone, and do not go with --repos"
            raise BadInput("bad-arguments", message, "put each ledger's id after its path in the file")
        verifier = partial(verifying.verify, revision=revision, strict=strict, ledger_only=ledger_only)
        raise typer.Exit(0 if _verify_many(repos, verifier, ledger_only, as_json) else 1)
    pinned, saved = (
        pins.parse_root(root) if root is not None else None,
        read_seal(seal) if seal else None,
    )
    if forget:
        pins.forget(Repo())
    outcome = verifying.verify(
        None, revision, root=pinned, seal=saved, strict=strict, ledger_only=ledger_only
    )
    if as_json:
        emit_json(outcome.report.to_json())
    else:
        _print(outcome, ledger_only)
    raise typer.Exit(0 if outcome.report.ok else 1)


def _verify_many(
    file: Path, verifier: Callable[..., verifying.Verification], ledger_only: bool, as_json: bool
) -> bool:
    from gitledger.audit import many

    audited = many.verify_all(many.read_list(file), verifier)
    failed = sum(not one.ok for one in audited)
    if as_json:
        emit_json(many.report_json(audited))
        return not failed
    for one in audited:
        word = Styled("verified", "green") if one.ok else Styled("FAILED  ", "alarm")
        where = f" at {one.commit[:10]}, {plural(one.entries, 'entry', 'entries')}" if one.commit else ""
        say(word, f"  {one.name}{where}")
        print_findings(partial(say, "  "), one.warnings, Styled("warning:", "yellow"))
        print_findings(partial(say, "  "), one.problems, Styled("problem:", "red"))
    total = plural(len(audited), "repository", "repositories")
    if failed:
        say(Styled("FAILED", "alarm"), f": {failed:,} of {total}.")
    else:
        say(Styled("Verified", "green"), f" {total}", "; the files were not checked." if ledger_only else ".")
    return not failed


def _print(outcome: verifying.Verification, ledger_only: bool) -> None:
    report, ledger = outcome.report, outcome.ledger
    print_findings(say, report.warnings, Styled("warning:", "yellow"))
    print_findings(say, report.problems, Styled("problem:", "red"))
    tally = f"{plural(len(report.problems), 'problem')}, {plural(len(report.warnings), 'warning')}"
    if ledger is None or not report.ok:
        say(Styled("FAILED", "alarm"), f": {tally}.")
        return
    where = f"{ledger.branch.label} at {ledger.commit[:10]}" if ledger.branch else ledger.commit[:10]
    entries = plural(ledger.state.custody.count, "entry", "entries")
    files = "the files were not checked" if ledger_only else "every governed file is committed as approved"
    warned = f" ({plural(len(report.warnings), 'warning')})" if report.warnings else ""
    say(Styled("Verified", "green"), f" {where}: {entries} intact, and {files}{warned}.")
    if ledger.view is not ledger.first_parent_view:
        say("This branch is not protected, so it was judged in one step from its merge base.")
    say("Ledger id: ", ledger.trust.ledger_id)
