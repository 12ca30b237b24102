"""From a pull request on a real Gitea to a ledger that verifies offline."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scenarios.forges.project import why_not
from tests.support.world import codes


def in_three_commits(clone):
    clone.replace("CLAUDE.md", "Be brief.", "Be very brief.")
    clone.commit("one")
    clone.write("app.py", "print(2)\n")
    clone.commit("two")
    clone.replace("CLAUDE.md", "Be very brief.", "Be brief and kind.")
    clone.write("AGENTS.md", "Ask when unsure.\n")
    clone.commit("three")


def test_people_with_nothing_but_git_and_the_review_button_land_a_change(project):
    pull, before = project.open(title="Be kind", body="People asked for it."), project.tip()
    waiting = pull.sync(code=1)
    assert (waiting["outcome"], pull.status, project.tip()) == ("waiting", "pending", before)
    assert "Waiting for review" in pull.comment
    assert not project.forge.try_merge("dave", pull.number).is_success

    review = pull.review("bob")
    approved = pull.sync()
    assert (approved["witnessed"], len(approved["recorded"]), pull.status) == (["@bob"], 2, "success")
    assert "review witnessed by the CI key" in pull.comment
    tip = project.tip()
    assert (pull.sync()["recorded"], project.tip()) == ([], tip)
    assert project.tip(pull.branch) == pull.clone.head()
    written = project.job.git("diff", "--name-only", before, tip).out.split()
    assert all(path.startswith(("ledger/entries/", "ledger/blobs/")) for path in written)

    pull.merge(who="dave")
    assert pull.sync()["outcome"] == "landed"
    auditor, _ = project.audited()
    shown = auditor.show(approved["change_ids"][0])
    assert (shown["status"], shown["proposal"]["rationale"]) == (
        "approved",
        "Be kind\n\nPeople asked for it.",
    )
    assert shown["proposal"]["proposer"].startswith("@dave#")
    (decision,) = shown["decisions"]
    seen = {name: decision["witnessed"][name] for name in ("account", "pull", "review", "commit")}
    bob = project.gitea.call("bob", "GET", "user")["id"]
    assert seen == {"account": bob, "pull": pull.number, "review": str(review), "commit": pull.clone.head()}


@pytest.mark.slow
@pytest.mark.parametrize("how", ["squash", "merge", "rebase", "rebase-merge"])
def test_several_commits_land_by_each_button(project, how):
    pull = project.open(edit=in_three_commits).approved()
    pull.merge(how)
    assert pull.sync()["outcome"] == "landed"
    auditor, report = project.audited()
    assert ("kind" in auditor.read("CLAUDE.md"), report["warnings"]) == (True, [])


@pytest.mark.slow
def test_a_fork_lands(project):
    pull = project.open("erin", forge=project.forge.fork("erin")).approved()
    pull.merge()
    project.audited()


@pytest.mark.slow
def test_a_pull_request_of_other_files_passes_without_a_word(project):
    pull, before = project.open(edit=lambda clone: clone.write("app.py", "print(2)\n")), project.tip()
    pull.review("bob")
    assert (pull.sync()["outcome"], pull.status) == ("untouched", "success")
    assert (project.forge.comments(pull.number), project.tip()) == ([], before)


@pytest.mark.slow
def test_two_pull_requests_in_one_file_both_land_on_their_first_reviews(project):
    first, second = project.open().approved(), project.open(edit=("Keep files small.", "Keep files tiny."))
    second.approved("carol")
    first.merge()
    first.sync()
    second.merge()
    assert second.sync()["outcome"] == "landed"
    assert {"kind.", "tiny."} < set(project.audited()[0].read("CLAUDE.md").split())


@pytest.mark.slow
def test_a_second_merge_that_outran_the_sync_is_recorded_afterwards(project):
    first, second = project.open().approved(), project.open(edit=("Keep files small.", "Keep files tiny."))
    second.approved("carol")
    first.merge()
    second.merge()
    assert (second.sync()["outcome"], first.sync()["outcome"]) == ("landed", "landed")
    assert project.clone("auditor", project.forge.url).verify()["ok"]


def test_syncs_at_once_record_each_review_once(project):
    pulls = [project.open(), project.open(edit=lambda clone: clone.write("AGENTS.md", "Ask.\n"))]
    for pull in pulls:
        pull.review("bob")
    jobs = [(project.clone("job", project.forge.url), pull) for pull in (*pulls, pulls[0])]

    def sync(job, pull):
        return job.run("git-chg", "forge", "sync", pull.number, "--json", env=project.job.env).json

    with ThreadPoolExecutor() as pool:
        synced = list(pool.map(sync, *zip(*jobs, strict=True)))
    assert sum(len(one["recorded"]) for one in synced) == 4
    for pull in pulls:
        assert "Approved" in pull.comment
        pull.merge()
    project.audited()


@pytest.mark.slow
def test_the_revert_of_a_landed_change_is_a_change_that_names_it(project):
    pull = project.open().approved()
    pull.merge()
    (landed,) = pull.sync()["change_ids"]
    revert = project.open(edit=lambda clone: clone.git("revert", "--no-edit", project.tip()))
    revert.sync(code=1)
    revert.approved("carol").merge()
    (undoing,) = revert.sync()["change_ids"]
    auditor, _ = project.audited()
    assert auditor.show(undoing)["proposal"]["reverts"] == auditor.show(landed)["proposal"]["entry_hash"]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["squash", "rebase"])
def test_a_merge_that_went_ahead_is_recorded_as_it_stood_then(bare_project, how):
    project = bare_project.with_witness()
    pull = project.open(edit=in_three_commits)
    pull.review("bob")
    pull.merge(how)
    assert "drift" in codes(project.audited(code=1)[1]["problems"])
    assert pull.sync()["outcome"] == "landed"
    assert pull.sync()["recorded"] == []
    assert codes(project.audited()[1]["notes"]) == {"review-runs"}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("event", ["dismissal", "objection", "dismissal beside another approval"])
def test_what_ended_an_approval_just_before_the_merge_is_recorded_and_reported(project, event):
    pull, is_fine = project.open(), "beside" in event
    review = pull.review("bob")
    (change,) = pull.sync()["change_ids"]
    if event != "dismissal":
        pull.review("carol", "APPROVED" if is_fine else "REQUEST_CHANGES")
    if event != "objection":
        project.forge.dismiss(pull.number, review)
    pull.merge()
    assert pull.sync(code=int(not is_fine))["recorded"]
    assert pull.sync(code=int(not is_fine))["recorded"] == []
    auditor, report = project.audited(code=int(not is_fine))
    assert codes(report["warnings"]) == (set() if is_fine else {"review-outrun"})
    assert ("not yet on the ledger" in auditor.chg("show", change).out) != is_fine


@pytest.mark.slow
def test_a_pass_ends_when_its_approver_is_removed(project):
    def remove_bob(alice):
        alice.chg("signer", "remove", "@bob")
        assert "approved by" in alice.chg("approve", alice.propose(), "-m", "fine").out

    pull, removal = project.open().approved(), project.open("alice", remove_bob)
    removal.sync(env={"CHG_WITNESS_KEY": ""})
    removal.merge()
    removal.sync()
    assert pull.status == "pending"


def test_a_merge_with_no_review_stays_unapproved(bare_project):
    project = bare_project.with_witness()
    pull = project.open()
    pull.merge()
    pull.forge.server.request(
        "bob", "POST", f"{pull.forge.path}/pulls/{pull.number}/reviews", event="APPROVED"
    )
    synced = pull.sync(code=1)
    assert (synced["outcome"], synced["recorded"]) == ("merged-unapproved", [])
    assert "drift" in codes(project.audited(code=1)[1]["problems"])

    revert = project.open(edit=lambda clone: clone.git("revert", "--no-edit", project.tip()))
    revert.sync()
    assert "needs no review" in revert.comment

    review = project.open("dave", lambda clone: clone.propose())  # His key is not registered.
    review.sync(code=1)
    review.approved().merge()
    assert review.sync()["outcome"] == "landed"
    project.audited()


@pytest.mark.slow
def test_the_comment_keeps_its_flags_after_the_merge(project):
    skill = ".claude/skills/notes/SKILL.md"
    pull = project.open(edit=lambda clone: clone.append(skill, "\n```sh\ngh pr merge 1\n```\n")).approved()
    before = pull.sync()["risk_flags"]
    pull.merge()
    assert any(flag["category"] == "capability" for flag in before)
    assert pull.sync()["risk_flags"] == before


@pytest.mark.slow
def test_closing_ends_the_approval_and_reopening_brings_it_back(project):
    pull = project.open().approved()
    (first,) = pull.sync()["change_ids"]
    pull.edit(state="closed")
    assert len(pull.sync(code=1)["recorded"]) == 2
    assert pull.sync(code=1)["recorded"] == []
    assert project.audited()[0].show(first)["status"] == "withdrawn"
    same_bytes = project.open()
    same_bytes.sync(code=1)

    pull.edit(state="open")
    assert pull.sync()["change_ids"] != [first]
    pull.merge()
    project.audited()


@pytest.mark.slow
def test_closing_what_nobody_reviewed_records_nothing(project):
    pull, before = project.open(), project.tip()
    pull.edit(state="closed")
    assert (pull.sync(code=1)["outcome"], project.tip()) == ("closed", before)


@pytest.mark.slow
def test_a_review_for_another_base_does_not_follow_the_pull_request(project):
    side = project.clone("dave")
    side.push("origin", "HEAD:refs/heads/side")
    pull = project.open(base="side")
    pull.review("bob")
    assert pull.sync()["outcome"] == "advice"
    assert "git-chg" not in project.forge.statuses(pull.clone.head())
    pull.edit(base="main")
    assert "another base" in why_not(pull.sync(code=1))["bob"]
    pull.approved()

    pull.edit(base="side")
    assert len(pull.sync()["recorded"]) == 2
    project.open().sync(code=1)


@pytest.mark.slow
def test_a_delegated_level_lands_for_a_known_account_only(bare_project):
    project = bare_project.with_witness(policy={"none = 1": "none = 0"}).protect()
    assert project.open("dave").sync(code=1)["recorded"] == []
    pull = project.open("bob")
    assert len(pull.sync()["recorded"]) == 1
    pull.merge()
    project.audited()
