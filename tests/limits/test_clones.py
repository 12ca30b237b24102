"""Trees that expand without end, in a clone. Each process has 900 MiB and 10 CPU-seconds."""

import subprocess
import sys

import pytest

from gitledger import system
from gitledger.errors import Refused
from gitledger.git import steps
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from tests.limits.support import (
    SHAPES,
    advance,
    capped,
    commit,
    commit_with,
    nested,
    one_file,
    pad,
    run_capped,
    store,
    tree,
)


def run(clone, *arguments, code=1):
    return run_capped(clone, *arguments, code=code, memory_mib=900, cpu_seconds=10)


@pytest.mark.parametrize("path", ["vendor", ".claude/rules", "ledger/entries/zz"])
def test_verify_and_check_refuse_one_wherever_it_lies(solo, path):
    start = solo.head()
    bomb = advance(solo, commit_with(solo, path, SHAPES["files"](solo)))
    assert bomb[:10] in run(solo, "verify").text
    for command in (["check", start, bomb], ["check", "--pushed", start, bomb]):
        assert "too-many-paths" in run(solo, *command).codes


def test_every_other_reader_refuses_it(solo):
    start = solo.head()
    advance(solo, commit_with(solo, ".claude/rules", SHAPES["long names"](solo)))
    for command in (
        ["status"],
        ["scan", "--range", f"{start}..HEAD"],
        ["scan", "--staged"],
        ["site", "../site"],
    ):
        assert "too-many-paths" in run(solo, *command).codes, command
    reader = [
        *capped(900, 10),
        sys.executable,
        "-c",
        "import gitledger; gitledger.read_approved('CLAUDE.md')",
    ]
    assert (
        b"1,000,000 paths" in subprocess.run(reader, cwd=solo.path, env=solo.env, capture_output=True).stderr
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_one_in_the_middle_of_a_long_history_is_refused(solo, shape):
    pad(solo, 150)
    sound = solo.head("HEAD^{tree}")
    bomb = advance(solo, commit_with(solo, "vendor", SHAPES[shape](solo)))
    advance(solo, commit(solo, sound))
    pad(solo, 150)
    refused = run(solo, "verify")
    assert "too-many-paths" in refused.codes and bomb[:10] in refused.text


@pytest.mark.parametrize("commits", [0, 150])
def test_the_limit_on_depth_is_the_same_in_a_short_history_and_a_long_one(solo, commits):
    for levels, code in ((255, 0), (256, 1)):
        advance(solo, commit_with(solo, "deep", nested(solo, levels, "d", one_file(solo))))
        pad(solo, commits)
        assert ("tree-too-deep" in run(solo, "verify", code=code).codes) == bool(code)


def test_check_measures_before_git_merges(solo):
    theirs = commit_with(solo, "vendor", SHAPES["files"](solo))
    ours = commit_with(solo, "vendor", one_file(solo))
    assert "too-many-paths" in run(solo, "check", ours, theirs).codes
    run(solo, "check", ours, commit_with(solo, "other", one_file(solo)), code=0)


def test_one_on_another_branch_stops_no_work_and_hides_no_rejection(solo):
    start = solo.head()
    solo.git("branch", "stranger", commit_with(solo, "ledger/entries/zz", SHAPES["files"](solo)))
    solo.git("switch", "-qc", "topic")
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.approve(change := solo.propose())
    run(solo, "check", start, "topic", code=0)
    solo.git("switch", "-qc", "zealot")
    solo.chg("reject", change, "-m", "no")
    (solo.path / ".git/chg/index.sqlite").unlink()
    assert "standing-rejection" in run(solo, "check", start, "topic", code=0).codes


def test_a_walk_is_bounded_by_the_length_of_its_paths(solo):
    with pytest.raises(Refused, match="very long"):
        sum(1 for _ in GitTree(ObjectStore(Repo(solo.path)), SHAPES["long names"](solo)).walk())


def test_an_honest_repository_of_many_identical_folders_passes(solo):
    start, blob = solo.head(), store(solo, "blob", b"x")
    folder = tree(solo, [("100644", f"{n:03}.py", blob) for n in range(500)])
    advance(solo, commit_with(solo, "vendor", nested(solo, 1, [f"{n:03}" for n in range(200)], folder)))
    run(solo, "verify", "--strict", code=0)
    run(solo, "check", start, "HEAD", code=0)


@pytest.mark.skipif(not system.CAN_CAP_PROCESSES, reason="git is capped only on Linux")
def test_honest_work_past_gits_cap_gives_the_same_differences(solo, monkeypatch):
    blob = store(solo, "blob", b"x")
    folder = tree(solo, [("100644", f"{n:03}.py", blob) for n in range(300)])
    pad(solo, 130)
    advance(solo, commit_with(solo, "vendor", nested(solo, 1, [f"{n:03}" for n in range(200)], folder)))
    pad(solo, 250)
    objects, measured = ObjectStore(Repo(solo.path)), []
    line = steps.first_parents(objects, solo.head())[1]

    def changes():
        return [step.changes for step in steps.steps_along(objects, objects.tree(None), line)]

    monkeypatch.setattr(steps, "refuse_oversized", lambda _, pairs: measured.extend(pairs))
    expected = changes()
    assert not measured
    monkeypatch.setattr(steps, "_GIT_MEMORY", 8 * 2**20)
    assert changes() == expected and measured
