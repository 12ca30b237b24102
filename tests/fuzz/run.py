"""Coverage-guided fuzzing of one target: `python -m tests.fuzz.run TARGET [CPU_SECONDS]`. It needs atheris.

An input that crashes the target, or takes it more than a second of CPU, is saved in the current folder.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import atheris

from tests.fuzz.mutations import reshaped

SLOW_SECONDS = 1.0


def mutated(data, most, seed):
    rng = random.Random(seed)
    other = reshaped(data, rng) if rng.random() < 0.6 else None
    return other if other and len(other) <= most else atheris.Mutate(data, most)


def main(name, cpu_seconds="45"):
    with atheris.instrument_imports(include=["gitledger"]):
        from tests.fuzz.targets import TARGETS
    function, seeds = TARGETS[name]
    corpus = Path(tempfile.gettempdir(), "git-chg-fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    with atheris.instrument_imports(include=["gitledger"]):  # For modules that are imported on first use.
        for number, seed in enumerate(seeds):
            (corpus / f"seed-{number}").write_bytes(seed)
            function(seed)
    runs, end = 0, time.process_time() + float(cpu_seconds)

    def try_one(data):
        nonlocal runs
        runs, start = runs + 1, time.process_time()
        if start > end:
            print(f"{name}: {runs:,} inputs, nothing found", flush=True)
            os._exit(0)
        function(data)
        assert time.process_time() - start < SLOW_SECONDS, "this input is slow"

    options = ["-max_len=4096", "-timeout=60", "-verbosity=0"]
    atheris.Setup([sys.argv[0], str(corpus), *options], try_one, custom_mutator=mutated)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
