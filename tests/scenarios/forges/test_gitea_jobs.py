"""Our workflows on a real Gitea: which event starts which copy, with which secrets, and what comes of it."""

import re
import time

import pytest

from gitledger.forges.jobs import job_files, steps_left
from tests.scenarios.forges.project import Project
from tests.support.actions import GiteaRunner, Recorder
from tests.support.gitea import PASSWORD, eventually, gitea_server
from tests.support.tools import OFFLINE_PIP, copy_package
from tests.support.world import World

SOURCE = "git+https://forge.example/tools/git-chg@" + "5" * 40
WITNESS = ".gitea/witness/git-chg.yml"
INSTALLED = {"install": {"program": "git-chg"}}


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with gitea_server(World(tmp_path_factory.mktemp("actions")).folder("gitea"), actions=True) as server:
        yield server


def publish(world, repository, files):
    clone = world.repo(repository.owner, files)
    clone.push(repository.url_for(repository.owner), "main")
    eventually(lambda: not repository.get()["empty"])
    return clone


def synced(recorder):
    return [int(call["arguments"][2]) for call in recorder.calls()]


@pytest.mark.slow
def test_one_command_gives_a_forks_pull_request_a_comment_with_no_secret(gitea, world):
    """The job installs git chg from a URL on the same forge."""
    tool, code = gitea.new_repository("tools"), world.repo("tools")
    copy_package(code.path)
    source = f"git+{tool.url}@{code.commit()}"
    code.push(tool.url_for("tools"), "main")
    project = Project(world, gitea)
    project.alice.chg("forge", "init", "--source", source, env={"CHG_FORGE_TOKEN": ""})
    project.alice.commit()
    project.alice.push()
    runner = GiteaRunner(project.forge, world.folder("runner"), env=OFFLINE_PIP)

    def both_workflows():
        for _ in range(2):
            runner.run(runner.take()).expecting(0)

    pull = project.open("erin", forge=project.forge.fork("erin"))
    both_workflows()
    assert ("CLAUDE.md" in pull.comment, pull.status) == (True, "success")
    runner.done, runner.env = INSTALLED, None
    pull.clone.write("AGENTS.md", "Ask when unsure.\n")
    pull.push()
    both_workflows()
    assert ("AGENTS.md" in pull.comment, pull.status) == (True, "success")


@pytest.mark.slow
def test_every_event_of_a_fork_reaches_the_default_branchs_job(gitea, world):
    repository = gitea.new_repository("alice", ["bob"])
    clone = publish(world, repository, job_files("gitea", SOURCE, witnessed=False))
    recorder = Recorder(world.folder("runner"))
    runner = GiteaRunner(repository, world.folder("runner"), recorder.installed)

    def wakes_the_job(event):
        bell = runner.take()
        assert bell.event == event
        runner.run(bell).expecting(0)
        task = runner.take()
        assert (task.event, task.workflow["name"]) == ("workflow_run", "git chg")
        runner.run(task).expecting(0)
        assert synced(recorder) == [number]

    clone.git("branch", "other")
    clone.git("switch", "-qc", "topic")
    clone.replace(".gitea/workflows/git-chg.yml", 'sync_pull "$ASKED"', "true")
    clone.commit()
    # Pushed before the fork is made, or Gitea may take note of the push after the opening and ring twice.
    clone.push(repository.url_for("alice"), "other", "topic")
    fork = repository.fork("dave")
    number = repository.open_pull("dave", "dave:topic")
    wakes_the_job("pull_request_target")
    clone.commit()
    clone.push(fork.url_for("dave"), "topic")
    wakes_the_job("pull_request_target")
    for verdict in ("REQUEST_CHANGES", "APPROVED"):
        repository.review("bob", number, verdict)
        wakes_the_job("pull_request_review")
    for edit in ({"base": "other"}, {"state": "closed"}, {"state": "open"}):
        repository.edit_pull(number, **edit)
        wakes_the_job("pull_request_target")
    repository.merge("bob", number)
    wakes_the_job("pull_request_target")

    dispatch = "actions/workflows/git-chg.yml/dispatches"
    for asked, code, numbers in ((str(number), 0, [number]), ("1 --help", 2, [])):
        repository.call("bob", "POST", dispatch, ref="main", inputs={"number": asked})
        runner.run(runner.take()).expecting(code)
        assert synced(recorder) == numbers


def set_up_witness(world, repository, workflow, steps, key):
    """Follows the printed steps, and takes from them whatever they spell out."""
    gitea, text = repository.server, "\n".join(steps).replace("BOT", "bot")
    given = dict(re.findall(r"^  ([\w ]+): (.*)", text, re.MULTILINE))
    repository.add_writer("bot")
    scopes = {"name": repository.name, "scopes": ["write:repository", "write:issue", "read:user"]}
    token = gitea.client.post("users/bot/tokens", json=scopes, auth=("bot", PASSWORD)).json()["sha1"]
    name = re.search(r"private repository bot/([\w-]+)", text)[1]
    gitea.call("bot", "POST", "user/repos", name=name, private=True, default_branch="main")
    own = type(repository)(gitea, "bot", name)
    publish(world, own, {".gitea/workflows/git-chg.yml": workflow})
    own.call("bot", "POST", "actions/variables/CHG_REPOSITORY", value=given["variable CHG_REPOSITORY"])
    own.call("bot", "PUT", "actions/secrets/CHG_FORGE_TOKEN", data=token)
    own.call("bot", "PUT", "actions/secrets/CHG_WITNESS_KEY", data=key)
    assert given["POST Content Type"] == "application/x-www-form-urlencoded"
    hook = {
        "config": {"url": given["Target URL"], "content_type": "form"},
        "events": ["pull_request_only", "pull_request_review", "pull_request_sync"],
        "authorization_header": given["Authorization Header"].replace("THE_TOKEN", token),
    }
    repository.call(repository.owner, "POST", "hooks", type="gitea", active=True, **hook)
    return own


def run_by_hand(own, **inputs):
    """With no input, this is what the schedule does."""
    own.call("bot", "POST", "actions/workflows/git-chg.yml/dispatches", ref="main", inputs=inputs)


@pytest.mark.slow
def test_after_the_printed_steps_the_review_button_alone_lands_a_change(gitea, world):
    project = Project(world, gitea)
    alice, forge = project.alice, project.forge
    options = ("--reviewer", "bob", "--key-out", project.key, "--source", SOURCE, "--json")
    done = alice.chg("forge", "init", *options).json
    alice.approve(done["change_id"])
    alice.chg("apply", done["change_id"])
    alice.push()
    fork = forge.fork("erin")
    own = set_up_witness(world, forge, alice.read(WITNESS), done["steps"], project.key.read_text())
    project.protect(push_whitelist_usernames=["bot"], required_approvals=1)
    runner = GiteaRunner(own, world.folder("runner"), INSTALLED)

    def status_after_the_jobs():
        task = runner.take()
        while task:
            runner.run(task).expecting(0)
            task = runner.waiting()
        return pull.status

    pull = project.open("erin", forge=fork)
    assert status_after_the_jobs() == "pending"
    review = pull.review("bob")
    assert status_after_the_jobs() == "success"
    forge.dismiss(pull.number, review)
    run_by_hand(own)
    assert status_after_the_jobs() == "pending"
    pull.review("bob")
    assert status_after_the_jobs() == "success"
    pull.merge(who="dave")
    assert status_after_the_jobs() == "success"
    assert "Merged as approved" in pull.comment
    assert "kind" in project.audited()[0].read("CLAUDE.md")


@pytest.mark.slow
def test_the_witness_takes_up_what_changed_since_its_last_good_run(gitea, world):
    repository = gitea.new_repository("alice", ["bob"])
    clone = publish(world, repository, {"CLAUDE.md": "Be brief.\n"})
    for name in ("one", "two"):
        clone.git("switch", "-qc", name, "main")
        clone.write(name, "text\n")
        clone.commit("[skip ci]")
    clone.push(repository.url_for("bob"), "one", "two")
    first, second = (repository.open_pull("bob", name) for name in ("one", "two"))
    steps = steps_left("gitea", "main", repository.get()["html_url"], "witness.key", SOURCE)
    # With no margin, a run takes up exactly what changed since the second in which the last good one began.
    workflow = job_files("gitea", SOURCE, witnessed=True)[WITNESS].replace(b"seconds=10", b"seconds=0")
    own = set_up_witness(world, repository, workflow, steps, "the key")
    recorder = Recorder(world.folder("runner"))
    runner = GiteaRunner(own, world.folder("runner"), recorder.installed)

    def next_run(code=0):
        runner.env = {"RECORDER_EXIT": str(code)}
        runner.run(runner.take()).expecting(code)
        return synced(recorder)

    def as_scheduled(**inputs):
        run_by_hand(own, **inputs)
        return next_run()

    assert set(as_scheduled()) == {first, second}
    eventually(lambda: as_scheduled() == [])
    assert as_scheduled(number=str(second)) == [second]
    clone.commit("[skip ci]")
    clone.push(repository.url_for("bob"), "two")
    assert next_run() == [second]
    eventually(lambda: as_scheduled() == [])
    repository.edit_pull(first, state="closed")
    time.sleep(1)  # So that the run which fails begins in a later second.
    assert next_run(code=2) == [first]
    assert as_scheduled() == [first]


def test_the_witness_refuses_to_run_in_the_repository_that_it_watches(gitea, world):
    repository = gitea.new_repository("alice")
    workflow = job_files("gitea", SOURCE, witnessed=True)[WITNESS]
    publish(world, repository, {".gitea/workflows/git-chg.yml": workflow})
    repository.call("alice", "POST", "actions/variables/CHG_REPOSITORY", value=f"Alice/{repository.name}")
    repository.call("alice", "PUT", "actions/secrets/CHG_FORGE_TOKEN", data="unused")
    repository.call("alice", "POST", "actions/workflows/git-chg.yml/dispatches", ref="main")
    runner = GiteaRunner(repository, world.folder("runner"))
    assert "a repository of its own" in runner.run(runner.take()).expecting(2).err
