"""Looks for time that grows faster than the input: `python -m tests.fuzz.stretch TARGET [CPU_SECONDS]`.

It repeats short stretches of the seeds, and saves the first such input in the current folder.
"""

import random
import sys
import time
from pathlib import Path

from tests.fuzz.mutations import stretched
from tests.fuzz.targets import TARGETS


def seconds(function, data):
    start = time.process_time()
    function(data)
    return time.process_time() - start


def main(name, cpu_seconds="15"):
    (function, seeds), rng = TARGETS[name], random.Random()
    runs, end = 0, time.process_time() + float(cpu_seconds)
    while time.process_time() < end:
        runs, (short, long) = runs + 1, stretched(rng.choice(seeds), rng, (4096, 16384))
        if (taken := seconds(function, long)) > 0.25 and taken > 10 * seconds(function, short):
            Path(f"slow-{name}").write_bytes(long)
            sys.exit(f"{name}: slow-{name} takes {taken:.1f} s")
    print(f"{name}: {runs:,} inputs, nothing found")


if __name__ == "__main__":
    main(*sys.argv[1:])
