"""`git chg skill`. Each command imports what it needs, so that a scan does not wait for git or signatures."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gitledger.cli.commands import skill_records
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_document, emit_json, say, tell

app = typer.Typer()
group = typer.Typer(help="Know what a skill can do before you trust it.", no_args_is_help=True)
app.add_typer(group, name="skill")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that holds SKILL.md.")]


@group.command("hash")
def hash_(
    folder: Folder,
    listing: Annotated[
        bool,
        typer.Option("--listing", help="Print the bytes that the digest is the SHA-256 of, to sign them."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a skill's content hash (SkillProof's) and its exact digest, which alone binds trust."""
    from gitledger.kinds.skills import content
    from gitledger.kinds.skills.folder import read_folder, skill_folder

    files = read_folder(skill_folder(folder))
    if as_json:
        emit_json({"content_hash": content.content_hash(files), "digest": content.digest(files)})
    elif listing:
        sys.stdout.buffer.write(content.listing(content.file_hashes(files)))
    else:
        say(content.content_hash(files))
        say(content.digest(files))


@group.command()
def scan(
    folder: Folder,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on any finding, warnings included.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List what a skill can do, where that shows, and what it does not declare. Nothing is run.

    It also checks SKILL.md against the Agent Skills specification, and needs no repository.
    """
    from gitledger.cli.views.skill import print_scan
    from gitledger.kinds.skills.manifest import scan_json
    from gitledger.kinds.skills.scanner import scan_folder

    found = scan_folder(folder)
    if as_json:
        emit_json(scan_json(found))
    else:
        print_scan(found)
    raise typer.Exit(int(strict and bool(found.findings)))


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


@group.command()
def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="A folder, REV, REV:PATH, hash or saved scan.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The same. Two revisions compare every skill.")],
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    as_json: AsJson = False,
) -> None:
    """Show the capabilities that B adds to A and removes from it. Exit 1 if it adds any."""
    from gitledger.cli.views.skill import print_changes
    from gitledger.kinds.skills.acknowledgement import Ruling, rulings_markdown
    from gitledger.kinds.skills.operands import Operands

    changes, warnings = Operands().compare(before, after)
    gains = any(change.difference.added for change in changes)
    for warning in warnings:
        tell(Styled("warning: ", "yellow"), warning)
    if as_json or form == Format.JSON:
        skills = [change.to_json() for change in changes]
        every = {
            key: [item | {"skill": skill["path"]} for skill in skills for item in skill[key]]
            for key in ("added", "removed", "narrowed")
        }
        named = [{key: skill[key] for key in ("path", "name", "before", "after")} for skill in skills]
        emit_json({"ok": not gains, **every, "skills": named})
    elif form == Format.MARKDOWN:
        emit_document(rulings_markdown([Ruling(change) for change in changes]) or "No skill changed.")
    else:
        print_changes(changes)
    raise typer.Exit(int(gains))


group.command()(skill_records.attest)
group.command()(skill_records.show)
group.command()(skill_records.verify)
group.add_typer(skill_records.evals, name="eval")


@group.command()
def comment(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Markdown to post; - is standard input.")],
    number: Annotated[int, typer.Option("--pr", metavar="NUMBER", min=1, help="The pull request.")],
    as_json: AsJson = False,
) -> None:
    """Post a capability difference on a GitHub pull request, or update the comment posted earlier.

    It reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL. An empty file creates no comment.
    """
    from gitledger.files import read_text
    from gitledger.kinds.skills.comment import PullRequest

    api = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    repository, token = (os.environ.get(name, "") for name in ("GITHUB_REPOSITORY", "GITHUB_TOKEN"))
    outcome = PullRequest(api, repository, number, token).post(read_text(file))
    if as_json:
        emit_json({"comment": outcome})
    else:
        say(f"comment {outcome}")
