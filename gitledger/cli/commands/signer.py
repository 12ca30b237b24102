"""`signer`: the people whose keys count."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from gitledger.changes import policy_file
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json, say, table
from gitledger.errors import BadInput
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.ledger import sshsig
from gitledger.ledger.seal import key_to_pem

app = typer.Typer()
group = typer.Typer(help="Print your public key, or edit who may sign and review.", no_args_is_help=True)
app.add_typer(group, name="signer")

Email = Annotated[str, typer.Argument(metavar="EMAIL", help="The person's git user.email.")]


@group.command("me")
def me(as_json: AsJson = False) -> None:
    """Print your public key, making one on first use. Send it to a reviewer."""
    repo = None
    with suppress(BadInput):
        repo = Repo()
    identity = Identity(repo)
    line = f"{sshsig.key_type(identity.public_key)} {identity.public_key}"
    if as_json:
        emit_json(
            {"email": identity.email, "key": line, "fingerprint": sshsig.fingerprint(identity.public_key)}
        )
    else:
        say(f"{line} {identity.email}")


@group.command("add")
def add(
    email: Email,
    key_file: Annotated[Path, typer.Argument(metavar="PUBKEY_FILE", help="What their `signer me` printed.")],
    reviewer: Annotated[bool, typer.Option("--reviewer", help="Let their decisions count.")] = False,
    as_json: AsJson = False,
) -> None:
    """Register a key in the work tree, ready to propose."""
    signer = policy_file.read_signer(email, key_file)
    _print_edited(policy_file.add_signer(Ledger.open(), *signer, reviewer=reviewer), as_json)


@group.command("remove")
def remove(
    email: Email,
    key: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Only this key; the person stays.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a person and their keys in the work tree, ready to propose."""
    _print_edited(policy_file.remove_signer(Ledger.open(), email, key), as_json)


@group.command("seal-key")
def seal_key(as_json: AsJson = False) -> None:
    """Make your seal key the repository's, in the work tree, ready to propose."""
    ledger = Ledger.open()
    edits = {ledger.layout.seal_key: key_to_pem(Identity(ledger.repo).seal_key()[0])}
    _print_edited(policy_file.save_rules(ledger, policy_file.working_rules(ledger), edits), as_json)


@group.command("list")
def list_signers(as_json: AsJson = False) -> None:
    """List the keys that are in force."""
    trust = Ledger.open().trust
    rows = [
        {
            "email": owner,
            "reviewer": owner in trust.reviewers,
            "type": sshsig.key_type(key),
            "fingerprint": sshsig.fingerprint(key),
        }
        for key, owner in trust.key_owners.items()
    ]
    if as_json:
        emit_json(rows)
    else:
        table(
            [
                (
                    str(row["email"]),
                    "reviewer" if row["reviewer"] else "signer",
                    str(row["type"]),
                    str(row["fingerprint"]),
                )
                for row in rows
            ]
        )


def _print_edited(paths: list[str], as_json: bool) -> None:
    if as_json:
        emit_json({"edited": paths})
    elif paths:
        say(f"Edited {' and '.join(paths)}. That takes force once it is approved and lands.")
        say("Next: git chg propose -m WHY")
    else:
        say("The files say so already.")
