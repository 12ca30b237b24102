"""These run on every system."""

import os
import subprocess
import sys

import pytest

from gitledger import system
from gitledger.errors import Refused
from gitledger.gate.sources import Node
from gitledger.git import checkout
from gitledger.git.checkers import _Checker
from gitledger.git.objects import ObjectStore
from gitledger.git.repo import Repo
from gitledger.kinds.skills.folder import read_folder

HOLD = """
import pathlib, sys
from gitledger.system import locked
with locked(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


def is_free(file):
    from filelock import lock_descriptor

    with file.open("a+") as opened:
        return lock_descriptor(opened.fileno(), blocking=False)


def test_a_lock_excludes_others_until_its_holder_is_killed(tmp_path):
    file = tmp_path / "lock"
    command = [sys.executable, "-c", HOLD, file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        assert not is_free(file)
        holder.kill()
    with system.locked(file):
        assert not is_free(file)


@pytest.mark.skipif(sys.platform != "linux", reason="release 0.1.0 ran only on Linux")
def test_the_lock_is_the_one_that_the_first_release_takes(tmp_path):
    import fcntl

    with (
        system.locked(tmp_path / "lock"),
        (tmp_path / "lock").open("a+") as theirs,
        pytest.raises(BlockingIOError),
    ):
        fcntl.flock(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)


def answer(item):
    if item == "die":
        os._exit(3)
    if item == "refuse":
        raise Refused("no", "not this one")
    return item, os.getpid()


def test_a_worker_is_used_again_and_a_dead_one_costs_only_its_item():
    with system.Workers(1, answer) as workers:
        first, refused, second, died, last = map(workers.submit, ["a", "refuse", "b", "die", "c"])
        assert refused.exception().code == "no"
        assert isinstance(died.exception(), ChildProcessError) and "code 3" in str(died.exception())
        items, processes = zip(*(one.result() for one in (first, second, last)), strict=True)
    assert items == ("a", "b", "c")
    assert os.getpid() != processes[0] == processes[1]


def test_a_worker_sees_the_objects_in_quarantine(solo, tmp_path, monkeypatch):
    """Replay would check them itself, and so hide a worker that sees none."""
    quarantine = {"GIT_OBJECT_DIRECTORY": str(tmp_path / "incoming")}
    quarantine["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = str(solo.path / ".git/objects")
    (tmp_path / "incoming").mkdir()
    pushed = solo.git("hash-object", "-w", "--stdin", stdin="no entry", env=quarantine).out.strip()
    file = solo.entry_files()[0]
    named = [(file.stem, solo.git("hash-object", file).out.strip()), ("0" * 64, pushed)]
    monkeypatch.chdir(solo.path)
    for name, value in quarantine.items():
        monkeypatch.setenv(name, value)
    with system.Workers(1, _Checker(Repo())) as workers:
        held, junk = map(workers.submit(named).result().__getitem__, named)
    assert held.hash == file.stem and isinstance(junk, Exception)


def test_the_shell_runs_a_command():
    assert subprocess.check_output([system.shell(), "-c", 'echo "$0"', "a b"]) == b"a b\n"


def test_a_name_that_is_not_unicode_comes_back_as_it_was():
    assert system.to_git(system.from_git(b"caf\xe9/\xed\xa0\x80")) == b"caf\xe9/\xed\xa0\x80"


@pytest.mark.parametrize(
    "path",
    ["..\\CLAUDE.md", "C:/CLAUDE.md", "a.md:stream", "a/NUL", "aux.md", "Com1/a", "a./b", "a ", "a?", "a\nb"],
)
def test_a_name_that_windows_would_misread_is_refused_before_the_branch_moves(solo, monkeypatch, path):
    repo, update = Repo(solo.path), checkout.Update(None, Node("100644", "0" * 40), True)
    tree = ObjectStore(repo).tree(solo.head())
    monkeypatch.setattr(system, "IS_WINDOWS", False)
    assert system.can_be_file(path)
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    with pytest.raises(Refused) as refusal:
        checkout.announce(tree, {path: update})
    assert refusal.value.code == "unwritable-file" and not checkout.has_interrupted_write(repo)
    checkout.announce(tree, dict.fromkeys([".claude/a b.md", "console/null.md", "com10", "é.md"], update))
    assert checkout.has_interrupted_write(repo)


def test_without_mode_bits_a_skill_has_the_modes_that_git_has(solo, tmp_path, monkeypatch):
    for name in ("SKILL.md", "bin/run.sh"):
        solo.write(f"skill/{name}", "text\n")
    solo.git("add", "skill")
    solo.git("update-index", "--chmod=+x", "skill/bin/run.sh")
    solo.write("skill/new.bat", "text\n")
    (solo.path / "skill/new.bat").chmod(0o755)  # As Windows reports it.
    monkeypatch.setattr(system, "HAS_MODE_BITS", False)

    def modes(folder):
        return {path: file.mode for path, file in read_folder(folder).items()}

    assert modes(solo.path / "skill") == {"SKILL.md": "100644", "bin/run.sh": "100755", "new.bat": "100644"}
    assert set(modes((solo.path / "skill").rename(tmp_path / "loose")).values()) == {"100644"}
