"""`signer`: the people whose keys count."""

from pathlib import Path
from typing import Annotated

import typer

from gitledger.actions import signers
from gitledger.cli.options import AsJson
from gitledger.cli.views.signer import EDITED, OWN_KEY, SIGNERS

app = typer.Typer()
group = typer.Typer(help="Print your public key, or edit who may sign and review.", no_args_is_help=True)
app.add_typer(group, name="signer")

Email = Annotated[str, typer.Argument(metavar="EMAIL", help="The person's git user.email.")]


@group.command("me")
def me(as_json: AsJson = False) -> None:
    """Print your public key, making one on first use. Send it to a reviewer."""
    OWN_KEY.show(signers.own_key(None), as_json)


@group.command("add")
def add(
    email: Email,
    key_file: Annotated[Path, typer.Argument(metavar="PUBKEY_FILE", help="Their public key, or several.")],
    reviewer: Annotated[bool, typer.Option("--reviewer", help="Let their reviews count.")] = False,
    as_json: AsJson = False,
) -> None:
    """Register a key in the work tree, ready to propose."""
    EDITED.show(signers.add(None, email, key_file, reviewer=reviewer), as_json)


@group.command("remove")
def remove(
    email: Email,
    key: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Only this key; the person stays.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a person and their keys in the work tree, ready to propose."""
    EDITED.show(signers.remove(None, email, key), as_json)


@group.command("seal-key")
def seal_key(as_json: AsJson = False) -> None:
    """Make your seal key the repository's, in the work tree, ready to propose."""
    EDITED.show(signers.take_over_seal_key(None), as_json)


@group.command("list")
def list_signers(as_json: AsJson = False) -> None:
    """List the keys that are in force."""
    SIGNERS.show(signers.in_force(None), as_json)
