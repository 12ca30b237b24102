"""Which keys sign without ssh-keygen."""

import subprocess

import pytest

from gitledger.git.key_files import plain_ed25519
from gitledger.ledger import sshsig


def new_key(folder, *options):
    subprocess.run(["ssh-keygen", "-q", "-f", folder / "key", *options], check=True)
    return (folder / "key").read_text()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_plain_key_signs_as_ssh_keygen_does(tmp_path, line_end):
    key = plain_ed25519(new_key(tmp_path, "-t", "ed25519", "-N", "").replace("\n", line_end))
    command = ["ssh-keygen", "-Y", "sign", "-n", sshsig.NAMESPACE, "-f", tmp_path / "key"]
    theirs = subprocess.run(command, input=b"entry", capture_output=True, check=True).stdout.decode()
    assert sshsig.sign_ed25519(key.public_key().public_bytes_raw(), key.sign, b"entry") == sshsig.normalised(
        theirs
    )


@pytest.mark.parametrize("options", [("-t", "ed25519", "-N", "secret", "-a", "1"), ("-t", "ecdsa", "-N", "")])
def test_any_other_key_is_left_to_ssh_keygen(tmp_path, options):
    assert plain_ed25519(new_key(tmp_path, *options)) is None


def test_a_damaged_key_is_no_plain_key(tmp_path):
    lines = new_key(tmp_path, "-t", "ed25519", "-N", "").split("\n")
    in_the_seed = lines[4][:15] + ("A" if lines[4][15] != "A" else "B") + lines[4][16:]
    assert plain_ed25519("\n".join([*lines[:4], in_the_seed, *lines[5:]])) is None
    assert plain_ed25519("\n".join([*lines[:3], *lines[-2:]])) is None
