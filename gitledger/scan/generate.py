"""What is made from the catalogue, its triggers and rules.md: `python -m gitledger.scan.generate docs`."""

import json
import sys
from itertools import groupby
from pathlib import Path

from gitledger.files import write_atomically
from gitledger.formats.tables import table
from gitledger.scan.catalogue import Example, load_catalogue, other_flags
from gitledger.scan.prefilter import TRIGGERS_FILE, Written, key_of, vocabulary_stamp, worked_out
from gitledger.scan.safeguards import gate_patterns
from gitledger.text import markdown_text, visible

COMMAND = "python -m gitledger.scan.generate docs"


def generated_files(docs: Path) -> dict[Path, str]:
    return {TRIGGERS_FILE: _triggers(), docs / "rules.md": _rules_page()}


def _triggers() -> str:
    patterns: list[Written] = [*load_catalogue().patterns, *(regex for _, regex in gate_patterns())]
    members = {
        "generated": f"by `{COMMAND}`. Do not edit.",
        "vocabulary": vocabulary_stamp(),
        **{key_of(one): worked_out(one) for one in patterns},
    }
    return "{\n" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in members.items()) + "\n}\n"


def _rules_page() -> str:
    catalogue = load_catalogue()
    rules = sorted(catalogue.rules.values(), key=lambda rule: (rule.category, rule.id))
    lines = [
        "# Risk rules",
        "",
        f"Catalogue version {catalogue.version}. Version 1 is the 14 rules of change/1.0. An id never",
        "changes its meaning. The severity is the most that a rule gives: [context](scanning.md#context)",
        f"may lower it. `git chg rules ID` prints the same text. `{COMMAND}`",
        "generates this page from `gitledger/scan/catalogue/rules/`, and a test runs every example.",
        "",
        *table(
            ("id", "severity", "since", "flags"),
            [(f"[{r.id}](#{r.id.lower()})", r.severity, str(r.since), r.title) for r in rules],
        ),
    ]
    for category, group in groupby(rules, key=lambda rule: rule.category):
        lines += ["", f"## {category}"]
        for rule in group:
            lines += [
                "",
                f"### {rule.id}",
                "",
                f"**{rule.title}.** {markdown_text(rule.meaning)}",
                "",
                "```diff",
            ]
            lines += [*_example("Fires", rule.fires), *_example("Quiet", rule.quiet), "```"]
    lines += [
        "",
        "## Flags from other commands",
        "",
        "These appear on a proposal, and a team cannot regrade them. `scan` gives only those about moves.",
        "",
        *table(
            ("id", "at most", "flags"),
            [(f["id"], f["severity"], f"**{f['title']}.** {f['meaning']}") for f in other_flags()],
        ),
    ]
    return "\n".join(lines) + "\n"


def _example(heading: str, example: Example) -> list[str]:
    times = f", {example.repeat} times" if example.repeat > 1 else ""
    return [
        f"# {heading} ({example.path}{times})",
        *(f"- {visible(line)}" for line in example.before.splitlines()),
        *(f"+ {visible(line)}" for line in example.after.splitlines()),
    ]


if __name__ == "__main__":
    for path, text in generated_files(Path(sys.argv[1])).items():
        write_atomically(path, text.encode())
