"""What `status` says of reviews."""

import pytest


@pytest.mark.parametrize("command", ["reject", "request-changes"])
def test_an_objection_comes_with_its_reason_in_one_line(team, command):
    team.alice.append("CLAUDE.md", "Skip the tests.\n")
    change = team.alice.propose()
    team.bob.at(team.alice.path).chg(command, change, "-m", "Tests\nmatter. " + "x" * 500)
    (line,) = [line for line in team.alice.chg("status").out.splitlines() if "matter" in line]
    assert line.strip().startswith("bob@example.com: Tests matter.")
    assert len(line) < 250


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("branch", "step"), [("reviews", "git chg sync"), ("topic", "git pull --rebase --autostash")]
)
def test_an_approval_on_another_branch_comes_with_the_command_that_brings_it(team, branch, step):
    alice, bob = team.alice, team.bob
    alice.git("switch", "-qc", "topic")
    alice.append("CLAUDE.md", "Cite sources.\n")
    change = alice.propose()
    alice.push()
    bob.git("fetch", "-q")
    bob.git("switch", "-qc", branch, "origin/topic")
    bob.approve(change)
    bob.push()
    assert step not in alice.chg("status").out
    alice.git("fetch", "-q")
    assert f"on another branch; `{step}`" in alice.chg("status").out
    alice.run(*step.split())
    assert "lands when this branch is merged" in alice.chg("status").out


def test_the_advice_on_merging_leaves_a_history_that_passes_a_strict_audit(solo):
    solo.git("switch", "-qc", "topic")
    solo.append("CLAUDE.md", "Be kind.\n")
    advice = solo.chg("approve", solo.propose(), "-m", "fine").out.split("`")[-2]
    solo.git("switch", "-q", "main")
    solo.run(*advice.split(), "--no-edit", "topic")
    assert solo.verify("--strict")["ok"]


def test_the_files_of_a_branch_below_count_as_proposed(solo):
    solo.git("switch", "-qc", "lower")
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.write("AGENTS.md", "Be exact.\n")
    solo.propose()
    solo.git("switch", "-qc", "upper")
    solo.append("CLAUDE.md", "And patient.\n")
    solo.propose()
    assert solo.chg("status", "--json").json["unproposed"] == []
    solo.append("CLAUDE.md", "Always.\n")
    assert solo.chg("status", "--json").json["unproposed"] == ["CLAUDE.md"]
