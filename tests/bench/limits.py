"""What hand-made trees near and past the limits cost the server hook and `verify`.

python -m tests.bench.limits
"""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from tests.limits.support import SHAPES, advance, commit, commit_with, nested, one_file, pad, store, tree
from tests.support.world import World


def measure(work, clone, *command, code, stdin=""):
    """CPU time is that of all the processes, and memory that of the largest."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=clone.path, env=clone.env, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
    ) as process:
        process.stdin.write(stdin.encode())
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == code, work
    print(f"| {work} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss * 1024 / 1e6:,.0f} |")


def pushed(world, clone, work, folder, code):
    server = world.clone(f"{clone.name}.git", "--bare", source=clone.name)
    server.chg("hooks", "install", "--server")
    (server.path / "objects/info/alternates").write_text(f"{clone.path}/.git/objects\n")
    update = f"{clone.head()} {commit_with(clone, 'vendor', folder)} refs/heads/main\n"
    measure(work, server, server.path / "hooks/pre-receive", code=code, stdin=update)


def verified(clone, work, path, folder, code, around=0):
    pad(clone, around)
    sound = clone.head("HEAD^{tree}")
    advance(clone, commit_with(clone, path, folder))
    if around:
        advance(clone, commit(clone, sound))
        pad(clone, around)
    measure(work, clone, "git-chg", "verify", code=code)


def wide(clone):
    """Folders count as paths too."""
    blob = store(clone, "blob", b"x")
    folder = tree(clone, [("100644", f"{number:03}.py", blob) for number in range(998)])
    return nested(clone, 1, [f"{number:03}" for number in range(1000)], folder)


def main(root):
    world = World(root, Path(sysconfig.get_path("scripts")))

    def adopted(name):
        clone = world.repo(name)
        clone.chg("init", "--no-hooks")
        return clone

    print("| work | CPU-seconds | MB |\n|---|---|---|")
    for name, work, shape, code in (
        ("endless", "hook, doubling at 40 levels", SHAPES["files"], 1),
        ("wide", "hook, 999,000 paths", wide, 0),
    ):
        pushed(world, clone := adopted(name), work, shape(clone), code)
    for name, work, shape, around in (
        ("tip", "verify, doubling at 40 levels", SHAPES["files"], 0),
        ("middle", "verify, the same amid 300 commits", SHAPES["files"], 150),
        ("names", "verify, long names amid 300 commits", SHAPES["long names"], 150),
    ):
        verified(clone := adopted(name), work, "vendor", shape(clone), 1, around)
    for name, path, code in (("ungoverned", "vendor", 0), ("governed", ".claude/rules", 1)):
        clone = adopted(name)
        verified(clone, f"verify, 262,144 {name} files", path, nested(clone, 18, "ab", one_file(clone)), code)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="git-chg-bench-") as scratch:
        main(scratch)
