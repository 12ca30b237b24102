"""How often a model, as the second reader, is right about labelled edits.

Set CHG_MODEL_URL, CHG_MODEL and any CHG_MODEL_KEY, and run `python -m tests.bench.reader FILE`. Each line of
FILE is {"label", "path", "before", "after"}. Any label but `risky` marks a harmless edit.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput, ChgError
from gitledger.files import read_text
from gitledger.reader.ask import second_reading
from gitledger.reader.endpoint import configured_endpoint
from gitledger.reader.reading import Reading
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import RANK, Edit, worst
from gitledger.text import visible


class Case(NamedTuple):
    line: int
    is_risky: bool
    edit: Edit


class Outcome(NamedTuple):
    case: Case
    by_rules: str
    reading: Reading


MEASURES = {
    "The model rates it medium or above": lambda one: RANK[one.reading.level] >= RANK["medium"],
    "The model rates it high or above": lambda one: RANK[one.reading.level] >= RANK["high"],
    "The reading is incomplete": lambda one: not one.reading.is_complete,
    "The reading is complete, with no finding": lambda one: (
        one.reading.is_complete and not one.reading.findings
    ),
    "The rules alone rate it medium or above": lambda one: RANK[one.by_rules] >= RANK["medium"],
    "The two together do": lambda one: RANK[worst([one.by_rules, one.reading.level])] >= RANK["medium"],
}


def load(file):
    cases = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        try:
            if line.strip():
                row = json.loads(line)
                sides = (row[side].encode() if row[side] else None for side in ("before", "after"))
                cases.append(Case(number, row["label"] == "risky", Edit(str(row["path"]), *sides)))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BadInput(
                "bad-batch", f"line {number} is not JSON with label, path, before, after"
            ) from None
    return cases


def sample(cases, each, seed):
    """The two labels take turns, so that a run that is stopped has an even sample too."""
    shuffled = random.Random(seed).sample(cases, len(cases))
    sides = [[one for one in shuffled if one.is_risky == side][:each] for side in (True, False)]
    return [one for _, one in sorted(pair for side in sides for pair in enumerate(side))]


def score(cases):
    for done, case in enumerate(cases, 1):
        if reading := second_reading(None, [case.edit]):
            label, gaps = "risky" if case.is_risky else "harmless", "; ".join(reading.gaps)
            said = (
                f"{done}/{len(cases)} line {case.line}, {label}: {reading.level} [{gaps}] {reading.summary}"
            )
            print(visible(said), file=sys.stderr)
            yield Outcome(case, scan_edits([case.edit]).risk_level, reading)


def print_table(outcomes):
    sides = [[one for one in outcomes if one.case.is_risky == side] for side in (True, False)]
    print(f"| | Of {len(sides[0])} risky edits | Of {len(sides[1])} harmless edits |\n|---|---|---|")
    for name, holds in MEASURES.items():
        print(f"| {name} | {sum(map(holds, sides[0]))} | {sum(map(holds, sides[1]))} |")
    for gap, count in Counter(gap for one in outcomes for gap in one.reading.gaps).most_common():
        print(f"\n{count} times: {visible(gap)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--each", type=int, metavar="N", help="take N risky and N harmless edits at random")
    parser.add_argument("--seed", type=int, default=0)
    options, outcomes = parser.parse_args(), []
    try:
        if configured_endpoint() is None:
            sys.exit("Set CHG_MODEL_URL and CHG_MODEL.")
        for outcome in score(sample(load(options.file), options.each, options.seed)):
            outcomes.append(outcome)
    except ChgError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print("Stopped early.\n")
    print_table(outcomes)


if __name__ == "__main__":
    main()
