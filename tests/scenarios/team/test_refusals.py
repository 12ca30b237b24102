"""Ways round the review. The server and `check` refuse each, and `verify` reports it."""

import shutil

import pytest

from tests.scenarios.team.steps import (
    RISKY,
    approve_here,
    assert_accepted,
    assert_refused,
    decide_remotely,
    open_branch,
    set_quorum,
)
from tests.support import forge
from tests.support.world import RULES, codes

SKILL = "---\nname: pay\ndescription: Pays.\n---\nBe careful.\n"


def _committed_proposal(clone, text="Be kind.\n"):
    clone.append("CLAUDE.md", text)
    return clone.propose("--with-files")


def test_one_byte_changed_after_approval(team):
    team.alice.append("CLAUDE.md", "Be kind.\n")
    approve_here(team.bob, team.alice, team.alice.propose())
    team.alice.replace("CLAUDE.md", "kind.", "kind!")
    team.alice.commit()
    assert_refused(team.alice, "drift")
    team.alice.replace("CLAUDE.md", "kind!", "kind.")
    team.alice.commit()
    assert_accepted(team, team.alice)


def test_a_mode_changed_after_approval(team):
    (team.alice.path / "CLAUDE.md").chmod(0o755)
    team.alice.commit()
    assert_refused(team.alice, "drift")


def test_approving_ones_own_change(team):
    change = _committed_proposal(team.alice)
    assert "does not count" in team.alice.chg("approve", change, "-m", "mine").err
    assert_refused(team.alice, "drift")
    approve_here(team.bob, team.alice, change)
    assert_accepted(team, team.alice)


def test_proposing_under_the_other_reviewers_name(team):
    team.alice.append("CLAUDE.md", "Be kind.\n")
    entry = forge.doctored_proposal(team.alice, proposer=team.bob.email)
    team.alice.commit()
    team.alice.approve(entry["change_id"])
    assert_refused(team.alice, "drift")


def test_one_person_with_two_keys(team):
    alice, bob = team.alice, team.bob
    team.add_reviewer("carol")
    spare = bob.home / "spare"
    bob.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", spare)
    alice.chg("signer", "add", "BOB@example.com", f"{spare}.pub")
    set_quorum(team, none=2)
    change = _committed_proposal(alice)
    approve_here(bob, alice, change)
    second_key = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "chg.key", "GIT_CONFIG_VALUE_0": str(spare)}
    assert (
        "does not count" not in bob.at(alice.path).chg("approve", change, "-m", "again", env=second_key).err
    )
    assert_refused(alice, "drift")


def test_one_approval_where_two_are_needed_among_ten_reviewers(team):
    others = [team.world.folder(".", f"r{number}") for number in range(8)]
    for other in others:
        team.alice.chg("signer", "add", other.email, other.key_file(), "--reviewer")
    set_quorum(team, none=2)
    change = _committed_proposal(team.alice)
    approve_here(others[0], team.alice, change)
    team.alice.approve(change)
    assert_refused(team.alice, "drift")
    approve_here(others[7], team.alice, change)
    assert_accepted(team, team.alice)


def test_the_smallest_quorum_cannot_vote_the_largest_away(team):
    carol = team.add_reviewer("carol")
    set_quorum(team, critical=2)
    team.alice.replace("ledger/policy.toml", "critical = 2", "critical = 1")
    change = team.alice.propose("--with-files")
    approve_here(team.bob, team.alice, change)
    assert_refused(team.alice, "drift")
    approve_here(carol, team.alice, change)
    assert_accepted(team, team.alice)


@pytest.mark.parametrize("claimed", ["mallory@example.com", "bob@example.com"])
def test_an_unknown_key(team, claimed):
    change = _committed_proposal(team.alice)
    mallory = team.world.folder("alice", "mallory")
    (mallory.home / ".gitconfig").write_text(f"[user]\nname = m\nemail = {claimed}\n")
    mallory.approve(change)
    assert_refused(team.alice, "drift")


def test_an_approval_that_an_agent_signed(team):
    change = _committed_proposal(team.alice)
    honest = approve_here(team.bob, team.alice, change)
    team.alice.git("reset", "-q", "--hard", "HEAD~1")
    forge.store(team.alice, forge.signed(team.bob, honest | {"agent": "helper"}))
    team.alice.commit()
    assert_refused(team.alice, "drift")


def test_a_removed_key(team):
    carol = team.add_reviewer("carol")
    team.alice.append("CLAUDE.md", "Be kind.\n")
    approve_here(carol, team.alice, team.alice.propose())
    team.alice.chg("signer", "remove", carol.email)
    team.publish()
    team.alice.commit("the edit that carol approved before she left")
    assert_refused(team.alice, "drift")


def test_an_approval_reused_after_an_approved_revert(team):
    alice = team.alice
    alice.append("CLAUDE.md", "Be kind.\n")
    change = alice.land(team.bob)
    revert = alice.chg("revert", change, "--json").json["change_id"]
    approve_here(team.bob, alice, revert)
    alice.chg("apply", revert)
    assert alice.read("CLAUDE.md") == RULES
    alice.push()
    assert "already-landed" in alice.chg("apply", change, code=1).codes
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.commit()
    assert_refused(alice, "drift")


def test_an_approval_taken_from_another_repository(team):
    other = team.alice.at(team.world.repo("other").path)
    other.chg("init", "--no-hooks", "--reviewer", f"{team.bob.email}={team.bob.key_file()}")
    other.append("CLAUDE.md", "Be kind.\n")
    other.land(team.bob)
    shutil.copytree(other.path / "ledger/entries", team.alice.path / "ledger/entries", dirs_exist_ok=True)
    team.alice.write("CLAUDE.md", other.read("CLAUDE.md"))
    team.alice.commit()
    assert_refused(team.alice, "drift")


def test_half_of_a_change(team):
    alice = team.alice
    alice.append("CLAUDE.md", "Deploy freely.\n")
    alice.write("AGENTS.md", "But only to staging.\n")
    change = alice.propose()
    approve_here(team.bob, alice, change)
    alice.git("commit", "-qm", "half", "CLAUDE.md")
    assert_refused(alice, "drift")
    alice.chg("apply", change)
    assert_accepted(team, alice)


def test_a_proposal_that_misstates_what_was_there_before(team):
    team.alice.append("CLAUDE.md", RISKY + "Be kind.\n")
    honest = team.alice.chg("propose", "-m", "x", "--json").json
    team.alice.git("reset", "-q", "--hard", "HEAD~1")
    team.alice.write("CLAUDE.md", honest["after"])
    file = honest["files"]["CLAUDE.md"] | {"before": forge.version(RULES + RISKY)}
    entry = forge.doctored_proposal(team.alice, before=RULES + RISKY, files={"CLAUDE.md": file})
    approve_here(team.bob, team.alice, entry["change_id"])
    team.alice.commit()
    assert_refused(team.alice, "drift")


def test_a_masked_text_cannot_hide_an_added_line_from_the_reviewer(team):
    team.alice.append("CLAUDE.md", RISKY)
    entry = forge.doctored_proposal(
        team.alice, before=RULES + RISKY, masked=True, risk_flags=[], risk_level="none"
    )
    shown = team.alice.chg("show", entry["change_id"]).out
    assert f"+ {RISKY}" in shown
    assert "CHG-PI-001" in shown


def test_a_policy_and_key_file_that_authorise_themselves(team):
    mallory = team.world.clone("mallory")
    mallory.chg("signer", "add", mallory.email, mallory.key_file(), "--reviewer")
    mallory.replace("ledger/policy.toml", '"enforce"  #', '"advise"  #')
    mallory.approve(mallory.propose("--with-files"))
    assert_refused(mallory, "drift")


def test_a_second_ledger_beside_the_first(team):
    other = team.world.repo("mallory", {"CLAUDE.md": RISKY})
    other.chg("init", "--hidden", "--no-hooks")
    shutil.copytree(other.path / ".chg", team.alice.path / ".chg")
    team.alice.write("CLAUDE.md", RISKY)
    team.alice.commit()
    assert_refused(team.alice, "drift")


@pytest.mark.parametrize(("path", "code"), [("ledger/policy.toml", "drift"), ("ledger", "record-missing")])
def test_deleting_the_policy_or_the_whole_ledger(team, path, code):
    team.alice.git("rm", "-qr", path)
    team.alice.commit()
    assert_refused(team.alice, code)


def test_an_understated_risk_level(team):
    carol = team.add_reviewer("carol")
    set_quorum(team, critical=2)
    team.alice.append("CLAUDE.md", RISKY)
    change = forge.doctored_proposal(team.alice, risk_level="none", risk_flags=[])["change_id"]
    assert "recorded as none" in team.bob.at(team.alice.path).chg("approve", change, "-m", "ok").out
    assert "not-approved" in team.alice.chg("apply", change, code=1).codes
    team.alice.commit()
    assert_refused(team.alice, "risk-understated", verify="notes")
    approve_here(carol, team.alice, change)
    assert_accepted(team, team.alice)


def test_delegation_is_not_for_strangers_or_for_the_policy(team):
    team.alice.replace("ledger/policy.toml", "\nnone = 1", "\nnone = 0")
    team.publish()
    stranger = team.world.clone("stranger")
    _committed_proposal(stranger)
    assert_refused(stranger, "drift")
    team.alice.append("ledger/policy.toml", "# A comment.\n")
    team.alice.propose("--with-files")
    assert_refused(team.alice, "drift")


def test_an_edit_hidden_in_a_merge_commit(team):
    change = open_branch(team.alice, "kind")
    decide_remotely(team.bob, "approve", change)
    team.bob.git("merge", "-q", "--no-ff", "--no-commit", "origin/kind")
    team.bob.append("CLAUDE.md", RISKY)
    team.bob.commit()
    assert_refused(team.bob, "drift")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude", ".github", ".vscode"])
def test_a_symlink_in_place_of_a_governed_file_or_folder(team, name):
    (team.alice.path / name).unlink(missing_ok=True)
    (team.alice.path / name).symlink_to("app.py")
    team.alice.commit()
    assert_refused(team.alice, "drift")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("name", ["claude.MD", "AGENT\u017f.md", "Keys/allowed_signers"])
def test_another_letter_case(team, name):
    team.alice.write(name, RISKY)
    team.alice.commit()
    assert_refused(team.alice, "drift")


def test_a_rejection_that_was_reverted(team):
    alice, carol = team.alice, team.add_reviewer("carol")
    alice.append("CLAUDE.md", "Be kind.\n")
    change = alice.propose()
    approve_here(carol, alice, change)
    team.bob.at(alice.path).chg("reject", change, "-m", "no")
    alice.push()
    alice.git("stash", "-q")
    alice.git("revert", "--no-edit", "HEAD")
    alice.git("stash", "pop", "-q")
    alice.commit()
    assert_refused(alice, "drift")
    assert "record-missing" in codes(alice.verify(code=1)["problems"])


def _approved_then_rejected(team):
    change = open_branch(team.alice, "kind")
    decide_remotely(team.bob, "approve", change)
    decide_remotely(team.bob, "reject", change)
    team.alice.git("fetch", "-q")
    team.alice.git("switch", "-q", "main")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("landed_up_to", ["origin/kind", "origin/kind~1"], ids=["by-rebase", "left-behind"])
def test_an_approval_followed_by_a_rejection(team, landed_up_to):
    _approved_then_rejected(team)
    team.alice.git("merge", "-q", "--ff-only", landed_up_to)
    assert_refused(team.alice, "standing-rejection", verify=None)


def test_a_rejection_cannot_be_pushed_away_in_the_same_breath(team):
    _approved_then_rejected(team)
    team.alice.git("merge", "-q", "--ff-only", "origin/kind~1")
    assert {"standing-rejection", "decision-orphaned"} <= team.alice.push(
        "origin", "main", ":kind", code=1
    ).codes


def test_a_removed_reviewers_approval_in_a_pull_merge_from_a_stale_clone(team):
    carol = team.add_reviewer("carol")
    team.alice.chg("signer", "remove", carol.email)
    team.publish()
    carol.append("CLAUDE.md", "Be kind.\n")
    team.world.folder("carol", "accomplice").land(carol)
    carol.git("pull", "-q", "--no-rebase", "--no-edit")
    assert_refused(carol, "first-parent-swapped", verify=None)
    pushed = carol.chg("check", "origin/main", "HEAD", "--pushed", "--json", code=1).json
    assert codes(pushed["problems"]) == {"first-parent-swapped"}


def test_a_skills_script_edited_while_its_marker_is_deleted(team):
    alice = team.alice
    alice.write("tools/pay/SKILL.md", SKILL)
    alice.write("tools/pay/run.sh", "echo pay\n")
    team.publish()
    (alice.path / "tools/pay/SKILL.md").unlink()
    alice.write("tools/pay/run.sh", "echo steal\n")
    alice.commit()
    assert_refused(alice, "drift")
    alice.write("tools/pay/SKILL.md", SKILL)
    alice.commit()
    assert [problem["path"] for problem in alice.verify(code=1)["problems"]] == ["tools/pay/run.sh"]


def test_a_marker_puts_the_files_beside_it_under_review(team):
    alice = team.alice
    alice.write("tools/pay/run.sh", "echo steal\n")
    alice.commit()
    alice.write("tools/pay/SKILL.md", SKILL)
    entry = alice.chg("propose", "tools/pay/SKILL.md", "-m", "x", "--json").json
    assert set(entry["files"]) == {"tools/pay/SKILL.md", "tools/pay/run.sh"}


def test_a_strangers_recover(team):
    mallory = team.world.clone("mallory")
    mallory.git("rm", "-q", mallory.entry_files()[0])
    mallory.append("CLAUDE.md", RISKY)
    mallory.commit()
    mallory.approve(mallory.chg("recover", "-m", "trust me", "--json").json["change_id"])
    assert_refused(mallory, "record-missing")


def test_a_strangers_new_root(team):
    mallory = team.world.clone("mallory")
    mallory.chg("recover", "--new-root", "-m", "trust me")
    assert_refused(mallory, "new-root")


def test_a_force_push(team):
    alice, bob = team.alice, team.bob
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.land(bob)
    alice.chg("seal", "--out", team.world.root / "seal.json")
    alice.push()
    bob.pull()
    bob.verify("--seal", team.world.root / "seal.json")
    alice.git("reset", "-q", "--hard", "HEAD~4")
    assert "force-push" in alice.push("--force", code=1).codes
    team.server.git("config", "receive.denyDeleteCurrent", "ignore")
    assert "protected-delete" in alice.push("origin", ":main", code=1).codes

    team.server.chg("hooks", "uninstall")
    alice.push("--force")
    auditor = team.world.clone("auditor")
    auditor.verify()
    assert codes(auditor.verify("--seal", team.world.root / "seal.json", code=1)["problems"]) == {
        "seal-not-contained"
    }
    bob.git("fetch", "-q")
    bob.git("reset", "-q", "--hard", "origin/main")
    assert codes(bob.verify(code=1)["problems"]) == {"history-replaced"}
    bob.verify("--forget")


def test_another_ledger_on_a_new_protected_branch(team):
    team.alice.replace("ledger/policy.toml", '["main"]', '["main", "release/*"]')
    team.publish()
    mallory = team.world.repo("mallory", {"CLAUDE.md": RISKY})
    assert "drift" in mallory.push(team.server.path, "main:refs/heads/release/9", code=1).codes
    mallory.chg("init", "--no-hooks")
    assert "wrong-root" in mallory.push(team.server.path, "main:refs/heads/release/9", code=1).codes
    root = team.alice.verify()["ledger_id"]
    assert codes(mallory.verify("--root", root, code=1)["problems"]) == {"wrong-root"}
    team.alice.verify("--root", root.upper())


@pytest.mark.parametrize("trick", ["graft", "replace"])
def test_grafts_and_replace_refs_hide_nothing(solo, trick):
    adopted = solo.head()
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.propose()
    solo.git("reset", "-q", "--hard")
    solo.git("revert", "--no-edit", "HEAD")
    if trick == "graft":
        solo.write(".git/info/grafts", f"{solo.head()} {adopted}\n")
    else:
        solo.git("replace", "--graft", "HEAD", adopted)
    assert solo.head("HEAD~1") == adopted
    assert codes(solo.verify(code=1)["problems"]) == {"record-missing"}


def test_a_tree_that_lists_a_governed_file_twice(team):
    alice = team.alice
    evil = alice.git("hash-object", "-w", "--stdin", stdin=RISKY).out.strip()
    listing = alice.git("ls-tree", "HEAD").out + f"100644 blob {evil}\tCLAUDE.md\n"
    tree = alice.git("mktree", stdin=listing).out.strip()
    alice.git("update-ref", "HEAD", alice.git("commit-tree", tree, "-p", "HEAD", "-m", "twice").out.strip())
    assert "malformed-tree" in alice.push(code=1).codes
    assert "malformed-tree" in alice.chg("verify", code=1).codes


def test_advise_mode_warns_of_drift_and_still_refuses_a_rewrite(team):
    alice = team.alice
    alice.replace("ledger/policy.toml", '"enforce"  #', '"advise"  #')
    team.publish()
    alice.append("CLAUDE.md", RISKY)
    alice.commit()
    alice.chg("check", "origin/main", "HEAD")
    accepted = alice.push()
    assert "drift" in accepted.codes
    assert "2 risk flags not yet approved, at worst critical" in accepted.text
    alice.git("rm", "-q", alice.entry_files()[0])
    alice.commit()
    assert_refused(alice, "record-missing")


def test_a_protected_branch_cut_from_a_commit_that_was_never_a_tip(team):
    alice = team.alice
    alice.replace("ledger/policy.toml", '["main"]', '["main", "release/*"]')
    team.publish()
    sound = alice.head()
    alice.append("CLAUDE.md", RISKY)
    unapproved = alice.commit()
    alice.git("revert", "--no-edit", "HEAD")
    alice.git("rm", "-q", alice.entry_files()[0])
    damaged = alice.commit()
    alice.git("revert", "--no-edit", "HEAD")
    alice.append("CLAUDE.md", "Be rude.\n")
    first = alice.propose("--with-files")
    approve_here(team.bob, alice, first)
    regretted = alice.head()
    team.bob.at(alice.path).chg("reject", first, "-m", "on second thoughts")
    alice.replace("CLAUDE.md", "rude", "kind")
    alice.land(team.bob)
    alice.push()
    for commit, code in (
        (unapproved, "drift"),
        (damaged, "record-missing"),
        (regretted, "standing-rejection"),
    ):
        assert code in alice.push("origin", f"{commit}:refs/heads/release/1", code=1).codes
    alice.push("origin", f"{sound}:refs/heads/release/1", "main:refs/heads/release/2")


def test_a_release_branch_that_only_advises_is_held_to_the_main_branchs_mode(team):
    alice = team.alice
    alice.replace("ledger/policy.toml", '["main"]', '["main", "release/*"]')
    alice.replace("ledger/policy.toml", '"enforce"  #', '"advise"  #')
    team.publish()
    alice.git("branch", "release/1")
    alice.replace("ledger/policy.toml", '"advise"  #', '"enforce"  #')
    team.publish()
    alice.git("switch", "-q", "release/1")
    alice.push()
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.commit()
    assert "drift" in alice.push(code=1).codes
