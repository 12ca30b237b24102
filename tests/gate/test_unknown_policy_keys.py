"""Rule 5 of replay in docs/format.md: which faults of a policy are a problem, and which only drift."""

import json

import pytest

from tests.gate.simulator import POLICY, Branch, owners, policy


def rule(**keys):
    table = {"id": "TEAM-001", "title": "Names billing", "severity": "high", "pattern": "billing"} | keys
    return "[[rules]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())


def rules(count):
    return "".join(rule(id=f"TEAM-{number}") for number in range(count))


def outcome(text):
    """Whether an approved change to this policy lands, the paths that drift, and the problems' codes."""
    branch = Branch()
    landed = branch.apply(branch.approved({POLICY: text}))
    return bool(landed), branch.drift, [code for code, _ in branch.problems]


LANDS, ONLY_DRIFTS = (True, set(), []), (False, {POLICY}, [])


@pytest.mark.parametrize(
    "text",
    [
        policy(later_key=1),
        policy(need={"later_key": 1}),
        policy(owners(["a.md"], ["bob"]) + "later_key = 1\n"),
    ],
    ids=["top level", "approvals", "owners"],
)
def test_an_unknown_key_outside_the_scanning_rules_is_a_problem(text):
    assert outcome(text) == (False, {POLICY}, ["policy-unknown-key"])


def test_an_unknown_key_in_a_scanning_rule_is_plain_drift():
    assert outcome(policy(rule())) == LANDS
    assert outcome(policy(rule(later_key=1))) == ONLY_DRIFTS


def test_regrade_may_name_an_unknown_rule_but_not_an_unknown_severity():
    assert outcome(policy('[regrade]\nLATER-001 = "low"\n')) == LANDS
    assert outcome(policy('[regrade]\nCHG-PR-001 = "none"\n')) == ONLY_DRIFTS


def test_replay_does_not_compile_a_rules_pattern():
    assert outcome(policy(rule(pattern="("))) == LANDS


def test_a_policy_has_at_most_200_scanning_rules():
    assert outcome(policy(rules(200))) == LANDS
    assert outcome(policy(rules(201))) == ONLY_DRIFTS


@pytest.mark.parametrize(("key", "limit"), [("id", 40), ("title", 120), ("pattern", 2000), ("category", 40)])
def test_each_text_of_a_scanning_rule_has_a_permanent_limit(key, limit):
    assert outcome(policy(rule(**{key: "x" * limit}))) == LANDS
    assert outcome(policy(rule(**{key: "x" * (limit + 1)}))) == ONLY_DRIFTS
