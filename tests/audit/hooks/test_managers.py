"""The real lefthook and simple-git-hooks, which write over our hooks, and a git that runs none."""

import json
import os
import re

import pytest

from tests.support.hooks import assert_guarded, commit_file, take_log
from tests.support.tools import need

LINT = {"commands": {"lint": {"run": 'echo lint >>"$HOME/ran"'}}}


def has_hooks(clone):
    return clone.chg("status", "--json").json["hooks_installed"]


def follow_advice(clone, advice):
    lines = re.findall(r"`(pre-[^`]*)`", advice)
    clone.write(advice.split()[-1], "".join(f"{line}\n" for line in lines))


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("config", ["lefthook.yml", ".lefthook.json", ".config/lefthook.yaml"])
@pytest.mark.parametrize("is_first", [True, False], ids=["lefthook-first", "ours-first"])
def test_the_advice_for_lefthook_keeps_both_running(team, config, is_first):
    lefthook, alice = need("lefthook"), team.alice
    (team.server.path / "hooks/pre-receive").unlink()
    alice.write(config, json.dumps({"pre-commit": LINT, "pre-push": LINT}))
    alice.commit()
    alice.push()
    if is_first:
        alice.run(lefthook, "install")
        error = alice.chg("hooks", "install", "--json", code=1).json["error"]
        assert error["code"] == "hook-managed"
        advice = error["fix"]
    else:
        advice = alice.chg("hooks", "install").err
        alice.run(lefthook, "install")
    assert not has_hooks(alice)
    follow_advice(alice, advice)
    assert has_hooks(alice)
    alice.chg("hooks", "install")
    commit_file(alice)
    assert take_log(alice) == ["lint"]
    alice.push()

    # Lefthook skips an ordinary job where files are only deleted.
    alice.git("rm", "-rq", "ledger/entries")
    assert "[record-missing]" in alice.git("commit", "-qm", "tidy", code=1).text
    alice.git("commit", "-qm", "tidy", "--no-verify")
    assert "[record-missing]" in alice.push(code=1).text


@pytest.mark.parametrize(
    ("job", "counts"),
    [
        ({"use_stdin": True}, True),
        ({}, False),
        ({"use_stdin": True, "skip": True}, False),
        ({"use_stdin": True, "run": "true # git chg hook pre-push"}, False),
    ],
)
def test_a_lefthook_job_counts_only_if_it_can_judge_a_push(solo, job, counts):
    group = {"group": {"jobs": [{"run": "git chg hook pre-push {1}"} | job]}}
    solo.write("lefthook.toml", 'extends = ["shared.json"]\n')
    solo.write("shared.json", json.dumps({"pre-push": {"jobs": [group]}}))
    solo.run(need("lefthook"), "install")
    solo.chg("hooks", "install", code=0 if counts else 1)
    assert has_hooks(solo) == counts


def test_the_advice_for_simple_git_hooks_outlasts_its_next_run(solo):
    manager = need("simple-git-hooks")
    need("node")
    solo.write("package.json", json.dumps({"simple-git-hooks": {"pre-commit": "true"}}))
    advice = solo.chg("hooks", "install").err
    solo.run(manager)
    assert not has_hooks(solo)
    wired = dict(line.strip().split(": ") for line in advice.splitlines()[1:])
    solo.write("package.json", json.dumps({"simple-git-hooks": wired}))
    solo.run(manager)
    assert has_hooks(solo)
    assert_guarded(solo)


def test_an_empty_hooks_path_is_named_as_the_cause(hooked):
    hooked.git("config", "core.hooksPath", "")
    files = os.listdir(hooked.path)  # noqa: PTH208
    assert hooked.chg("hooks", "install", code=2).codes == {"hooks-disabled"}
    assert os.listdir(hooked.path) == files  # noqa: PTH208
    assert not has_hooks(hooked)
    assert "core.hooksPath" in hooked.chg("doctor", code=1).out
    hooked.git("config", "--unset", "core.hooksPath")
    assert has_hooks(hooked)
