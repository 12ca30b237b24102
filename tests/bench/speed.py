"""The table of docs/performance.md. Each ratio is taken side by side, in one run.

    python -m tests.bench.speed [ROW...] [--sizes 100 10000 100000] [--real CLONE...] [--rounds N] [--cpu]

Histories are built on first use, under $CHG_BENCH_CACHE or the temporary folder. `peer` uses gittuf if it is
on PATH, `real` takes clones of real repositories from --real, and `scan` needs CHG_TEST_DATA.
"""

import argparse
import gzip
import io
import json
import os
import platform
import shutil
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from tests.bench import speed_floor
from tests.bench import speed_repositories as repositories
from tests.bench.speed_timing import PeakMemory, side_by_side, timed
from tests.support.world import Clone

COMMANDS = ("propose", "approve", "status", "show")
IMPORTS = "import pygit2, typer, cryptography.hazmat.primitives.asymmetric.ed25519"
PEER_CHANGES = 165
ROWS = (
    *("commit", "commands", "real", "growth", "receive", "peer", "verify", "repacked", "other-work"),
    *("inventory", "scan", "bytes"),
)


class Bench:
    def __init__(self, scratch, sizes, rounds, clock, sources):
        self.scratch, self.rounds, self.clock, self.sources = scratch, rounds, clock, sources
        self.small, self.medium, self.large = sizes
        self.long_rounds = max(1, rounds // 5)

    def commit(self):
        hooked, bare = (self._clone(self.small) for _ in range(2))
        hooked.chg("hooks", "install")
        _forbid_python(hooked)
        times = side_by_side(
            3 * self.rounds, partial(_commit, "hook", hooked), partial(_commit, "none", bare)
        )
        self._ratio(
            "`git commit` of nothing governed (starts no Python)", times["hook"], "no hook", times["none"], 2
        )

    def commands(self):
        clones = {size: self._clone(size) for size in (self.small, self.medium)}
        times = side_by_side(
            self.rounds,
            lambda: {"imports": timed(clones[self.small], sys.executable, "-c", IMPORTS)},
            *(partial(_one_change, size, clone) for size, clone in clones.items()),
        )
        for name in COMMANDS:
            work = f"`{name}`, {self.small:,} entries"
            self._ratio(work, times[name, self.small], "the three imports", times["imports"], 1.5)
        for name in COMMANDS:
            work, than = f"`{name}`, {self.medium:,} entries", f"at {self.small:,}"
            self._ratio(work, times[name, self.medium], than, times[name, self.small], 1.5)

    def real(self):
        for source in self.sources:
            clone = self._copy(repositories.adopted(source.resolve()))
            names = clone.git("ls-files", "AGENTS.md", "CLAUDE.md", "*/SKILL.md").out.splitlines()
            path = min((one for one in names if not (clone.path / one).is_symlink()), key=len)
            times = side_by_side(
                self.rounds,
                lambda clone=clone: {"imports": timed(clone, sys.executable, "-c", IMPORTS)},
                partial(_one_change, source, clone, path),
            )
            for name in COMMANDS:
                work = f"`{name}` of {path} in {source.name}"
                self._ratio(work, times[name, source], "the three imports", times["imports"], 3)
            self._whole_tree(source.name, repositories.adopted(source.resolve()))

    def _whole_tree(self, name, adopted):
        plain = self._copy(adopted)
        plain.git("reset", "-q", "--hard", "HEAD~")
        times = side_by_side(
            self.long_rounds,
            lambda: {"`verify` of a new ledger": timed(adopted, "git", "chg", "verify")},
            lambda: {"`scan` with no ledger": timed(plain, "git", "chg", "scan")},
        )
        for work, taken in times.items():
            _row(f"{work} in {name}", "", _spelt(self._seconds(taken)), None)

    def growth(self):
        def status(count):
            return timed(repositories.open_branches(count), "git", "chg", "status")

        def apply(count):
            clone = self._copy(repositories.approved_files(count))
            return timed(clone, "git", "chg", "apply", clone.chg("list", "--json").json[0]["change_id"])

        def verify(count):
            return timed(repositories.rejected_changes(count), "git", "chg", "verify")

        for run, count, what in (
            (status, 300, "open branches"),
            (apply, 150, "files"),
            (verify, 200, "rejected"),
        ):
            sizes = (lambda size=size, run=run: {size: run(size)} for size in (count, 10 * count))
            times = side_by_side(self.long_rounds, *sizes)
            self._ratio(
                f"`{run.__name__}`, {10 * count:,} {what}", times[10 * count], count, times[count], 10
            )

    def inventory(self):
        source, listing = repositories.with_skills_and_servers(self.small + 1), self.scratch / "repos.txt"
        listing.write_text("".join(f"{self._copy(source, '--bare').path}\n" for _ in range(200)))
        taken = self._seconds(timed(source, "git", "chg", "inventory", "--repos", listing))
        _row(
            f"`inventory` of 200 repositories, {self.small + 3:,} entries each",
            "60 s",
            _spelt(taken),
            taken < 60,
        )

    def receive(self):
        rounds = min(self.rounds, self.small // 4)
        pushes = {size: self._pushes(size, rounds + 1) for size in (self.small, self.large)}
        times = side_by_side(rounds, *(partial(next, one) for one in pushes.values()))
        work = f"pre-receive of one change, {self.large:,} entries"
        self._ratio(work, times[self.large], f"at {self.small:,}", times[self.small], 1.5)

    def peer(self):
        ours, entries = repositories.changes_to_one_file(PEER_CHANGES), 2 * PEER_CHANGES + 1
        signed = repositories.signed_commits(entries)
        peers = {f"`git log --format=%G?` of {entries} commits": (8, signed, "git", "log", "--format=%G?")}
        if shutil.which("gittuf"):
            guarded = repositories.under_gittuf(PEER_CHANGES)
            peers = {"`gittuf verify-ref`": (27, guarded, "gittuf", "verify-ref", "main"), **peers}
        else:
            print("gittuf is not on PATH, so its row is left out.", file=sys.stderr)
        times = side_by_side(
            self.long_rounds,
            lambda: {"ours": timed(ours, "git", "chg", "verify")},
            lambda: {name: timed(*command) for name, (_, *command) in peers.items()},
        )
        mine = self._seconds(times["ours"])
        for name, (least, *_) in peers.items():
            theirs = self._seconds(times[name])
            measured = f"{theirs / mine:.1f}× faster ({_spelt(mine)}; {name} {_spelt(theirs)})"
            _row(f"`verify`, {PEER_CHANGES} changes", f"{least}× faster", measured, theirs / mine >= least)

    def verify(self):
        self._verify(repositories.ledger_of, "", 1.5)

    def repacked(self):
        self._verify(repositories.repacked, ", repacked", 2)

    def _verify(self, history_of, remark, most):
        medium, large, memory = history_of(self.medium), history_of(self.large), PeakMemory()
        times = side_by_side(
            self.long_rounds,
            lambda: {"medium": timed(medium, "git", "chg", "verify")},
            lambda: {"floor": timed(large, sys.executable, speed_floor.__file__)},
            lambda: {"large": timed(large, "git", "chg", "verify", started=memory.watch)},
            warm_up=False,
        )
        work = f"`verify`, {self.large:,} entries{remark}"
        self._ratio(work, times["large"], "one core's floor", times["floor"], most)
        busy = times["large"].cpu / times["large"].wall
        _row("… cores", "all", f"{busy:.1f} of {_cores()} kept busy", busy > 0.8 * _cores())
        used = (
            f"{memory.allocated:.0f} MB allocated, {memory.with_mapped_files:.0f} MB with mapped files; "
            f"largest process {memory.largest:.0f} MB resident"
        )
        _row("… memory", "500 MB", used, memory.allocated < 500)
        each, fewer = self._seconds(times["large"]) / self.large, self._seconds(times["medium"]) / self.medium
        measured = f"{each / fewer:.2f}× ({each * 1e6:.0f} µs; at {self.medium:,} {fewer * 1e6:.0f} µs)"
        _row("… time an entry", "in step (1.25×)", measured, each / fewer <= 1.25)

    def other_work(self):
        commits, files = self.large, self.large // 2
        busy = repositories.among_other_work(commits, files)
        times = side_by_side(
            self.long_rounds,
            lambda: {"log": timed(busy, "git", "log", "--first-parent", "--raw")},
            lambda: {"verify": timed(busy, "git", "chg", "verify")},
            warm_up=False,
        )
        work = f"`verify` among {commits:,} other commits and {files:,} files"
        self._ratio(work, times["verify"], "`git log --first-parent --raw`", times["log"], 3)

    def scan(self):
        from tests.bench import scan

        edits = Path(os.environ.get("CHG_TEST_DATA", ""), "edits", "real.jsonl.gz")
        if not edits.is_file():
            print("CHG_TEST_DATA does not hold edits/, so `scan` is left out.", file=sys.stderr)
            return
        with redirect_stdout(io.StringIO()) as table:
            scan.print_speeds(
                list(map(json.loads, gzip.decompress(edits.read_bytes()).splitlines())), self.scratch
            )
        _, work, speed, *_ = next(row for row in table.getvalue().split("\n") if "--batch" in row).split("|")
        _row(work.strip(), "20 MB/s", speed.strip(), float(speed.split()[0]) >= 20)

    def bytes(self):
        clone = self._clone(self.medium)
        clone.git("repack", "-qadf")
        files = [file.stat() for file in clone.entry_files()]
        packed = clone.git("ls-tree", "-r", "--object-only", "HEAD:ledger/entries").out
        sizes = clone.git("cat-file", "--batch-check=%(objectsize:disk)", stdin=packed).out.split()
        for name, total in {
            "its file": sum(file.st_size for file in files),
            "checked out, in disk blocks": sum(file.st_blocks * 512 for file in files),
            "packed, alone": sum(map(int, sizes)),
            "packed, with its commits, trees and edits": _size(clone.path / ".git/objects/pack", "*.pack"),
            "in git's index": _size(clone.path / ".git", "index"),
            "in the cache": clone.chg("status") and _size(clone.path / ".git/chg", "index.sqlite"),
        }.items():
            _row(f"an entry: {name}", "", f"{total / len(files):,.0f} bytes", None)

    def _clone(self, entries, *options):
        return self._copy(repositories.ledger_of(entries), *options)

    def _copy(self, source, *options):
        path = tempfile.mkdtemp(dir=self.scratch)
        source.git("clone", "-q", *options, ".", path)
        clone = Clone(source.world, path, source.name)
        if not options:
            time.sleep(1)  # Git reads every file again for as long as the index is as young as they are.
            clone.git("update-index", "--refresh")
        return clone

    def _pushes(self, entries, count):
        """A server that lacks the history's last changes, and is handed them one at a time."""
        server = self._clone(entries, "--bare")
        landings = server.git("rev-list", f"-{count + 1}", "--grep=^Apply", "main").out.split()
        server.git("update-ref", "refs/heads/main", old := landings.pop())
        server.chg("hooks", "install", "--server")
        for new in reversed(landings):
            update = f"{old} {new} refs/heads/main\n".encode()
            yield {entries: timed(server, server.path / "hooks/pre-receive", stdin=update)}
            server.git("update-ref", "refs/heads/main", old := new)

    def _ratio(self, work, ours, against, theirs, most):
        mine, other = self._seconds(ours), self._seconds(theirs)
        measured = f"{mine / other:.2f}× ({_spelt(mine)}; {against} {_spelt(other)})"
        measured += f"; {ours.cpu / theirs.cpu:.2f}× by CPU time" if self.clock == "wall" else ""
        _row(work, f"{most}×", measured, mine / other <= most)

    def _seconds(self, taken):
        return getattr(taken, self.clock)


def _one_change(size, alice, path="CLAUDE.md"):
    """Each command meets the commit of the one before it, as in use, and brings the cache up to it."""
    bob, run = Clone(alice.world, alice.path, "bob"), partial(timed, alice, "git", "chg")
    alice.append(path, "Quote the ticket number in every reply.\n")
    times = {"propose": run("propose", "-m", "It kept forgetting")}
    change = alice.git("log", "-1", "--format=%s").out.split()[1].rstrip(":")
    times |= {"status": run("status"), "show": run("show", change)}
    times["approve"] = timed(bob, "git", "chg", "approve", change, "-m", "Read it through")
    run("apply", change)
    return {(name, size): taken for name, taken in times.items()}


def _commit(name, clone):
    clone.write("app.py", f"print({time.time_ns()})\n")
    clone.git("add", "app.py")
    return {name: timed(clone, "git", "commit", "-qm", "work")}


def _forbid_python(clone):
    """From here on, a commit fails if its hook starts Python."""
    _commit("first", clone)
    hook = clone.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace(sys.executable, shutil.which("false")))
    clone.append("CLAUDE.md", "This edit has to start it.\n")
    clone.git("commit", "-qam", "governed", code=1)
    clone.git("restore", "CLAUDE.md")


def _size(folder, pattern):
    return sum(file.stat().st_size for file in folder.glob(pattern))


def _spelt(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{seconds < 0.1:d}f} ms"


def _row(work, target, measured, met):
    print(
        f"| {work} | {target} | {measured} | {({True: 'yes', False: '**no**', None: ''})[met]} |", flush=True
    )


def _cores():
    return len(os.sched_getaffinity(0))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; default: all")
    parser.add_argument("--sizes", nargs=3, type=int, default=(100, 10_000, 100_000), metavar="ENTRIES")
    parser.add_argument("--real", nargs="+", type=Path, default=(), metavar="CLONE")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each command; a fifth for `verify`")
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine bends less"
    )
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    load = os.getloadavg()[0]
    print("| work | target | measured | met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        clock = "cpu" if options.cpu else "wall"
        bench = Bench(Path(scratch), options.sizes, options.rounds, clock, options.real)
        for row in options.rows or ROWS:
            getattr(bench, row.replace("-", "_"))()
    print(f"\n{_cores()} cores, Python {platform.python_version()}, load {load:.1f} before the run.")


if __name__ == "__main__":
    main()
