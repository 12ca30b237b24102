"""Every way to hold a key, from `init` to `verify`, with stock OpenSSH as the second opinion."""

import json
import os
import pty
import select
import subprocess

import pytest

from gitledger.ledger.canonical import canonical
from gitledger.ledger.entry import with_hash
from tests.support import forge
from tests.support.hooks import logging_hook, put_script, take_log
from tests.support.tools import need, running

PASSPHRASE = "only for this test"
ED25519 = ("-t", "ed25519")


@pytest.fixture
def alice(world):
    need("ssh-keygen")
    return world.repo()


@pytest.fixture
def agent(alice, tmp_path_factory):
    socket = tmp_path_factory.mktemp("a") / "s"  # A socket's path must be short.
    with running([need("ssh-agent"), "-D", "-a", socket], socket.exists, alice.home / "agent.log"):
        alice.env["SSH_AUTH_SOCK"] = str(socket)
        yield


def make_key(clone, kind=ED25519, passphrase="", name="my key"):
    file = clone.home / name
    clone.run("ssh-keygen", "-q", *kind, "-a", "1", "-N", passphrase, "-f", file)
    return file


def public(key):
    return key.with_name(f"{key.name}.pub")


def answer_prompts(clone, answer):
    put_script(clone, clone.home / "askpass", f"#!/bin/sh\necho asked >>\"$HOME/ran\"\necho '{answer}'\n")
    clone.env |= {"SSH_ASKPASS": str(clone.home / "askpass"), "SSH_ASKPASS_REQUIRE": "force"}


def use_for_git(clone, setting):
    clone.git("config", "gpg.format", "ssh")
    clone.git("config", "user.signingkey", setting)


def signed_part(entry):
    return canonical({key: value for key, value in entry.items() if key not in ("signature", "entry_hash")})


def land_an_edit(clone):
    clone.append("CLAUDE.md", "More.\n")
    change = clone.propose()
    clone.approve(change)
    clone.chg("apply", change)


def assert_signs_with(clone, public_line):
    clone.chg("init", "--no-hooks")
    land_an_edit(clone)
    assert clone.verify("--strict")["count"] == 3
    assert clone.read("keys/allowed_signers").split()[-1] == public_line.split()[1]
    for entry in forge.entries(clone):
        clone.write("../entry.sig", entry["signature"])
        check = (
            "ssh-keygen",
            "-Y",
            "verify",
            "-f",
            "keys/allowed_signers",
            "-I",
            clone.email,
            "-n",
            "git-chg",
        )
        clone.run(*check, "-s", "../entry.sig", stdin=signed_part(entry).decode())


def test_the_key_made_on_first_use_is_private_and_outside_the_repository(alice):
    assert_signs_with(alice, alice.chg("signer", "me").out)
    assert (alice.home / f".config/git-chg/{alice.email}.key").stat().st_mode & 0o077 == 0


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "kind", ["ed25519", "rsa -b 2048", "rsa -b 2048 -m PEM", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521"]
)
def test_a_key_file_with_no_pub_file_beside_it(alice, kind):
    key = make_key(alice, ("-t", *kind.split()))
    line = public(key).read_text()
    public(key).unlink()
    alice.git("config", "chg.key", "~/my key")
    assert_signs_with(alice, line)


def test_a_stale_pub_file_never_registers_a_key_that_you_do_not_hold(alice):
    key, other = make_key(alice, ("-t", "ecdsa")), make_key(alice, name="other")
    line = public(key).read_text()
    public(other).replace(public(key))
    alice.git("config", "chg.key", key)
    assert alice.chg("signer", "me").out.split()[1] == line.split()[1]


def test_a_passphrase_is_asked_for_only_to_sign(alice):
    key = make_key(alice, passphrase=PASSPHRASE)
    line = public(key).read_text()
    public(key).unlink()
    alice.git("config", "chg.key", key)
    answer_prompts(alice, PASSPHRASE)
    assert_signs_with(alice, line)
    alice.chg("status")
    assert take_log(alice) == ["asked"] * 3


def test_the_default_key_can_be_given_a_passphrase_and_a_wrong_one_writes_nothing(solo):
    key = solo.home / f".config/git-chg/{solo.email}.key"
    solo.run(need("ssh-keygen"), "-q", "-p", "-a", "1", "-N", PASSPHRASE, "-f", key)
    solo.append("CLAUDE.md", "More.\n")
    before = solo.snapshot()
    answer_prompts(solo, "wrong")
    assert "signing-failed" in solo.chg("propose", "-m", "why", code=2).codes
    assert solo.snapshot() == before
    answer_prompts(solo, PASSPHRASE)
    land_an_edit(solo)
    assert solo.verify()["ok"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("form", ["private file", "pub file", "key::", "bare"])
def test_each_form_of_gits_signing_key_with_the_key_in_an_agent(alice, agent, form):
    key = make_key(alice, passphrase=PASSPHRASE)
    line = public(key).read_text().strip()
    answer_prompts(alice, PASSPHRASE)
    alice.run("ssh-add", key)
    answer_prompts(alice, "wrong")
    if form != "private file":
        key.unlink()
    forms = {"private file": key, "pub file": public(key), "key::": f"key::{line}", "bare": line}
    use_for_git(alice, forms[form])
    assert_signs_with(alice, line)


def test_chg_key_beats_gits_key_and_an_openpgp_key_is_not_taken(alice):
    alice.git("config", "user.signingkey", "0123456789ABCDEF")
    default = alice.chg("signer", "me").out
    gits, ours = make_key(alice, name="git"), make_key(alice)
    use_for_git(alice, gits)
    assert (
        alice.chg("signer", "me").out.split()[1] == public(gits).read_text().split()[1] != default.split()[1]
    )
    alice.git("config", "chg.key", ours)
    assert_signs_with(alice, public(ours).read_text())


def test_gpg_ssh_program_does_the_signing(alice):
    key = make_key(alice)
    use_for_git(alice, key)
    put_script(alice, alice.home / "vault", logging_hook("signed") + 'exec ssh-keygen "$@"\n')
    alice.git("config", "gpg.ssh.program", "~/vault")
    assert_signs_with(alice, public(key).read_text())
    assert take_log(alice) == ["signed vault"] * 3


def test_a_vault_is_not_asked_about_the_default_key_which_it_does_not_hold(solo):
    key = solo.home / f".config/git-chg/{solo.email}.key"
    solo.run(need("ssh-keygen"), "-q", "-p", "-a", "1", "-N", PASSPHRASE, "-f", key)
    answer_prompts(solo, PASSPHRASE)
    solo.git("config", "gpg.ssh.program", "false")
    solo.append("CLAUDE.md", "More.\n")
    assert solo.show(solo.propose())["status"] == "proposed"


def test_commit_gpgsign_signs_our_commits_or_nothing_is_written(alice):
    key = make_key(alice)
    use_for_git(alice, key)
    alice.git("config", "commit.gpgsign", "true")
    assert_signs_with(alice, public(key).read_text())
    log = alice.git("-c", "gpg.ssh.allowedSignersFile=keys/allowed_signers", "log", "--format=%G?")
    assert log.out.split() == ["G", "G", "G", "G", "N"]
    alice.git("config", "chg.key", key)
    use_for_git(alice, "/nowhere")
    alice.append("CLAUDE.md", "Again.\n")
    before = alice.snapshot()
    assert "git-failed" in alice.chg("propose", "-m", "why", code=1).codes
    assert alice.snapshot() == before


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("options", "valid"),
    [(("-n", "git-chg"), True), (("-n", "git-chg", "-O", "hashalg=sha256"), True), (("-n", "git"), False)],
)
def test_an_approval_that_stock_ssh_keygen_signed(solo, options, valid):
    solo.append("CLAUDE.md", "More.\n")
    change = solo.propose()
    entry = solo.approve(change)
    solo.git("reset", "-q", "--hard", "HEAD~1")
    entry["rationale"] = "signed by hand"
    del entry["entry_hash"]
    key = solo.home / f".config/git-chg/{solo.email}.key"
    signing = solo.run(
        need("ssh-keygen"), "-Y", "sign", "-f", key, *options, stdin=signed_part(entry).decode()
    )
    forge.store(solo, with_hash(entry | {"signature": signing.out}))
    solo.append("CLAUDE.md", "More.\n")
    solo.commit()
    assert ("record-signature" in json.dumps(solo.verify(code=0 if valid else 1))) != valid


@pytest.mark.parametrize(
    "fault", ["missing", "folder", "junk", "weak", "not in agent", "no program", "~nobody"]
)
def test_a_key_that_cannot_be_used_gets_one_error_and_nothing_is_written(alice, fault):
    key = make_key(alice, ("-t", "rsa", "-b", "1024") if fault == "weak" else ED25519)
    alice.write("../junk", b"\xff\0not a key")
    setting = {
        "missing": "/nowhere",
        "folder": "~",
        "junk": "../junk",
        "not in agent": f"key::{public(key).read_text().strip()}",
        "~nobody": "~no-such-user/key",
    }
    alice.git("config", "chg.key", setting.get(fault, key))
    if fault == "no program":
        alice.git("config", "gpg.ssh.program", "no-such-program")
    before = alice.snapshot()
    assert alice.chg("init", code=2).codes in ({"bad-key"}, {"signing-failed"})
    assert alice.snapshot() == before


def test_a_key_file_saved_by_another_editor_reads_as_a_clean_one(alice, agent):
    key = make_key(alice)
    alice.run("ssh-add", key)
    line = public(key).read_text()
    key.unlink()
    public(key).write_bytes(f"\n{line}".replace("\n", "\r\n").encode("utf-16"))
    alice.git("config", "chg.key", public(key))
    assert_signs_with(alice, line)


@pytest.mark.slow
def test_a_passphrase_is_typed_at_the_terminal(solo):
    key = solo.home / f".config/git-chg/{solo.email}.key"
    solo.run(need("ssh-keygen"), "-q", "-p", "-a", "1", "-N", PASSPHRASE, "-f", key)
    solo.append("CLAUDE.md", "More.\n")
    assert (
        "signing-failed"
        in solo.run("setsid", "-w", "git", "chg", "propose", "-m", "why", stdin=PASSPHRASE, code=2).codes
    )
    keyboard, terminal = pty.openpty()
    command = ["setsid", "-wc", "git", "chg", "propose", "-m", "why", "--json"]
    with subprocess.Popen(
        command, cwd=solo.path, env=solo.env, stdin=terminal, stdout=subprocess.PIPE
    ) as process:
        if select.select([keyboard], [], [], 60)[0]:
            os.write(keyboard, f"{PASSPHRASE}\n".encode())
        printed = process.communicate(timeout=60)[0]
    os.close(keyboard)
    os.close(terminal)
    assert json.loads(printed)["rationale"] == "why"


@pytest.mark.parametrize(("passphrase", "warned"), [("", True), (PASSPHRASE, False)])
def test_init_warns_of_any_key_that_an_agent_could_read(alice, passphrase, warned):
    alice.git("config", "chg.key", make_key(alice, ("-t", "ecdsa"), passphrase))
    answer_prompts(alice, passphrase)
    assert ("ssh-keygen -p" in alice.chg("init", "--no-hooks").out) == warned


def test_a_signer_that_uses_another_key_is_refused(alice):
    key, other = make_key(alice), make_key(alice, name="other")
    put_script(
        alice, alice.home / "vault", f'#!/bin/sh\nexec ssh-keygen -Y sign -n git-chg -f {other} "$7"\n'
    )
    use_for_git(alice, key)
    alice.git("config", "gpg.ssh.program", alice.home / "vault")
    assert alice.chg("init", code=2).codes == {"bad-key"}
