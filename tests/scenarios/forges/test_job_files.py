"""The jobs that `forge init` writes: linted, and their scripts run as a runner would."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from gitledger.errors import BadInput
from gitledger.forges.jobs import job_files, own_source, steps_left
from tests.support.actions import Recorder, expand, run_job
from tests.support.tools import need

COMMIT = "5" * 40
SOURCE = f"git+https://forge.example/tools/git-chg@{COMMIT}"
QUEUE = f"gh-readonly-queue/release/2/pr-7-{COMMIT}"
KINDS = ("github", "gitea", "gitlab")
NO_NUMBERS = ("", "0", "07", "7 8", "7\n8", "--help", "Fix the prompt", "7; touch ran", "$(touch ran)")


def document(kind, name="git-chg.yml", witnessed=True, source=SOURCE):
    files = job_files(kind, source, witnessed)
    [content] = (content for path, content in files.items() if Path(path).name == name)
    return yaml.safe_load(content)


def test_the_workflows_pass_actionlint_and_zizmor(world):
    folder, paths = world.folder("lint"), []
    for kind in ("github", "gitea"):
        for witnessed in (False, True):
            for path, content in job_files(kind, SOURCE, witnessed).items():
                paths.append(f"{kind}-{witnessed}/.github/workflows/{Path(path).name}")
                folder.write(paths[-1], content)
    folder.run(need("actionlint"), "-shellcheck", need("shellcheck"), *paths)
    zizmor = (need("zizmor"), "--offline", "--strict-collection", "--format=plain")
    folder.run(*zizmor, *paths)
    folder.replace(paths[1], '"$ASKED"', "${{ github.event.workflow_run.display_title }}")
    assert "template-injection" in folder.run(*zizmor, paths[1], code=None).out


def test_the_gitlab_job_fits_its_schema_and_passes_shellcheck(world):
    folder, check = world.folder("lint"), (need("check-jsonschema"), "--builtin-schema=vendor.gitlab-ci")
    for witnessed in (False, True):
        folder.write(f"{witnessed}.yml", job_files("gitlab", SOURCE, witnessed)[".gitlab/git-chg.yml"])
        script = "\n".join(document("gitlab", witnessed=witnessed)["git-chg-sync"]["script"])
        folder.run(need("shellcheck"), "--shell=bash", "--exclude=SC2164", "-", stdin=script)
    folder.run(*check, "False.yml", "True.yml")
    folder.replace("True.yml", "resource_group", "resource_groups")
    folder.run(*check, "True.yml", code=1)


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_second_step_needs_the_witness_key(kind):
    for witnessed in (False, True):
        assert (b"CHG_WITNESS_KEY" in b"".join(job_files(kind, SOURCE, witnessed).values())) == witnessed


@pytest.fixture
def machine(world):
    world.repo().git("clone", "-q", "--bare", ".", "../team/agents.git")
    return world.folder("runner")


@pytest.fixture
def recorder(machine):
    return Recorder(machine)


def on_github(
    machine, done, title="", witnessed=True, source=SOURCE, env=None, cause="pull_request", **contexts
):
    github = {
        "server_url": f"file://{machine.world.root}",
        "api_url": "https://api.forge.example",
        "repository": "team/agents",
        "token": "of-the-job",
        "event": {"workflow_run": {"display_title": title, "event": cause, "pull_requests": []}},
    }
    secrets = {"CHG_WITNESS_KEY": "the\nkey", "CHG_MODEL_KEY": "of-the-model"}
    contexts = {"github": github, "inputs": {}, "vars": {}, "secrets": secrets} | contexts
    job = document("github", witnessed=witnessed, source=source)["jobs"]["sync"]
    return run_job(machine, job, contexts, done | {"app": {"token": "of-the-app"}}, env)


@pytest.mark.parametrize(
    ("event", "ref", "asked"),
    [({"pull_request": {"number": 7}}, "7/merge", ["7"]), ({}, QUEUE, ["7", "--queue", QUEUE])],
)
def test_on_github_the_title_of_one_run_tells_the_next_what_to_sync(machine, recorder, event, ref, asked):
    bell = document("github", "git-chg-events.yml")
    assert document("github")[True]["workflow_run"]["workflows"] == [bell["name"]]  # YAML reads `on` as true.
    title = expand(bell["run-name"], {"github": {"event": event, "ref_name": ref}})
    on_github(machine, recorder.installed, title, cause="pull_request" if event else "merge_group").expecting(
        0
    )
    assert [call["arguments"] for call in recorder.calls()] == [["forge", "sync", *asked, "--kind", "github"]]


@pytest.mark.parametrize(
    ("witnessed", "token", "key"), [(False, "of-the-job", None), (True, "of-the-app", "the\nkey")]
)
def test_on_github_sync_gets_its_settings_and_a_clone_with_no_files(machine, recorder, witnessed, token, key):
    model = {"CHG_MODEL_URL": "https://model.example", "CHG_MODEL": "small"}
    on_github(machine, recorder.installed, "", witnessed, inputs={"number": "7"}, vars=model).expecting(0)
    [call] = recorder.calls()
    assert (call["env"]["CHG_FORGE_TOKEN"], call["env"].get("CHG_WITNESS_KEY")) == (token, key)
    assert call["env"].items() >= (model | {"CHG_MODEL_KEY": "of-the-model"}).items()
    assert call["files"] == [".git"]
    assert "team/agents.git" in call["config"]
    assert "Authorization" not in call["config"]


@pytest.mark.parametrize(("verdict", "fails"), [("0", False), ("1", False), ("2", True)])
def test_a_job_fails_only_if_sync_reached_no_verdict(machine, recorder, verdict, fails):
    assert bool(on_github(machine, recorder.installed, "7", env={"RECORDER_EXIT": verdict}).code) == fails
    assert bool(on_gitlab(machine, recorder, CHG_NUMBER="7", RECORDER_EXIT=verdict).code) == fails


def test_a_title_that_is_no_number_syncs_nothing(machine, recorder):
    for title in (*NO_NUMBERS, f"{QUEUE} more", f"topic/{QUEUE}"):
        result = on_github(machine, recorder.installed, title, cause="merge_group")
        assert "names no pull request" in result.expecting(2).err
    on_github(machine, recorder.installed, QUEUE, cause="pull_request").expecting(2)
    assert recorder.calls() == []
    assert list(machine.path.rglob("ran")) == []


def test_a_job_with_no_witness_key_stops_before_it_gives_a_verdict(machine, recorder):
    for result in (
        on_github(machine, recorder.installed, "7", secrets={}),
        on_gitlab(machine, recorder, CHG_NUMBER="7", CHG_WITNESS_KEY=""),
    ):
        assert result.code
        assert "CHG_WITNESS_KEY: set this" in result.err
    assert recorder.calls() == []


def test_a_job_never_installs_by_name(machine):
    offline = {"PIP_NO_INDEX": "1"}
    assert "Set the CI variable CHG_SOURCE" in on_github(machine, {}, "7", source="").expecting(2).err
    by_name = on_github(machine, {}, "7", source="", env=offline, vars={"CHG_SOURCE": "git-chg"})
    assert "must be a URL" in by_name.expecting(2).err


def test_a_variable_cannot_replace_the_source_in_the_file(machine):
    def installed(source):
        """With a Python that makes a pip which only says what it was asked for."""
        machine.write("bin/python3", "#!/bin/sh\nmkdir -p venv/bin; ln -sf /bin/echo venv/bin/pip\n")
        (machine.path / "bin/python3").chmod(0o755)
        job = document("github", source=source)["jobs"]["sync"]
        contexts = {"vars": {"CHG_SOURCE": "git+https://forge.example/other"}}
        env = {"PATH": f"{machine.path}/bin:{os.defpath}"}
        return run_job(machine, {"steps": job["steps"][:1]}, contexts, {}, env).out.split()[-1]

    assert installed(SOURCE) == SOURCE
    assert installed("") == "git+https://forge.example/other"


def on_gitlab(machine, recorder, event=None, **variables):
    start, _, sync = document("gitlab")["git-chg-sync"]["script"]
    env = {
        "CHG": str(recorder.program),
        "CHG_FORGE_TOKEN": "of-the-project",
        "CHG_WITNESS_KEY": "/the/key",
        "CHG_REPOSITORY": "team/agents",
        "CI_PROJECT_PATH": "team/agents-chg",
        "CI_SERVER_URL": f"file://{machine.world.root}",
        "CI_API_V4_URL": "https://forge.example/api/v4",
        "TMPDIR": str(machine.path),
    }
    if event is not None:
        machine.write("payload", json.dumps(event))
        env["TRIGGER_PAYLOAD"] = str(machine.path / "payload")
    return machine.run("bash", "-eo", "pipefail", "-c", start + sync, code=None, env=env | variables)


def merge_request(number):
    return {"object_kind": "merge_request", "object_attributes": {"id": 99, "iid": number}}


def test_on_gitlab_a_webhook_or_a_variable_names_the_merge_request(machine, recorder):
    on_gitlab(machine, recorder, merge_request(7)).expecting(0)
    on_gitlab(machine, recorder, CHG_NUMBER="7", CHG_REPOSITORY="", CI_PROJECT_PATH="team/agents").expecting(
        0
    )
    calls = recorder.calls()
    assert [call["arguments"] for call in calls] == [["forge", "sync", "7", "--kind", "gitlab"]] * 2
    assert calls[0]["env"]["CHG_FORGE_API"] == "https://forge.example/api/v4"


def test_on_gitlab_other_triggers_sync_nothing(machine, recorder):
    for event in (None, [], merge_request(7) | {"object_kind": "issue"}):
        on_gitlab(machine, recorder, event).expecting(0)
    for number in filter(None, NO_NUMBERS):
        on_gitlab(machine, recorder, merge_request(number)).expecting(2)
    assert recorder.calls() == []


@pytest.mark.parametrize(
    "source",
    [
        "git-chg",
        "/home/me/git-chg",
        "git+https://me:secret@forge.example/git-chg",
        "git+https://secret@forge.example/git-chg",
        "git+https://forge.example/${{secrets.KEY}}",
        f'{SOURCE}"\nrun: other',
    ],
)
def test_a_source_that_cannot_go_into_a_job_is_refused(source):
    with pytest.raises(BadInput) as refusal:
        job_files("github", source, witnessed=False)
    assert refusal.value.code == "bad-source"
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("source", [SOURCE, f"git-chg[sigstore] @ {SOURCE}", "git+ssh://git@host/x.git@v1"])
def test_a_url_goes_into_the_job_as_it_is(source):
    assert document("gitlab", source=source)["git-chg-sync"]["variables"]["WRITTEN_SOURCE"] == source


@pytest.fixture
def source_of(world, monkeypatch):
    """What `own_source` makes of pip's note of where it got the package."""
    site = world.folder("site")
    site.write("git_chg-1.dist-info/METADATA", "Name: git-chg\nVersion: 1\n")
    monkeypatch.syspath_prepend(site.path)

    def source(origin):
        site.write("git_chg-1.dist-info/direct_url.json", json.dumps(origin))
        return own_source()

    return source


GIT = {"vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}}
ARCHIVE = {"archive_info": {"hashes": {"sha256": "ab12"}}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://forge.example/tools/git-chg", **GIT}, SOURCE),
        ({"url": "https://${USER}:${TOKEN}@forge.example/tools/git-chg", **GIT}, SOURCE),
        ({"url": "ssh://git@forge.example:2222/tools/git-chg", **GIT}, SOURCE),
        (
            {"url": "https://forge.example/tools/git-chg", "subdirectory": "a", **GIT},
            f"{SOURCE}#subdirectory=a",
        ),
        ({"url": "https://forge.example/a.whl", **ARCHIVE}, "https://forge.example/a.whl#sha256=ab12"),
        ({"url": "https://forge.example/a.whl?token=secret", **ARCHIVE}, None),
        ({"url": "https://forge.example/a.whl", "archive_info": {}}, None),
        ({"url": "file:///home/me/git-chg", **GIT}, None),
        ({"url": "file:///home/me/git-chg", "dir_info": {"editable": True}}, None),
        ([], None),
    ],
)
def test_the_running_copy_is_named_by_a_pinned_url_or_not_at_all(source_of, origin, source):
    assert source_of(origin) == source


@pytest.mark.parametrize(
    "remote",
    [
        "https://me:secret@forge.example/tools/git-chg",
        "git@forge.example:tools/git-chg",
        "ssh://git@forge.example:2222/tools/git-chg",
    ],
)
def test_a_copy_installed_from_a_clone_is_named_by_the_clones_origin(world, source_of, remote):
    clone = world.repo("my clone", {"inner/pyproject.toml": ""})
    installed, pushed = {"url": clone.path.as_uri(), "dir_info": {}}, clone.head()
    assert source_of(installed) is None
    clone.git("remote", "add", "origin", remote)
    clone.git("update-ref", "refs/remotes/origin/main", pushed)
    assert source_of(installed) == SOURCE.replace(COMMIT, pushed)
    assert source_of(installed | {"url": (clone.path / "inner").as_uri()}) is None
    clone.commit("Not pushed")
    assert source_of(installed) is None
    by_commit = {"url": clone.path.as_uri(), "vcs_info": {"vcs": "git", "commit_id": pushed}}
    assert source_of(by_commit) == SOURCE.replace(COMMIT, pushed)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("key_file", [None, "witness.key"])
def test_the_steps_name_every_setting_that_the_job_needs(kind, key_file):
    def named(text):
        return set(re.findall(r"CHG_(?:SOURCE|WITNESS_KEY|APP_\w+)", text))

    jobs = b"".join(job_files(kind, "", bool(key_file)).values()).decode()
    for source, known in (("", set()), (SOURCE, {"CHG_SOURCE"})):
        steps = steps_left(kind, "main", "https://forge.example/team/agents", key_file, source)
        assert named("\n".join(steps)) == named(jobs) - known


@pytest.mark.parametrize(("kind", "program"), [("github", "gh"), ("gitlab", "glab")])
def test_the_commands_in_the_steps_keep_odd_names_as_text(tmp_path, kind, program):
    branch, key_file = "it's$(date)", "my key's; file"
    for name in (key_file, "APP_KEY.pem", "TOKEN.txt"):
        (tmp_path / name).write_text(f"<{name}>\n")
    steps = steps_left(kind, branch, "https://forge.example/team/agents", key_file, SOURCE)
    commands = re.findall(r"^  (?!https)(.*)", "\n".join(steps).replace("THE_APP_ID", "42"), re.MULTILINE)
    script = "\n".join([f"{program}() {{ printf '%s\\n' \"$@\"; cat; echo; }}", *commands])
    seen = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, stdin=subprocess.DEVNULL, text=True)
    assert f"<{key_file}>\n" in seen
    assert f"{branch}\n" in seen
    if kind == "github":
        check, history = map(json.loads, re.findall(r"^\{.*", seen, re.MULTILINE))
        assert check["conditions"]["ref_name"]["include"] == [f"refs/heads/{branch}"]
        assert check["rules"][0]["parameters"]["required_status_checks"][0]["integration_id"] == 42
        assert check["bypass_actors"][0]["actor_id"] == 42
        assert "bypass_actors" not in history
