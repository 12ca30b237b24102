"""The server hook behind a real sshd on loopback, which gives it none of the pusher's environment."""

import getpass
import os
from pathlib import Path

import pytest

from tests.support.hooks import first_record
from tests.support.tools import free_port, is_listening, need, running

SETTINGS = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv HOME={folder}
"""


@pytest.fixture
def over_ssh(team):
    sshd, folder, port = need("sshd"), team.world.folder("sshd"), free_port()
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # As root, sshd will not start without it.
    for name in ("host", "user"):
        folder.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name)
    folder.write("config", SETTINGS.format(port=port, folder=folder.path))
    folder.write("known_hosts", f"[127.0.0.1]:{port} {folder.read('host.pub')}")
    options = f"-o BatchMode=yes -o IdentitiesOnly=yes -o UserKnownHostsFile={folder.path}/known_hosts"
    for clone in (team.alice, team.bob):
        clone.env["GIT_SSH_COMMAND"] = f"ssh -F none -i {folder.path}/user {options}"
        clone.git(
            "remote", "set-url", "origin", f"ssh://{getpass.getuser()}@127.0.0.1:{port}{team.server.path}"
        )
    with running(
        [sshd, "-D", "-e", "-f", folder.path / "config"], lambda: is_listening(port), folder.path / "log"
    ):
        yield team


def test_a_change_is_reviewed_and_landed_over_ssh_and_a_rewrite_is_refused(over_ssh):
    alice, bob = over_ssh.alice, over_ssh.bob
    alice.git("switch", "-qc", "topic")
    alice.append("CLAUDE.md", "More.\n")
    change = alice.propose()
    alice.push()
    assert "drift" in alice.push("origin", "topic:main", code=1).codes
    bob.git("fetch", "-q")
    bob.approve(change, "--push")
    alice.pull()
    alice.push("origin", "topic:main")
    assert over_ssh.server.verify()["count"] == 3

    alice.append(first_record(alice), " ")
    alice.commit()
    assert "record-altered" in alice.push("origin", "topic:main", code=1).codes
    assert over_ssh.server.head("main") == alice.head("HEAD~1")
