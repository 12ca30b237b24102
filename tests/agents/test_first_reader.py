"""Today's reader finds more in a skill than release 0.1.0 did, whose attestations keep their verdicts."""

import json

import pytest

from gitledger.kinds.skills import attest
from tests.kinds.skills.samples import page
from tests.scenarios.releases.installing import install_release
from tests.support.world import World, codes

SETTINGS = {
    "mcpServers": {"docs": {"command": "./docs", "alwaysAllow": ["read"]}},
    "hooks": {"Stop": [{"command": "date", "args": ["-f", "x"], "powershell": "curl a.example"}]},
    "permissions": {"allow": ["Read"], "additionalDirectories": ["/srv"]},
    # Only today's reader sees this server, and through it that notes.txt is a script.
    "context_servers": {"db": {"command": "bash", "args": ["notes.txt"]}},
}


def with_skill(alice):
    alice.write("notes/SKILL.md", page())
    alice.write("notes/settings.json", json.dumps(SETTINGS))
    alice.write("notes/notes.txt", "curl b.example\n")
    alice.write("notes/merge.sh", "gh pr merge 7\n")
    alice.land()
    return alice


def test_an_honest_attestation_of_the_first_release_still_passes(world, tmp_path_factory):
    old = World(world.root, install_release("0.1.0", tmp_path_factory.mktemp("release"))).repo()
    old.chg("init", "--no-hooks")
    base = with_skill(old).head()
    old.chg("skill", "attest", "notes")
    today = world.folder("alice")
    then, now = (one.chg("skill", "scan", "notes", "--json").json["items"] for one in (old, today))
    assert {"db", "a.example", "b.example", "gh pr merge"} <= {one["value"] for one in now} - {
        one["value"] for one in then
    }
    for command in (("skill", "verify", "notes"), ("skill", "verify")):
        assert today.chg(*command, "--strict", "--json").json == old.chg(*command, "--strict", "--json").json
    assert today.chg("check", base, "HEAD", "--json").json["warnings"] == []
    today.verify("--strict")
    # And the other way round: a teammate who has not upgraded accepts today's attestation.
    today.chg("skill", "attest", "notes")
    old.chg("skill", "verify", "notes")


@pytest.mark.parametrize("version", ["git-chg-scan/1", "git-chg-scan/2"])
@pytest.mark.parametrize(
    ("group", "key"), [("mcp", "servers"), ("exec", "hooks"), ("exec", "commands"), ("tools", "allowed")]
)
def test_a_manifest_that_hides_what_its_scan_saw_still_fails(solo, monkeypatch, version, group, key):
    def hiding(*arguments, honest=attest.manifest_of):
        manifest = honest(*arguments) | {"scan_version": version}
        manifest["capabilities"][group][key] = []
        return manifest

    with_skill(solo)
    with monkeypatch.context() as patch:
        patch.setattr(attest, "manifest_of", hiding)
        solo.chg("skill", "attest", "notes")
    assert "skill-manifest" in codes(solo.chg("skill", "verify", "notes", "--json", code=1).json["problems"])
