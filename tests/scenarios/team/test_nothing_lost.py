"""Writers that race, are killed or run out of disk, and caches that rot."""

import json
import shutil
import sqlite3
import subprocess
import sys

import pytest

from tests.support.world import codes

# Stands in for git, and after its Nth call kills the command that started it.
_TRAP = """#!/bin/sh
count=$(($(cat "$TRAP/count") + 1)); echo $count > "$TRAP/count"
"$REAL_GIT" "$@"; code=$?
[ $count = "$KILL_AT" ] && kill -9 $PPID
exit $code
"""


@pytest.mark.slow
def test_eight_processes_propose_at_once_beside_the_users_staged_work(solo):
    for number in range(8):
        solo.write(f".claude/rules/{number}.md", f"Rule {number}.\n")
    solo.append("app.py", "print('staged')\n")
    solo.git("add", "app.py")
    racers = [
        subprocess.Popen(
            [
                sys.executable,
                "-m",
                "gitledger",
                "propose",
                f".claude/rules/{number}.md",
                "-m",
                "race",
                "--json",
            ],
            cwd=solo.path,
            env=solo.env,
            stdout=subprocess.PIPE,
        )
        for number in range(8)
    ]
    proposed = {json.loads(racer.communicate()[0])["change_id"] for racer in racers}
    assert {change["change_id"] for change in solo.chg("list", "--json").json} == proposed
    assert solo.verify("--strict")["count"] == 9
    assert solo.git("diff", "--cached", "--name-only").out == "app.py\n"


def _with_fake_git(clone, script):
    folder = clone.world.root / "trap"
    folder.mkdir(exist_ok=True)
    (folder / "git").write_text(script)
    (folder / "git").chmod(0o755)
    (folder / "count").write_text("0")
    return {"PATH": f"{folder}:{clone.env['PATH']}", "TRAP": str(folder), "REAL_GIT": shutil.which("git")}


def test_a_commit_by_the_user_during_a_write_is_kept(solo):
    script = """#!/bin/sh
    [ $1 = update-ref ] && mkdir "$TRAP/once" 2>/dev/null && "$REAL_GIT" commit -qm theirs app.py
    exec "$REAL_GIT" "$@"
    """
    solo.append("app.py", "print(2)\n")
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.chg("propose", "-m", "ours", env=_with_fake_git(solo, script))
    assert solo.git("log", "-2", "--format=%s").out.splitlines()[1] == "theirs"
    assert solo.git("status", "--porcelain").out == " M CLAUDE.md\n"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["propose", "apply"])
def test_a_write_killed_after_any_call_to_git(solo, command):
    solo.append("CLAUDE.md", "Be kind.\n")
    arguments = ["propose", "-m", "why"]
    if command == "apply":
        arguments = ["apply", solo.propose()]
        solo.approve(arguments[1])
        solo.git("restore", "CLAUDE.md")
    solo.write("notes.txt", "staged\n")
    solo.git("add", "notes.txt")
    start, outcomes = solo.head(), set()
    for call in range(1, 100):
        copy = solo.at(shutil.copytree(solo.path, solo.world.root / f"copy{call}"))
        trap = _with_fake_git(copy, _TRAP) | {"KILL_AT": str(call)}
        if copy.chg(*arguments, env=trap, code=None).code == 0:
            break
        outcomes.add(moved := copy.head() != start)
        copy.verify("--strict") if moved else copy.chg(*arguments)
        pending = " M CLAUDE.md\n" if command == "propose" else ""
        assert copy.git("status", "--porcelain").out == pending + "A  notes.txt\n"
        assert copy.read("CLAUDE.md").endswith("Be kind.\n")
    assert outcomes == {False, True}


def _ready_to_apply(solo):
    """An approved change that edits one file, adds one and deletes one, none of it in the work tree."""
    solo.write(".claude/rules/old.md", "Be slow.\n")
    solo.land()
    solo.append("CLAUDE.md", "Be kind.\n")
    solo.git("mv", ".claude/rules/old.md", "AGENTS.md")
    change = solo.propose()
    solo.approve(change)
    solo.git("reset", "-q", "--hard")
    return change


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("hooks", "first"), [(False, "-m"), (False, "-am"), (True, "-m")])
def test_no_commit_undoes_a_killed_apply(solo, hooks, first):
    change = _ready_to_apply(solo)
    if hooks:
        solo.chg("hooks", "install")
    solo.write("notes.txt", "staged\n")
    solo.git("add", "notes.txt")
    # Calls before the plan is written down change nothing, so they are not counted.
    trap = _TRAP.replace("count=", '[ -e .git/chg/unfinished.json ] || exec "$REAL_GIT" "$@"\ncount=', 1)
    outcomes = set()
    for call in range(1, 100):
        copy = solo.at(shutil.copytree(solo.path, solo.world.root / f"copy{call}"))
        if not copy.chg(
            "apply", change, env=_with_fake_git(copy, trap) | {"KILL_AT": str(call)}, code=None
        ).code:
            break
        applied = [_holds_the_change(copy)]
        for option in (first, "-am"):
            copy.git("commit", "--allow-empty", option, "notes")
            applied.append(_holds_the_change(copy))
        assert applied == sorted(applied)
        outcomes.add(applied[0])
        copy.chg("status") if applied[-1] else copy.chg("apply", change)
        assert copy.git("status", "--porcelain").out == "" and copy.read("notes.txt") == "staged\n"
        assert _holds_the_change(copy) and copy.verify()["ok"]
    assert outcomes == {False, True}


def _holds_the_change(clone):
    return "Be kind." in clone.git("show", "HEAD:CLAUDE.md", "HEAD:AGENTS.md", code=None).out


_INSTEAD_OF_MOVING = """#!/bin/sh
[ $1 = update-ref ] && {{ {}; exit 1; }}
exec "$REAL_GIT" "$@"
"""


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("mishap", ["kill -9 $PPID", "kill -INT $PPID", "echo no >&2"])
def test_a_write_that_never_reaches_the_branch_is_taken_back(solo, mishap):
    change = _ready_to_apply(solo)
    solo.append("CLAUDE.md", "Be kind.\n")  # As its proposer would still have it.
    before = solo.snapshot()
    trap = _with_fake_git(solo, _INSTEAD_OF_MOVING.format(mishap))
    assert solo.run("git-chg", "apply", change, env=trap, code=None).code
    if "-9" in mishap:
        solo.chg("status")
    assert solo.snapshot() == before
    solo.chg("apply", change)


@pytest.mark.slow
def test_an_edit_made_after_a_killed_write_survives(solo):
    change = _ready_to_apply(solo)
    solo.chg("apply", change, env=_with_fake_git(solo, _INSTEAD_OF_MOVING.format("kill -9 $PPID")), code=None)
    solo.write("AGENTS.md", "Staged.\n")
    solo.git("add", "AGENTS.md")
    solo.write("AGENTS.md", "Edited.\n")
    solo.chg("status")
    assert solo.git("status", "--porcelain").out == "AM AGENTS.md\n"
    assert (solo.git("show", ":AGENTS.md").out, solo.read("AGENTS.md")) == ("Staged.\n", "Edited.\n")


def test_a_write_that_the_first_release_left_unfinished_is_completed(solo):
    solo.chg("apply", _ready_to_apply(solo))
    old, new = (["100644", solo.head(f"{commit}:CLAUDE.md")] for commit in ("HEAD~", "HEAD"))
    solo.git("checkout", "HEAD~", "--", "CLAUDE.md")
    solo.write(".git/chg/unfinished.json", json.dumps({"CLAUDE.md": [old, new, True]}))
    solo.chg("status")
    assert solo.git("status", "--porcelain").out == ""


@pytest.mark.slow
@pytest.mark.parametrize("limit_in_blocks", [0, 1, 4])
def test_a_write_that_runs_out_of_room(solo, limit_in_blocks):
    solo.append("CLAUDE.md", "".join(f"Rule {number * 7919} is number {number}.\n" for number in range(2000)))
    before = solo.snapshot()
    script = f"trap '' XFSZ; ulimit -f {limit_in_blocks}; exec git-chg propose -m why"
    assert solo.run("sh", "-c", script, code=None).code in (1, 2)
    assert solo.snapshot() == before
    solo.land()
    solo.verify("--strict")


def _garble(file):
    file.write_bytes(b"\xff" * 4096)


def _cut_short(file):
    file.write_bytes(file.read_bytes()[:5000])


def _drop_the_decisions(file):
    with sqlite3.connect(file) as db:
        assert db.execute("DELETE FROM records WHERE CAST(row AS TEXT) LIKE '%rejected%'").rowcount


@pytest.mark.slow
@pytest.mark.parametrize("damage", [_garble, _cut_short, _drop_the_decisions, lambda file: file.unlink()])
def test_a_damaged_cache_changes_no_verdict(team, damage):
    alice = team.alice
    alice.append("CLAUDE.md", "Be kind.\n")
    change = alice.propose()
    for verb in ("approve", "reject"):
        team.bob.at(alice.path).chg(verb, change, "-m", "hm")
    alice.push()
    team.server.chg("hooks", "install", "--server")
    assert alice.show(change)["status"] == "rejected"
    for folder in (alice.path / ".git", team.server.path):
        damage(folder / "chg/index.sqlite")
    assert alice.show(change)["status"] == "rejected"
    alice.commit()
    assert "drift" in alice.push(code=1).codes
    assert codes(alice.verify(code=1)["problems"]) == {"drift"}


def test_a_refused_push_leaves_no_approval_behind_on_the_server(team):
    alice = team.alice
    alice.append("CLAUDE.md", "Be kind.\n")
    change = alice.propose("--with-files")
    team.bob.at(alice.path).approve(change)
    alice.write("AGENTS.md", "Unapproved.\n")
    alice.commit()
    alice.push(code=1)
    alice.git("reset", "-q", "--hard", "HEAD~2")
    assert "drift" in alice.push(code=1).codes
