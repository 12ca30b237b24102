"""The README's three paths and the changelog's upgrade, typed line by line as a reader would."""

import re

from tests.docs.test_pages import ROOT, shell_blocks
from tests.scenarios.forges.project import Project
from tests.scenarios.releases.installing import install_release
from tests.support.world import World, codes

SCAN, ALONE, TEAM = shell_blocks(ROOT / "README.md")[2:]
(UPGRADE,) = shell_blocks(ROOT / "docs/changelog.md")


def follow(reader, block):
    """ID is the change that was last printed. Returns what each line printed."""
    printed, change = [], "ID"
    for line in block.splitlines():
        printed.append(reader.run("bash", "-c", re.sub(r"\bID\b", change, line)).text)
        change = (re.findall(r"chg_\w{26}", printed[-1]) or [change])[0]
    return printed


def test_scanning_and_then_working_alone(world):
    alice = world.repo()
    alice.write(".claude/settings.json", '{"permissions": {"allow": ["Bash(*)"]}}')
    alice.commit()
    before = alice.snapshot()
    assert ["CHG-CF-001" in one for one in follow(alice, SCAN)] == [True, True]
    assert alice.snapshot() == before
    assert "Verified main" in follow(alice, ALONE)[-1]
    assert "Run the tests before you commit." in alice.git("show", "HEAD:CLAUDE.md").out


def test_a_team_on_a_forge(world, gitea):
    project = Project(world, gitea)
    follow(project.alice, TEAM)
    project.forge.merge("alice", project.forge.open_pull("alice", "count-reviews", "main"), "merge")
    auditor, _ = project.audited()
    assert "@bob" in auditor.read("ledger/policy.toml")


def test_upgrading_from_the_first_release(world, tmp_path_factory, real_hooks):
    World(world.root, install_release("0.1.0", tmp_path_factory.mktemp("release"))).repo().chg("init")
    alice = world.folder("alice")
    assert "old-format" in codes(alice.chg("doctor", "--json").json["checks"])
    follow(alice, UPGRADE)
    assert alice.chg("status", "--json").json["format"] == 2
    assert not {"old-format", "hooks-outdated"} & codes(alice.chg("doctor", "--json").json["checks"])
    alice.verify("--strict")
