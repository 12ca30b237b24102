"""Honest ways of working. Each must end with the server, `check` and `verify` content."""

import pytest

from tests.scenarios.team.steps import (
    RISKY,
    approve_here,
    assert_accepted,
    decide_remotely,
    open_branch,
    set_quorum,
)
from tests.support.world import codes


@pytest.mark.slow
def test_an_approved_branch_lands(team, land_branch):
    change = open_branch(team.alice, "kind")
    before = team.bob.head(), team.bob.read("CLAUDE.md")
    decide_remotely(team.bob, "approve", change)
    assert (team.bob.head(), team.bob.read("CLAUDE.md")) == before
    land_branch(team.alice, "kind")
    assert_accepted(team, team.alice)
    shown = team.alice.show(change)
    assert shown["landed"]
    assert shown["approvers"] == [team.bob.email]


@pytest.mark.slow
def test_a_second_review_round_lands(team, land_branch):
    alice, bob = team.alice, team.bob
    alice.write("AGENTS.md", "Dropped in the second round.\n")
    first = open_branch(alice, "kind")
    decide_remotely(bob, "approve", first)
    decide_remotely(bob, "request-changes", first)
    alice.pull()
    alice.append("CLAUDE.md", "And patient.\n")
    (alice.path / "AGENTS.md").unlink()
    second = alice.propose()
    alice.push()
    decide_remotely(bob, "approve", second)
    assert "What differs from that proposal" in bob.chg("show", second).out
    land_branch(alice, "kind")
    assert_accepted(team, alice)
    assert alice.show(second)["landed"]
    assert not (alice.path / "AGENTS.md").exists()


@pytest.mark.slow
def test_a_further_edit_after_an_approval_lands(team, land_branch):
    first = open_branch(team.alice, "kind")
    decide_remotely(team.bob, "approve", first)
    team.alice.pull()
    team.alice.append("CLAUDE.md", "And patient.\n")
    second = team.alice.propose()
    team.alice.push()
    decide_remotely(team.bob, "approve", second)
    land_branch(team.alice, "kind")
    assert_accepted(team, team.alice)


def _diverge(team):
    team.alice.append("CLAUDE.md", "Be kind.\n")
    team.alice.land(team.bob)
    team.alice.push()
    team.bob.write("AGENTS.md", "Be exact.\n")
    team.bob.land(team.alice)


@pytest.mark.slow
def test_pull_with_rebase(team):
    _diverge(team)
    team.bob.pull()
    assert assert_accepted(team, team.bob)["warnings"] == []


@pytest.mark.slow
def test_a_pull_merge_over_ledger_commits_is_told_to_rebase(team):
    _diverge(team)
    team.bob.git("pull", "-q", "--no-rebase", "--no-edit")
    refusal = team.bob.push(code=1)
    assert "first-parent-swapped" in refusal.codes
    assert "git pull --rebase" in refusal.text
    team.bob.git("pull", "-q", "--rebase")
    assert_accepted(team, team.bob)


@pytest.mark.slow
def test_a_pull_merge_over_ungoverned_commits_works(team):
    team.alice.append("app.py", "print(2)\n")
    team.alice.commit()
    team.alice.push()
    team.bob.write("AGENTS.md", "Be exact.\n")
    team.bob.land(team.alice)
    team.bob.git("pull", "-q", "--no-rebase", "--no-edit")
    assert_accepted(team, team.bob)


@pytest.mark.slow
def test_amend_and_propose_again(team):
    alice = team.alice
    first = open_branch(alice, "kind", "Be knid.\n")
    alice.replace("CLAUDE.md", "knid", "kind")
    alice.git("commit", "-qa", "--amend", "--no-edit")
    second = alice.propose()
    alice.push("--force-with-lease", "origin", "kind")
    assert alice.show(first)["status"] == "replaced"
    decide_remotely(team.bob, "approve", second)
    team.bob.git("merge", "-q", "--no-ff", "--no-edit", "origin/kind")
    assert_accepted(team, team.bob)


@pytest.mark.slow
def test_a_quorum_of_two_deciding_at_once(team):
    carol = team.add_reviewer("carol")
    set_quorum(team, critical=2)
    change = open_branch(team.alice, "risky", RISKY)
    carol.git("fetch", "-q")
    decide_remotely(team.bob, "approve", change)
    assert team.bob.show(change)["status"] == "proposed"
    carol.chg("approve", change, "--push", "-m", "from a stale fetch")
    team.bob.git("fetch", "-q")
    team.bob.git("merge", "-q", "--no-ff", "--no-edit", "origin/risky")
    assert_accepted(team, team.bob)
    assert team.bob.show(change)["approvers"] == [team.bob.email, carol.email]


@pytest.mark.slow
def test_git_revert_of_a_merge(team):
    alice = team.alice
    change = open_branch(alice, "kind")
    decide_remotely(team.bob, "approve", change)
    alice.git("fetch", "-q")
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--no-ff", "--no-edit", "origin/kind")
    alice.push()
    alice.git("revert", "--no-edit", "-m", "1", "HEAD")
    refusal = alice.push(code=1)
    assert {"record-missing", "drift"} <= refusal.codes
    alice.chg("sync")
    approve_here(team.bob, alice, alice.propose())
    report = assert_accepted(team, alice)
    assert codes(report["warnings"]) == {"record-restored"}
    alice.verify("--strict", code=1)


@pytest.mark.slow
def test_sync_mends_a_revert_on_an_unprotected_branch(team):
    open_branch(team.alice, "kind")
    team.alice.git("revert", "--no-edit", "HEAD")
    assert "record-missing" in team.alice.push(code=1).codes
    team.alice.chg("sync")
    team.alice.push()


def test_cherry_pick_to_a_release_branch(team):
    alice = team.alice
    alice.replace("ledger/policy.toml", '["main"]', '["main", "release/*"]')
    team.publish()
    alice.push("origin", "main:release/1")
    alice.write("AGENTS.md", "Not for the release.\n")
    alice.land(team.bob)
    alice.append("CLAUDE.md", "Be kind.\n")
    change = team.publish()
    alice.git("switch", "-q", "release/1")
    alice.git("cherry-pick", "main")
    assert "drift" in alice.push(code=1).codes
    alice.chg("sync", change)
    alice.push()
    alice.verify()
    assert not (alice.path / "AGENTS.md").exists()


@pytest.mark.slow
def test_two_people_in_one_file(team):
    alice, bob = team.alice, team.bob
    bob.git("switch", "-qc", "top")
    bob.replace("CLAUDE.md", "Be brief.", "Be very brief.")
    overtaken = bob.propose(why="shorter")
    approve_here(alice, bob, overtaken)
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.land(bob)
    alice.push()
    bob.git("fetch", "-q")
    assert "git chg sync" in bob.chg("check", "origin/main", "HEAD", code=1).text
    bob.git("rebase", "-q", "origin/main")
    refreshed = bob.chg("propose", "--refresh", "--json").json
    assert refreshed["rationale"] == "shorter"
    assert "very brief" in refreshed["after"]
    assert "Be kind" in refreshed["after"]
    approve_here(alice, bob, refreshed["change_id"])
    bob.git("switch", "-q", "main")
    bob.git("merge", "-q", "--ff-only", "top")
    assert_accepted(team, bob)


def test_refresh_merges_a_change_that_is_only_an_entry(team):
    alice, bob = team.alice, team.bob
    bob.replace("CLAUDE.md", "Be brief.", "Be very brief.")
    overtaken = bob.propose()
    bob.git("restore", "CLAUDE.md")
    approve_here(alice, bob, overtaken)
    assert "nothing-to-refresh" in bob.chg("propose", "--refresh", code=1).codes
    alice.replace("CLAUDE.md", "Run the tests.", "Be kind.")  # Too near for the approval to carry.
    team.publish()
    assert "stale-change" in bob.chg("apply", overtaken, code=1).codes
    refreshed = bob.propose("--refresh")
    approve_here(alice, bob, refreshed)
    bob.chg("apply", refreshed)
    assert "very brief" in bob.read("CLAUDE.md")
    assert "Be kind." in bob.read("CLAUDE.md")
    assert_accepted(team, bob)


@pytest.mark.slow
def test_a_proposal_from_a_fork(team):
    stranger = team.world.clone("stranger")
    stranger.git("switch", "-qc", "idea")
    stranger.append("CLAUDE.md", "Be kind.\n")
    change = stranger.propose()
    bob = team.bob
    bob.git("remote", "add", "fork", stranger.path)
    bob.git("fetch", "-q", "fork")
    assert "unverified" in bob.chg("approve", change, "-m", "thanks").out
    bob.git("merge", "-q", "--no-edit", "fork/idea")
    assert_accepted(team, bob)


@pytest.mark.slow
def test_a_branch_opened_before_adoption(team):
    alice = team.alice
    alice.git("switch", "-qc", "old", "HEAD~1")
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.commit()
    alice.push()
    assert "merge the branch that has the ledger" in alice.chg("propose", "-m", "x", code=2).err
    alice.chg("check", "origin/main", "HEAD", code=1)
    alice.git("merge", "-q", "--no-edit", "main")
    approve_here(team.bob, alice, alice.propose())
    alice.push()
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--no-ff", "--no-edit", "old")
    assert_accepted(team, alice)


@pytest.mark.slow
def test_a_bot_commits_while_drift_stands(team):
    team.server.chg("hooks", "uninstall")
    team.alice.append("CLAUDE.md", "Slipped in.\n")
    team.alice.commit()
    team.alice.push()
    team.server.chg("hooks", "install", "--server")
    bot = team.world.clone("bot")
    bot.append("app.py", "print(2)\n")
    bot.commit()
    bot.chg("check", "origin/main", "HEAD")
    bot.push()
    assert codes(bot.verify(code=1)["problems"]) == {"drift"}
    bot.verify("--ledger-only")
    bot.append("CLAUDE.md", "And more.\n")
    bot.commit()
    assert "drift" in bot.push(code=1).codes


@pytest.mark.slow
def test_a_reviewer_leaves_and_their_past_approvals_stand(team):
    carol = team.add_reviewer("carol")
    team.alice.append("CLAUDE.md", "Be kind.\n")
    change = team.alice.land(carol)
    team.alice.chg("signer", "remove", carol.email)
    team.alice.land(team.bob)
    assert_accepted(team, team.alice)
    assert team.alice.show(change)["status"] == "approved"
    (approval,) = team.alice.chg("log", "--by", carol.email, "--json").json
    assert (approval["change_id"], approval["decision"]) == (change, "approved")
    assert approval["landed"]


@pytest.mark.slow
def test_a_reviewer_loses_their_key(team):
    alice, bob = team.alice, team.bob
    old = bob.chg("signer", "me", "--json").json["fingerprint"]
    for file in (bob.home / ".config/git-chg/bob@example.com.key", bob.home / "me.pub"):
        file.unlink()
    bob.chg("signer", "add", bob.email, bob.key_file())
    bob.chg("signer", "remove", bob.email, "--key", old)
    bob.land(alice)
    bob.append("CLAUDE.md", "Be kind.\n")
    bob.land(alice)
    bob.write("AGENTS.md", "Be exact.\n")
    alice.at(bob.path).land(bob)
    assert_accepted(team, bob)


@pytest.mark.slow
def test_deleting_an_abandoned_branch(team):
    alice = team.alice
    open_branch(alice, "undecided")
    alice.git("switch", "-q", "main")
    alice.push("origin", ":undecided")
    rejected = open_branch(alice, "rejected", RISKY)
    decide_remotely(team.bob, "reject", rejected)
    alice.git("switch", "-q", "main")
    alice.git("fetch", "-q")
    assert "decision-orphaned" in alice.push("origin", ":rejected", code=1).codes
    alice.chg("sync")
    alice.push("origin", "main", ":rejected")
    assert team.world.clone("auditor").show(rejected)["status"] == "rejected"


@pytest.mark.slow
def test_delegation_lands_a_quiet_change_and_names_who_delegated(team):
    team.alice.replace("ledger/policy.toml", "\nnone = 1", "\nnone = 0")
    team.publish()
    team.alice.append("CLAUDE.md", "Be kind.\n")
    change = team.alice.propose()
    team.alice.chg("apply", change)
    assert_accepted(team, team.alice)
    shown = team.alice.show(change)
    assert (shown["approvers"], shown["delegated_by"]) == ([], [team.bob.email])


@pytest.mark.slow
def test_owners_must_approve_their_paths(team):
    carol = team.add_reviewer("carol")
    alice = team.alice
    alice.append(
        "ledger/policy.toml", f'[[owners]]\npaths = ["skills/pay/"]\nreviewers = ["{carol.email}"]\n'
    )
    team.publish()
    alice.write("skills/pay/SKILL.md", "---\nname: pay\ndescription: Pays.\n---\nBe careful.\n")
    change = alice.propose("--with-files")
    approve_here(team.bob, alice, change)
    assert carol.email in alice.push(code=1).text
    approve_here(carol, alice, change)
    assert_accepted(team, alice)


def test_a_reviewer_overrules_another_and_the_proposer_cannot(team):
    carol = team.add_reviewer("carol")
    change = open_branch(team.alice, "kind")
    rejection = decide_remotely(team.bob, "reject", change)["decision_id"]
    team.alice.git("fetch", "-q")
    refusal = team.alice.chg("approve", change, "-m", "mine", "--supersedes", rejection, code=1)
    assert "proposer-cannot-supersede" in refusal.codes
    decide_remotely(carol, "approve", change)
    assert carol.show(change)["status"] == "rejected"
    decide_remotely(carol, "approve", change, "--supersedes", rejection)
    carol.git("merge", "-q", "--no-ff", "--no-edit", "origin/kind")
    assert_accepted(team, carol)


@pytest.mark.slow
def test_the_ledger_itself_arrives_by_a_squashed_pull_request(world):
    server, alice, bob = world.folder("server.git", "lead"), world.repo("alice"), world.folder(".", "bob")
    server.git("init", "-q", "--bare")
    server.chg("hooks", "install", "--server")
    alice.git("remote", "add", "origin", server.path)
    alice.push()
    alice.git("switch", "-qc", "adopt")
    alice.chg("init", "--enforce", "--no-hooks")
    alice.chg("signer", "add", bob.email, bob.key_file(), "--reviewer")
    alice.approve(alice.propose())
    alice.append("CLAUDE.md", "Be kind.\n")
    approve_here(bob, alice, alice.propose())
    alice.push()
    alice.git("switch", "-q", "main")
    alice.git("merge", "-q", "--squash", "adopt")
    alice.git("commit", "-qm", "adopt")
    alice.chg("check", "origin/main", "HEAD")
    alice.push()
    assert alice.verify("--strict")["count"] == 5
