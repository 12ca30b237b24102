"""`journal`, where it meets the client: their documents, review packages and changelog."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.cli.options import Agent, AllowSecret, AsJson
from gitledger.cli.terminal.output import Styled, emit_document, emit_json, say, tell
from gitledger.cli.views.journal import print_added, print_notes
from gitledger.git.ledger import Ledger
from gitledger.kinds.journal import intake, store
from gitledger.text import plural

commands = typer.Typer()
changelog = typer.Typer(help="The client's changelog: what each release brought, in plain words.")
commands.add_typer(changelog, name="changelog")

Docs = Annotated[list[Path], typer.Argument(metavar="DOC...", help="Markdown documents with statements.")]
Changelog = Annotated[
    Path | None, typer.Option("--changelog", metavar="FILE", help="Default: history/CHANGELOG.md.")
]


@commands.command("record")
def record(
    paths: Docs,
    why: Annotated[str | None, typer.Option("--why", "-m", metavar="TEXT", help="The reason.")] = None,
    source: Annotated[str | None, typer.Option(metavar="TEXT", help="Such as handoff:PACKAGE.")] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The task behind the edits.")] = None,
    decision: Annotated[str | None, typer.Option(metavar="ID", help="The decision behind them.")] = None,
    by: Annotated[str | None, typer.Option(metavar="WHO", help="Who made them.")] = None,
    agent: Agent = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Write a row for each statement that was added, changed or removed, with `was` and `now`."""
    from gitledger.kinds.journal.recording import read_documents, unrecorded

    typed = {"why": why, "source": source, "task": task, "decision": decision, "by": by}
    extra = {name: value for name, value in typed.items() if value}
    intake.check_source(extra)
    with writing() as write:
        rows = store.all_rows(write.ledger.view)
        edits = unrecorded(read_documents(write.ledger.repo, paths, rows), rows, extra)
        added = store.append(write, intake.accept(edits, allow_secret=allow_secret, imported=True), agent)
    print_added(added, as_json)


@commands.command("package")
def package(
    paths: Docs,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: history/handoffs.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Write the files, and record nothing.")] = False,
    agent: Agent = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Write the client's review package as HTML and Markdown, and record the handoff."""
    from gitledger.kinds.journal.package import make_package

    with writing() as write:
        made = make_package(write, paths, out, agent, preview=preview, allow_secret=allow_secret)
    print_notes(made.notes)
    if as_json:
        counts = Counter(shown.mark for chapter in made.chapters for shown in chapter.shown if shown.item)
        marks = {mark or "unchanged": counts[mark] for mark in ("new", "changed", "removed", "")}
        files = {"html": str(made.html), "markdown": str(made.markdown)}
        emit_json(
            {"package": made.name, **files, "marks": marks, "rows": [row.to_json() for row in made.recorded]}
        )
        return
    for chapter in made.chapters:
        say(Styled(chapter.title, "bold"), f". {chapter.summary}")
    say(f"Wrote {made.html}")
    say(f"Wrote {made.markdown}")
    if preview:
        say("Nothing was recorded.")
        return
    edits = len(made.recorded) - len(made.chapters)
    say(f"Recorded the handoff{' and ' + plural(edits, 'edit') if edits else ''}.")
    say(f"Next: send it, and add the client's comments with --source handoff:{made.name}")


@changelog.command("draft")
def draft(
    release: Annotated[
        str | None, typer.Argument(metavar="[RELEASE]", help="Default: each release that has no entry.")
    ] = None,
    file: Changelog = None,
    write: Annotated[bool, typer.Option("--write", help="Put the drafts into the changelog.")] = False,
    as_json: AsJson = False,
) -> None:
    """Gather release and work rows into an entry for you to edit."""
    from gitledger.kinds.journal.changelog import draft_entry
    from gitledger.kinds.journal.changelog_file import draft_changelog

    drafts, written = draft_changelog(Ledger.open(), file, release, write)
    if as_json:
        emit_json([{"id": one.id, "date": one.day or None, "markdown": draft_entry(one)} for one in drafts])
    elif not drafts:
        tell("Every release has its entry.")
    elif written:
        say(f"Drafted {plural(len(drafts), 'entry', 'entries')} in {written}.")
        say("Next: put it in the client's words, and run `git chg journal lint`.")
    else:
        emit_document("\n".join(map(draft_entry, drafts)))


@commands.command("lint")
@changelog.command("lint")
def lint(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[DOC]...", help="The client's documents. Default: those that the journal names."
        ),
    ] = None,
    file: Changelog = None,
    as_json: AsJson = False,
) -> None:
    """Check the changelog against the releases, and that no client's document carries a journal."""
    from gitledger.kinds.journal.changelog_file import lint_files

    problems, checked = lint_files(Ledger.open(), file, paths or [])
    if as_json:
        emit_json({"ok": not problems, "problems": [one._asdict() for one in problems], "checked": checked})
    else:
        for one in problems:
            where = f"{one.path}:{one.line}" if one.line else one.path
            say(Styled("problem: ", "red"), f"{where}: {one.message}", Styled(f" [{one.code}]", "dim"))
            say("  next: ", one.fix)
        say(f"{plural(len(problems), 'problem')} in {plural(len(checked), 'file')}.")
    raise typer.Exit(1 if problems else 0)
