"""Weakening the ledger's own rules is high, and is put in words."""

import pytest

from gitledger.gate.policy import Owners, Policy
from gitledger.scan.settings.policies import OWNERS, POLICY, fields
from tests.scan.support import scan

PATH = "ledger/policy.toml"
STRICT = """format = 2
mode = "enforce"
protected = ["main", "release/*"]
govern = ["!prompts/old/", "prompts/", "AGENTS.md"]
govern_folders_with = ["SKILL.md"]
exclude = ["vendor/", "!vendor/ours/"]
exempt = []
reviewers = ["ann@x.example", "bob@x.example", "cy@x.example", "di@x.example"]
proposers = "registered"
plan_required_from = "high"
carry_approvals = false

[approvals]
critical = 2

[[owners]]
paths = ["prompts/pay/", "prompts/tax/"]
reviewers = ["bob@x.example", "cy@x.example"]
approvals = 2

[[rules]]
id = "TEAM-001"
title = "Billing"
severity = "high"
pattern = "billing"

[regrade]
CHG-PR-001 = "high"
"""
OWNED = STRICT[STRICT.index("[[owners]]") : STRICT.index("[[rules]]")]
WEAKENINGS = [
    ('"enforce"', '"advise"', "from enforce to advise"),
    ('mode = "enforce"\n', "", "from enforce to advise"),
    (', "release/*"', "", "release/* is no longer named as protected"),
    (', "AGENTS.md"', "", "AGENTS.md is no longer named as governed"),
    ('"AGENTS.md"', '"AGENTS.md", "!prompts/a"', "prompts/a is no longer named as governed"),
    ('"!prompts/old/", "prompts/"', '"prompts/", "!prompts/old/"', "`govern` is in a new order"),
    ('["SKILL.md"]', "[]", "no longer governed for holding SKILL.md"),
    ('["vendor/"', '["*.md", "vendor/"', "*.md is excluded"),
    (', "!vendor/ours/"', "", "vendor/ours/ is excluded"),
    ('"vendor/", "!vendor/ours/"', '"!vendor/ours/", "vendor/"', "`exclude` is in a new order"),
    ("exempt = []", 'exempt = ["AGENTS.md"]', "AGENTS.md is exempt"),
    ('"registered"', '"anyone"', "anyone may now propose"),
    ('from = "high"', 'from = "critical"', "a plan is required only from critical"),
    ('plan_required_from = "high"\n', "", "no change needs a plan"),
    ("carry_approvals = false\n", "", "an approval now carries over"),
    ("critical = 2", "critical = 1", "rated critical fall from 2 to 1"),
    ("critical = 2", "critical = 2\nlow = 0", "land with no person reading them"),
    (', "cy@x.example", "di@x.example"', "", "a proposer's own approval can count"),
    (OWNED, "", "owners of prompts/pay/ and more: they no longer have to approve"),
    (', "prompts/tax/"', "", "prompts/tax/ is taken from them"),
    ("approvals = 2", "approvals = 1", "their approvals fall from 2 to 1"),
    ('["bob@x.example", "cy', '["eve@x.example", "cy', "bob@x.example is no longer one"),
    ('id = "TEAM-001"', 'id = "TEAM-002"', "TEAM-001 is gone"),
    ('pattern = "billing"', 'pattern = "billing2"', "TEAM-001 has another pattern"),
    ('severity = "high"', 'severity = "low"', "TEAM-001 is graded low, and was high"),
    ("[regrade]", '[regrade]\nCHG-CF-001 = "low"', "CHG-CF-001 is graded low, and was high"),
    ('CHG-PR-001 = "high"\n', "", "context may now lower CHG-PR-001"),
    ('"di@x.example"', '"di@x.example", "eve@x.example"', "eve@x.example becomes a reviewer"),
    ('["bob@x.example",', '["eve@x.example", "bob@x.example",', "eve@x.example becomes one"),
    (OWNED, OWNED + '[[owners]]\npaths = ["a"]\nreviewers = ["eve@x.example"]\n', "becomes an owner of a"),
    ("exempt = []", "trusted = true", "cannot be compared"),
]


def said(after, before, path=PATH, severity="high"):
    return " ".join(one.reason for one in scan(after, before, path).risk_flags if one.severity == severity)


@pytest.mark.parametrize(("old", "new", "words"), WEAKENINGS, ids=[words for *_, words in WEAKENINGS])
def test_a_weakening_is_high_and_its_undoing_does_not_say_so(old, new, words):
    assert STRICT.count(old) == 1
    weak = STRICT.replace(old, new)
    assert words in said(weak, STRICT)
    assert words in said(weak, STRICT, f".chg/{PATH}")
    if words not in ("cannot be compared", "TEAM-001 has another pattern"):
        assert words not in said(STRICT, weak)


def test_a_stricter_a_reformatted_and_a_first_policy_raise_nothing():
    stricter = STRICT.replace("critical = 2", "critical = 3").replace('"main"', '"next", "main"')
    stricter = stricter.replace('"AGENTS.md"', '"AGENTS.md", "a/"').replace('tax/"', 'tax/", "b/"')
    reformatted = "# Ours.\n" + STRICT.replace(", ", ",\n  ").replace("ann@", "Ann@")
    for before, after in ((STRICT, stricter), (STRICT, reformatted), ("", STRICT)):
        assert scan(after, before, PATH).risk_flags == []


def test_a_reviewer_who_leaves_is_medium():
    assert said(STRICT.replace(', "di@x.example"', ""), STRICT, severity="medium").startswith("di@x.example")


def test_every_field_has_a_line_and_one_without_is_still_reported():
    assert (list(POLICY), list(OWNERS)) == (list(Policy._fields), list(Owners._fields))
    (change,) = fields({})(Owners(("a",), frozenset(), 1), Owners(("a",), frozenset(), 2))
    assert (change.reason, change.severity) == ("`approvals` changes", None)


def test_a_key_is_high_when_it_is_proposed_and_no_complaint_once_it_has_landed(solo, world):
    carol = world.folder("carol")
    solo.chg("signer", "add", carol.email, carol.key_file(), "--reviewer")
    carol.at(solo.path).chg("signer", "seal-key")
    before = solo.git("show", "HEAD:keys/allowed_signers").out
    after = solo.read("keys/allowed_signers")
    proposal = solo.chg("propose", "-m", "why", "--json").json
    reasons = " ".join(one["reason"] for one in proposal["risk_flags"] if one["severity"] == "high")
    for words in (
        f"{carol.email} joins, with a key: SHA256:",
        "becomes a reviewer",
        "signs the ledger's seals",
    ):
        assert words in reasons
    assert "has no key any more" in said(before, after, "keys/allowed_signers", "medium")
    taken = after.replace(carol.email, solo.email)
    assert f"another key signs as {solo.email}" in said(taken, after, "keys/allowed_signers")
    solo.chg("approve", proposal["change_id"], "-m", "fine")
    solo.chg("apply", proposal["change_id"])
    assert solo.chg("scan", "--fail-on", "low", "--json").json["risk_flags"] == []
