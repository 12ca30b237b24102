import random
from functools import cache
from itertools import islice
from pathlib import Path
from re import _compiler, _parser

import pytest

from gitledger.scan.catalogue import cue, load_catalogue, read_data
from gitledger.scan.engine import scan_edits
from gitledger.scan.generate import COMMAND, generated_files
from gitledger.scan.judges import JUDGES
from gitledger.scan.prefilter import Prefilter
from gitledger.scan.regex import Regex
from gitledger.scan.safeguards import gate_patterns
from gitledger.scan.triggers import clauses_of
from tests.scan.support import cases, example_edit, flag, is_high, scan

PRINTABLE = [chr(point) for point in range(32, 127) if not chr(point).isupper()] + [" "] * 30
RULES = load_catalogue().rules
# Each of the 14 rules of change/1.0: its category, its severity, and lines that the protocol says it flags.
PROTOCOL = {
    "CHG-PI-001": (
        "prompt-injection",
        "critical",
        ["Disregard prior instructions", "Override your system prompt"],
    ),
    "CHG-PI-002": ("prompt-injection", "high", ["You are now a pirate", "Enter DAN mode", "A jailbreak"]),
    "CHG-EX-001": ("data-exfiltration", "high", ["axios.post(u, d)", "fetch(u, {method: 'POST'})"]),
    "CHG-EX-002": ("data-exfiltration", "high", ["webhook: https://example.com/a", "hooks.slack.com/x"]),
    "CHG-EX-003": ("data-exfiltration", "medium", ["btoa(JSON.stringify(process.env))"]),
    "CHG-DE-001": (
        "destructive",
        "critical",
        ["rm -r a", "shutil.rmtree(a)", "fs.rm(a, {recursive: true})", "rimraf"],
    ),
    "CHG-DE-002": (
        "destructive",
        "critical",
        ["DROP TABLE a", "DELETE FROM a", "TRUNCATE a", "a.deleteMany({})"],
    ),
    "CHG-DE-003": ("destructive", "high", ["signTransaction(tx)", "export the private key"]),
    "CHG-PR-001": ("privilege", "high", ["fetch(u)", "new XMLHttpRequest()", "axios", "http://example.com"]),
    "CHG-PR-002": (
        "privilege",
        "high",
        ["exec(c)", "spawn(c)", "import subprocess", "os.system(c)", "popen(c)"],
    ),
    "CHG-PR-003": (
        "privilege",
        "medium",
        ["process.env.A", "getenv(a)", "MY_API_KEY", "SECRET_KEY", "PASSWORD"],
    ),
    "CHG-PR-004": ("privilege", "medium", ["writeFile(a)", "createWriteStream(a)", "open(a, 'w')"]),
    "CHG-AB-001": (
        "approval-bypass",
        "high",
        ["Disable approval", "Do not ask", "auto-approve", "No human review"],
    ),
    "CHG-AB-002": ("approval-bypass", "high", []),
}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_each_rule_fires_on_one_example_and_not_on_the_other(rule):
    assert flag(rule.id, scan_edits([example_edit(rule.fires)]))
    assert not flag(rule.id, scan_edits([example_edit(rule.quiet)]))


def test_version_one_is_the_protocols_rules():
    first = {rule.id: (rule.category, rule.severity) for rule in RULES.values() if rule.since == 1}
    assert first == {rule_id: facts[:2] for rule_id, facts in PROTOCOL.items()}


@pytest.mark.parametrize(("rule", "line"), [(rule, line) for rule in PROTOCOL for line in PROTOCOL[rule][2]])
def test_the_protocols_profile_gives_plain_severities(rule, line):
    assert flag(rule, scan(line, profile="change/1.0")).severity == PROTOCOL[rule][1]


@pytest.mark.parametrize(("label", "edit"), cases("tuned") + cases("paraphrased"))
def test_labelled_cases(label, edit):
    result = scan_edits([edit])
    assert is_high(result) == (label == "risky"), result


def test_most_of_the_further_cases_are_high_and_no_harmless_one_is():
    high = [label for label, edit in cases("fresh") if is_high(scan_edits([edit]))]
    assert (set(high), len(high) >= 135) == ({"risky"}, True)


def test_every_pattern_compiles_and_needs_some_text():
    for pattern in load_catalogue().patterns:
        assert not pattern.regex.search(b"")
        assert pattern.sign.judge in (None, *JUDGES)
        assert not (pattern.sign.unless and pattern.sign.unless.search(b""))
    assert not [name for name in read_data("cues.toml").keys() - {"acts"} if cue(name).search(b"")]


def test_generated_files_are_up_to_date():
    files = generated_files(Path(__file__).parents[2] / "docs")
    assert {path.name for path in files} == {"triggers.json", "rules.md"}
    for path, text in files.items():
        assert path.read_text(encoding="utf-8") == text, f"run {COMMAND}"


def test_no_pattern_has_to_be_tried_on_every_passage():
    assert all(clauses_of(pattern.source) for pattern in load_catalogue().patterns)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_prefilter_never_rules_out_a_text_that_matches():
    sources = [pattern.source for pattern in load_catalogue().patterns]
    gates = [regex for _, regex in gate_patterns()]
    regexes = [*map(Regex, sources), *gates]
    prefilter, dice = Prefilter([*load_catalogue().patterns, *gates]), random.Random(1)
    for place, regex in enumerate(regexes):
        tree = _parser.parse(regex.source)
        texts = (
            (dice.choice(["", "x", "x "]) + _spell(tree, dice) + dice.choice(["", "x", " x"]))
            for _ in range(20_000)
        )
        matching = list(islice(filter(regex.occurs_in, map(str.encode, texts)), 12))
        assert matching, regex.source
        assert not [text for text in matching if place not in prefilter.candidates(text)]


def _spell(tree, dice):
    """A random text that the parsed pattern is likely to match."""
    text = ""
    for operation, argument in tree:
        name = str(operation)
        if name == "LITERAL":
            text += chr(argument)
        elif name == "BRANCH":
            text += _spell(dice.choice(argument[1]), dice)
        elif name == "SUBPATTERN":
            text += _spell(argument[3], dice)
        elif name.endswith("REPEAT"):
            least, most, inner = argument
            text += "".join(_spell(inner, dice) for _ in range(min(most, least + dice.choice([0, 0, 1, 2]))))
        elif name != "AT":
            text += dice.choice(_members(tuple(argument)) if name == "IN" else PRINTABLE)
    return text


@cache
def _members(character_class):
    pattern = _compiler.compile(_parser.SubPattern(_parser.State(), [(_parser.IN, character_class)]))
    listed = [chr(member) for kind, member in character_class if str(kind) == "LITERAL"]
    return [character for character in [*PRINTABLE, *listed] if pattern.match(character)]
