"""A clone's last commits to agent files, each rated by a real `propose` after `init` on its parent."""

import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from typing import NamedTuple

from gitledger.agents.recognising import named_so
from gitledger.scan.model import Edit
from tests.support.world import World


class Commit(NamedTuple):
    name: str
    level: str
    flags: list[dict]
    edits: list[Edit]  # The governed files that it adds or edits. A moved one is compared with its old self.


def rated_commits(source, count):
    """Newest first, along first parents. The source is only read."""
    with tempfile.TemporaryDirectory(prefix="git-chg-bench-") as scratch:
        clone = World(scratch).folder("clone")
        clone.git("clone", "-q", "--shared", "--no-checkout", "-c", "core.symlinks=true", source, ".")
        candidates = _touching_agent_files(clone)
        clone.git("remote", "remove", "origin")
        yield from islice(filter(None, (_rated(clone, name) for name in candidates)), count)


def _touching_agent_files(clone):
    options = ("--first-parent", "--min-parents=1", "--no-renames", "--name-only", "-z", "--format=%x01%H")
    listed = [part.split("\0") for part in clone.git("log", *options).out.split("\1")[1:]]
    touched = {name: [path.lstrip("\n") for path in paths if path] for name, *paths in listed}
    agent_files = named_so({path for paths in touched.values() for path in paths})
    return [name for name, paths in touched.items() if not agent_files.isdisjoint(paths)]


def _stand_in(clone, name, *parent):
    """A commit with the same files, less those whose contents a partial copy of the repository lacks."""
    listed = clone.git("rev-list", "--objects", "--missing=print", "--quiet", f"{name}^{{tree}}").out
    missing = {line.removeprefix("?") for line in listed.split()}
    clone.git("read-tree", name)
    entries = (entry.split("\t", 1) for entry in clone.git("ls-files", "-sz").out.split("\0")[:-1])
    clone.git(
        "update-index",
        "--force-remove",
        "--",
        *(path for facts, path in entries if facts.split()[1] in missing),
    )
    return clone.git(
        "commit-tree", "-m", "As it was", *parent, clone.git("write-tree").out.strip()
    ).out.strip()


def _rated(clone, name):
    before = _stand_in(clone, f"{name}^")
    after = _stand_in(clone, name, "-p", before)
    clone.git("checkout", "-qfB", "main", before)
    clone.git("clean", "-qffdx")
    shutil.rmtree(clone.path / ".git/chg", ignore_errors=True)
    done = clone.chg("init", "--no-hooks", code=None)
    if not done.code:
        clone.git("switch", "-qC", "topic")
        clone.git("cherry-pick", "--keep-redundant-commits", "-Xtheirs", after)
        done = clone.chg("propose", "-m", "As it was", "--allow-secret", "--json", code=None)
    if done.code:
        if done.codes != {"nothing-to-propose"}:
            print(f"{name} is left out: {done.err.strip()}", file=sys.stderr)
        return None
    proposal = done.json
    return Commit(
        name, proposal["risk_level"], proposal["risk_flags"], list(_edits(clone, after, proposal["files"]))
    )


def _edits(clone, name, governed):
    def content(blob):
        command = ["git", "cat-file", "blob", blob]
        return subprocess.check_output(command, cwd=clone.path, env=clone.env) if blob.strip("0") else None

    fields = iter(clone.git("diff-tree", "-r", "-M", "-z", f"{name}^", name).out.split("\0")[:-1])
    for summary in fields:
        _, mode, before, after, status = summary.split()
        path = [next(fields) for _ in range(2 if status.startswith("R") else 1)][-1]
        if path in governed and mode.startswith("100") and before != after:
            yield Edit(path, content(before), content(after))
