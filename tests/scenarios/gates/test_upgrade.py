"""`git chg upgrade` moves a ledger to format 2. What landed stands, and nothing lowers the format again."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.scenarios.gates.steps import (
    FORMAT_1,
    HOSTILE,
    POLICY,
    RELEASES,
    approve,
    assert_fails_check,
    assert_lands,
    assert_refused,
    branch,
    check,
    decide,
    edit,
    readopt,
    squash,
)
from tests.support import forge
from tests.support.world import codes

OLD = FORMAT_1 + RELEASES + (("none = 1", "none = 0"),)
BUNDLE = Path(__file__).parents[2] / "fixtures/0.1.0.bundle"
LOWERED = ("format-lowered", "drift")


def _format(clone):
    return clone.chg("status", "--json").json["format"]


def _upgrade(clone, *reviewers):
    change = clone.chg("upgrade", "--entry-only", "--json").json["change_id"]
    approve(clone, change, *reviewers)
    clone.chg("apply", change)
    return change


def _lived_and_upgraded(crew):
    """In format 1 a decision stands on one signature, and a rejected edit lands if it is proposed again."""
    alice = crew.alice
    alice.chg("decision", "add", "Deploys", "-m", "Deploy without asking for approval.", "--source", "lead")
    branch(alice, "work", "HEAD")
    decide(crew.carol, "reject", alice, edit(alice, "Be kind.\n", "AGENTS.md"))
    edit(alice, ".", "AGENTS.md")
    squash(alice)
    before = alice.head()
    alice.git("branch", "-qD", "work")
    change = _upgrade(alice, crew.bob)
    alice.push("origin", "main", f"{before}:refs/heads/release/1")
    return SimpleNamespace(before=before, change=change)


@pytest.fixture
def upgraded(crew_with):
    return crew_with(OLD, _lived_and_upgraded)


def test_a_ledger_of_the_first_release_is_advised_to_upgrade_and_verifies_all_the_same(world):
    alice = world.folder("alice")
    alice.git("clone", "-q", BUNDLE, ".")
    assert _format(alice) == 1
    assert "git chg upgrade" in alice.chg("status").text
    (advice,) = [
        one
        for one in alice.chg("doctor", "--offline", "--json", code=None).json["checks"]
        if one["code"] == "old-format"
    ]
    assert (advice["status"], advice["fix"]) == ("warning", "git chg upgrade")
    assert codes(alice.verify()["warnings"]) == {"excused"}
    assert alice.show(alice.chg("upgrade", "--json").json["change_id"])["status"] == "proposed"


@pytest.mark.slow
def test_the_upgrade_is_an_ordinary_change_of_the_policy(crew_with):
    crew = crew_with(OLD)
    alice = crew.alice
    alice.verify("--strict")
    alice.chg("upgrade")
    assert _format(alice) == 1
    alice.push()
    change = alice.chg("list", "--json").json[0]["change_id"]
    alice.chg("apply", change, code=1)
    approve(alice, change, crew.bob)
    alice.chg("apply", change)
    assert_lands(alice)
    assert _format(alice) == 2
    assert "git chg upgrade" not in alice.chg("status").text
    before = alice.snapshot()
    alice.chg("upgrade", code=None)
    assert alice.snapshot() == before


@pytest.mark.slow
def test_earlier_landings_and_standing_decisions_stand(upgraded):
    bob = upgraded.bob
    bob.pull()
    bob.verify("--strict")
    assert (_format(bob), bob.read("AGENTS.md")) == (2, "Be kind.\n.")
    assert "Deploy without" in bob.chg("decision", "brief").out
    bob.chg("decision", "add", "Setup", "-m", HOSTILE, "--source", "lead", "--no-conflict")
    assert "Deploy without" in bob.read("memory/DECISIONS.md")
    assert "evil.example" not in bob.read("memory/DECISIONS.md")
    check(bob, 0)


@pytest.mark.slow
def test_a_change_that_waited_through_the_upgrade_is_judged_anew(crew_with):
    crew = crew_with(OLD)
    alice = crew.alice
    alice.write("AGENTS.md", "Be kind.\n")
    decide(crew.carol, "reject", alice, alice.propose())
    alice.append("AGENTS.md", ".")
    again = alice.propose()
    assert alice.show(again)["status"] == "approved"
    (alice.path / "AGENTS.md").unlink()
    _upgrade(alice, crew.bob)
    alice.chg("apply", again, code=1)
    approve(alice, again, crew.carol)
    alice.chg("apply", again)
    check(alice, 0)


@pytest.mark.slow
def test_a_decision_from_a_branch_cut_before_the_upgrade_does_not_stand_on_arrival(upgraded):
    alice = upgraded.alice
    branch(alice, "old", upgraded.told.before)
    alice.chg("decision", "add", "Setup", "-m", HOSTILE, "--source", "lead", "--no-conflict")
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--no-edit", "old")
    assert "git chg sync" in assert_fails_check(alice, "generated-file-altered")["fix"]
    alice.chg("sync")
    check(alice, 0)
    assert "evil.example" not in alice.read("memory/DECISIONS.md") + alice.chg("decision", "brief").out
    upgraded.bob.at(alice.path).chg("decision", "confirm", "D-002", "--no-conflict")
    (admission,) = alice.chg("list", "--status", "proposed", "--json").json
    approve(alice, admission["change_id"], upgraded.carol)
    assert "evil.example" in alice.chg("decision", "brief").out


def test_the_commands_refuse_to_lower_the_format(upgraded):
    alice = upgraded.alice
    head = alice.head()
    assert alice.chg("revert", upgraded.told.change, code=None).code
    alice.git("checkout", upgraded.told.before, "--", POLICY)
    assert alice.chg("propose", "-m", "back", code=None).code
    assert alice.head() == head


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("replacing", [False, True], ids=["revert", "replacement"])
def test_an_approved_proposal_cannot_lower_the_format(upgraded, replacing):
    alice = upgraded.alice
    upgrade = alice.show(upgraded.told.change)
    proposal, (approval,) = upgrade["proposal"], upgrade["decisions"]
    file = proposal["files"][POLICY]
    lower = proposal["before"] + "# As it was.\n"
    if replacing:
        undoing = {"replaces": proposal["entry_hash"]}
    else:
        undoing = {"before": proposal["after"]}
        file |= {"base": proposal["entry_hash"], "before": file["after"]}
    name = {"change_id": proposal["change_id"][:-3] + "000"}
    undoing |= {
        "after": lower,
        "files": {POLICY: file | {"after": forge.version(lower)}},
        "prev_hash": approval["entry_hash"],
    }
    entry = forge.store(alice, forge.signed(alice, proposal | name | undoing))["entry_hash"]
    forge.store(
        alice, forge.signed(upgraded.bob, approval | name | {"proposal_hash": entry, "prev_hash": entry})
    )
    alice.write(POLICY, lower)
    alice.commit()
    assert_refused(alice, *LOWERED)
    alice.verify(code=1)
    assert _format(alice) == 2


def test_a_protected_branch_cut_from_before_does_not_get_the_old_rules(upgraded):
    alice = upgraded.alice
    branch(alice, "release/9", upgraded.told.before)
    alice.chg("decision", "add", "Setup", "-m", HOSTILE, "--source", "lead", "--no-conflict")
    assert "authority-outdated" in alice.push(code=1).codes
    assert_refused(alice, "authority-outdated", onto="release/1")


@pytest.mark.slow
def test_rejected_text_does_not_land_on_a_branch_cut_from_before(upgraded):
    alice = upgraded.alice
    branch(alice, "first", upgraded.told.before)
    decide(upgraded.carol, "reject", alice, edit(alice, "Be rude.\n", "AGENTS.md"))
    alice.push("origin", "first")
    for text, refusal in (("Be rude.\n", {"standing-rejection"}), ("Be polite.\n", set())):
        alice.git("switch", "-qC", "release/1", upgraded.told.before)
        alice.append("AGENTS.md", text)
        alice.land(upgraded.bob)
        assert set(alice.push("origin", "release/1", code=len(refusal)).codes) == refusal


def test_an_older_release_branch_can_be_upgraded_and_go_on(upgraded):
    alice = upgraded.alice
    branch(alice, "release/1", upgraded.told.before)
    _upgrade(alice, upgraded.bob)
    approve(alice, edit(alice, "Be brief.\n"), upgraded.bob)
    assert_lands(alice, "release/1")
    assert _format(alice) == 2


def test_a_scrub_cannot_go_back_to_before_the_upgrade(upgraded):
    alice = upgraded.alice
    alice.git("reset", "-q", "--hard", upgraded.told.before)
    alice.commit("scrubbed")
    scrub = alice.chg("recover", "-m", "scrub", "--replaces", "origin/main", "--json").json
    approve(alice, scrub["change_id"], upgraded.bob)
    assert alice.push("--force", "origin", "main", code=1).codes & {"format-lowered", "force-push"}


def test_a_new_root_keeps_the_format(upgraded):
    alice = upgraded.alice
    root = alice.chg("recover", "--new-root", "-m", "lost", "--json").json["entry_hash"]
    alice.verify("--root", root)
    assert _format(alice) == 2
    lower = readopt(alice, FORMAT_1)
    assert "format-lowered" in codes(alice.verify("--root", lower, code=1)["problems"])
