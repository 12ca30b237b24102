"""Our hooks beside those that were there first."""

import os
import sys

import pytest

from tests.support.hooks import assert_guarded, commit_file, logging_hook, put_script, starts_python, take_log
from tests.support.tools import need

HOOK = ".git/hooks/pre-commit"


def has_hooks(clone):
    return clone.chg("status", "--json").json["hooks_installed"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "script",
    [
        logging_hook("old"),
        logging_hook("old", "#!/usr/bin/env bash"),
        logging_hook("old", "#!/bin/sh -e"),
        logging_hook("old", ""),
        '#!/bin/bash\nif [[ ${BASH_SOURCE[0]} == "$0" ]]; then echo old >>"$HOME/ran"; fi\n',
        f"#!{sys.executable} -S\nimport os\nprint('old', file=open(os.environ['HOME'] + '/ran', 'a'))\n",
    ],
    ids=["sh", "bash", "options", "no-shebang", "main-guard", "python"],
)
def test_a_hook_that_was_there_runs_once_and_comes_back(solo, script):
    put_script(solo, HOOK, script)
    solo.chg("hooks", "install")
    solo.chg("hooks", "install")
    commit_file(solo)
    assert [line.split()[0] for line in take_log(solo)] == ["old"]
    solo.chg("hooks", "uninstall")
    assert os.listdir(solo.path / ".git/hooks") == ["pre-commit"]  # noqa: PTH208
    assert solo.read(HOOK) == script
    assert solo.chg("hooks", "uninstall", "--json").json == {"hooks": []}


def test_the_kept_hook_can_still_refuse_and_so_can_we(solo):
    put_script(solo, HOOK, '#!/bin/sh\n[ -z "$VETO" ]\n')
    solo.chg("hooks", "install")
    assert_guarded(solo)
    commit_file(solo, code=1, env={"VETO": "1"})


def test_a_kept_pre_push_gets_the_arguments_and_the_refs(team):
    alice = team.alice
    put_script(alice, ".git/hooks/pre-push", '#!/bin/sh\n{ echo "$1"; cat; } >"$HOME/ran"\n')
    alice.chg("hooks", "install")
    alice.git("init", "-q", "--bare", "../mirror.git")
    alice.push("../mirror.git", "main")
    assert take_log(alice) == ["../mirror.git", f"refs/heads/main {alice.head()} refs/heads/main {'0' * 40}"]


def test_a_symlink_is_kept_as_one_alive_or_dead(solo):
    (solo.path / ".git/hooks").mkdir(exist_ok=True)
    (solo.path / HOOK).symlink_to("../../scripts/check")
    solo.chg("hooks", "install")
    commit_file(solo)
    put_script(solo, "scripts/check", '#!/bin/sh\necho "$(basename "$(readlink -f "$0")")" >"$HOME/ran"\n')
    commit_file(solo)
    assert take_log(solo) == ["check"]
    solo.chg("hooks", "uninstall")
    assert str((solo.path / HOOK).readlink()) == "../../scripts/check"


def test_two_different_strangers_are_never_overwritten(solo):
    put_script(solo, HOOK, logging_hook("first"))
    solo.chg("hooks", "install")
    put_script(solo, HOOK, logging_hook("second"))
    assert not has_hooks(solo)
    assert "hook-conflict" in solo.chg("hooks", "install", code=1).codes
    assert (solo.read(HOOK + ".before-chg"), solo.read(HOOK)) == (
        logging_hook("first"),
        logging_hook("second"),
    )


def test_a_dot_d_folder_that_nothing_runs_is_not_used(solo):
    (solo.path / ".git/hooks/pre-commit.d").mkdir(parents=True)
    solo.chg("hooks", "install")
    assert_guarded(solo)


def test_a_tracked_hook_is_left_alone_and_one_line_wires_it(solo):
    put_script(solo, ".githooks/pre-commit", logging_hook("team"))
    solo.commit()
    solo.git("config", "core.hooksPath", ".githooks")
    error = solo.chg("hooks", "install", "--json", code=1).json["error"]
    assert error["code"] == "hook-tracked"
    assert solo.git("status", "--porcelain").out == ""
    assert not has_hooks(solo)
    solo.append(".githooks/pre-commit", error["fix"].split("`")[1] + "\n")
    assert has_hooks(solo)
    solo.chg("hooks", "install")
    assert_guarded(solo)
    assert take_log(solo) == ["team pre-commit"]
    solo.chg("hooks", "uninstall")
    assert [file.name for file in (solo.path / ".githooks").iterdir()] == ["pre-commit"]
    assert solo.read(".git/info/exclude") == ""


def test_a_global_hooks_folder_guards_the_ledger_and_spares_other_repositories(solo):
    solo.git("config", "--global", "core.hooksPath", "~/hooks")
    assert str(solo.home / "hooks") in solo.chg("hooks", "install").err
    assert_guarded(solo)
    other = solo.world.folder("other", "alice")
    other.git("init", "-q", "--object-format=sha256")
    assert not commit_file(other).text
    other.write("CLAUDE.md", "x")
    other.git("add", "CLAUDE.md")
    assert not starts_python(other)
    other.git("init", "-q", "--bare", "--object-format=sha256", "../other.git")
    hook = solo.home / "hooks/pre-push"
    hook.write_text(hook.read_text().replace("chg_run pre-push", "false"))
    other.push("../other.git", "main")


def test_hooks_that_are_switched_off_get_a_clear_error(solo):
    solo.git("config", "core.hooksPath", os.devnull)
    assert "unwritable-file" in solo.chg("hooks", "install", code=2).codes


def test_husky_in_either_order_and_after_it_rewrites_its_hooks(solo):
    husky = need("husky")
    need("node")
    solo.chg("hooks", "install")
    solo.run(husky)
    solo.write(".husky/pre-commit", logging_hook("husky", ""))
    solo.commit()
    assert not has_hooks(solo)
    advice = solo.chg("hooks", "install").err
    assert solo.git("status", "--porcelain").out == ""
    assert_guarded(solo)
    assert take_log(solo) == ["husky pre-commit"]

    solo.run(husky)  # As `npm install` does.
    assert not has_hooks(solo)
    for path, line in (one.strip().split(": ") for one in advice.splitlines()[1:]):
        with (solo.path / path).open("a") as file:
            file.write(line + "\n")
    assert has_hooks(solo)
    assert solo.chg("hooks", "install", "--json").json["hooks"] == []
    assert_guarded(solo)
