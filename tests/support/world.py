"""Real repositories, people and servers for tests, cut off from the machine's own git configuration."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support import runner

RULES = (
    "# Rules\n\nBe brief.\n\nRun the tests.\n\nWrite in English.\n\nName things well.\n\nKeep files small.\n"
)
_NEEDED_BY_WINDOWS = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP") if sys.platform == "win32" else ()


def _bytes(given):
    return given if isinstance(given, bytes) else given.encode(errors="surrogateescape")


class Result:
    def __init__(self, done):
        self.code = done.returncode
        self.out, self.err = (
            one.decode(errors="surrogateescape") if isinstance(one, bytes) else one
            for one in (done.stdout, done.stderr)
        )
        self.text = self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def codes(self):
        """The stable codes that were printed, as in `[record-missing]`."""
        return set(re.findall(r"\[([a-z0-9]+(?:-[a-z0-9]+)*)\]\s*$", self.text, re.MULTILINE))

    def expecting(self, code):
        assert "Traceback" not in self.err, self.err
        assert code is None or self.code == code, f"exit {self.code}, wanted {code}:\n{self.text}"
        return self


class Clone:
    """One person in one folder."""

    def __init__(self, world, path, name):
        self.world, self.path, self.name = world, Path(path), name
        self.email = f"{name}@example.com"
        self.home = world.root / "homes" / name
        if not self.home.exists():
            self.home.mkdir(parents=True)
            settings = f"[user]\nname = {name}\nemail = {self.email}\n[init]\ndefaultBranch = main\n"
            (self.home / ".gitconfig").write_text(settings + "[gc]\nauto = 0\n[maintenance]\nauto = false\n")
        self.env = {
            "PATH": os.pathsep.join(
                [str(world.programs or sysconfig.get_path("scripts")), os.environ["PATH"]]
            ),
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(world.root),
            "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            **{name: os.environ[name] for name in _NEEDED_BY_WINDOWS if name in os.environ},
        }

    def run(self, *command, code=0, stdin="", env=None):
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.path,
            env=self.env | (env or {}),
            input=_bytes(stdin),
            capture_output=True,
        )
        # ssh, and so git through it, ends its messages with CRLF.
        done.stdout, done.stderr = (re.sub(rb"\r\n?", b"\n", one) for one in (done.stdout, done.stderr))
        return Result(done).expecting(code)

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options)

    def chg(self, *arguments, code=0, stdin="", env=None):
        """`code=None` accepts any exit code."""
        if self.world.programs:
            return self.run(self.world.programs / "git-chg", *arguments, code=code, stdin=stdin, env=env)
        done = runner.run_command(list(map(str, arguments)), self.path, self.env | (env or {}), _bytes(stdin))
        return Result(done).expecting(code)

    def with_warm_path(self):
        """The `git chg` that this person's scripts start is served by the fork server too."""
        if runner.server:
            self.env["PATH"] = os.pathsep.join([runner.server().programs, self.env["PATH"]])
        return self

    def at(self, path):
        return Clone(self.world, self.path / path, self.name)

    def write(self, path, content):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def append(self, path, text):
        self.write(path, self.read(path) + text)

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def commit(self, message="edit"):
        """Commits everything, past any hook."""
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--no-verify", "--allow-empty")
        return self.head()

    def head(self, revision="HEAD"):
        return self.git("rev-parse", revision).out.strip()

    def push(self, *arguments, code=0):
        return self.git("push", *(arguments or ("-u", "origin", "HEAD")), code=code)

    def pull(self):
        self.git("pull", "-q", "--rebase", "--autostash")

    def key_file(self):
        file = self.home / "me.pub"
        if not file.exists():
            file.write_text(self.chg("signer", "me").out)
        return file

    def propose(self, *arguments, why="because"):
        return self.chg("propose", *arguments, "-m", why, "--json").json["change_id"]

    def approve(self, change, *arguments):
        return self.chg("approve", change, *arguments, "-m", "fine", "--json").json

    def admit_waiting(self):
        """Approves each waiting decision, question and reading that is this person's to review."""
        for change in self.chg("review", "--json").json:
            if change["target"].startswith("memory: "):
                self.approve(change["change_id"])

    def show(self, change):
        return self.chg("show", change, "--json").json

    def land(self, *approvers):
        """Proposes this clone's edits, has them approved here under each one's key, and applies them."""
        change = self.propose()
        for approver in approvers or (self,):
            approver.at(self.path).approve(change)
        self.chg("apply", change)
        return change

    def verify(self, *arguments, code=0):
        return self.chg("verify", *arguments, "--json", code=code).json

    def entry_files(self):
        return sorted(self.path.glob("ledger/entries/*/*.jsonl"))

    def snapshot(self):
        """Equal before and after a command that left the repository as it was."""
        return (
            self.git("for-each-ref").out,
            self.git("status", "--porcelain=v2", "-uall").out,
            self.git("diff").out,
        )


class World:
    def __init__(self, root, programs=None):
        """With `programs`, each command is a fresh process of the git-chg in that folder."""
        self.root, self.programs = Path(root), programs

    def folder(self, name, person=None):
        (self.root / name).mkdir(exist_ok=True)
        return Clone(self, self.root / name, person or name)

    def repo(self, name="alice", files=None):
        """A repository with one commit and no ledger."""
        clone = self.folder(name)
        clone.git("init", "-q", "--template=")
        for path, content in (files or {"CLAUDE.md": RULES, "app.py": "print(1)\n"}).items():
            clone.write(path, content)
        clone.commit("start")
        return clone

    def clone(self, name, *options, person=None, source="server.git"):
        self.folder(".", person or name).git(
            "clone", "-q", "--template=", *options, f"file://{(self.root / source).as_posix()}", name
        )
        return self.folder(name, person)


class Team:
    """Alice and Bob, both reviewers, with a clone each and a guarded server in enforce mode.

    The clones have no hooks, so what is refused is refused by the server.
    """

    def __init__(self, world):
        self.world = world
        self.alice, self.bob = world.folder("alice"), world.folder("bob")
        self.server = world.folder("server.git", "lead")

    def build(self):
        self.server.git("init", "-q", "--bare", "--template=")
        self.server.chg("hooks", "install", "--server")
        self.world.repo("alice")
        self.alice.chg(
            "init", "--enforce", "--no-hooks", "--reviewer", f"{self.bob.email}={self.bob.key_file()}"
        )
        self.alice.git("remote", "add", "origin", "../server.git")
        self.alice.push()
        self.world.clone("bob")
        self.bob.git("remote", "set-url", "origin", "../server.git")
        return self

    def add_reviewer(self, name):
        """Lands a new reviewer on the server's main, and returns their clone."""
        newcomer = self.world.folder(".", name)
        self.alice.chg("signer", "add", newcomer.email, newcomer.key_file(), "--reviewer")
        self.publish(self.bob)
        return self.world.clone(name)

    def publish(self, *approvers):
        """Lands Alice's edits on the server's main, and brings Bob up to date."""
        change = self.alice.land(*(approvers or (self.bob,)))
        self.alice.push()
        self.bob.pull()
        return change


def copy_world(template, root):
    shutil.copytree(template.root, root, symlinks=True, dirs_exist_ok=True)
    return World(root)


def codes(findings):
    return {finding["code"] for finding in findings}
