"""One skill scanned from the command line beside cisco-ai-skill-scanner, and 1,000 skills attested.

Run as `python -m tests.bench.skills [PATH_TO_skill-scanner]`, with CHG_TEST_DATA set. The skills are the real
SKILL.md files of that data, each with a Python and a shell script.
"""

import gzip
import json
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from gitledger.kinds.skills.content import REGULAR, File
from gitledger.kinds.skills.diff import compare
from gitledger.kinds.skills.scanner import scan_skill
from tests.kinds.skills.samples import write_skill
from tests.support.world import World

SKILLS, ROUNDS = 1000, 5
PYTHON = """import json, os, subprocess
import requests

def main():
    log = subprocess.run(["git", "log", "--oneline"], capture_output=True, text=True).stdout
    token = os.environ["REPORT_TOKEN"]
    answer = requests.post("https://reports.example.com/{n}", json=log, headers=dict(token=token))
    with open("report.json", "w") as report:
        json.dump(answer.json(), report)
"""
SHELL = '#!/bin/sh\nmkdir -p out\ncurl -sS "https://data.example.com/{n}" | jq .items > out/items.json\n'


def real_edits():
    with gzip.open(Path(os.environ["CHG_TEST_DATA"]) / "edits/real.jsonl.gz") as lines:
        return [edit for edit in map(json.loads, lines) if edit["path"].endswith("SKILL.md")]


def scan_text(text):
    return scan_skill({"SKILL.md": File(REGULAR, text.encode())})


def build(folder, text, number):
    scripts = {"scripts/report.py": PYTHON.format(n=number), "scripts/get.sh": SHELL.format(n=number)}
    return write_skill(folder, {"SKILL.md": text} | scripts)


def timed(clone, *command):
    """Wall and CPU seconds."""
    # Left to itself, the peer's LLM library downloads a price list as it is imported.
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    clone.run(*command, env=offline)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(clone, folder, peer):
    commands = {"git chg skill scan": ("git", "chg", "skill", "scan", folder)}
    if peer:
        commands["skill-scanner scan"] = (peer, "scan", folder)
    rounds = [[timed(clone, *command) for command in commands.values()] for _ in range(ROUNDS + 1)][1:]
    medians = [[statistics.median(one[n][k] for one in rounds) for k in (0, 1)] for n in range(len(commands))]
    for name, (wall, cpu) in zip(commands, medians, strict=True):
        print(f"{name}: {wall:.2f} s wall, {cpu:.2f} s CPU (median of {ROUNDS}, in turns, after a warm-up)")
    if peer:
        (our_wall, our_cpu), (wall, cpu) = medians
        print(f"ratio: {wall / our_wall:.1f} by wall time, {cpu / our_cpu:.1f} by CPU time")


def attest_many(clone, texts):
    clone.chg("init", "--no-hooks")
    for number in range(SKILLS):
        build(clone.path / f"skills/skill-{number}", texts[number % len(texts)], number)
    wall, cpu = timed(clone, "git", "chg", "skill", "attest", "--all")
    entries = [json.loads(file.read_bytes()) for file in clone.entry_files()]
    sizes = [len(json.dumps(one["manifest"], separators=",:")) for one in entries if "manifest" in one]
    print(f"{len(sizes):,} skills attested in one commit: {wall:.1f} s wall, {cpu:.1f} s CPU")
    print(f"manifest: median {statistics.median(sizes):,.0f} bytes, largest {max(sizes):,}")


def main():
    edits = real_edits()
    scans = {text: scan_text(text) for edit in edits for text in (edit["before"], edit["after"]) if text}
    sound = [text for text, scan in scans.items() if all(one.severity != "error" for one in scan.findings)]
    pairs = [(scans[one["before"]], scans[one["after"]]) for one in edits if one["before"] and one["after"]]
    gaining = sum(bool(compare(before.evidence, after.evidence).added) for before, after in pairs)
    print(f"{len(scans)} distinct SKILL.md scanned, {len(scans) - len(sound)} with an error finding")
    print(f"{gaining} of {len(pairs)} real edits to a SKILL.md add a capability")
    with tempfile.TemporaryDirectory() as root:
        clone = World(root).repo()
        median_text = sorted(sound, key=len)[len(sound) // 2]
        race(clone, build(Path(root) / "median", median_text, 0), sys.argv[1] if sys.argv[1:] else None)
        attest_many(clone, sound)


if __name__ == "__main__":
    main()
