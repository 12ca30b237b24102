"""`init`."""

import shlex
from typing import Annotated

import typer

from gitledger.agents.paths import agent_name
from gitledger.changes.adopt import Adopted, Options, adopt
from gitledger.changes.policy_file import read_reviewers
from gitledger.cli.commands.hooks import install_local
from gitledger.cli.options import Agent, AsJson, Reviewers
from gitledger.cli.terminal.output import Styled, emit_json, say, table, tell
from gitledger.errors import ChgError
from gitledger.git.identity import Identity
from gitledger.git.repo import Repo
from gitledger.text import plural

app = typer.Typer()
_MOST_FILES = 25


@app.command("init")
def init(
    enforce: Annotated[
        bool, typer.Option("--enforce", help="Have gates refuse unapproved edits, not warn.")
    ] = False,
    hidden: Annotated[bool, typer.Option("--hidden", help="Keep ledger/ and keys/ under .chg/.")] = False,
    reviewers: Reviewers = None,
    govern: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Govern these paths too. Repeatable.")
    ] = None,
    with_hooks: Annotated[bool, typer.Option("--hooks/--no-hooks", help="Install the local hooks.")] = True,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Put this repository's agent files under change control, with you as the first reviewer."""
    adopted = adopt(None, Options(enforce, hidden, read_reviewers(reviewers or ()), govern or (), agent))
    repo = Repo()
    try:
        if with_hooks:
            install_local(repo)
    except ChgError as error:
        tell(
            Styled("warning: ", "yellow"),
            f"the hooks are not all installed: {error}; then `git chg hooks install`",
        )
    if as_json:
        emit_json(adopted.entry)
        return
    _print_files(adopted)
    _print_next_steps(Identity(repo))


def _print_files(adopted: Adopted) -> None:
    entry, policy = adopted.entry, adopted.trust.policy
    say(
        Styled(entry["repository"], "bold"),
        f" is under git chg: {policy.mode} mode, protecting {policy.protected[0]}.",
    )
    say("Ledger id: ", entry["entry_hash"])
    paths = sorted(path for path in entry["baseline"] if path not in adopted.trust.texts)
    say()
    say(
        f"Found {plural(len(paths), 'agent file')}"
        + (", approved as committed:" if paths else ". Any that you add will be governed.")
    )
    table([("  " + path, Styled(_about(adopted, path), "dim")) for path in paths[:_MOST_FILES]])
    if len(paths) > _MOST_FILES:
        say(f"  ... and {len(paths) - _MOST_FILES:,} more")
    for path in adopted.left_out:
        say(f"  {path} was left uncommitted: it looks personal, or holds a secret. Add it to .gitignore.")


def _about(adopted: Adopted, path: str) -> str:
    source = "named by an agent file" if path in adopted.referenced else agent_name(path)
    return ", ".join(filter(None, (source, "newly committed" if path in adopted.added else None)))


def _print_next_steps(identity: Identity) -> None:
    if identity.is_plain_file:
        say()
        say(f"Your signing key is the plain file {identity.key_file}.")
        say("An agent with your shell can read it and approve as you. To stop that, give it a passphrase:")
        say(f"  ssh-keygen -p -f {shlex.quote(str(identity.key_file))}")
    say()
    say("Next:")
    steps = [
        ("git chg propose -m WHY", "after you edit an agent file"),
        ("git chg signer add EMAIL KEY.pub --reviewer", "to have a second person review"),
        ("git chg hooks install --server", "in the shared bare repository, to guard it"),
    ]
    table([("  " + command, Styled(purpose, "dim")) for command, purpose in steps])
