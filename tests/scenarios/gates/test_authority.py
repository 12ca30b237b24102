"""Authority cannot be rolled back or borrowed."""

import pytest

from tests.scenarios.gates.steps import (
    DELEGATING,
    HOSTILE,
    OWNED,
    POLICY,
    RELEASES,
    approve,
    assert_fails_check,
    assert_lands,
    assert_refused,
    branch,
    check,
    edit,
)
from tests.support import forge

OUTDATED = "authority-outdated"
RELEASING = (*RELEASES, ("none = 1", "none = 0"))
PLANNED = (
    *DELEGATING,
    ("critical = 2", "critical = 1"),
    ("exclude = []", 'exclude = []\nplan_required_from = "high"'),
)


def _carol_is_removed(crew):
    """Main loses Carol after release/1 was cut. Returns the commit before that."""
    alice = crew.alice
    before = alice.head()
    alice.chg("signer", "remove", crew.carol.email)
    alice.land(crew.bob)
    alice.push("origin", "main", f"{before}:refs/heads/release/1")
    return before


@pytest.mark.slow
def test_a_removal_on_main_binds_old_and_new_release_branches(crew_with):
    crew = crew_with(RELEASING, _carol_is_removed)
    alice = crew.alice
    branch(alice, "release/9", crew.told)
    change = edit(crew.stranger(alice), HOSTILE)
    approve(alice, change, crew.carol)
    problem = assert_refused(alice, OUTDATED, onto="release/1")
    assert problem["code"] in alice.push(code=1).codes
    approve(alice, change, crew.bob)
    assert_lands(alice, "release/1")


def test_a_removed_person_has_no_delegation_on_a_release_branch(crew_with):
    crew = crew_with(RELEASING, _carol_is_removed)
    alice = crew.alice
    branch(alice, "hers", crew.told)
    edit(crew.carol.at(alice.path), "Be brief.\n", "AGENTS.md")
    assert_refused(alice, OUTDATED, onto="release/1")
    branch(alice, "ours", crew.told)
    edit(alice, "Be kind.\n", "AGENTS.md")
    check(alice, 0, "release/1")


@pytest.mark.slow
def test_a_removed_reviewer_cannot_bring_in_a_new_one_on_a_release_branch(crew_with):
    crew = crew_with(RELEASING, _carol_is_removed)
    alice = crew.alice
    puppet = crew.stranger(alice)
    branch(alice, "release/9", crew.told)
    puppet.chg("signer", "add", puppet.email, puppet.key_file(), "--reviewer")
    approve(alice, puppet.propose("--with-files"), crew.carol)
    approve(alice, edit(crew.carol.at(alice.path), HOSTILE), puppet)
    assert OUTDATED in alice.push(code=1).codes


@pytest.mark.slow
def test_what_a_reviewer_approved_before_leaving_can_still_be_released(crew_with):
    crew = crew_with(RELEASING)
    alice = crew.alice
    alice.push("origin", "HEAD:refs/heads/release/1")
    approve(alice, edit(alice, HOSTILE), crew.carol)
    approved = alice.head()
    alice.chg("signer", "remove", crew.carol.email)
    alice.land(crew.bob)
    alice.push()
    alice.push("origin", f"{approved}:refs/heads/release/2")
    check(alice, 0, "release/1")


def _edit_policy(old, new):
    return lambda crew: crew.alice.replace(POLICY, old, new)


def _give_carol_another_key(crew):
    crew.alice.chg("signer", "add", crew.carol.email, crew.stranger(crew.alice).key_file())


DISPOSSESSIONS = {
    "exclude the folder": _edit_policy("exclude = []", 'exclude = ["pay/"]'),
    "exclude the file by a wildcard": _edit_policy("exclude = []", 'exclude = ["p*/*.md"]'),
    "stop governing its name": _edit_policy('  "AGENTS.md",\n', ""),
    "add a second owner": _edit_policy('["carol@example.com"]', '["carol@example.com", "bob@example.com"]'),
    "give her another key": _give_carol_another_key,
}


@pytest.mark.slow
@pytest.mark.parametrize("way", DISPOSSESSIONS)
def test_an_owner_has_a_say_in_losing_their_paths(crew_with, way):
    crew = crew_with(OWNED)
    alice = crew.alice
    DISPOSSESSIONS[way](crew)
    change = alice.propose("--with-files")
    approve(alice, change, crew.bob)
    assert_fails_check(alice, "drift")
    approve(alice, change, crew.carol)
    check(alice, 0)


def test_an_owner_has_no_say_in_other_changes_of_the_policy(crew_with):
    crew = crew_with(OWNED)
    crew.alice.replace(POLICY, "govern = [", 'govern = ["/prompts/",')
    approve(crew.alice, crew.alice.propose("--with-files"), crew.bob)
    check(crew.alice, 0)


def _plan(clone, target):
    clone.chg("plan", "create", "--title", target, "--description", "A typo", "--modify", target)
    (plan,) = [line.split()[0] for line in clone.chg("plan", "list").out.splitlines() if "draft" in line]

    clone.chg("plan", "submit", plan)
    return plan


def _edit_under(crew, plan, path):
    crew.alice.append(path, HOSTILE)
    change = crew.alice.propose("--plan", plan, "--with-files")
    approve(crew.alice, change, crew.bob)
    return change


@pytest.mark.slow
def test_a_plan_counts_only_once_a_person_has_approved_it(crew_with):
    crew = crew_with(PLANNED)
    plan = _plan(crew.alice, "ship")
    _edit_under(crew, plan, ".claude/commands/ship.md")
    assert_refused(crew.alice, "drift")
    approve(crew.alice, plan, crew.bob)
    check(crew.alice, 0)


@pytest.mark.slow
def test_a_plan_covers_only_its_own_scope(crew_with):
    crew = crew_with(PLANNED)
    alice = crew.alice
    for target, verdict in (("ship", 1), ("CLAUDE.md", 0)):
        branch(alice, f"under-{target}")
        plan = _plan(alice, target)
        approve(alice, plan, crew.bob)
        _edit_under(crew, plan, "CLAUDE.md")
        check(alice, verdict)


@pytest.mark.slow
def test_a_change_that_lacks_a_plan_can_be_put_under_one(crew_with):
    crew = crew_with(PLANNED)
    alice = crew.alice
    edit(alice, HOSTILE)
    plan = _plan(alice, "CLAUDE.md")
    approve(alice, plan, crew.bob)
    approve(alice, alice.propose("--plan", plan, "CLAUDE.md"), crew.bob)
    check(alice, 0)


@pytest.mark.slow
def test_a_plan_that_was_rejected_on_another_branch_covers_nothing(crew_with):
    crew = crew_with(PLANNED)
    alice = crew.alice
    plan = _plan(alice, "ship")
    approve(alice, plan, crew.bob)
    _edit_under(crew, plan, ".claude/commands/ship.md")
    check(alice, 0)
    branch(alice, "opposed", "HEAD")
    crew.carol.at(alice.path).chg("reject", plan, "-m", "no")
    alice.push()
    alice.git("switch", "-q", "main")
    assert_refused(alice, "standing-rejection")


def test_understating_the_risk_does_not_do_away_with_the_plan(crew_with):
    crew = crew_with(PLANNED)
    alice = crew.alice
    alice.append("CLAUDE.md", HOSTILE)
    change = forge.doctored_proposal(alice, risk_level="medium", risk_flags=[])["change_id"]
    alice.commit()
    approve(alice, change, crew.bob)
    assert_refused(alice, "risk-understated")


def test_a_planted_ledger_does_not_become_the_servers_anchor(crew):
    alice = crew.alice
    eve = crew.world.repo("eve")
    eve.chg("init", "--no-hooks")
    eve.push(crew.server.path, "HEAD:refs/heads/aaa", code=None)
    crew.overwrite(eve, "HEAD:refs/heads/aaa")
    alice.replace(POLICY, 'protected = ["main"]', 'protected = ["trunk"]')
    alice.land(crew.bob)
    alice.push("origin", "main")
    alice.push("origin", "main:trunk")
    crew.server.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    alice.append("CLAUDE.md", HOSTILE)
    alice.commit()
    assert_refused(alice, "drift", onto="trunk")
    crew.server.git("symbolic-ref", "HEAD", "refs/heads/aaa")
    assert "drift" in alice.push("origin", "HEAD:trunk", code=1).codes
    approve(alice, alice.propose(), crew.bob)
    check(alice, 0, "trunk")


def test_a_name_that_a_tag_shares_with_a_branch_is_refused(crew):
    alice = crew.alice
    honest = alice.head()
    branch(alice, "one")
    alice.append("CLAUDE.md", HOSTILE)
    alice.commit()
    for name in ("main", "origin/main"):
        alice.git("tag", name)
    alice.git("tag", "one", honest)
    for command in (
        ("check", "main", "HEAD"),
        ("check", "origin/main", "HEAD"),
        ("check", "origin/main~0", "HEAD"),
        ("check", "refs/heads/main", "one"),
        ("verify", "one"),
        ("report", "--rev", "one"),
        ("scan", "--range", "main..HEAD"),
    ):
        assert alice.chg(*command, code=2).codes == {"ambiguous-revision"}, command
    assert "drift" in alice.chg("check", "refs/remotes/origin/main", "refs/heads/one", code=1).codes
    alice.chg("verify", "refs/heads/main")


def test_a_branch_cannot_stand_in_for_a_remote_one(crew):
    alice = crew.alice
    alice.append("CLAUDE.md", HOSTILE)
    alice.git("branch", "origin/main", alice.commit())
    assert alice.chg("check", "origin/main", "HEAD", code=2).codes == {"ambiguous-revision"}


def test_a_file_is_not_shown_at_an_ambiguous_name(solo):
    solo.chg("show", "CLAUDE.md", "--at", "main")
    solo.git("tag", "main")
    assert solo.chg("show", "CLAUDE.md", "--at", "main", code=2).codes == {"ambiguous-revision"}
