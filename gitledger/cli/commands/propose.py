"""`propose`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import propose as proposing
from gitledger.cli.options import Agent, AllowSecret, AsJson, FilesToo, Why
from gitledger.cli.terminal.prompts import given_or_asked
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.scan.model import Edit

app = typer.Typer()


@app.command("propose")
def propose(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files or folders.")
    ] = None,
    why: Why = None,
    change_type: Annotated[
        str | None,
        typer.Option(
            "--type", metavar="T", help="prompt_edit, skill_update, config_change or policy_change."
        ),
    ] = None,
    agent: Agent = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Propose what is staged, not the work tree.")
    ] = False,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Propose your overtaken change again, merged with what landed.")
    ] = False,
    with_files: FilesToo = None,
    allow_secret: AllowSecret = False,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Something outside git that changes.")
    ] = None,
    before: Annotated[Path | None, typer.Option(metavar="FILE", help="With --target: its text now.")] = None,
    after: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --target: its proposed text.")
    ] = None,
    plan: Annotated[
        str | None, typer.Option(metavar="ID", help="The plan that this change is under.")
    ] = None,
    completes: Annotated[
        bool, typer.Option("--completes", help="With --plan: once this lands, the plan is implemented.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Record governed files that differ from their approved content, with their diff and risk flags."""
    outside = _outside_edit(target, before, after, conflicting=bool(paths or staged or refresh))
    proposal = proposing.propose(
        None,
        given_or_asked(why),
        paths or (),
        staged=staged,
        refresh=refresh,
        outside=outside,
        plan=plan,
        completes=completes,
        change_type=change_type and change_type.lower(),
        agent=agent,
        allow_secret=allow_secret,
        with_files=with_files,
    )
    PROPOSAL.show(proposal, as_json)


def _outside_edit(
    target: str | None, before: Path | None, after: Path | None, conflicting: bool
) -> Edit | None:
    if target is None and before is None and after is None:
        return None
    if not target or not (before or after) or conflicting:
        message = "--target goes with --before and --after, and with no path, --staged or --refresh"
        raise BadInput(
            "bad-arguments", message, "git chg propose --target NAME --before FILE --after FILE -m WHY"
        )
    return Edit(target, *(read_text(file).encode() if file else None for file in (before, after)))
