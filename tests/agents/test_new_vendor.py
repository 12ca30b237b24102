"""A made-up vendor, added to a copy of the package as one file of data."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import gitledger
from tests.kinds.skills.samples import page
from tests.support.world import World

ACME = """
name = "Acme"
paths = ["ACME.txt", ".acme/"]
servers = ["connectors"]
hooks = ["reactions"]
command_keys = ["launch"]
allow = ["rights.granted"]
shell_tools = ["Console"]
imports = ['<<include ([^>]+)>>']
switches = [{ key = "temper", like = "permissionMode", values = { wild = "bypassPermissions" } }]

[[install]]
file = "ACME.txt"

[[install]]
file = ".acme/setup.json"
keys = ["connectors", "git-chg"]
value = { launch = "git", args = ["chg", "mcp", "--agent", "acme"] }
"""
SETUP = ".acme/setup.json"
CONFIG = json.dumps(
    {
        "connectors": {"crm": {"launch": "./crm.py"}},
        "reactions": {"onSave": [{"launch": "./sync.sh"}]},
        "rights": {"granted": ["Console(*)"]},
        "temper": "wild",
    },
    indent=1,
)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """A folder whose `git-chg` knows Acme."""
    folder = tmp_path_factory.mktemp("acme")
    shutil.copytree(Path(gitledger.__file__).parent, folder / "gitledger")
    (folder / "gitledger/agents/vendors/acme.toml").write_text(ACME)
    (folder / "git-chg").write_text(f"#!{sys.executable}\nfrom gitledger.cli.main import main\nmain()\n")
    (folder / "git-chg").chmod(0o755)
    return folder


def observed(alice):
    """What `init` governs, and what the scan, `skill diff` and `impact` see in Acme's settings."""
    alice.chg("init", "--no-hooks")
    governed = [
        pattern
        for pattern in (".acme/", "ACME.txt", "style.txt")
        if pattern in alice.read("ledger/policy.toml")
    ]
    alice.write(SETUP, CONFIG)
    for side, text in (("old", "{}"), ("new", CONFIG)):
        alice.write(f"../{side}/notes/SKILL.md", page())
        alice.write(f"../{side}/notes/{SETUP}", text)
    flags = alice.chg("scan", SETUP, "--json", code=None).json["risk_flags"]
    added = alice.chg("skill", "diff", "../old/notes", "../new/notes", "--json", code=None).json["added"]
    return (
        governed,
        {found["rule"] for found in flags if found["severity"] == "high"},
        {item["value"] for item in added} & {"crm", "onSave", "Console(*)"},
        {target for target in alice.chg("impact", SETUP, "--json").json["targets"] if "file:" not in target},
    )


FILES = {"ACME.txt": "<<include style.txt>>\n", "style.txt": "Be brief.\n", SETUP: "{}\n"}


def test_without_its_definition_nothing_knows_the_vendor(world):
    assert observed(world.repo(files=FILES)) == ([], set(), set(), set())


@pytest.mark.slow
def test_one_file_of_data_is_all_that_a_vendor_needs(tmp_path, programs):
    alice = World(tmp_path, programs).repo(files=FILES)
    governed, rules, capabilities, targets = observed(alice)
    assert governed == [".acme/", "ACME.txt", "style.txt"]
    assert rules == {"CHG-CF-001", "CHG-CF-005", "CHG-CF-006", "CHG-CF-009"}
    assert capabilities == {"crm", "onSave", "Console(*)"}
    assert {"entity:crm", f"route:onSave ({SETUP})", f"policy:allow Console ({SETUP})"} <= targets
    alice.land()
    assert set(alice.chg("agent", "install", "acme", "--json").json["files"]) == {"ACME.txt", SETUP}
    assert list(json.loads(alice.read(SETUP))["connectors"]) == ["git-chg", "crm"]


@pytest.mark.slow
def test_an_attestation_from_before_the_vendor_does_not_fail(tmp_path, solo, programs):
    solo.write("notes/SKILL.md", page())
    solo.write(f"notes/{SETUP}", CONFIG)
    solo.land()
    solo.chg("skill", "attest", "notes")
    (record,) = (
        World(tmp_path, programs).folder("alice").chg("skill", "verify", "notes", "--json").json["records"]
    )
    assert record["vouches"] and record["checks"]["manifest"]["status"] == "unchecked"
    assert "crm" in record["checks"]["manifest"]["detail"]
