"""Who is writing, and the private keys that they sign with. These never lie inside the repository."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gitledger.errors import BadInput
from gitledger.files import read_bytes, write_atomically
from gitledger.git.key_files import is_unlocked, openssh_public, plain_ed25519, read_header, run_signer
from gitledger.git.repo import Repo, parse_config
from gitledger.ledger import sshsig
from gitledger.ledger.signers import is_principal, parse_public_key, person
from gitledger.system import link_or_copy
from gitledger.text import decode, with_unix_newlines

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_MAX_KEY_BYTES = 64 * 1024
_KEY_FIX = (
    "point `git config chg.key` at an SSH key: its private file, or its .pub file if ssh-agent holds it"
)


class Identity:
    def __init__(self, repo: Repo | None) -> None:
        """Without a repository, as for `signer me`, only the user's own git configuration counts."""
        self._repo = repo
        self._config = repo.config if repo else _user_config()
        self.email = self._config.get("user.email") or os.environ.get("GIT_AUTHOR_EMAIL", "")
        if not is_principal(self.email) or not self.email.isprintable():
            problem = f"'{self.email}' cannot be used as" if self.email else "git has no"
            raise BadInput("no-identity", f"{problem} user.email", "git config user.email you@example.com")
        signs_with_ssh = self._config.get("gpg.format") == "ssh"
        self._setting = (
            self._config.get("chg.key") or (signs_with_ssh and self._config.get("user.signingkey")) or ""
        )

    @cached_property
    def key_file(self) -> Path | None:
        """None for a public key written into the configuration. The default key is made on first use."""
        if self._setting.startswith(("key::", "ssh-", "ecdsa-", "sk-")) and " " in self._setting:
            return None
        if self._setting:
            return (self._repo.cwd if self._repo else Path()) / _with_home(self._setting)
        if not self._default_key.exists():
            self._create_ssh_key()
        return self._default_key

    @property
    def has_key(self) -> bool:
        return bool(self._setting) or self._default_key.exists()

    @property
    def is_plain_file(self) -> bool:
        """Whether anything that runs as this user can sign with the key."""
        return is_unlocked(self._key_text)

    @cached_property
    def public_key(self) -> str:
        header = read_header(self._key_text)
        candidates = [header.public_line if header else self._key_text]
        if not header and self._pub_file_beside:
            candidates.append(_text_of(self._pub_file_beside))
        for text in candidates:
            with suppress(sshsig.BadSignature):
                return parse_public_key(text)
        try:
            is_private = "PRIVATE KEY" in self._key_text
            return parse_public_key(
                run_signer("ssh-keygen", "-y", "-f", str(self.key_file)) if is_private else ""
            )
        except sshsig.BadSignature as error:
            raise BadInput("bad-key", f"your key {self._setting} {error}", _KEY_FIX) from None

    def sign(self, message: bytes) -> str:
        if key := self._plain_key:
            return sshsig.sign_ed25519(key.public_key().public_bytes_raw(), key.sign, message)
        with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
            payload, key_file = Path(folder, "entry"), self._file_for_signer(Path(folder))
            payload.write_bytes(message)
            program = self._own_signer or "ssh-keygen"
            run_signer(program, "-Y", "sign", "-n", sshsig.NAMESPACE, "-f", str(key_file), str(payload))
            armoured = read_bytes(Path(folder, "entry.sig")).decode("latin-1")
        try:
            signature = sshsig.normalised(armoured)
            signed_by = sshsig.verify(signature, message)
        except sshsig.BadSignature as error:
            raise BadInput("bad-key", f"your key makes a signature that {error}", _KEY_FIX) from None
        if signed_by != self.public_key:
            problem = f"{program} signed with {sshsig.fingerprint(signed_by)}, which is not your key"
            raise BadInput("bad-key", problem, _KEY_FIX)
        return signature

    def seal_key(self) -> tuple[bytes, Callable[[bytes], bytes]]:
        """The public half of this user's seal key, and what signs with it. It is made on first use."""
        from cryptography.hazmat.primitives import serialization as forms
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        file = key_folder() / "seal.pem"
        if not file.exists():
            pem = Ed25519PrivateKey.generate().private_bytes(
                forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()
            )
            self._create(file, pem)
        with suppress(ValueError, TypeError):
            key = forms.load_pem_private_key(read_bytes(file, _MAX_KEY_BYTES), None)
            if isinstance(key, Ed25519PrivateKey):
                return key.public_key().public_bytes_raw(), key.sign
        raise BadInput("bad-key", f"{file} is not a plain Ed25519 key in PEM", "restore it, or move it away")

    @property
    def _default_key(self) -> Path:
        # One for each address: a key may belong to one person only.
        return key_folder() / f"{person(self.email).replace('/', '%2F')}.key"

    @cached_property
    def _key_text(self) -> str:
        if self.key_file is None:
            return self._setting.removeprefix("key::")
        if not self.key_file.is_file():
            raise BadInput("bad-key", f"your signing key {self.key_file} is not there", _KEY_FIX)
        return _text_of(self.key_file)

    @cached_property
    def _plain_key(self) -> "Ed25519PrivateKey | None":
        return None if self._own_signer else plain_ed25519(self._key_text)

    @property
    def _own_signer(self) -> str:
        """A password manager's signer does not hold the key that we made."""
        return _with_home(self._config.get("gpg.ssh.program", "")) if self._setting else ""

    @property
    def _pub_file_beside(self) -> Path | None:
        return beside if self.key_file and (beside := Path(f"{self.key_file}.pub")).is_file() else None

    def _file_for_signer(self, scratch: Path) -> Path:
        """The user's own file where ssh-keygen can read it as it is; else a clean public key, and a link."""
        file, line = self.key_file, f"{sshsig.key_type(self.public_key)} {self.public_key}"
        if file and (
            read_header(self._key_text) or read_bytes(file, _MAX_KEY_BYTES).startswith(line.encode())
        ):
            return file
        (scratch / "key.pub").write_bytes(f"{line}\n".encode())
        if not file or "PRIVATE KEY" not in self._key_text:
            return scratch / "key.pub"
        link_or_copy(file, scratch / "key")
        return scratch / "key"

    def _create_ssh_key(self) -> None:
        from cryptography.hazmat.primitives import serialization as forms
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        key = Ed25519PrivateKey.generate()
        private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())
        if self._create(self._default_key, private):
            write_atomically(
                Path(f"{self._default_key}.pub"), f"{openssh_public(key)} {self.email}\n".encode()
            )

    def _create(self, file: Path, private: bytes) -> bool:
        """False if another process was first: a key is never overwritten."""
        top = self._repo.work_tree if self._repo else None
        if top and file.resolve().is_relative_to(top):
            raise BadInput(
                "key-inside-repository",
                f"a private key would be made at {file}, inside this repository",
                "set XDG_CONFIG_HOME to a folder outside it",
            )
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, scratch = tempfile.mkstemp(dir=file.parent)
        try:
            with os.fdopen(descriptor, "wb") as opened:  # Windows links no file that is open.
                opened.write(private)
                opened.flush()
                os.fsync(descriptor)
            os.link(scratch, file)
        except FileExistsError:
            return False
        finally:
            Path(scratch).unlink()
        return True


def key_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git-chg"


def _user_config() -> dict[str, str]:
    return parse_config(subprocess.run(["git", "config", "-lz"], capture_output=True).stdout)


def _text_of(file: Path) -> str:
    return with_unix_newlines(decode(read_bytes(file, _MAX_KEY_BYTES)) or "")


def _with_home(path: str) -> str:
    """Unlike pathlib's, this leaves an unknown ~user as it is, to be reported as a missing file."""
    return os.path.expanduser(path)  # noqa: PTH111
