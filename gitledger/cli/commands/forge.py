"""`forge`: reviews on GitHub, GitLab and Gitea."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.cli.options import AsJson, OptionalWhy

app = typer.Typer()
group = typer.Typer(
    help="Let pull requests be the proposals, and their reviews decide.", no_args_is_help=True
)
app.add_typer(group, name="forge")

Kind = Annotated[
    str | None, typer.Option(metavar="github|gitlab|gitea", help="The forge, where `origin` does not tell.")
]


@group.command("init")
def init(
    more: Annotated[list[str] | None, typer.Argument(metavar="[ACCOUNT]...", help="More reviewers.")] = None,
    reviewers: Annotated[
        list[str] | None,
        typer.Option(
            "--reviewer", metavar="ACCOUNT", help="LOGIN, LOGIN=EMAIL or ORGANISATION/TEAM. Repeatable."
        ),
    ] = None,
    codeowners: Annotated[
        bool, typer.Option("--codeowners", help="Take reviewers and owners from CODEOWNERS.")
    ] = False,
    kind: Kind = None,
    key_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where a new witness key goes. Default: under .git.")
    ] = None,
    new_key: Annotated[bool, typer.Option("--new-key", help="Replace the witness key.")] = False,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the jobs get git chg. Default: where you got it.")
    ] = None,
    why: OptionalWhy = None,
    as_json: AsJson = False,
) -> None:
    """Write the CI jobs that comment on pull requests. With reviewers, put their reviews on the ledger too.

    With no reviewer it needs no ledger, token or key. With one, it makes the witness key, and proposes the
    policy and the jobs as one change. The token is CHG_FORGE_TOKEN, or the forge's usual variable.
    """
    from gitledger.actions.forge.init import Options, set_up
    from gitledger.cli.views.forge_init import SET_UP

    accounts = [*(reviewers or ()), *(more or ())]
    SET_UP.show(set_up(None, Options(accounts, codeowners, kind, key_out, new_key, source, why)), as_json)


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
