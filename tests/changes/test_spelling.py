"""A pattern works as it was meant, or is refused when it is written."""

import json
import tomllib

import pytest

from gitledger.changes.spelling import Spelling
from gitledger.gate.policy import parse_policy
from gitledger.git.repo import Repo

POLICY = "ledger/policy.toml"
FILES = dict.fromkeys(["phrases/a.txt", "svc/phrases/b.txt", "svc/tools/c.txt", "x,y.txt"], "Be kind.\n")


@pytest.fixture
def advice(world):
    """What is said about one pattern under one key; nothing if it is fine."""
    alice = world.repo(files=FILES)
    alice.git("remote", "add", "forge", "../server.git")
    spelling, plain = Spelling(Repo(alice.path), lambda: FILES), parse_policy('protected = ["main"]')

    def about(key, pattern):
        policy = plain._replace(**{key: (pattern.replace("TOP", str(alice.path)),)})
        return "".join(one.advice for one in spelling.misspellings(policy))

    return about


def test_a_misspelt_pattern_gets_the_right_spelling(advice):
    for key, pattern, *meant in [
        ("govern", "./phrases/", "/phrases/"),
        ("govern", ".\\phrases\\", "/phrases/"),
        ("govern", "phrases\\*.txt", "phrases/*.txt"),
        ("govern", "phrases\\\\a.txt", "phrases/a.txt"),
        ("govern", "*.{md,txt}", "*.md", "*.txt"),
        ("govern", "{a,b/{c, d}}/x", "a/x", "b/c/x", "b/d/x"),
        ("govern", "a.md, b.md", "a.md", "b.md"),
        ("govern", " phrases/\t", "phrases/"),
        ("govern", "'phrases/*'", "phrases/*"),
        ("govern", "TOP/phrases/*.txt", "/phrases/*.txt"),
        ("govern", "svc/../phrases/./a.txt", "/phrases/a.txt"),
        ("govern", ".", "/**"),
        ("exclude", "!./a.{md,txt}", "!/a.md", "!/a.txt"),
        ("govern_folders_with", "**/AGENT.md", "AGENT.md"),
        ("protected", "refs/heads/main", "main"),
        ("protected", "origin/main", "main"),
        ("protected", "refs/remotes/forge/main", "main"),
        ("protected", "forge/release/", "release/*"),
        ("protected", "main, next ", "main", "next"),
    ]:
        assert advice(key, pattern) == "write " + ", ".join(map(json.dumps, meant))
        assert [advice(key, one) for one in meant] == [""] * len(meant)


def test_a_pattern_with_no_equivalent_is_explained(advice):
    for key, words, *patterns in [
        ("govern", "leads out", "../x", "a/../../x"),
        ("govern", "outside", "~/x", "C:\\work\\x", "/home/bob/shop/phrases", "TOP-other/x"),
        ("govern", "each alternative", "^phrases/.*\\.txt$", "*.@(md|txt)", "{a,b}" * 40),
        ("govern", "name something", " ", ","),
        ("govern_folders_with", "plain file name", "*.md", "skills/", "skills/SKILL.md"),
        ("protected", "each branch", "!wip", "refs/tags/v*", "HEAD", "main next"),
    ]:
        for pattern in patterns:
            assert words in advice(key, pattern), pattern


def test_an_honest_pattern_is_left_alone(advice):
    paths = ("/phrases/", "phrases//a.txt", "/lib/future/x", "**/.x/**", "x,y.txt", "a[,]b", "my notes.md")
    for pattern in (
        *paths,
        "app/\\[id\\]/x",
        "{{name}}/x",
        "\\!x",
        "!keep.md",
        "..x",
        "/" + "x" * 900 + "/y/z",
    ):
        assert advice("govern", pattern) == "", pattern
    for pattern in ("main", "release/*", "v[0-9].x", "originals/*", "*"):
        assert advice("protected", pattern) == "", pattern


@pytest.mark.parametrize(
    ("folder", "typed", "governed"),
    [
        (".", "./phrases/", {"phrases/a.txt"}),
        (".", "svc\\{phrases,tools}\\*.txt", {"svc/phrases/b.txt", "svc/tools/c.txt"}),
        ("svc", "./phrases/", {"svc/phrases/b.txt"}),
        ("svc", "../phrases", {"phrases/a.txt"}),
        ("svc", "tools/*.txt", {"svc/tools/c.txt"}),
        ("svc", "phrases/*.txt", {"phrases/a.txt", "svc/phrases/b.txt"}),
    ],
)
def test_init_writes_what_is_meant_and_says_so(world, folder, typed, governed):
    done = world.repo(files=FILES).at(folder).chg("init", "--no-hooks", "--govern", typed, "--json")
    assert FILES.keys() & done.json["baseline"].keys() == governed
    assert typed in done.err


def test_init_refuses_a_path_outside_and_tells_of_a_pattern_that_matches_nothing(world):
    alice = world.repo(files=FILES)
    before = alice.snapshot()
    assert "bad-pattern" in alice.chg("init", "--govern", "../phrases", code=2).codes
    assert alice.snapshot() == before
    done = alice.at("svc").chg("init", "--no-hooks", "--govern", "svc/tools/*", "--govern", "frases/")
    assert tomllib.loads(alice.read(POLICY))["govern"][-2:] == ["svc/tools/*", "frases/"]
    assert "frases/ matches no file" in done.err and "svc/tools" not in done.err


OWNERS = '[[owners]]\npaths = ["{}"]\nreviewers = ["alice@example.com"]\n[approvals]'


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("old", "new", "wrong", "right"),
    [
        ("govern = [", 'govern = ["{}",', "./phrases/", "/phrases/"),
        ("exclude = []", 'exclude = ["{}"]', "CLAUDE.md ", "CLAUDE.md"),
        ('with = ["SKILL.md"', 'with = ["SKILL.md", "{}"', "./TOOL.md", "TOOL.md"),
        ('protected = ["main"', 'protected = ["main", "{}"', "origin/next", "next"),
        ("[approvals]", OWNERS, "./CLAUDE.md", "/CLAUDE.md"),
    ],
)
def test_propose_refuses_a_new_misspelling_under_every_key(solo, old, new, wrong, right):
    solo.replace(POLICY, old, new.format(wrong))
    before = solo.snapshot()
    refused = solo.chg("propose", "-m", "why", code=2)
    assert "bad-pattern" in refused.codes and f'write "{right}"' in refused.err
    assert solo.snapshot() == before
    solo.replace(POLICY, f'"{wrong}"', f'"{right}"')
    solo.propose()


def pattern_warnings(clone):
    checks = clone.chg("doctor", "--offline", "--json", code=None).json["checks"]
    return {(one["code"], one["message"].split('"')[1]) for one in checks if "pattern" in one["code"]}


def test_doctor_names_idle_and_misspelt_patterns_and_the_policy_can_still_be_edited(solo):
    assert pattern_warnings(solo) == set()
    solo.write("a,b.md", "While this file exists, the pattern is right.\n")
    solo.commit()
    solo.replace(POLICY, "govern = [", 'govern = ["a,b.md", "frases/",')
    solo.replace(POLICY, "[approvals]", OWNERS.format("app.py"))
    solo.land()
    solo.git("rm", "-q", "a,b.md")
    solo.land()
    idle = {("pattern-matches-nothing", pattern) for pattern in ("frases/", "app.py")}
    assert pattern_warnings(solo) == {("bad-pattern", "a,b.md"), *idle}
    solo.replace(POLICY, '"frases/"', '"app.py"')
    solo.land()
    assert pattern_warnings(solo) == {("bad-pattern", "a,b.md")}
