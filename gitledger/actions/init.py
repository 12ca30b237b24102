"""Putting a repository under change control."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions import hooks
from gitledger.changes.adopt import Adopted, Options, adopt
from gitledger.changes.signer_files import read_reviewers
from gitledger.errors import ChgError
from gitledger.git.identity import Identity
from gitledger.git.repo import Repo


class Initialised(NamedTuple):
    adopted: Adopted
    hooks: hooks.Installed
    plain_key_file: Path | None  # The signing key, where no passphrase protects it.


def init(
    folder: Path | None,
    *,
    enforce: bool = False,
    hidden: bool = False,
    reviewers: Sequence[str] = (),
    govern: Sequence[str] = (),
    exclude: Sequence[str] = (),
    with_hooks: bool = True,
    agent: str | None = None,
) -> Initialised:
    """Each of the other reviewers is `EMAIL=PUBKEY_FILE`."""
    adopted = adopt(folder, Options(enforce, hidden, read_reviewers(reviewers), govern, agent, exclude))
    try:
        installed = hooks.install(folder) if with_hooks else hooks.Installed([], [])
    except ChgError as error:  # The ledger is committed by now, so this is no failure.
        warning = f"the hooks are not all installed: {error}; then `git chg hooks install`"
        installed = hooks.Installed([], [], warning)
    identity = Identity(Repo(folder))
    return Initialised(adopted, installed, identity.key_file if identity.is_plain_file else None)
