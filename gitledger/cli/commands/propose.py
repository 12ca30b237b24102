"""`propose`."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.changes import propose as proposing
from gitledger.changes.advice import how_to_get_approved
from gitledger.changes.draft import Details
from gitledger.cli.options import Agent, AllowSecret, AsJson, Why
from gitledger.cli.terminal.output import Styled, emit_json, risk, say, tell
from gitledger.cli.terminal.prompts import reason
from gitledger.cli.views.findings import print_flags
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write, writing
from gitledger.kinds import registry
from gitledger.ledger.record import Record
from gitledger.scan.model import Edit, Flag

app = typer.Typer()

FilesToo = Annotated[
    bool | None,
    typer.Option(
        "--with-files/--entry-only",
        show_default=False,
        help="Commit the files too, or the entry alone. Default: alone on a protected branch only.",
    ),
]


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

    def select(ledger: Ledger) -> proposing.Selection:
        named = [ledger.repo.relative(path) for path in paths or ()]
        if refresh:
            from gitledger.changes.rework import select_refresh

            return select_refresh(ledger, named)
        return proposing.select(ledger, named, staged=staged)

    def under_plan(write: Write, details: Details, replaces: Record | None = None) -> Details:
        if plan is None and not completes and not (replaces and replaces.plan):
            return details
        from gitledger.kinds.plans.lifecycle import tie_proposal

        return details._replace(fields=tie_proposal(write, plan, completes, replaces))

    if why is None and not refresh:
        ledger = Ledger.open()
        changed = [outside.path] if outside else sorted(select(ledger).contents)
        why = reason(None, ledger.repo, "Why is this change needed?", changed)
    with writing() as write:
        details = Details(
            why or "", registry.annotate, change_type and change_type.lower(), agent, allow_secret
        )
        if outside:
            proposed = proposing.propose_outside(write, outside, under_plan(write, details))
        else:
            selection = select(write.ledger)
            if why is None and selection.replaces:
                details = details._replace(why=write.ledger.view.entry(selection.replaces)["rationale"])
            details = under_plan(write, details, selection.replaces)
            proposed = proposing.propose(write, selection, details, with_files)
    print_proposed(write, proposed, as_json)


def print_proposed(write: Write, proposed: proposing.Proposed, as_json: bool) -> None:
    entry, ledger = proposed.entry, write.ledger
    for note in registry.notes_on(ledger.view, proposed):
        tell(Styled("note: ", "yellow"), note)
    if as_json:
        emit_json(entry)
        return
    name, counts = entry["change_id"], entry["diff_summary"]
    size = f" (+{counts['added_lines']} -{counts['removed_lines']}), risk "
    say("Proposed ", Styled(name, "bold"), f": {entry['target']}{size}", risk(entry["risk_level"]))
    print_flags(say, [Flag(**flag) for flag in entry["risk_flags"]])
    change = write.added[entry["entry_hash"]]
    verdict = judge(change, ledger.view, ledger.trust)
    if verdict.lacking:
        say(f"It needs {'; '.join(verdict.lacking)}.")
        committed = ledger.is_protected and proposed.files_committed
        say("Next: ", how_to_get_approved(change, ledger.trust, committed=committed))
    elif proposed.files_committed or not entry.get("files"):
        say("The policy delegates this level, so it needs no approval.")
    else:
        say(f"The policy delegates this level. Next: git chg apply {name}")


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
