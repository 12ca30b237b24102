"""What a command says to do next must work when it is done."""

import re
import shlex

import pytest

from tests.scenarios.team.steps import RISKY, assert_accepted, decide_remotely, open_branch


@pytest.mark.slow
def test_an_edit_committed_to_a_protected_branch_finds_its_reviewer(team):
    alice, bob = team.alice, team.bob
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.commit()
    advice = alice.chg("propose", "-m", "why").out.splitlines()[-1].removeprefix("Next: ")
    assert advice in alice.push(code=1).text
    publish, approve, pull = map(shlex.split, re.findall("`(.*?)`", advice))
    alice.run(*publish)
    bob.git("fetch", "-q")
    bob.run(*approve, "-m", "fine")
    alice.run(*pull)
    assert_accepted(team, alice)


@pytest.mark.slow
def test_a_rejection_is_not_forgotten_when_the_same_bytes_come_again(team):
    alice = team.alice
    rejected = open_branch(alice, "risky", RISKY)
    decide_remotely(team.bob, "reject", rejected)
    alice.pull()
    status = alice.chg("status", "--json").json
    assert (status["unproposed"], [one["change_id"] for one in status["rejected"]]) == ([], [rejected])
    assert f"rejected by {team.bob.email} on {rejected}" in alice.chg("show", alice.propose("CLAUDE.md")).out
    alice.replace("CLAUDE.md", RISKY, "Be kind.\n")
    assert alice.show(alice.propose())["status"] == "proposed"
    alice.write("AGENTS.md", "Be kind.\n")
    assert "Earlier:" not in alice.chg("show", alice.propose("AGENTS.md")).out


def test_one_revert_is_enough(solo):
    solo.append("CLAUDE.md", "Be kind.\n")
    change = solo.land()
    first = solo.chg("revert", change, "--json").json["change_id"]
    assert first in solo.chg("revert", change, code=1).err


@pytest.mark.slow
def test_drift_names_a_change_that_builds_on_another(team):
    decide_remotely(team.bob, "approve", open_branch(team.alice, "kind"))
    team.alice.pull()
    team.alice.append("CLAUDE.md", "And patient.\n")
    second = team.alice.propose()
    (problem,) = team.alice.verify(code=1)["problems"]
    assert second in problem["message"]


@pytest.mark.slow
def test_a_stacked_branch_builds_on_the_one_below(team):
    alice = team.alice
    lower = open_branch(alice, "lower")
    upper = open_branch(alice, "upper", "And patient.\n")
    assert alice.show(upper)["proposal"]["before"].endswith("Be kind.\n")
    alice.append("CLAUDE.md", "Always.\n")
    improved = alice.propose()
    assert [alice.show(one)["status"] for one in (lower, upper)] == ["proposed", "replaced"]
    alice.push()
    decide_remotely(team.bob, "approve", improved)
    team.bob.chg("check", "origin/main", "origin/upper", code=1)
    decide_remotely(team.bob, "approve", lower)
    for branch in ("lower", "upper"):
        team.bob.git("merge", "-q", "--no-ff", "--no-edit", f"origin/{branch}")
        assert_accepted(team, team.bob)


def test_a_proposer_whose_reviewer_applied_the_change_can_catch_up(team):
    alice, bob = team.alice, team.bob
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.write("AGENTS.md", "Be exact.\n")
    change = alice.propose()
    alice.push()
    bob.git("fetch", "-q")
    advice = bob.chg("approve", change, "--push", "-m", "fine").out.splitlines()[-1]
    for command in re.findall("`(.*?)`", advice):
        bob.run(*shlex.split(command))
    bob.push()
    alice.git("fetch", "-q")
    assert alice.chg("status").codes == alice.chg("apply", change, code=1).codes == {"landed-upstream"}
    alice.git("add", "CLAUDE.md", "AGENTS.md")
    alice.git("pull", "-q", "--rebase", "--autostash")
    assert (alice.head(), alice.git("status", "--porcelain").out) == (bob.head(), "")


def test_a_server_hook_in_a_clone_is_pointed_out(solo):
    assert "bare repository" in solo.chg("hooks", "install", "--server").err
    assert "unwritable-file" in solo.chg("seal", "--out", ".", code=2).codes


def test_a_decision_pushed_from_a_single_branch_clone_is_seen_to_count(team):
    change = open_branch(team.alice, "kind")
    bob = team.world.clone("narrow", "--single-branch", person="bob")
    bob.git("fetch", "-q", "origin", "kind:refs/remotes/origin/kind")
    assert bob.chg("approve", change, "--push", "-m", "fine").err == ""
    assert bob.show(change)["status"] == "approved"


def test_status_tells_of_a_hand_edit_to_a_generated_file(solo):
    solo.chg("decision", "add", "Report on Fridays", "-m", "It closes the week.", "--source", "lead")
    assert solo.chg("status").codes == set()
    solo.append("memory/DECISIONS.md", "Junk.\n")
    assert solo.chg("status").codes == {"generated-file-edited"}
