"""`git chg skill`. Each command imports what it needs, so that a scan does not wait for git or signatures."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions.skills.files import hashes
from gitledger.cli.commands.skill import records, sources
from gitledger.cli.format_option import with_format
from gitledger.cli.options import AsJson
from gitledger.cli.views import skill as views
from gitledger.files import read_text

app = typer.Typer()
group = typer.Typer(help="Know what a skill can do before you trust it.", no_args_is_help=True)
app.add_typer(group, name="skill")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that holds SKILL.md.")]


group.command()(sources.add)
group.command()(sources.update)
group.command("list")(sources.list_)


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
    (views.LISTING if listing else views.HASHES).show(hashes(folder), as_json)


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
    from gitledger.kinds.skills.scanner import scan_folder

    found = scan_folder(folder)
    views.SCAN.show(found, as_json)
    raise typer.Exit(int(strict and bool(found.findings)))


@group.command()
@with_format(views.COMPARISON, text="text", case_sensitive=True)
def diff(
    before: Annotated[
        str, typer.Argument(metavar="A", help="A folder, REV, REV:PATH, URL[@REF]:PATH, hash or saved scan.")
    ],
    after: Annotated[str, typer.Argument(metavar="B", help="The same. Two revisions compare every skill.")],
    form: str = "text",
    as_json: AsJson = False,
) -> None:
    """Show the capabilities that B adds to A and removes from it. Exit 1 if it adds any."""
    from gitledger.actions.skills.asking import compare

    comparison = compare(None, before, after)
    views.COMPARISON.show(comparison, as_json, form)
    raise typer.Exit(int(comparison.gains))


group.command()(records.attest)
group.command()(records.show)
group.command()(records.verify)
group.add_typer(records.evals, name="eval")


@group.command()
def comment(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Markdown to post; - is standard input.")],
    number: Annotated[int, typer.Option("--pr", metavar="NUMBER", min=1, help="The pull request.")],
    as_json: AsJson = False,
) -> None:
    """Post a capability difference on a GitHub pull request, or update the comment posted earlier.

    It reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL. An empty file creates no comment.
    """
    from gitledger.actions.skills.comment import post

    api = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    repository, token = (os.environ.get(name, "") for name in ("GITHUB_REPOSITORY", "GITHUB_TOKEN"))
    views.COMMENT.show(post(api, repository, number, token, read_text(file)), as_json)
