"""The real pre-commit framework: beside our scripts, and running us from `.pre-commit-hooks.yaml`."""

import json
import sys

import pytest

from tests.support.hooks import assert_guarded, commit_file, logging_hook, put_script, take_log
from tests.support.tools import OFFLINE_PIP, copy_package

pytest.importorskip("pre_commit")


def framework(clone, *arguments):
    return clone.run(sys.executable, "-m", "pre_commit", *arguments)


@pytest.mark.slow
@pytest.mark.parametrize("order", [("ours", "theirs", "ours"), ("theirs", "ours", "theirs")], ids="-".join)
@pytest.mark.parametrize("module", ["pre_commit", "prek"])
def test_every_hook_runs_once_in_either_order(solo, order, module):
    pytest.importorskip(module)
    put_script(solo, ".git/hooks/pre-commit", logging_hook("oldest"))
    put_script(solo, "lint", logging_hook("framework"))
    hook = {"id": "lint", "name": "lint", "entry": "./lint", "language": "script", "always_run": True}
    solo.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    solo.commit()
    for step in order:
        solo.chg("hooks", "install") if step == "ours" else solo.run(sys.executable, "-m", module, "install")
    assert solo.chg("status", "--json").json["hooks_installed"]
    assert_guarded(solo)
    assert take_log(solo) == ["oldest pre-commit", "framework lint"]
    solo.chg("hooks", "uninstall")
    commit_file(solo)
    assert take_log(solo) == ["oldest pre-commit.legacy", "framework lint"]


def test_the_framework_installs_us_and_runs_us_at_commit_and_push(team):
    alice, source = team.alice, team.world.folder("source", "alice")
    copy_package(source.path)
    source.git("init", "-q")
    config = f"repos:\n- repo: {source.path}\n  rev: {source.commit()}\n  hooks:\n"
    alice.write(".pre-commit-config.yaml", config + "  - id: git-chg\n  - id: git-chg-push\n")
    alice.commit()
    alice.env |= OFFLINE_PIP
    framework(alice, "install", "-t", "pre-commit", "-t", "pre-merge-commit", "-t", "pre-push")
    assert alice.chg("status", "--json").json["hooks_installed"]
    (team.server.path / "hooks/pre-receive").unlink()

    assert_guarded(alice)
    assert "drift" in commit_file(alice, "CLAUDE.md").codes
    assert "drift" in alice.push(code=1).codes
    assert "drift" in alice.push("origin", "HEAD:refs/heads/topic").codes
    team.bob.at(alice.path).approve(alice.propose())
    assert not alice.push().codes
    assert team.server.head("main") == alice.head()
