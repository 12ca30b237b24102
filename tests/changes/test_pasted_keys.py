"""Public keys as people pass them on."""

import json
import subprocess
import textwrap

import pytest

from gitledger.changes.pasted_keys import read_keys
from gitledger.errors import BadInput

BOB = "bob@example.com"


class Key:
    def __init__(self, file, *options):
        self.file = file
        keygen("-q", "-N", "", "-C", "laptop", "-f", file, *options)
        self.kind, self.data, _ = file.with_suffix(".pub").read_text().split()
        self.bare = f"{self.kind} {self.data}"


def keygen(*arguments):
    return subprocess.run(["ssh-keygen", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    return [Key(folder / kind, "-t", kind) for kind in ("ed25519", "ecdsa", "rsa")]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "pasted").write_bytes(text.encode(encoding))
        return read_keys(BOB, tmp_path / "pasted")

    return read


def wrapped(key, lead=""):
    return "".join(f"{lead}{line}\n" for line in (key.kind, *textwrap.wrap(key.data, 60), "laptop"))


FORMS = {
    "bare": lambda key: key.bare,
    "comment-and-blank-lines": lambda key: f"\n# mine\n\n  {key.bare} Bob's laptop  \n\n",
    "allowed-signers": lambda key: f'{BOB} namespaces="git" {key.bare} laptop\n',
    "two-principals": lambda key: f'"{BOB},b@example.org" namespaces="git,file" {key.bare}\n',
    "authorized-keys": lambda key: f'restrict,command="echo \\"ssh-rsa x\\"",from="a,b" {key.bare} b\n',
    "signingkey": lambda key: f"key::{key.bare}\n",
    "json": lambda key: json.dumps({"email": BOB, "key": key.bare}),
    "chat": lambda key: f"Here you go: `{key.kind}\N{NO-BREAK SPACE}{key.data}`\nThanks\n",
    "wrapped": wrapped,
    "quoted-mail": lambda key: wrapped(key, "> "),
    "twice": lambda key: f"{key.bare}\n{key.bare}\n",
    "rfc-4716": lambda key: keygen("-e", "-f", key.file),
    "rfc-4716-long-header": lambda key: keygen("-e", "-f", key.file).replace("Comment:", "Comment: a\\\nb"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_key_however_it_is_saved(keys, read, form):
    for key in keys:
        text = FORMS[form](key)
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            assert read(text, encoding) == read(text.replace("\n", "\r\n"), encoding) == [key.data]


def test_a_list_of_several_people_gives_only_the_named_persons_keys(keys, read):
    first, second, third = keys
    signers = f"eve@example.com {first.bare} {BOB}\nBob@Example.com {second.bare}\n#{BOB} {third.bare}\n"
    assert read(signers) == [second.data]
    assert read(f"{first.bare} jim{BOB}\n{third.bare} {BOB}\n") == [third.data]


REFUSED = {
    "does not say which": lambda key, other: f"{key.bare} eve\n{other.bare} bob\n",
    "is a private key": lambda key, _: key.file.read_text() + key.bare,
    "private": lambda key, _: f"PuTTY-User-Key-File-3: {key.bare}\n",
    "cert-authority": lambda key, _: f"*@example.com cert-authority {key.bare}\n",
    "valid-before": lambda key, _: f'{BOB} namespaces="git",valid-before="20200101" {key.bare}\n',
    "revoked": lambda key, _: f"@revoked * {key.bare}\n",
    "fingerprint": lambda key, _: keygen("-l", "-f", key.file),
    "PEM": lambda _, other: keygen("-e", "-m", "PKCS8", "-f", other.file),
    "certificate": lambda key, _: f"ssh-ed25519-cert-v01@openssh.com {key.data}\n",
    "the key in": lambda key, _: key.bare[:-8],
    "not of the type": lambda key, other: f"{other.kind} {key.data}",
    "no SSH public key": lambda *_: "\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_quotes_no_key(keys, read, cause):
    with pytest.raises(BadInput) as refusal:
        read(REFUSED[cause](*keys[:2]))
    assert refusal.value.code == "bad-key"
    assert cause in refusal.value.message
    assert "AAAA" not in str(refusal.value)


def test_a_forges_list_registers_every_key_for_one_reviewer(keys, solo, world):
    listed = "".join(f"{key.bare}\n" for key in keys)
    solo.chg("signer", "add", BOB, "-", "--reviewer", stdin=listed)
    other = world.repo("carol")
    other.write("../bob.keys", listed)
    other.chg("init", "--no-hooks", "--reviewer", f"{BOB}=../bob.keys")
    for clone in (solo, other):
        assert clone.read("keys/allowed_signers").splitlines()[1:] == [f"{BOB} {key.bare}" for key in keys]
        assert clone.read("ledger/policy.toml").count(BOB) == 1
    assert "in place of its file" in solo.chg("signer", "add", BOB, keys[0].bare, code=2).err
