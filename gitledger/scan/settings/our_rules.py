"""Edits to the ledger's own rules: its policy, its signers and its seal key."""

from collections.abc import Iterator

from gitledger.errors import ChgError
from gitledger.gate.policy import parse_policy
from gitledger.ledger.layout import LAYOUTS
from gitledger.ledger.seal import key_from_pem
from gitledger.ledger.signers import parse_signers
from gitledger.ledger.sshsig import fingerprint
from gitledger.scan.settings.change import Change
from gitledger.scan.settings.policies import EMPOWERS, WEAKENS, policy_changes


def rules_changes(path: str, old: str, new: str) -> list[Change]:
    """A ledger's first policy and signers weaken nothing."""
    layouts = LAYOUTS.values()
    if any(path == layout.seal_key for layout in layouts):
        return list(_seal_key_changes(old, new))
    try:
        if old and any(path == layout.policy for layout in layouts):
            return list(policy_changes(parse_policy(old), parse_policy(new)))
        if old and any(path == layout.signers for layout in layouts):
            return list(_signer_changes(parse_signers(old), parse_signers(new)))
    except ChgError as error:
        return [Change(WEAKENS, f"the two versions cannot be compared: {error.message}", ())]
    return []


def _signer_changes(old: dict[str, str], new: dict[str, str]) -> Iterator[Change]:
    people, staying = set(old.values()), set(new.values())
    for key, name in new.items():
        if old.get(key) != name:
            what = f"another key signs as {name}" if name in people else f"{name} joins, with a key"
            yield Change(EMPOWERS, f"{what}: {fingerprint(key)}", (key,))
    for key, name in old.items():
        if name not in staying:
            says = f"{name} has no key any more, so can neither approve nor object"
            yield Change(WEAKENS, says, (key,), "medium", removed=True)


def _seal_key_changes(old: str, new: str) -> Iterator[Change]:
    if not new:
        yield Change(WEAKENS, "the seal key is gone, so no seal can be checked", (), removed=True)
    elif key_from_pem(new) != key_from_pem(old) or not old:
        yield Change(EMPOWERS, f"{'another' if old else 'a new'} key signs the ledger's seals", ())
