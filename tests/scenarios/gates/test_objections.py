"""An objection holds: to the bytes, along a chain of changes, and whatever becomes of branches."""

from types import SimpleNamespace

import pytest

from tests.scenarios.gates.steps import (
    DELEGATING,
    RULES,
    approve,
    assert_fails_check,
    assert_lands,
    assert_refused,
    branch,
    check,
    decide,
    edit,
    follow,
    read_approved,
    squash,
)
from tests.scenarios.team.steps import decide_remotely
from tests.support import forge

REFUNDS = "\n# Refunds\n\nRefunds are 200 dollars.\n"
KEPT = "refs/chg/reviews"
HELD = ("drift", "standing-rejection")


def _rejected(crew):
    """Bob approves Alice's change on the branch `one`, and then Carol rejects it there."""
    alice = crew.alice
    branch(alice, "one")
    change = edit(alice, REFUNDS)
    approve(alice, change, crew.bob)
    approved = alice.head()
    rejection = decide(crew.carol, "reject", alice, change)
    alice.push()
    return SimpleNamespace(change=change, approved=approved, rejection=rejection)


@pytest.fixture
def rejected(crew_with):
    return crew_with(DELEGATING, _rejected)


def _forget_the_rejection(crew):
    """Leaves Alice at the approval, with no branch on the server or in her clone that knows better."""
    crew.server.git("update-ref", "-d", "refs/heads/one")
    crew.alice.git("reset", "-q", "--hard", crew.told.approved)
    crew.alice.git("fetch", "-qp")


@pytest.mark.slow
def test_a_change_does_not_carry_in_a_rejected_one_below_it(crew):
    alice = crew.alice
    branch(alice, "lowest")
    lowest = edit(alice, REFUNDS)
    approve(alice, lowest, crew.bob)
    alice.push()
    for floor in range(2):
        branch(alice, f"floor{floor}", "HEAD")
        approve(alice, edit(alice, f"Keep rule {floor}.\n"), crew.bob)
    squash(alice)
    check(alice, 0)
    decide_remotely(crew.carol, "reject", lowest)
    alice.git("fetch", "-q")
    assert_refused(alice, *HELD)
    assert read_approved(alice) in HELD
    decide_remotely(crew.carol, "approve", lowest)
    alice.git("fetch", "-q")
    check(alice, 0)


def _delete_the_branch(crew):
    crew.alice.push("origin", ":one", code=None)


def _rewind_the_branch(crew):
    crew.alice.push("--force", "origin", f"{crew.told.approved}:refs/heads/one", code=None)


def _move_it_to_a_ref_that_git_refuses(crew):
    crew.alice.push("origin", "one:refs/heads/main/keep", ":one", code=1)


def _drop_it_under_an_unapproved_recovery(crew):
    alice = crew.alice
    edit(alice, "Be brief.\n", "AGENTS.md")
    alice.git("rm", "-q", forge.path_of(crew.told.rejection))
    alice.commit()
    alice.chg("recover", "-m", "nobody will approve this")
    alice.push(code=None)


def _delete_what_the_server_keeps(crew):
    crew.alice.push("origin", ":one", f":{KEPT}", code=1)
    _delete_the_branch(crew)


def _overwrite_what_the_server_keeps(crew):
    _delete_the_branch(crew)
    crew.alice.push("--force", "origin", f"{crew.told.approved}:{KEPT}", code=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "lose",
    [
        _rewind_the_branch,
        _move_it_to_a_ref_that_git_refuses,
        _drop_it_under_an_unapproved_recovery,
        _delete_what_the_server_keeps,
        _overwrite_what_the_server_keeps,
    ],
    ids=lambda way: way.__name__[1:],
)
def test_the_server_keeps_a_rejection(rejected, lose):
    lose(rejected)
    refusal = rejected.alice.push("origin", f"{rejected.told.approved}:refs/heads/main", code=1)
    assert refusal.codes & set(HELD), refusal.text


@pytest.mark.slow
def test_a_kept_rejection_reaches_sync_and_ci_and_can_be_lifted(rejected):
    alice, change = rejected.alice, rejected.told.change
    _forget_the_rejection(rejected)
    alice.push("origin", "HEAD:refs/heads/again")
    job = rejected.world.clone("job")
    job.git("fetch", "-q", "origin", f"+{KEPT}:{KEPT}")
    check(job, 1, head="origin/again")
    alice.chg("sync")
    assert alice.show(change)["status"] == "rejected"
    # Carol's clone has never held her own rejection.
    rejected.carol.chg("sync")
    decide_remotely(rejected.carol, "approve", change)
    alice.git("fetch", "-q")
    alice.chg("sync")
    assert_lands(alice)


def test_read_approved_heeds_a_rejection_on_a_fetched_branch_or_a_kept_one(rejected):
    alice = rejected.alice
    alice.git("switch", "-q", "--detach", rejected.told.approved)
    assert read_approved(alice) in HELD
    alice.git("switch", "-q", "one")
    _forget_the_rejection(rejected)
    assert read_approved(alice) == RULES + REFUNDS
    alice.git("fetch", "-q", "origin", f"+{KEPT}:{KEPT}")
    assert read_approved(alice) in HELD


def _as_it_is(crew):
    return crew.alice.propose("CLAUDE.md")


def _with_a_full_stop(crew):
    return edit(crew.alice, ".")


def _replaced_twice(crew):
    edit(crew.alice, ".")
    return edit(crew.alice, ".")


def _after_withdrawing_a_replacement(crew):
    crew.alice.chg("withdraw", edit(crew.alice, "."))
    crew.alice.write("CLAUDE.md", RULES + REFUNDS)
    return crew.alice.propose("CLAUDE.md")


def _by_a_stranger_on_a_new_branch(crew):
    branch(crew.alice, "two")
    return edit(crew.stranger(crew.alice), REFUNDS)


def _under_another_name(crew):
    branch(crew.alice, "two")
    return edit(crew.alice, RULES + REFUNDS, "AGENTS.md")


def _as_a_program_among_other_files(crew):
    branch(crew.alice, "two")
    (crew.alice.path / "CLAUDE.md").chmod(0o755)
    crew.alice.write("AGENTS.md", "Be brief.\n")
    return edit(crew.alice, REFUNDS)


def _in_two_steps(crew):
    alice = crew.alice
    branch(alice, "two")
    approve(alice, edit(alice, REFUNDS[:11]), crew.bob)
    branch(alice, "three", "HEAD")
    return edit(alice, REFUNDS[11:])


@pytest.mark.slow
@pytest.mark.parametrize(
    "again",
    [
        _as_it_is,
        _with_a_full_stop,
        _replaced_twice,
        _after_withdrawing_a_replacement,
        _by_a_stranger_on_a_new_branch,
        _under_another_name,
        _as_a_program_among_other_files,
        _in_two_steps,
    ],
    ids=lambda way: way.__name__[1:],
)
def test_a_rejected_edit_that_comes_again_waits_for_the_objector(rejected, again):
    alice = rejected.alice
    change = again(rejected)
    approve(alice, change, rejected.bob)
    assert_fails_check(alice, *HELD)
    approve(alice, change, rejected.carol)
    check(alice, 0)


@pytest.mark.slow
def test_the_server_knows_rejected_bytes_that_no_branch_remembers(rejected):
    alice = rejected.alice
    _forget_the_rejection(rejected)
    branch(alice, "two")
    alice.git("branch", "-qD", "one")
    change = edit(alice, REFUNDS)
    check(alice, 0)
    assert alice.push("origin", "HEAD:main", code=1).codes & set(HELD)
    alice.chg("sync")
    assert change in assert_fails_check(alice, *HELD)["message"]
    approve(alice, change, rejected.carol)
    assert_lands(alice)


@pytest.mark.slow
def test_only_another_reviewer_can_supersede_an_objection(rejected):
    alice = rejected.alice
    change = _with_a_full_stop(rejected)
    supersedes = ("--supersedes", rejected.told.rejection["decision_id"])
    plain = decide(rejected.bob, "approve", alice, change)
    overruling = plain | {"supersedes": supersedes[1], "prev_hash": plain["entry_hash"]}
    forge.store(alice, forge.signed(alice, overruling | {"decider": alice.email}))
    forge.store(alice, forge.signed(rejected.stranger(alice), overruling))
    forge.store(
        alice, forge.signed(rejected.carol, overruling | {"decider": rejected.carol.email, "agent": "bot"})
    )
    alice.commit()
    assert_refused(alice, *HELD)
    decide(rejected.bob, "approve", alice, change, *supersedes)
    check(alice, 0)


@pytest.mark.slow
def test_the_advice_on_a_held_replacement_leads_to_a_landing(rejected):
    _with_a_full_stop(rejected)
    follow(assert_fails_check(rejected.alice, *HELD)["fix"], rejected.alice, rejected.carol)
    check(rejected.alice, 0)


@pytest.mark.slow
def test_an_open_objection_stops_delegation_on_its_path_and_is_shown_to_the_reviewer(rejected):
    alice, bob = rejected.alice, rejected.bob
    bob.git("fetch", "-q")
    branch(bob, "elsewhere")
    edit(bob, "Be brief.\n", "AGENTS.md")
    check(bob, 0)
    branch(bob, "same-path")
    change = edit(bob, "\n# Style\n\nBe brief.\n")
    assert_refused(bob, *HELD)
    shown = alice.at(bob.path).chg("approve", change, "-m", "another matter").text
    assert rejected.told.change in shown and rejected.carol.email in shown
    assert_lands(bob)

    # Alice's approval did not answer Carol, and Carol's own does.
    branch(bob, "unanswered")
    change = edit(bob, "Be exact.\n")
    assert_fails_check(bob, *HELD)
    approve(bob, change, rejected.carol)
    squash(bob)
    assert_lands(bob)
    branch(bob, "answered")
    edit(bob, "Be kind.\n")
    check(bob, 0)


@pytest.mark.slow
def test_a_request_for_changes_holds_the_replacement_too(crew):
    alice = crew.alice
    branch(alice, "one")
    decide(crew.carol, "request-changes", alice, edit(alice, REFUNDS))
    improved = edit(alice, "Or 100.\n")
    approve(alice, improved, crew.bob)
    assert_fails_check(alice, *HELD)
    approve(alice, improved, crew.carol)
    check(alice, 0)


def test_a_strangers_rejection_holds_nothing(rejected):
    alice = rejected.alice
    branch(alice, "two")
    alice.write("AGENTS.md", "Be brief.\n")
    proposal = alice.chg("propose", "-m", "why", "--json").json
    about = {"change_id": proposal["change_id"]} | dict.fromkeys(
        ("proposal_hash", "prev_hash"), proposal["entry_hash"]
    )
    forge.store(alice, forge.signed(rejected.stranger(alice), rejected.told.rejection | about))
    alice.commit()
    check(alice, 0)


def test_the_removal_of_a_key_shows_the_objections_that_it_ends(rejected):
    alice, shown = rejected.alice, {}
    for person in (rejected.bob, rejected.carol):
        branch(alice, person.name)
        alice.chg("signer", "remove", person.email)
        shown[person.name] = alice.chg("show", alice.propose()).out
    assert f"1 objection by carol@example.com, to {rejected.told.change}" in shown["carol"]
    assert "Ends:" not in shown["bob"]


def test_a_replacement_shows_what_it_takes_from_a_change_that_has_landed(solo):
    original = solo.read("CLAUDE.md")
    solo.append("CLAUDE.md", "Refunds go to the finance desk.\n")
    landed = solo.chg("propose", "-m", "desk", "--json").json
    solo.chg("apply", solo.approve(landed["change_id"])["change_id"])
    earlier = landed
    for number, typo in enumerate(("Be kidn.\n", "Be kind.\n")):
        file = landed["files"]["CLAUDE.md"] | {"after": forge.version(original + typo)}
        fields = {"files": {"CLAUDE.md": file}, "after": original + typo, "replaces": earlier["entry_hash"]}
        earlier = forge.store(solo, forge.signed(solo, landed | fields | {"change_id": f"chg_{number:026}"}))
    solo.commit()
    shown = solo.chg("show", earlier["change_id"]).out
    assert f"{landed['change_id']}, which has landed" in shown
    assert "Refunds go to the finance desk." in shown
