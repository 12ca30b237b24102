"""Weakening the ledger's own rules is high, and is put in words."""

import base64

import pytest

from gitledger.gate.policy import ForgeRules, Owners, Policy
from gitledger.ledger.sshsig import fingerprint
from gitledger.scan.settings.policies import FORGE, OWNERS, POLICY, fields
from tests.scan.support import scan

PATH = "ledger/policy.toml"
WITNESS, OTHER_KEY = (
    base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0 " + bytes.fromhex(point)).decode()
    for point in (  # From RFC 8032.
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
    )
)
WITNESSED = f"""[forge]
kind = "gitea"
url = "https://git.example/shop"
witness = "ssh-ed25519 {WITNESS}"
personal_keys_from = "medium"

[forge.accounts]
"fay@x.example" = 7
"""
STRICT = f"""format = 2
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
personal_keys = true

[[rules]]
id = "TEAM-001"
title = "Billing"
severity = "high"
pattern = "billing"

[regrade]
CHG-PR-001 = "high"

{WITNESSED}"""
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
    ("personal_keys = true\n", "", "a witnessed review now does in place of their personal keys"),
    ('keys_from = "medium"', 'keys_from = "high"', "a personal key only from high, and did from medium"),
    ('personal_keys_from = "medium"\n', "", "a personal key at no level"),
    ("[forge]", "[forge]\npersonal_keys_for_rules = false", "witness key can now change the policy"),
    ("git.example", "git.example.net", "now those of https://git.example.net/shop"),
    ('"gitea"', '"github"', "now read from github"),
    (WITNESS, OTHER_KEY, f"{fingerprint(OTHER_KEY)} replaces {fingerprint(WITNESS)}"),
    ("= 7", "= 8", "account 8 now speaks for fay@x.example, in place of account 7"),
    ("= 7", '= 7\n"ann@x.example" = 9', "account 9 now speaks for ann@x.example"),
    ('"fay@', '"ann@', "account 7 now speaks for ann@x.example"),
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
    for before, after in ((STRICT, stricter), (STRICT, reformatted), ("", STRICT.replace(WITNESSED, ""))):
        assert scan(after, before, PATH).risk_flags == []


def test_a_reviewer_who_leaves_is_medium():
    assert said(STRICT.replace(', "di@x.example"', ""), STRICT, severity="medium").startswith("di@x.example")


def test_a_first_forge_is_high_for_its_key_and_each_account_and_its_end_is_medium():
    without = STRICT.replace(WITNESSED, "")
    reasons = said(STRICT, without)
    assert f"reviews on https://git.example/shop: {fingerprint(WITNESS)}" in reasons
    assert "account 7 now speaks for fay@x.example" in reasons and "change the policy" not in reasons
    assert "change the policy" in said(
        STRICT.replace("[forge]", "[forge]\npersonal_keys_for_rules = false"), without
    )
    assert scan(without, STRICT, PATH).risk_level == "medium"


def test_every_field_has_a_line_and_one_without_is_still_reported():
    assert (list(POLICY), list(OWNERS)) == (list(Policy._fields), list(Owners._fields))
    assert list(FORGE) == list(ForgeRules._fields)
    (change,) = fields({})(Owners(("a",), frozenset(), 1), Owners(("a",), frozenset(), 2))
    assert (change.reason, change.severity) == ("`approvals` changes", None)


@pytest.mark.slow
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


def test_an_upgrade_is_low_and_its_undoing_is_a_weakening():
    old = 'protected = ["main"]\n'
    new = f"format = 2\n{old}"
    assert [one.severity for one in scan(new, old, PATH).risk_flags] == ["low"]
    assert "from format 2 to 1" in said(old, new)
