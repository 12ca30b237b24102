"""The policy, and what makes the three rule files workable."""

import itertools
import json

import pytest

from gitledger.errors import ChgError
from gitledger.gate.policy import parse_policy
from gitledger.gate.trust import Trust
from gitledger.ledger.layout import PLAIN
from tests.gate.simulator import (
    ALICE,
    BOB,
    DAVE,
    EVE,
    POLICY,
    SEAL_KEY,
    SEALER,
    SIGNERS,
    Branch,
    Key,
    owners,
    policy,
    signers,
)

LEAST = 'protected = ["main"]\n'
BAD, UNKNOWN, OUT_OF_REACH = "bad-policy", "policy-unknown-key", "quorum-out-of-reach"


def test_the_defaults_delegate_nothing():
    parsed = parse_policy(LEAST)
    assert parsed.approvals == {"none": 1, "low": 1, "medium": 1, "high": 1, "critical": 1}
    assert (parsed.enforce, parsed.registered_proposers_only, parsed.plan_required_from) == (
        False,
        False,
        None,
    )


def test_every_key_is_read():
    tail = owners(["pay/"], ["Bob"], 2) + '[regrade]\nX = "low"'
    keys = {"mode": "Enforce", "proposers": "registered", "plan_required_from": "HIGH", "exclude": ["x"]}
    parsed = parse_policy(
        policy(tail, {"none": 0, "high": 2}, reviewers=["Alice"], protected=["Rel/*", "trunk"], **keys)
    )
    assert (parsed.enforce, parsed.registered_proposers_only, parsed.plan_required_from) == (
        True,
        True,
        "high",
    )
    assert list(parsed.approvals.values()) == [0, 1, 1, 2, 1]
    assert (parsed.reviewers, parsed.exclude) == ({"alice"}, ("x",))
    assert parsed.owners == ((("pay/",), {"bob"}, 2, False),)
    assert parsed.team_rules.regrade == (("X", "low"),)
    assert [parsed.protects(name) for name in ("REL/1/a", "rel", "main")] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", BAD),
        ("protected = []", BAD),
        ('protected = "main"', BAD),
        ('protected = [""]', BAD),
        ("protected = [1]", BAD),
        (LEAST + LEAST, BAD),
        (LEAST + "x = " + "[" * 2000, BAD),
        (LEAST + "a." * 32 + "a = 1", BAD),
        (LEAST + "[" + '\'a\' . "\\"" . ' * 16 + "a]", BAD),
        (LEAST + "a." * 31 + "a = 1", UNKNOWN),
        (LEAST + 'mode = "strict"', BAD),
        (LEAST + "mode = true", BAD),
        (LEAST + 'govern = ["[z-a]"]', BAD),
        (LEAST + 'exclude = ["/"]', BAD),
        (LEAST + "approvals = 2", BAD),
        (LEAST + "approvals.low = -1", BAD),
        (LEAST + "approvals.low = true", BAD),
        (LEAST + "approvals.low = 1.0", BAD),
        (LEAST + "approvals.severe = 1", UNKNOWN),
        (LEAST + "[owners]", BAD),
        (LEAST + "owners = [1]", BAD),
        (LEAST + owners([], ["bob"]), BAD),
        (LEAST + owners(["a"], ["bob"], 0), BAD),
        (LEAST + owners(["a"], ["bob"]) + "veto = true", UNKNOWN),
        (LEAST + "rules = 1", "bad-team-rule"),
    ],
    ids=lambda text: text.removeprefix(LEAST)[:30],
)
def test_a_policy_that_cannot_be_read_is_refused(text, code):
    with pytest.raises(ChgError) as refusal:
        parse_policy(text)
    assert refusal.value.code == code


def trust_with(contents):
    trust = Trust(PLAIN, "", {POLICY: policy(), SIGNERS: signers(), SEAL_KEY: SEALER.pem})
    return trust.with_files({p: c.encode() if isinstance(c, str) else c for p, c in contents.items()})


@pytest.mark.parametrize(
    ("contents", "code"),
    [
        ({POLICY: None}, "rules-missing"),
        ({SIGNERS: None}, "rules-missing"),
        ({SEAL_KEY: "junk"}, "bad-seal-key"),
        ({SIGNERS: b"\xff"}, BAD),
        ({SIGNERS: signers().ljust(2**20 + 1)}, BAD),
        ({POLICY: policy(need={"critical": 4})}, OUT_OF_REACH),
        ({POLICY: policy(need=0, reviewers=[])}, OUT_OF_REACH),
        ({POLICY: policy(need=3), SIGNERS: signers(ALICE, BOB, Key("second", "bob"), DAVE)}, OUT_OF_REACH),
        ({POLICY: policy(owners(["a"], ["dave", "eve"], 2))}, OUT_OF_REACH),
    ],
)
def test_rules_that_cannot_work_are_refused(contents, code):
    with pytest.raises(ChgError) as refusal:
        trust_with(contents)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "contents",
    [
        {SEAL_KEY: None},
        {"keys/notes": b"\xff"},
        {SIGNERS: signers().ljust(2**20)},
        {POLICY: policy(owners(["a"], ["dave", "bob"], 2), need=3)},
        {POLICY: policy().replace("\n", "\r").encode("utf-16"), SIGNERS: signers().encode("utf-8-sig")},
    ],
)
def test_their_neighbours_work(contents):
    trust = trust_with(contents)
    assert trust.reviewers == {"alice", "bob", "carol"}
    assert trust.seal_key == (None if SEAL_KEY in contents else SEALER.public)


@pytest.mark.parametrize(
    ("key", "fields", "signer", "reviewer", "kept"),
    [
        (ALICE, {"decider": "ALICE"}, "alice", "alice", True),
        (ALICE, {"agent": ""}, "alice", None, True),
        (ALICE, {"decider": "bob"}, None, None, False),
        (ALICE, {"ledger_id": "ab" * 32}, None, None, False),
        (EVE, {"decider": "alice"}, None, None, False),
        (DAVE, {}, "dave", None, True),
        (BOB, {}, "bob", None, False),
    ],
)
def test_who_an_entry_is_by(key, fields, signer, reviewer, kept):
    branch = Branch(policy(owners(["x"], ["dave"]), reviewers=["alice"]))
    change, trust = branch.propose({}, by=ALICE), branch.state.trust
    record = branch.decide(key, change, **fields)
    assert (trust.signer(record), trust.reviewer(record)) == (signer, reviewer)
    assert trust.is_reviewers_decision(record) is kept
    assert not trust.is_reviewers_decision(change)


def _team_rule(**fields):
    table = {"id": "TEAM-1", "title": "t", "severity": "low", "pattern": "p"} | fields
    return "[[rules]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())


@pytest.mark.parametrize(
    "text",
    [
        policy(regrade=5),
        policy(rules=[5]),
        policy(_team_rule() * 2),
        *(policy(_team_rule(id=name)) for name in ("1a", "chg-1")),
        *(policy(_team_rule(title=title)) for title in ("", 5)),
        policy(_team_rule(severity="none")),
    ],
    ids=itertools.count(),
)
def test_a_scanning_rule_of_another_form_leaves_the_rules_unworkable(text):
    branch = Branch()
    assert branch.apply(branch.approved({POLICY: text})) == []
    branch.land({POLICY: policy(_team_rule())})
