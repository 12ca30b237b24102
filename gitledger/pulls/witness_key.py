"""The key with which a forge's CI signs what it saw. It is nobody's, and has no passphrase."""

import os
import re
from pathlib import Path

from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.git.key_files import openssh_public, plain_ed25519
from gitledger.ledger import sshsig
from gitledger.ledger.signers import parse_public_key

VARIABLE = "CHG_WITNESS_KEY"
_ARMOUR = re.compile(r"(-----BEGIN [A-Z ]+-----)(.*?)(-----END [A-Z ]+-----)", re.DOTALL)
_FIX = f"set {VARIABLE} to the key file that `git chg forge init` wrote, or to its text"


class NoWitnessKey(BadInput):
    """A fault of the job, and not of the pull request."""


class WitnessKey:
    email = "witness"

    def __init__(self, key: Ed25519PrivateKey | None = None) -> None:
        self._key = key or Ed25519PrivateKey.generate()
        self.public_line = openssh_public(self._key)
        self.public_key = parse_public_key(self.public_line)

    @classmethod
    def from_environment(cls, expected: str) -> "WitnessKey":
        if not (given := os.environ.get(VARIABLE, "").strip()):
            raise NoWitnessKey("no-witness-key", "the policy names a witness, and its key is not here", _FIX)
        witness = cls.from_text(given if "-----" in given else _file_text(given))
        if witness.public_key != expected:
            ours, named = map(sshsig.fingerprint, (witness.public_key, expected))
            message = f"{VARIABLE} is the key {ours}, and the policy in force names {named}"
            raise NoWitnessKey(
                "wrong-witness-key",
                message,
                "merge the change that names this key, or propose a new one: git chg forge init --new-key",
            )
        return witness

    @classmethod
    def from_text(cls, text: str) -> "WitnessKey":
        # The box for a secret may have joined its lines.
        found = _ARMOUR.search(text)
        key = plain_ed25519("\n".join([found[1], *found[2].split(), found[3], ""])) if found else None
        if key is None:
            raise NoWitnessKey("bad-witness-key", "the witness key is not a plain Ed25519 private key", _FIX)
        return cls(key)

    def private_text(self) -> bytes:
        return self._key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())

    def sign(self, message: bytes) -> str:
        return sshsig.sign_ed25519(self._key.public_key().public_bytes_raw(), self._key.sign, message)


class KeyWhenNeeded:
    """A sync that writes nothing needs no key. So the pull request that replaces a lost one can pass."""

    email = WitnessKey.email

    def __init__(self, expected: str) -> None:
        self._expected = expected

    def sign(self, message: bytes) -> str:
        return WitnessKey.from_environment(self._expected).sign(message)


def _file_text(name: str) -> str:
    """The name stays out of the message, since it may be a mangled secret."""
    if not os.path.isfile(name):  # noqa: PTH113 (pathlib raises on a name that is too long)
        raise NoWitnessKey(
            "bad-witness-key", f"{VARIABLE} is neither a private key nor the name of a file", _FIX
        )
    return read_text(Path(name))
