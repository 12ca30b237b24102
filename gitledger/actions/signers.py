"""The keys that count. An edit goes to the work tree, to be proposed, and returns the changed paths."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.changes import policy_file
from gitledger.errors import BadInput
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.ledger import sshsig
from gitledger.ledger.seal import key_to_pem


class OwnKey(NamedTuple):
    email: str
    key: str  # With its type, as in a `.pub` file.
    fingerprint: str


class Signer(NamedTuple):
    email: str
    reviewer: bool
    type: str
    fingerprint: str


def own_key(folder: Path | None) -> OwnKey:
    """Makes one on first use. The folder need not be a repository."""
    repo = None
    with suppress(BadInput):
        repo = Repo(folder)
    identity = Identity(repo)
    key = identity.public_key
    return OwnKey(identity.email, f"{sshsig.key_type(key)} {key}", sshsig.fingerprint(key))


def in_force(folder: Path | None) -> list[Signer]:
    trust = Ledger.open(folder).trust
    return [
        Signer(owner, owner in trust.reviewers, sshsig.key_type(key), sshsig.fingerprint(key))
        for key, owner in trust.key_owners.items()
    ]


def add(folder: Path | None, email: str, key_file: Path, *, reviewer: bool = False) -> list[str]:
    keys = policy_file.read_signer(email, key_file)
    return policy_file.add_signer(Ledger.open(folder), email, keys, reviewer=reviewer)


def remove(folder: Path | None, email: str, fingerprint: str | None = None) -> list[str]:
    return policy_file.remove_signer(Ledger.open(folder), email, fingerprint)


def take_over_seal_key(folder: Path | None) -> list[str]:
    ledger = Ledger.open(folder)
    edits = {ledger.layout.seal_key: key_to_pem(Identity(ledger.repo).seal_key()[0])}
    return policy_file.save_rules(ledger, policy_file.working_rules(ledger), edits)
