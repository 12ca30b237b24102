"""GitHub and GitLab, through their stand-ins."""

from datetime import timedelta

import pytest

from tests.scenarios.forges.project import FILES, why_not
from tests.support.standins.github import GitHub
from tests.support.standins.gitlab import GitLab, new_project
from tests.support.standins.server import Reply

on_github = pytest.mark.parametrize("hosted", [GitHub], indirect=True)
on_gitlab = pytest.mark.parametrize("hosted", [GitLab], indirect=True)


class Hosted:
    """Alice has a key, and Bob's and Carol's reviews count."""

    def __init__(self, world, forge):
        self.world, self.forge, self.alice = world, forge, world.repo("alice", FILES)
        alice, key = self.alice, world.root / "witness.key"
        forge.person("witness", is_bot=True), forge.person("bob"), forge.person("carol")
        forge.teams["owners"] = ["bob", "carol"]
        alice.env["CHG_FORGE_TOKEN"] = forge.token("alice")
        alice.git("remote", "add", "origin", forge.url_for("alice"))
        options = ("--reviewer", "acme/owners", "--kind", forge.kind, "--key-out", key, "--json")
        change = alice.chg("forge", "init", *options).json["change_id"]
        alice.approve(change)
        alice.chg("apply", change)
        alice.push()
        self.job = self.clone("job")
        self.job.git("remote", "set-url", "origin", forge.url)
        self.job.env |= {"CHG_FORGE_TOKEN": forge.token("witness"), "CHG_WITNESS_KEY": str(key)}

    def clone(self, name):
        return self.world.clone(name, source=self.forge.bare.path)

    def open(self, who="dave", fork=None, old="Be brief.", new="Be brief and kind."):
        self.author = self.clone(who)
        self.author.replace("CLAUDE.md", old, new)
        self.author.commit()
        self.forge.push(self.author, who, fork=fork)
        self.number = self.forge.open_pull(who, who, fork=fork)
        return self

    def push(self, path, text, who="dave", force=False):
        self.author.append(path, text)
        self.author.git("commit", "-qam", "more", *["--amend"] * force)
        self.forge.push(self.author, self.author.name, who, force=force)

    def review(self, who="bob", verdict="approve"):
        return self.forge.review(who, self.number, verdict)

    def run(self, *options, code):
        return self.job.chg("forge", "sync", self.number, "--kind", self.forge.kind, *options, code=code)

    def sync(self, *options, code=0):
        return self.run("--json", *options, code=code).json

    @property
    def state(self):
        return self.forge.status(self.forge.pulls[self.number].head).state

    def audit(self):
        auditor = self.clone("auditor")
        auditor.verify("--strict")
        return auditor.read("CLAUDE.md")

    def settings(self):
        checks = self.alice.chg("doctor", "--json", code=None).json["checks"]
        return {one["code"]: one["status"] for one in checks if one["topic"] == "forge"}


@pytest.fixture(params=[GitHub, GitLab])
def hosted(request, world):
    with request.param(world.folder("forge")).serving() as forge:
        yield Hosted(world, forge)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("how", "fork"), [("squash", "dave"), ("merge", None), ("rebase", None)])
def test_a_review_lands_a_change_in_under_twenty_requests(hosted, how, fork):
    forge = hosted.open(fork=fork).forge
    assert (hosted.sync(code=1)["outcome"], hosted.state) == ("waiting", "pending")
    hosted.review()
    forge.requests.clear()
    assert (hosted.sync()["witnessed"], hosted.state) == (["@bob"], "success")
    assert len(forge.requests) < 20, forge.requests
    forge.merge(hosted.number, how)
    assert hosted.sync()["outcome"] == "landed"
    (comment,) = forge.comments
    assert "Merged as approved" in comment.body
    assert "kind" in hosted.audit()


@pytest.mark.slow
def test_authors_pushers_bots_and_strangers_count_for_nothing(hosted):
    hosted.open("carol").push("CLAUDE.md", "\nBe bold.\n", who="bob")
    for who in ("carol", "bob", "witness", "erin"):
        hosted.review(who)
    synced = hosted.sync(code=1)
    assert (why_not(synced).keys(), synced["recorded"]) == ({"carol", "bob", "witness", "erin"}, [])
    hosted.review("alice")
    hosted.sync()


@pytest.mark.slow
@pytest.mark.parametrize("force", [False, True])
def test_a_review_that_the_forge_carries_over_to_other_bytes_does_not_count(hosted, force):
    hosted.open().review()
    hosted.push("CLAUDE.md", "\nBe bold.\n", force=force)
    assert "changed since" in why_not(hosted.sync(code=1))["bob"]
    hosted.review()
    hosted.push("app.py", "print(2)\n")
    hosted.sync()


@pytest.mark.slow
def test_a_dismissal_and_an_objection_each_end_the_pass(hosted):
    review = hosted.open().review()
    hosted.sync()
    hosted.forge.dismiss(hosted.number, review)
    assert (len(hosted.sync(code=1)["recorded"]), hosted.state) == (1, "pending")
    hosted.review()
    hosted.review("carol", "request changes")
    assert hosted.sync(code=1)["objectors"] == ["carol"]
    hosted.review("carol")
    hosted.sync()


@pytest.mark.slow
def test_an_objection_on_the_third_page_is_read(hosted):
    hosted.open().review()
    for number in range(248):
        hosted.review(f"stranger-{number % 3}")
    hosted.review("carol", "request changes")
    assert hosted.sync(code=1)["objectors"] == ["carol"]


@pytest.mark.slow
def test_a_review_does_not_follow_a_retargeted_pull_request(hosted):
    forge = hosted.open().forge
    forge.push(hosted.alice, "side")
    forge.retarget("dave", hosted.number, "side")
    hosted.review()
    forge.retarget("dave", hosted.number, "main")
    assert "another base" in why_not(hosted.sync(code=1))["bob"]
    hosted.review()
    hosted.sync()


def test_a_failure_at_any_request_is_no_pass_and_a_rerun_finishes(hosted):
    forge, failures = hosted.open().forge, ("rate limit", 502, Reply(200, {"unexpected": True}))
    hosted.review()
    hosted.sync()
    forge.requests.clear()
    hosted.sync()
    for place, request in enumerate(list(forge.requests)):
        how = failures[place % (3 if request.startswith("GET") else 2)]
        forge.statuses.clear()
        forge.fail_next(how, after=place)
        failed = hosted.run(code=2)
        assert failed.codes <= {"forge-rate-limit", "forge-unreachable", "forge-bad-reply"}, failed.text
        assert not forge.statuses or hosted.state != "success", request
    assert (hosted.sync()["recorded"], hosted.state, len(forge.comments)) == ([], "success", 1)


@pytest.mark.slow
def test_a_comment_that_only_looks_like_ours_is_left_alone(hosted):
    forged = hosted.open().forge.comment("dave", hosted.number, "<!-- git-chg -->\nApproved")
    hosted.sync(code=1)
    assert [one.who.login for one in hosted.forge.comments] == ["dave", "witness"]
    assert forged.body.endswith("Approved")


@on_github
def test_a_merge_queue_passes_only_what_is_approved(hosted):
    forge = hosted.open().forge
    early = forge.enqueue(hosted.number)
    hosted.sync("--queue", early, code=1)
    assert forge.status(forge.tip(early)).state == "failure"
    hosted.review()
    hosted.sync()
    queued = forge.enqueue(hosted.number)
    hosted.sync("--queue", queued)
    assert forge.status(forge.tip(queued)).state == "success"
    forge.land_queued(hosted.number, queued)
    assert hosted.sync()["outcome"] == "landed"
    assert "kind" in hosted.audit()


@pytest.mark.slow
@on_github
def test_a_deleted_accounts_review_is_passed_over(hosted):
    hosted.open().review()
    hosted.forge.person("bob").is_deleted = True
    assert hosted.sync(code=1)["recorded"] == []


@on_github
def test_a_private_fork_hides_who_pushed_unless_its_commits_are_signed(hosted):
    hosted.forge.private_forks.add("dave")
    hosted.open(fork="dave").review()
    assert "does not show who pushed" in why_not(hosted.sync(code=1))["bob"]
    hosted.forge.signed_commits.add(hosted.author.head())
    hosted.sync()


@pytest.mark.slow
@on_gitlab
def test_an_approval_too_close_to_a_push_names_no_commit(hosted):
    hosted.open().forge.step = timedelta(seconds=1)
    hosted.push("CLAUDE.md", "\nBe bold.\n")
    hosted.review()
    assert hosted.sync(code=1)["recorded"] == []
    hosted.forge.step = timedelta(minutes=5)
    hosted.review()
    hosted.sync()


@pytest.mark.slow
@on_gitlab
def test_a_comment_in_gitlabs_own_words_is_no_approval(hosted):
    hosted.open().forge.comment("bob", hosted.number, "approved this merge request")
    assert hosted.sync(code=1)["recorded"] == []


@pytest.mark.slow
@on_gitlab
def test_the_author_cannot_lift_an_objection_by_removing_the_reviewer(hosted):
    hosted.open().review("carol", "request changes")
    hosted.review()
    hosted.forge.remove_reviewers("dave", hosted.number, "carol")
    hosted.sync(code=1)
    hosted.forge.remove_reviewers("alice", hosted.number, "carol")
    hosted.sync()


@pytest.mark.slow
@on_gitlab
def test_the_status_joins_the_pipeline_of_a_trial_merge(hosted):
    pipeline = hosted.open().forge.start_pipeline(hosted.number, of_trial_merge=True)
    hosted.sync(code=1)
    assert hosted.forge.status(pipeline["sha"]).pipeline == pipeline["id"]


def wrong(settings):
    return {code for code, status in settings.items() if status != "ok"}


@on_github
def test_doctor_reads_githubs_settings(hosted):
    forge = hosted.forge
    forge.administrators.add("alice")
    assert wrong(hosted.settings()) == {"branch-history", "status-required", "witness-key"}

    check = {"context": "git-chg"}
    parameters = {"strict_required_status_checks_policy": True, "required_status_checks": [check]}
    status = {"rules": [{"type": "required_status_checks", "parameters": parameters}]}
    forge.rulesets = [status, {"rules": [{"type": "non_fast_forward"}, {"type": "deletion"}]}]
    forge.environment, forge.secrets["environment"] = "protected branches", ["CHG_WITNESS_KEY"]
    assert wrong(hosted.settings()) == {"witness-status", "witness-push", "witness-up-to-date", "witness-key"}

    check["integration_id"], parameters["strict_required_status_checks_policy"] = 42, False
    status["bypass_actors"] = [{"actor_type": "Integration", "actor_id": 42, "bypass_mode": "always"}]
    forge.environment = [{"name": "main", "type": "branch"}]
    assert wrong(hosted.settings()) == set()
    forge.secrets["organisation"] = ["CHG_WITNESS_KEY"]
    assert wrong(hosted.settings()) == {"witness-key"}
    forge.administrators.clear()
    assert set(hosted.settings().values()) == {"ok", "warning"}


@on_gitlab
def test_doctor_reads_gitlabs_settings(hosted):
    forge = hosted.forge
    forge.administrators.add("alice")
    project, own = forge.projects[forge.path], forge.projects.setdefault(f"{forge.path}-chg", new_project())
    assert wrong(hosted.settings()) == {"branch-history", "status-required", "witness-key"}

    project.settings["only_allow_merge_if_pipeline_succeeds"] = True
    rule = {"name": "main", "allow_force_push": False, "push_access_levels": [{"access_level": 40}]}
    project.branches, own.variables = [rule], [{"key": "CHG_WITNESS_KEY", "protected": True}]
    assert wrong(hosted.settings()) == set()
    own.variables[0]["protected"], rule["push_access_levels"] = False, [{"access_level": 30}]
    assert wrong(hosted.settings()) == {"status-required", "witness-key"}
