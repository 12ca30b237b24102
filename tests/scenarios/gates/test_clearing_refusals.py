"""Today's reviewers can clear any refusal, or are told of `--new-root` if their keys miss the quorum."""

import pytest

from tests.scenarios.gates.steps import (
    DELEGATING,
    FORMAT_1,
    HOSTILE,
    OWNED,
    POLICY,
    REGISTERED,
    RULES,
    approve,
    assert_fails_check,
    assert_lands,
    assert_refused,
    branch,
    check,
    decide,
    edit,
)
from tests.support import forge
from tests.support.world import codes


def _clog(crew, path="CLAUDE.md"):
    """Commits 130 rival proposals for one path, which change nothing and which Carol approves."""
    alice = crew.alice
    alice.append(path, "Be kind.\n")
    proposal = alice.chg("propose", "-m", "a model", "--json").json
    approval = decide(crew.carol, "approve", alice, proposal["change_id"])
    alice.git("reset", "-q", "--hard", "origin/main")
    file = proposal["files"][path]
    stranger = crew.stranger(alice)
    proposal |= {
        "proposer": stranger.email,
        "after": proposal["before"],
        "files": {path: file | {"after": file["before"]}},
    }
    for number in range(130):
        name = {"change_id": f"{proposal['change_id'][:-3]}{number:03}"}
        rival = forge.store(alice, forge.signed(stranger, proposal | name))["entry_hash"]
        forge.store(
            alice, forge.signed(crew.carol, approval | name | {"proposal_hash": rival, "prev_hash": rival})
        )
    alice.commit()


@pytest.mark.slow
def test_a_reviewer_cannot_block_their_removal_by_clogging_the_search(crew):
    alice = crew.alice
    _clog(crew)
    crew.overwrite(alice, "HEAD:main")
    alice.git("fetch", "-q")
    alice.chg("signer", "remove", crew.carol.email)
    approve(alice, alice.propose("--with-files"), crew.bob)
    assert_lands(alice)
    assert crew.carol.email not in alice.chg("signer", "list").out


def test_a_search_that_gives_up_says_so(crew_with):
    crew = crew_with(FORMAT_1)
    _clog(crew)
    crew.alice.chg("signer", "remove", crew.carol.email)
    approve(crew.alice, crew.alice.propose("--with-files"), crew.bob)
    assert "search-exhausted" in codes(crew.alice.verify(code=1)["problems"])


@pytest.mark.slow
@pytest.mark.parametrize("policy", [(), OWNED], ids=["a reviewer", "an owner"])
def test_nobody_can_veto_their_own_removal(crew_with, policy):
    crew = crew_with(policy)
    alice = crew.alice
    if policy:
        alice.replace(POLICY, 'reviewers = ["carol@example.com"]', 'reviewers = ["bob@example.com"]')
    alice.chg("signer", "remove", crew.carol.email)
    change = alice.propose("--with-files")
    decide(crew.carol, "reject", alice, change)
    approve(alice, change, crew.bob, alice)
    check(alice, 0)


def _lose_key(person):
    """The person signs with a new key from now on. Returns the file of its public half."""
    key = person.home / "new"
    person.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    person.git("config", "--global", "chg.key", key)
    return key.with_suffix(".pub")


@pytest.mark.slow
def test_a_team_of_two_survives_a_lost_key(team):
    alice, bob = team.alice, team.bob
    alice.replace(POLICY, *REGISTERED[0])
    alice.land(bob)
    proposer = bob.at(alice.path)
    proposer.chg("signer", "add", bob.email, _lose_key(bob))
    change = proposer.propose("--with-files")
    assert_fails_check(alice, "drift")
    approve(alice, change, alice)
    approve(alice, edit(alice, "Be kind.\n"), bob)
    assert_lands(alice)


@pytest.mark.slow
def test_one_of_two_cannot_take_over_by_saying_that_the_other_lost_a_key(team):
    alice = team.alice
    alice.chg("signer", "add", team.bob.email, team.world.folder(".", "puppet").key_file())
    change = alice.propose("--with-files")
    approve(alice, change, alice)
    assert_fails_check(alice, "drift")
    approve(alice, change, team.bob)
    check(alice, 0)


@pytest.mark.slow
def test_two_of_three_meet_a_quorum_of_two_when_the_third_has_lost_a_key(delegating):
    alice = delegating.alice
    alice.chg("signer", "add", delegating.carol.email, _lose_key(delegating.carol))
    change = alice.propose("--with-files")
    approve(alice, change, delegating.bob)
    assert_fails_check(alice, "drift")
    approve(alice, change, alice)
    check(alice, 0)


@pytest.mark.slow
def test_the_only_owner_of_a_folder_can_be_given_a_new_key(crew_with):
    crew = crew_with(OWNED)
    alice = crew.alice
    alice.chg("signer", "add", crew.carol.email, _lose_key(crew.carol))
    approve(alice, alice.propose("--with-files"), crew.bob, alice)
    approve(alice, edit(alice, "Round down.\n", "pay/AGENTS.md"), crew.carol)
    check(alice, 0)


def test_someone_alone_who_has_lost_their_key_is_told_of_a_new_root(solo):
    solo.chg("signer", "add", solo.email, _lose_key(solo))
    change = solo.propose()
    said = solo.chg("approve", change, "-m", "fine", code=None).text + solo.chg("apply", change, code=1).text
    assert "--new-root" in said
    solo.git("restore", ".")
    root = solo.chg("recover", "--new-root", "-m", "lost", "--json").json["entry_hash"]
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.land()
    solo.verify("--root", root)


@pytest.mark.slow
def test_a_team_whose_keys_no_longer_meet_the_quorum_is_told_of_a_new_root(team):
    alice, bob = team.alice, team.bob
    alice.replace(POLICY, "critical = 1", "critical = 2")
    team.publish()
    bob.chg("signer", "add", bob.email, _lose_key(bob))
    change = bob.propose("--with-files")
    approve(bob, change, alice)
    problem = assert_fails_check(bob, "drift")
    assert "--new-root" in problem["message"] + problem["fix"]


def _underrated_long_ago(crew):
    """A change landed by delegation as an older scanner rated it. Its proposer has left since."""
    alice = crew.alice
    carol = crew.carol.at(alice.path)
    alice.write("CLAUDE.md", "# Rules\n")
    forge.doctored_proposal(carol, risk_level="none", risk_flags=[])
    alice.git("commit", "-qa", "--amend", "--no-edit")
    alice.write("CLAUDE.md", RULES)
    alice.land(crew.bob)
    alice.replace(POLICY, "critical = 2", "critical = 1")
    alice.chg("signer", "remove", carol.email)
    alice.land(crew.bob, carol)


@pytest.mark.slow
def test_an_old_ledger_can_move_to_a_server_with_a_newer_scanner(crew_with):
    crew = crew_with(DELEGATING + FORMAT_1, _underrated_long_ago)
    alice = crew.alice
    audit = alice.verify("--strict")
    assert "risk-understated" in codes(audit["notes"])
    server = crew.world.folder("new.git", "lead")
    server.git("init", "-q", "--bare", "--template=")
    server.chg("hooks", "install", "--server", "--root", audit["ledger_id"])
    alice.git("remote", "remove", "origin")
    alice.git("remote", "add", "origin", server.path)
    first = alice.push(code=None)
    if first.code:
        assert "git chg recover" in first.text
        approve(alice, alice.chg("recover", "-m", "a newer scanner", "--json").json["change_id"], crew.bob)
        alice.push()
    alice.write("AGENTS.md", HOSTILE)
    forge.doctored_proposal(alice, risk_level="none", risk_flags=[])
    alice.commit()
    assert_refused(alice, "risk-understated")


@pytest.mark.slow
def test_a_server_that_rates_an_unpushed_landing_higher_can_be_answered(crew_with):
    crew = crew_with(DELEGATING + FORMAT_1, _underrated_long_ago)
    alice = crew.alice
    refusal = alice.push(code=1)
    assert "risk-understated" in refusal.codes and "git chg recover" in refusal.text
    recovery = alice.chg("recover", "-m", "a newer scanner", "--json").json["change_id"]
    assert "risk-understated" in alice.push(code=1).codes
    approve(alice, recovery, crew.bob)
    assert_lands(alice)


@pytest.mark.slow
def test_the_objection_of_someone_who_has_left_holds_nothing(crew):
    alice = crew.alice
    branch(alice, "one")
    change = edit(alice, "Be kind.\n")
    decide(crew.carol, "reject", alice, change)
    alice.push()
    alice.git("switch", "-q", "main")
    alice.chg("signer", "remove", crew.carol.email)
    alice.land(crew.bob)
    alice.push()
    approve(alice, edit(alice, "Be kind.\n"), crew.bob)
    check(alice, 0)
