"""The browser's verifier against Python's. With CHG_TEST_HISTORIES=N, on every named history and N seeds."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from gitledger.gate.patterns import compile_patterns
from gitledger.gate.plan_scope import outside
from gitledger.ledger import schema
from tests.gate import two_formats, witnessed
from tests.gate.simulator import ALICE, BOB, EVE, POLICY, Branch, owners, policy
from tests.site import simulated
from tests.site.browsing import Visitor

SEEDS = int(os.environ.get("CHG_TEST_HISTORIES", 0))
VECTORS = {
    one["why"].replace(" ", "_"): one for one in json.loads(two_formats.VECTORS.read_bytes())["replay"]
}
NAMES = [*two_formats.HISTORIES, *witnessed.HISTORIES] if SEEDS else list(VECTORS)
# Besides objections, the manual names these as what the browser leaves to `verify`.
LEFT_TO_VERIFY = {"a_replacement_that_puts_back_a_file_outside_its_plan", "a_plan_that_nobody_approved"}
FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("*.bundle"))

RUN = """async () => {
  const { faults, rulesById } = await new Verifier().run(() => {});
  const approved = [...rulesById.get(site.ledger_id).approved].map(([path, { setBy }]) => [path, setBy]);
  return { faults: faults.map((one) => [one.code, one.message]), approved: Object.fromEntries(approved) };
}"""
# Claims that a change landed, on each choice among those who approved it. Says whether any claim passes.
FORGE = """async (hash) => {
  const { records } = await new Verifier().run(() => {});
  const bundle = delivered.get(bundleOf(records.get(hash)));
  const row = bundle.rows.find((one) => one.entry_hash === hash);
  const forms = [hash, records.get(hash).entry.carries];
  const reviews = [...records.values()]
    .filter(({ entry }) => entry.decision === "approved" && forms.includes(entry.proposal_hash));
  delivered.get("other").landings.push(hash);
  for (let choice = 0; choice < 2 ** (reviews.length + 1); choice += 1) {
    const chosen = reviews.filter((_, place) => choice & (2 << place));
    const names = (some) => some.map((one) => one.author);
    bundle.approvals[hash] = chosen.map((one) => [one.author, one.hash, one.entry.change_id]);
    const others = [...records.values()].filter((one) => !chosen.includes(one));
    const late = others.map((one) => [one.hash, { why: "late" }]);
    (bundle.notes ??= {})[hash] = { ...bundle.notes[hash], set_aside: Object.fromEntries(late) };
    Object.assign(row, { status: "approved", landed: "f".repeat(40), self_approved: Boolean(choice & 1) });
    Object.assign(row, { approvers: names(chosen), witnessed: names(chosen.filter((one) => one.seen)) });
    const { faults } = await new Verifier().run(() => {});
    if (!faults.some((one) => one.message.startsWith(`${row.change_id}: `))) return true;
  }
  return false;
}"""


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    tab = Visitor(browser.new_page())
    tab.open(simulated.blank_site(tmp_path_factory.mktemp("blank")))
    return tab


@pytest.fixture(autouse=True)
def _own_git_settings(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


def compare(tab, folder):
    """The browser finds each fault that entries can show, no other, and the same change behind each file."""
    evidence = simulated.deliver(tab, folder)
    found = tab.page.evaluate(RUN)
    absent = {
        one.code for one in evidence.report.problems if one.path in evidence.view.state.custody.missing_links
    }
    shown = absent | ({one.code for one in evidence.report.problems} & {"seal-invalid"})
    assert {code for code, _ in found["faults"]} == shown, found["faults"]
    assert found["approved"] == {path: one.set_by for path, one in evidence.view.state.approved.items()}
    return evidence


def _is_for_git_to_tell(record):
    """The button says that it does not know whether these held a change back."""
    return record.is_objection or record.kind in (schema.DISMISSAL, schema.WITHDRAWAL)


@pytest.mark.parametrize("name", NAMES)
def test_the_histories_of_format_2(tab, tmp_path, name):
    branch, has_landed = witnessed.play(name) if name in witnessed.HISTORIES else two_formats.play(name, 2)
    commits = VECTORS[name]["commits"] if name in VECTORS else simulated.commits_of(branch)
    evidence = compare(tab, simulated.repository(tmp_path, commits))
    assert [one.change for one in evidence.view.landings()] == [one.change for one in branch.events.landings]
    if not has_landed:
        unlanded = [one for one in branch._edits if not evidence.view.landing(one)]
        passes = tab.page.evaluate(FORGE, unlanded[-1])
        assert not passes or name in LEFT_TO_VERIFY or any(map(_is_for_git_to_tell, evidence.records))


@pytest.mark.parametrize(
    ("approvers", "passes"), [([ALICE], False), ([ALICE, EVE], False), ([ALICE, BOB], True)]
)
def test_a_claimed_landing_needs_its_quorum(tab, tmp_path, approvers, passes):
    branch = Branch(policy(need=2))
    change = branch.approved({"a.md": "new"}, approvers)
    branch.commit()
    compare(tab, simulated.repository(tmp_path, simulated.commits_of(branch)))
    assert tab.page.evaluate(FORGE, change.hash) == passes


@pytest.mark.parametrize("bundle", FIXTURES, ids=lambda bundle: bundle.stem)
def test_the_released_ledgers(tab, world, bundle):
    auditor = world.folder("auditor")
    auditor.git("clone", "-q", bundle, ".")
    assert compare(tab, auditor.path).verdict["ok"]


@pytest.mark.parametrize("seed", range(SEEDS or 6))
def test_random_honest_histories(tab, tmp_path, seed):
    commits = simulated.commits_of(simulated.random_history(seed))
    evidence = compare(tab, simulated.repository(tmp_path, commits))
    assert evidence.verdict["state"] == "passed"


@pytest.mark.parametrize("seed", range(SEEDS or 15))
def test_random_damaged_histories(tab, tmp_path, seed):
    branch = simulated.random_history(seed // 2)
    is_mended = simulated.damage(branch, seed)
    evidence = compare(tab, simulated.repository(tmp_path, simulated.commits_of(branch)))
    assert evidence.verdict["state"] == ("mended" if is_mended else "failed")
    assert any(one["stands"] for one in evidence.tampering) != is_mended
    assert all(one["since_at"] and one["outcome"] for one in evidence.tampering)
    # Each file as git has it, where the site has only the originals.
    files = [
        (path, data.decode()) for path, data in branch.files.items() if path.startswith(branch.layout.entries)
    ]
    check = """(files) => Promise.all(files.map(([path, text]) =>
      checkEntry(path.slice(-70, -6), text).then(() => null, () => path)))"""
    assert set(tab.page.evaluate(check, files)) - {None} == branch.state.custody.invalid


def test_a_strangers_unreadable_rules_raise_no_alarm(tab, tmp_path):
    branch = Branch(policy(owners(["a.md"], ["carol"]), format=2))
    for text in (
        "[[",
        "reviewers = 3",
        'protected = "x"\n[owners]',
        "a = " + "[" * 9999,
        policy(format=2, need=9),
    ):
        branch.approved({POLICY: text})
    branch.commit()
    compare(tab, simulated.repository(tmp_path, simulated.commits_of(branch)))


TOML = (
    r'''
# reviewers = ["mallory"]
"quoted key" = 'C:\no # comment'
escapes = "a\"b\\c\td\u00e9\U0001F600 # ]"
long = """
one \
    two ""quoted"""""
literal = '''
    + "'''\n'a' \\n'''"
    + r"""
numbers = [ +1, -2, 0x1F, 0o17, 0b11, 1_000, # more
]
inline = { a.b = true, c = [{ d = false }], "__proto__" = [] }
[forge . "accounts"]
"bob@example.com" = 2
[[owners]]
paths = ["a"]
[[owners]]
[owners.inner]
x = 1
"""
)


def test_policies_and_patterns_are_read_alike(tab, solo):
    tab.page.evaluate("need('toml', 'patterns')")
    for text in (TOML, solo.read(POLICY)):
        assert json.loads(
            tab.page.evaluate("(text) => JSON.stringify(parseToml(text))", text)
        ) == tomllib.loads(text)
    patterns = [
        "*.md",
        "/a/",
        "a/**/b",
        "**",
        "a/*",
        "[a-c]?",
        "[!a]",
        "[]a]",
        "[!]",
        "a[",
        r"\*",
        "a[.-0]b",
        "STRASSE",
        "É",
        "ı",
        "!b",
        "!a/b",
    ]
    paths = [
        "a",
        "b",
        "]",
        "[!]",
        "a[",
        "*",
        "A.MD",
        "x/a.md/y",
        "a/b",
        "x/a/b",
        "a/x/y/b",
        "cz",
        "a.b",
        "straße",
        "e\u0301",
        "I",
    ]
    lists = [[one] for one in patterns] + [["**", one] for one in patterns[-2:]] + [["!b", "**"]]
    script = "([lists, paths]) => lists.map((list) => paths.filter((path) => matchesPatterns(list, path)))"
    expected = [list(filter(compile_patterns(tuple(one)).match, paths)) for one in lists]
    assert tab.page.evaluate(script, [lists, paths]) == expected
    for scope in ("a", "a/", "**/b", "**/a/", "a.*", "**/a.*", "x/a.*", "*"):
        strays = tab.page.evaluate(
            "([one, paths]) => paths.filter((path) => !planCovers([one], path))", [scope, paths]
        )
        assert sorted(strays) == outside([scope], paths)
