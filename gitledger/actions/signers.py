"""The keys that count. An edit goes to the work tree, to be proposed."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.changes import signer_files
from gitledger.errors import BadInput
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.ledger import sshsig
from gitledger.ledger.seal import key_to_pem
from gitledger.ledger.signers import person


class OwnKey(NamedTuple):
    email: str
    key: str  # With its type, as in a `.pub` file.
    fingerprint: str


class Signer(NamedTuple):
    email: str
    reviewer: bool
    type: str
    fingerprint: str


class Edited(NamedTuple):
    paths: list[str]
    notes: tuple[str, ...] = ()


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


def add(folder: Path | None, email: str, key_file: Path, *, reviewer: bool = False) -> Edited:
    keys, ledger = signer_files.read_signer(email, key_file), Ledger.open(folder)
    paths = signer_files.add_signer(ledger, email, keys, reviewer=reviewer)
    keyless = sorted(ledger.trust.people - ledger.trust.key_holders)
    if not keyless or person(email) in ledger.trust.account_owners.values():
        return Edited(paths)
    fix = f"git chg forge init --reviewer LOGIN={email}"
    return Edited(paths, (f"if this is one of {', '.join(keyless)}, they count twice until you run `{fix}`",))


def remove(folder: Path | None, email: str, fingerprint: str | None = None) -> Edited:
    return Edited(signer_files.remove_signer(Ledger.open(folder), email, fingerprint))


def take_over_seal_key(folder: Path | None) -> Edited:
    ledger = Ledger.open(folder)
    edits = {ledger.layout.seal_key: key_to_pem(Identity(ledger.repo).seal_key()[0])}
    return Edited(signer_files.save_rules(ledger, signer_files.working_rules(ledger), edits))
