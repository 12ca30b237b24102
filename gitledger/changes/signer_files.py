"""The keys and the reviewers in the work tree, and the edits that `signer` makes to them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gitledger.changes.pasted_keys import read_keys
from gitledger.changes.policy_file import with_reviewers, without_person
from gitledger.errors import BadInput, Refused
from gitledger.files import read_text, write_atomically
from gitledger.gate.trust import Trust
from gitledger.git.ledger import Ledger
from gitledger.ledger import sshsig
from gitledger.ledger.signers import is_principal, parse_signers, person, signer_line


def read_signer(email: str, key_file: Path) -> list[str]:
    """The person's keys."""
    if not is_principal(email):
        raise BadInput("bad-signer", f"'{email}' is not one plain address", "use the person's git user.email")
    return read_keys(email, key_file)


def read_reviewers(pairs: Iterable[str]) -> list[tuple[str, str]]:
    """From `EMAIL=PUBKEY_FILE`."""
    reviewers = []
    for pair in pairs:
        email, equals, file = pair.partition("=")
        if not equals:
            raise BadInput("bad-signer", f"'{pair}' names no key file", "write --reviewer EMAIL=PUBKEY_FILE")
        reviewers += [(email.strip(), key) for key in read_signer(email.strip(), Path(file).expanduser())]
    return reviewers


def working_rules(ledger: Ledger) -> dict[str, str]:
    """The rule files as the work tree has them; as approved where a sparse checkout leaves them out."""
    top = ledger.repo.need_work_tree()
    return ledger.trust.texts | {
        path: read_text(top / path) for path in ledger.layout.trust_files if (top / path).exists()
    }


def add_signer(ledger: Ledger, email: str, keys: Sequence[str], *, reviewer: bool) -> list[str]:
    layout, texts = ledger.layout, working_rules(ledger)
    owners = parse_signers(texts[layout.signers])
    for owner in {owners[key] for key in keys if key in owners} - {person(email)}:
        raise Refused("key-taken", f"that key belongs to {owner}", "each person needs a key of their own")
    edits = {}
    if lines := "".join(signer_line(email, key) for key in keys if key not in owners):
        edits[layout.signers] = (texts[layout.signers].rstrip("\n") + "\n").lstrip("\n") + lines
    if reviewer:
        edits[layout.policy] = with_reviewers(texts[layout.policy], [email])
    return save_rules(ledger, texts, edits)


def remove_signer(ledger: Ledger, email: str, fingerprint: str | None = None) -> list[str]:
    """With a fingerprint, that one key goes and the person stays."""
    layout, texts = ledger.layout, working_rules(ledger)
    keys = [
        key
        for key, owner in parse_signers(texts[layout.signers]).items()
        if owner == person(email) and fingerprint in (None, sshsig.fingerprint(key))
    ]
    lines = texts[layout.signers].splitlines(keepends=True)
    edits = {layout.signers: "".join(line for line in lines if not set(keys).intersection(line.split()))}
    if fingerprint is None:
        edits[layout.policy] = without_person(texts[layout.policy], email)
    if all(texts[path] == text for path, text in edits.items()):
        raise BadInput("unknown-signer", f"{email} has no such key here", "git chg signer list")
    return save_rules(ledger, texts, edits)


def save_rules(ledger: Ledger, texts: dict[str, str], edits: dict[str, str]) -> list[str]:
    """Writes the edits to the work tree if the rules can still work, and returns the paths that changed."""
    Trust(ledger.layout, ledger.trust.ledger_id, texts | edits)
    changed = [path for path, text in edits.items() if texts.get(path) != text]
    for path in changed:
        write_atomically(ledger.repo.need_work_tree() / path, edits[path].encode())
    return changed
