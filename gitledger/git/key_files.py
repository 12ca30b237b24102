"""What can be told from an SSH key's file without unlocking it, and OpenSSH's programs for the rest."""

import binascii
import os
import subprocess
from typing import TYPE_CHECKING, NamedTuple

from gitledger.errors import BadInput
from gitledger.ledger import sshsig

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_BEGIN, _MAGIC = "-----BEGIN OPENSSH PRIVATE KEY-----", b"openssh-key-v1\0"


class Header(NamedTuple):
    public_line: str
    is_encrypted: bool


def read_header(text: str) -> Header | None:
    """A private file in OpenSSH's own format holds its public key in the clear (PROTOCOL.key)."""
    try:
        data = binascii.a2b_base64(text.partition(_BEGIN)[2].partition("-")[0])
        if not data.startswith(_MAGIC):
            return None
        cipher, data = _string(data.removeprefix(_MAGIC))
        for _ in ("key derivation", "its options"):
            data = _string(data)[1]
        key = binascii.b2a_base64(_string(data[4:])[0], newline=False).decode()
        return Header(f"{sshsig.key_type(key)} {key}", cipher != b"none")
    except ValueError:
        return None


def is_unlocked(text: str) -> bool:
    """Whether the file alone is enough to sign."""
    if header := read_header(text):
        return not header.is_encrypted and not header.public_line.startswith("sk-")
    return "PRIVATE KEY" in text and "ENCRYPTED" not in text


def plain_ed25519(text: str) -> "Ed25519PrivateKey | None":
    """None for any other key, and for one with a passphrase or damage: ssh-keygen can then try."""
    header = read_header(text)
    if header is None or header.is_encrypted or not header.public_line.startswith("ssh-ed25519 "):
        return None
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_ssh_private_key

    try:
        key = load_ssh_private_key(text.encode(), None)
    except ValueError:
        return None
    return key if isinstance(key, Ed25519PrivateKey) and openssh_public(key) == header.public_line else None


def openssh_public(key: "Ed25519PrivateKey") -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    return key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def run_signer(*command: str) -> str:
    # Piped input is not a passphrase, and ssh-keygen would read it as one.
    stdin = None if os.isatty(0) else subprocess.DEVNULL
    try:
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, errors="replace")
    except OSError as error:
        fix = "install OpenSSH" if command[0] == "ssh-keygen" else "check `git config gpg.ssh.program`"
        raise BadInput("signing-failed", f"cannot run {command[0]}: {error.strerror}", fix) from None
    if done.returncode:
        said = " ".join(line for line in done.stderr.splitlines() if not line.startswith("Signing "))
        fix = "unlock the key with `ssh-add`, or check `git config chg.key`"
        raise BadInput("signing-failed", f"{command[0]} could not use your key: {said}", fix)
    return done.stdout


def _string(data: bytes) -> tuple[bytes, bytes]:
    end = 4 + int.from_bytes(data[:4])
    return data[4:end], data[end:]
