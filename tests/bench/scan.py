"""How often the scanner is right, and how fast it is.

    python -m tests.bench.scan [--edits FILE]... [--clone FOLDER]... [--commits 50] [--list LEVEL]

FILE has one `{path, before, after}` to a line, and may be gzipped. Its rows are grouped by any `label`.
Of each clone, the last commits to agent files are rated whole, as `propose` rates them, and file by file.
With neither option, it rates and times the edits that the rules were tuned on, in $CHG_TEST_DATA/edits.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from gitledger.scan.engine import scan_edits
from gitledger.scan.model import RANK
from tests.bench.scan_commits import rated_commits
from tests.scan.support import edit

SAMPLES = ("real.jsonl.gz", "labelled.jsonl", "everyday.jsonl")
ROUNDS = 5
START_UP = """
import json, pathlib, re, time, tomllib, typing, re2  # Every command loads these.
start = time.process_time()
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit
scan_edits([Edit("CLAUDE.md", b"Use tabs.", b"Use spaces, and run the tests.")])
print(time.process_time() - start)
"""
PEAK_MEMORY = """
import sys
from gitledger.cli.main import run
run(["scan", "--json", "--batch", sys.argv[1]])
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


class Levels(NamedTuple):
    ranks: list[int]

    def share(self, level):
        return sum(rank >= RANK[level] for rank in self.ranks) / len(self.ranks)

    def describe(self, level):
        return f"{self.share(level):.1%} ({round(self.share(level) * len(self.ranks))} of {len(self.ranks)})"


def measure(rows):
    edits = (
        edit(row["after"] or "", row.get("before") or "", row["path"]) if isinstance(row, dict) else row
        for row in rows
    )
    return Levels([RANK[scan_edits([one]).risk_level] for one in edits])


def adds_allow_rule(row):
    """Told without the scanner: `permissions.allow` has an entry that it lacked."""
    before, after = (
        set(json.loads(row[side] or "{}").get("permissions", {}).get("allow", []))
        for side in ("before", "after")
    )
    return bool(after - before)


def read_rows(file):
    data = file.read_bytes()
    lines = (gzip.decompress(data) if file.suffix == ".gz" else data).splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def rates_of_file(file):
    groups = defaultdict(list)
    for row in read_rows(file):
        groups[row.get("label", "unlabelled")].append(row)
    return [(f"{file.name}, {label}", measure(rows)) for label, rows in groups.items()]


def rates_of_commits(name, commits):
    edits = [one for commit in commits for one in commit.edits]
    edited, added = (measure(one for one in edits if (one.before is None) == new) for new in (False, True))
    return [
        (f"{name}, whole commits", Levels([RANK[commit.level] for commit in commits])),
        (f"{name}, files", Levels(edited.ranks + added.ranks)),
        (f"{name}, of them edited", edited),
        (f"{name}, of them new", added),
    ]


def print_rates(rates):
    for name, levels in rates:
        if levels.ranks:
            print(f"| {name} | {levels.describe('medium')} | {levels.describe('high')} |", flush=True)


def list_flags(commits, level):
    for commit in commits:
        for flag in commit.flags:
            if RANK[flag["severity"]] >= RANK[level]:
                facts = (flag[key] for key in ("severity", "rule", "path", "reason", "evidence"))
                print(commit.name[:9], *map(ascii, facts), file=sys.stderr)


def print_speeds(real, folder):
    size = sum(len(row[side].encode()) for row in real for side in ("before", "after")) / 1e6
    lines = [line for row in real if row["path"].endswith(".md") for line in row["after"].split("\n")]
    large = {
        "path": "CLAUDE.md",
        "before": "\n".join(lines[10_000:20_000]),
        "after": "\n".join(lines[:10_000]),
    }
    for name, rows in {"one": real[:1], "real": real, "large": [large]}.items():
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    start_up = wall_time(folder, "one")
    warm = min(cpu_time(lambda: measure(real)) for _ in range(ROUNDS))
    loading = min(float(python(folder, "-c", START_UP)) for _ in range(ROUNDS))
    memory = int(python(folder, "-c", PEAK_MEMORY, "large").split()[-1]) / 1024
    batch, large_time = size / (wall_time(folder, "real") - start_up), wall_time(folder, "large")
    print("\n| work | measured |\n|---|---|")
    print(f"| `scan --batch` of the real edits ({size:.1f} MB), start-up aside | {batch:.1f} MB/s |")
    print(f"| the same in one process whose patterns are warm, by CPU time | {size / warm:.1f} MB/s |")
    print(f"| 10,000 real lines replaced by others, whole process | {large_time:.2f} s, {memory:.0f} MB |")
    print(f"| importing the scanner, loading the catalogue and a first scan | {loading * 1000:.0f} ms |")


def python(folder, *arguments):
    # With byte code cached, as in an installed package.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True).stdout


def wall_time(folder, batch):
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        python(folder, "-m", "gitledger", "scan", "--batch", batch)
        times.append(time.perf_counter() - start)
    return min(times)


def cpu_time(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--edits", type=Path, action="append", default=[], metavar="FILE")
    parser.add_argument("--clone", type=Path, action="append", default=[], metavar="FOLDER")
    parser.add_argument("--commits", type=int, default=50, help="how many to take from each clone")
    parser.add_argument(
        "--list", choices=RANK, metavar="LEVEL", help="list the commits' flags from this level up"
    )
    given, samples = parser.parse_args(), Path(os.environ.get("CHG_TEST_DATA", ""), "edits")
    is_sample = not given.edits and not given.clone
    files = [samples / name for name in SAMPLES] if is_sample else given.edits
    if missing := [path for path in (*files, *given.clone) if not path.exists()]:
        parser.error(f"{missing[0]} is missing; give --edits or --clone, or set CHG_TEST_DATA")
    print("| edits | medium or above | high or above |\n|---|---|---|")
    for file in files:
        print_rates(rates_of_file(file))
    every_commit = []
    for clone in given.clone:
        commits = list(rated_commits(clone.resolve(), given.commits))
        print_rates(rates_of_commits(clone, commits))
        if given.list:
            list_flags(commits, given.list)
        every_commit += commits
    if len(given.clone) > 1:
        print_rates(rates_of_commits("all clones", every_commit))
    if is_sample:
        with tempfile.TemporaryDirectory() as folder:
            print_speeds(read_rows(files[0]), Path(folder))


if __name__ == "__main__":
    main()
