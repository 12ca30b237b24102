"""A scrub names the old tip and the approved state afterwards. Nothing else excuses a replaced history."""

from types import SimpleNamespace

import pytest

from tests.scenarios.gates.steps import (
    HOSTILE,
    OWNED,
    RULES,
    approve,
    branch,
    check,
    decide,
    edit,
)
from tests.support import forge
from tests.support.world import codes

CAREFUL = "Never touch production.\n"


def _two_landings(crew):
    """Carol is removed, and then a rule is added. Bob's clone has verified both."""
    alice = crew.alice
    adoption = alice.head()
    alice.chg("signer", "remove", crew.carol.email)
    alice.land(crew.bob)
    removal = alice.head()
    alice.append("CLAUDE.md", CAREFUL)
    alice.land(crew.bob)
    alice.push()
    crew.bob.pull()
    crew.bob.verify()
    return SimpleNamespace(adoption=adoption, removal=removal, tip=alice.head())


def _scrubbed(crew):
    """Alice rewrites the last commit, and Bob approves that. It is not pushed yet."""
    told, alice = _two_landings(crew), crew.alice
    alice.git("commit", "-q", "--amend", "-m", "scrubbed")
    told.recovery = alice.chg("recover", "-m", "scrub", "--replaces", told.tip, "--json").json
    told.unapproved = alice.head()
    approve(alice, told.recovery["change_id"], crew.bob)
    alice.git("branch", "scrub")
    return told


@pytest.fixture
def landed(crew_with):
    return crew_with((), _two_landings)


@pytest.fixture
def scrubbed(crew_with):
    return crew_with((), _scrubbed)


def _take_over(clone):
    clone.git("fetch", "-q")
    clone.git("reset", "-q", "--hard", "origin/main")


def _assert_not_excused(crew, clone):
    """Neither the server, nor `check`, nor a clone that verified the old tip accepts this history."""
    assert "force-push" in clone.push("--force", "origin", "HEAD:main", code=1).codes
    clone.chg("check", "origin/main", "HEAD", "--pushed", code=1)
    crew.overwrite(clone, "HEAD:main")
    _take_over(crew.bob)
    assert "history-replaced" in codes(crew.bob.verify(code=1)["problems"])


def _replant(clone, start, records):
    clone.git("switch", "-qc", "forged", start)
    clone.git("checkout", records, "--", "ledger/entries", "ledger/blobs")
    clone.commit()


def test_an_approved_scrub_is_accepted_and_work_goes_on(scrubbed):
    alice, bob = scrubbed.alice, scrubbed.bob
    assert "force-push" in alice.push("--force", "origin", f"{scrubbed.told.unapproved}:main", code=1).codes
    alice.chg("check", "origin/main", "HEAD", "--pushed")
    alice.push("--force")
    _take_over(bob)
    bob.verify()
    approve(bob, edit(bob, "Be kind.\n"), alice)
    check(bob, 0)


@pytest.mark.slow
def test_a_scrub_cannot_be_planted_on_a_history_that_keeps_a_removed_reviewer(scrubbed):
    alice = scrubbed.alice
    _replant(alice, scrubbed.told.adoption, "scrub")
    approve(alice, edit(scrubbed.stranger(alice), HOSTILE, "AGENTS.md"), scrubbed.carol)
    _assert_not_excused(scrubbed, alice)


def test_a_scrub_cannot_be_planted_on_a_history_that_loses_a_landing(scrubbed):
    _replant(scrubbed.alice, scrubbed.told.removal, "scrub")
    assert scrubbed.alice.read("CLAUDE.md") == RULES
    _assert_not_excused(scrubbed, scrubbed.alice)


@pytest.mark.slow
def test_a_scrub_does_not_cover_what_landed_after_the_tip_that_it_names(scrubbed):
    bob = scrubbed.bob
    approve(bob, edit(bob, "Be kind.\n"), scrubbed.alice)
    bob.push()
    bob.verify()
    scrubbed.alice.git("fetch", "-q")
    _assert_not_excused(scrubbed, scrubbed.alice)


@pytest.mark.slow
def test_a_scrub_is_spent_once_it_has_been_used(scrubbed):
    alice, bob = scrubbed.alice, scrubbed.bob
    approve(alice, edit(alice, "Be kind.\n"), bob)
    alice.push("--force")
    _take_over(bob)
    bob.verify()
    _replant(alice, "scrub", "main")
    _assert_not_excused(scrubbed, alice)


@pytest.mark.slow
def test_a_recovery_from_something_else_excuses_no_replaced_history(landed):
    alice = landed.alice
    branch(alice, "mend")
    alice.write("AGENTS.md", "Be brief.\n")
    alice.commit()
    approve(alice, alice.chg("recover", "-m", "a stray edit", "--json").json["change_id"], landed.bob)
    alice.chg("check", "origin/main", "HEAD")
    alice.git("switch", "-qc", "forged", landed.told.removal)
    alice.git("checkout", "mend", "--", "ledger/entries", "AGENTS.md")
    alice.commit()
    _assert_not_excused(landed, alice)


@pytest.mark.slow
def test_a_removed_reviewer_cannot_approve_the_scrub_that_undoes_the_removal(landed):
    alice = landed.alice
    _replant(alice, landed.told.adoption, "main")
    recovery = alice.chg("recover", "-m", "scrub", "--replaces", landed.told.tip, "--json").json
    approve(alice, recovery["change_id"], landed.carol)
    _assert_not_excused(landed, alice)


def test_a_scrub_that_loses_a_landing_shows_that_to_its_reviewer(landed):
    alice, bob = landed.alice, landed.bob
    _replant(alice, landed.told.removal, "main")
    recovery = alice.chg("recover", "-m", "scrub", "--replaces", landed.told.tip, "--json").json
    named = {(one["code"], one["path"], one["object"]) for one in recovery["excuses"]}
    assert ("history-replaced", "", landed.told.tip) in named
    assert ("state-replaced", "CLAUDE.md", "100644 " + forge.version(RULES)["sha256"]) in named
    assert "CLAUDE.md" in bob.at(alice.path).chg("approve", recovery["change_id"], "-m", "fine").out
    alice.push("--force", "origin", "HEAD:main")
    _take_over(bob)
    bob.verify()


@pytest.mark.slow
def test_a_scrub_that_keeps_quiet_about_a_lost_landing_excuses_nothing(landed):
    alice = landed.alice
    _replant(alice, landed.told.removal, "main")
    recovery = alice.chg("recover", "-m", "scrub", "--replaces", landed.told.tip, "--json").json
    alice.git("reset", "-q", "--hard", "HEAD~1")
    quiet = [one for one in recovery["excuses"] if one["code"] != "state-replaced"]
    forge.store(alice, forge.signed(alice, recovery | {"excuses": quiet}))
    alice.commit()
    approve(alice, recovery["change_id"], landed.bob)
    _assert_not_excused(landed, alice)


@pytest.mark.slow
def test_a_scrub_that_was_rejected_on_another_branch_is_refused(crew):
    alice = crew.alice
    alice.commit("one")
    alice.push()
    alice.git("commit", "-q", "--amend", "--allow-empty", "-m", "scrubbed")
    recovery = alice.chg("recover", "-m", "scrub", "--replaces", "origin/main", "--json").json["change_id"]
    approve(alice, recovery, crew.bob)
    branch(alice, "opposed", "HEAD")
    decide(crew.carol, "reject", alice, recovery)
    alice.push()
    assert alice.push("--force", "origin", "main", code=1).codes & {"standing-rejection", "force-push"}
    approve(alice, recovery, crew.carol)
    alice.push("--force", "origin", "HEAD:main")


@pytest.mark.slow
def test_an_owner_has_a_say_in_a_scrub_that_takes_back_their_change(crew_with):
    crew = crew_with(OWNED)
    alice = crew.alice
    adoption = alice.head()
    approve(alice, edit(alice, CAREFUL, "pay/AGENTS.md"), crew.carol)
    alice.push()
    alice.git("reset", "-q", "--hard", adoption)
    alice.commit("scrubbed")
    recovery = alice.chg("recover", "-m", "scrub", "--replaces", "origin/main", "--json").json["change_id"]
    approve(alice, recovery, crew.bob)
    assert "force-push" in alice.push("--force", code=1).codes
    approve(alice, recovery, crew.carol)
    alice.push("--force")


def test_a_scrub_can_simply_drop_the_last_commit(crew):
    alice = crew.alice
    alice.write("app.py", "PASSWORD = 'swordfish'\n")
    alice.commit()
    alice.push()
    alice.git("reset", "-q", "--hard", "HEAD~1")
    assert "force-push" in alice.push("--force", code=1).codes
    recovery = alice.chg("recover", "-m", "scrub", "--replaces", "origin/main", "--json").json
    approve(alice, recovery["change_id"], crew.bob)
    alice.push("--force")
