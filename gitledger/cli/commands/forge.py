"""`forge`: reviews on GitHub, GitLab and Gitea."""

from typing import Annotated

import typer

from gitledger.cli.options import AsJson

app = typer.Typer()
group = typer.Typer(
    help="Let pull requests be the proposals, and their reviews decide.", no_args_is_help=True
)
app.add_typer(group, name="forge")

Kind = Annotated[
    str | None, typer.Option(metavar="github|gitlab|gitea", help="The forge, where `origin` does not tell.")
]


@group.command("sync")
def sync(
    number: Annotated[int, typer.Argument(metavar="NUMBER", min=1, help="The pull request.")],
    kind: Kind = None,
    queue: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="Only judge this branch of a merge queue.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Update a pull request's comment and status, and record the reviews that count.

    It exits 0 if the pull request may merge, 1 if it may not, and 2 if it could not tell.
    """
    from gitledger.actions.forge.sync import sync as synchronise
    from gitledger.cli.views.forge_sync import SYNCED

    synced = synchronise(None, number, kind, queue)
    SYNCED.show(synced, as_json)
    raise typer.Exit(0 if synced.summary.may_merge else 1)
