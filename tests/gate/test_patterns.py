import random
import subprocess
from itertools import permutations

import pytest

from gitledger.gate.patterns import Patterns, only_adds
from gitledger.gate.policy import parse_policy
from gitledger.gate.scope import Rules, Scope
from gitledger.gate.trust import Trust
from gitledger.ledger.layout import PLAIN
from tests.gate.simulator import POLICY, SIGNERS, policy, signers

NAMES = ["a", "B", "ab", "a.md", "-", "]", "*", ".x", "0", "a b", "!", "\\"]
PARTS = [
    "a",
    "b",
    "*",
    "**",
    "?",
    "a*",
    "*.md",
    "a?",
    "a?b",
    "[ab]",
    "[!a]",
    "[^a]",
    "[!-a]",
    "[a-c]b",
    "[]a]",
]
PARTS += [
    "[a-]",
    "\\*",
    "a[+-9]b",
    "a[!x]b",
    "[\\]]",
    "[a\\-c]",
    "[!]]",
    "a**",
    "\\!",
    "\\\\",
    "a b",
    "[*-\\0]",
]


def test_patterns_agree_with_git_check_ignore(tmp_path):
    """Git differs on a trailing slash and on `!` below an ignored folder, which the next test covers."""
    rng = random.Random(7)
    patterns = PARTS + [
        rng.choice(["", "/"]) + "/".join(rng.choices(PARTS, k=rng.randint(1, 3))) for _ in range(80)
    ]
    paths = {
        *NAMES,
        "a/b",
        "a0b",
        "a.b",
        *("/".join(rng.choices(NAMES, k=rng.randint(2, 4))) for _ in range(60)),
    }
    # Git has its own reading of a `**` that follows other characters and comes before a slash.
    patterns = [pattern for pattern in patterns if "a**/" not in pattern]
    subprocess.run(["git", "init", "-q", "--template=", tmp_path], check=True)
    for number, pattern in enumerate(patterns):
        (tmp_path / str(number)).mkdir()
        (tmp_path / f"{number}/.gitignore").write_text(pattern + "\n")
    asked = [f"{number}/{path}" for number in range(len(patterns)) for path in paths]
    blind = ["git", "-c", "core.ignoreCase=true", "-c", "core.excludesFile=", "check-ignore", "-z", "--stdin"]
    done = subprocess.run(
        blind, cwd=tmp_path, input="\0".join(asked), capture_output=True, text=True, check=True
    )
    ignored = set(done.stdout.split("\0"))
    for number, pattern in enumerate(patterns):
        ours = set(filter(Patterns([pattern]).match, paths))
        assert ours == {path for path in paths if f"{number}/{path}" in ignored}, pattern


@pytest.mark.parametrize(
    ("patterns", "matched", "unmatched"),
    [
        (["docs/"], ["docs", "x/docs/a"], ["docs2"]),
        (["a", "!a/b", "a/b/c"], ["a/x", "a/b/c"], ["a/b", "a/b/d"]),
        (["CAFÉ.md"], ["cafe\u0301.MD", "café.md"], ["cafe.md"]),
        (["straße", "skill"], ["STRASSE", "s\u212aill"], ["strase"]),
        (["*.md", "d"], ["a\nb.md", "\udcff.md", "d/\n"], ["a.md\n"]),
        (["?"], ["é", "😀"], ["ab"]),
        (["a[", "[]", "b\\", "c.(d)+"], ["a[", "[]", "b\\", "c.(d)+"], ["a", "b", "cxd"]),
        ([], [], ["a"]),
    ],
)
def test_what_is_ours_alone(patterns, matched, unmatched):
    assert list(filter(Patterns(patterns).match, matched + unmatched)) == matched


@pytest.mark.parametrize(
    "pattern", ["/", "!", "[z-a]", "[[:alpha:]]", "a" * 1025, "a/" * 33], ids=lambda text: text[:9]
)
def test_a_pattern_without_meaning_or_past_the_limits_is_refused(pattern):
    assert Patterns(["a" * 1024, "a/" * 32]).match("a/" * 32 + "b")
    with pytest.raises(ValueError, match="pattern"):
        Patterns([pattern])


@pytest.mark.parametrize(
    ("path", "mode", "governed"),
    [
        ("x/a.md", "100644", True),
        ("app.py", "100644", False),
        ("vendor/a.md", "100644", False),
        ("ledger/policy.toml", "100644", True),
        ("Keys/anything", "100644", True),
        ("ledger/entries/a.md", "100644", False),
        ("ledger/blobs/a.md", "100644", False),
        ("skills/one/deep/run.sh", "100644", True),
        ("SKILLS/One/run.sh", "100644", True),
        ("skills/one2/run.sh", "100644", False),
        ("skills/run.sh", "100644", False),
        ("skills/one/vendor/x", "100644", False),
        (".claude", "120000", True),
        (".CLAUDE/rules", "160000", True),
        (".claude", "100644", False),
        (".claude/other", "120000", False),
        ("other", "120000", False),
        ("unwanted", "120000", False),
        ("deep", "120000", True),
        ("deep/er", "120000", False),
    ],
)
def test_which_paths_are_governed(path, mode, governed):
    govern = ["*.md", ".claude/rules/*.txt", "!unwanted/x", "deep/**/x"]
    rules = policy(govern=govern, exclude=["vendor/", "keys/", "policy.toml"])
    trust = Trust(PLAIN, "", {POLICY: rules, SIGNERS: signers()})
    assert Scope(trust, ["skills/One/skill.md", "skills/NOT_SKILL.md"]).governs(path, mode) is governed


def test_a_marker_at_the_top_governs_everything():
    trust = Trust(PLAIN, "", {POLICY: policy(), SIGNERS: signers()})
    assert Scope(trust, ["SKILL.md"]).governs("src/app.py")
    assert not Scope(trust).governs("src/app.py")


def test_a_policy_that_cannot_govern_less_governs_every_path_that_it_did():
    dice, kept = random.Random(1), 0
    patterns = ["*.md", "a/", "/a/b/", "b*", "!*.md", "!a/b/", "!c.md"]
    paths = ["c.md", "b.txt", "a", "a/c.md", "a/c.txt", "a/b/c.md", "a/b/c.txt", "d/SKILL.md", "d/e.txt"]

    def any_policy():
        lists = {key: dice.sample(patterns, dice.randrange(4)) for key in ("govern", "exclude")}
        return parse_policy(policy(**lists, govern_folders_with=["SKILL.md"][: dice.randrange(2)]))

    def governed(rules):
        scope = Scope(Rules(PLAIN, rules), paths)
        return {(path, mode) for path in paths for mode in ("100644", "120000") if scope.governs(path, mode)}

    policies = [(rules, governed(rules)) for rules in (any_policy() for _ in range(200))]
    for (old, before), (new, after) in permutations(policies, 2):
        if not new.could_govern_less_than(old):
            assert before <= after, (old, new)
            kept += bool(before)
    assert kept > 50


def test_a_link_is_never_exempt():
    scope = Scope(Rules(PLAIN, parse_policy(policy(format=2, govern=[".claude/"], exempt=[".claude"]))))
    assert [scope.governs(".claude", mode) for mode in ("100644", "120000", "160000")] == [False, True, True]


@pytest.mark.parametrize(
    ("old", "new", "adds"),
    [
        (["*.md", "!b.md"], ["*.md", "!b.md", "c"], True),
        (["*.md", "!b.md"], ["*.md", "!b.md", "!c.md"], False),
        (["*.md", "!b.md"], ["!b.md", "*.md"], False),
        (["a!"], ["a!", "!a!"], False),
        (["*.md"], ["*.md", "a!"], True),
    ],
)
def test_further_patterns_only_add_unless_they_negate_or_reorder(old, new, adds):
    assert only_adds(old, new) is adds
