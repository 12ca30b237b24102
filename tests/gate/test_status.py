"""The numbered rules of "Status" in docs/format.md."""

import pytest

from tests.gate.simulator import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    DAVE_LAPTOP,
    EVE,
    POLICY,
    Branch,
    Key,
    owners,
    policy,
)

EDIT = {"a.md": "a1"}
ELSEWHERE = {"ledger_id": "ab" * 32}
YES, MORE, NO = "approved", "needs_changes", "rejected"


@pytest.mark.parametrize(
    ("key", "fields", "counts"),
    [
        (ALICE, {}, True),
        (DAVE_LAPTOP, {}, False),
        (EVE, {}, False),
        (EVE, {"decider": "alice"}, False),
        (BOB, {"decider": "alice"}, False),
        (ALICE, {"agent": "bot"}, False),
        (ALICE, ELSEWHERE, False),
        (ALICE, {"change_id": "chg_" + "Z" * 26}, False),
        (ALICE, {"proposal_hash": "ab" * 32}, False),
    ],
)
@pytest.mark.parametrize("decision", [YES, NO])
def test_2_which_decisions_count(key, fields, counts, decision):
    branch = Branch()
    change = branch.propose(EDIT, by=CAROL)
    branch.decide(key, change, decision, **fields)
    verdict = branch.verdict(change)
    assert verdict.status == (decision if counts else "proposed")
    assert verdict.approvers == (("alice",) if counts and decision == YES else ())


@pytest.mark.parametrize(
    ("first", "second", "in_turn", "at_once"),
    [
        (NO, YES, YES, NO),
        (YES, NO, NO, NO),
        (MORE, YES, YES, MORE),
        (NO, MORE, MORE, NO),
        (YES, MORE, MORE, MORE),
    ],
)
def test_3_and_4_links_order_one_persons_decisions_and_clocks_do_not(first, second, in_turn, at_once):
    for concurrent, status in ((False, in_turn), (True, at_once)):
        branch = Branch()
        change = branch.propose(EDIT)
        branch.decide(ALICE, change, first, decided_at="2099-01-01T00:00:00Z")
        branch.propose({"b.md": "in between"})
        branch.decide(ALICE, change, second, after=[change] if concurrent else None)
        assert branch.verdict(change).status == status


@pytest.mark.parametrize(
    ("key", "names_it", "saw_it", "status"),
    [(BOB, True, True, YES), (BOB, False, True, NO), (BOB, True, False, NO), (CAROL, True, True, NO)],
)
def test_3_superseding_needs_the_name_a_link_and_not_the_proposer(key, names_it, saw_it, status):
    branch = Branch()
    change = branch.propose(EDIT, by=CAROL)
    rejection = branch.decide(ALICE, change, NO)
    named = rejection.decision_id if names_it else None
    branch.decide(key, change, after=None if saw_it else [change], supersedes=named)
    verdict = branch.verdict(change)
    assert (verdict.status, verdict.objections) == (status, [rejection] if status == NO else [])


def test_3_what_was_superseded_stays_so():
    branch = Branch()
    change = branch.propose(EDIT)
    branch.decide(BOB, change, supersedes=branch.decide(ALICE, change, NO).decision_id)
    branch.decide(BOB, change)
    assert branch.verdict(change).status == YES


def test_3_a_decision_that_reuses_an_id_replaces_like_any_other():
    branch = Branch()
    change = branch.propose(EDIT)
    branch.decide(ALICE, change, decision_id=branch.decide(ALICE, change, NO).decision_id)
    assert branch.verdict(change).status == YES


TIERS = {"none": 0, "low": 0, "medium": 0, "high": 1, "critical": 2}
PLAN = {"submits_plan": "ab" * 32}


@pytest.mark.parametrize(
    ("edits", "fields", "found", "needed"),
    [
        (EDIT, {}, None, 0),
        (EDIT, {"by": EVE}, None, 1),
        (EDIT, {"by": EVE, "proposer": "dave"}, None, 1),
        (EDIT, {"by": EVE, "risk_level": "critical"}, None, 2),
        (EDIT, {"risk_level": "high"}, "none", 1),
        (EDIT, {}, "critical", 2),
        (EDIT, {"excuses": []}, None, 2),
        ({POLICY: policy()}, {}, None, 2),
        ({"a.md": "a1", "keys/notes": "x"}, {}, None, 2),
        ({}, PLAN, None, 0),
        ({}, PLAN | {"risk_level": "low"}, "none", 0),
        ({}, PLAN | {"risk_level": "medium"}, None, 1),
        ({}, PLAN | {"review_flags": ["x"]}, None, 1),
        (EDIT, {"risk_level": "medium"}, None, 0),
    ],
)
def test_5_the_quorum(edits, fields, found, needed):
    branch = Branch(policy(need=TIERS))
    change = branch.propose(edits, **fields)
    for key in (ALICE, BOB)[:needed]:
        assert branch.verdict(change, found).status == "proposed"
        branch.decide(key, change)
    verdict = branch.verdict(change, found)
    assert (verdict.status, verdict.needed, verdict.lacking) == (YES, needed, ())
    assert verdict.delegated is (needed == 0)


def test_5_the_rules_are_never_delegated():
    branch = Branch(policy(need=0))
    verdict = branch.verdict(branch.propose({POLICY: policy()}))
    assert (verdict.needed, verdict.delegated) == (1, False)


@pytest.mark.parametrize(
    ("path", "approvers", "status"),
    [
        ("pay/x.md", [ALICE], "proposed"),
        ("pay/x.md", [DAVE], "proposed"),
        ("pay/x.md", [ALICE, DAVE], YES),
        ("x.md", [ALICE], YES),
    ],
)
def test_5_owners_add_a_quorum_of_their_own(path, approvers, status):
    branch = Branch(policy(owners(["pay/"], ["dave"])))
    verdict = branch.verdict(branch.approved({"a.md": "a1", path: "x"}, approvers, by=EVE))
    assert (verdict.status, verdict.approvers) == (status, tuple(key.name for key in approvers))


@pytest.mark.parametrize(
    ("rules", "fields", "approvers", "status", "self_approved"),
    [
        (policy(), {}, [ALICE], "proposed", False),
        (policy(), {"proposer": "someone else"}, [ALICE], "proposed", False),
        (policy(), {"by": Key("new", "ALICE")}, [ALICE], "proposed", False),
        (policy(), {}, [ALICE, BOB], YES, False),
        (policy(reviewers=["alice"]), {}, [ALICE], YES, True),
        (policy(reviewers=["alice", "has no key"]), {}, [ALICE], YES, True),
        (policy(owners(["a.md"], ["alice", "has no key"])), {}, [ALICE, BOB], YES, True),
        (policy(need=2), {}, [ALICE, BOB], "proposed", False),
        (policy(need=2), {}, [BOB, BOB], "proposed", False),
        (policy(need=3), {}, [ALICE, BOB, CAROL], YES, True),
    ],
    ids=lambda value: "" if isinstance(value, str) and "\n" in value else None,
)
def test_6_the_proposer_counts_only_where_others_are_too_few(rules, fields, approvers, status, self_approved):
    branch = Branch(rules)
    verdict = branch.verdict(branch.approved(EDIT, approvers, **{"by": ALICE} | fields))
    assert (verdict.status, verdict.self_approved) == (status, self_approved)


@pytest.mark.parametrize(
    ("proposer", "ender", "fields", "ends"),
    [
        (DAVE, DAVE, {}, True),
        (DAVE, DAVE_LAPTOP, {}, True),
        (EVE, EVE, {}, True),
        (DAVE, ALICE, {}, False),
        (DAVE, Key("forged", "dave"), {}, False),
        (EVE, Key("forged", "eve"), {}, False),
        (DAVE, DAVE, ELSEWHERE, False),
    ],
)
def test_7_only_its_author_withdraws_or_replaces_a_change(proposer, ender, fields, ends):
    branch = Branch()
    first, second = (branch.approved(EDIT, by=proposer) for _ in range(2))
    branch.withdraw(ender, first, **fields)
    branch.propose(EDIT, by=ender, replaces=second.hash, **fields)
    statuses = [branch.verdict(change).status for change in (first, second)]
    assert statuses == (["withdrawn", "replaced"] if ends else [YES, YES])


def test_7_the_first_status_that_applies():
    branch = Branch()
    change = branch.approved(EDIT)
    events = {
        MORE: lambda: branch.decide(BOB, change, MORE),
        "replaced": lambda: branch.propose(EDIT, replaces=change.hash),
        "withdrawn": lambda: branch.withdraw(DAVE, change),
        NO: lambda: branch.decide(CAROL, change, NO),
    }
    for status, event in events.items():
        event()
        assert branch.verdict(change).status == status


@pytest.mark.parametrize(
    ("keys", "fields", "status"),
    [
        ({}, {"by": EVE}, YES),
        ({}, ELSEWHERE, "proposed"),
        ({"proposers": "registered"}, {"by": EVE}, "proposed"),
        ({"proposers": "registered"}, {}, YES),
        ({"plan_required_from": "high"}, {"risk_level": "medium"}, YES),
        ({"plan_required_from": "high"}, {"risk_level": "high"}, "proposed"),
        ({"plan_required_from": "none"}, {"excuses": []}, YES),
    ],
)
def test_7_the_policys_conditions(keys, fields, status):
    branch = Branch(policy(**keys))
    assert branch.verdict(branch.approved(EDIT, **fields)).status == status


@pytest.mark.parametrize(
    ("edits", "fields", "approvers", "status"),
    [
        ({}, PLAN, [ALICE], YES),
        ({}, PLAN, [], "proposed"),
        ({}, {}, [ALICE], "proposed"),
        ({"keys/x": "x"}, PLAN, [ALICE], "proposed"),
    ],
)
def test_7_a_required_plan_is_an_approved_submission(edits, fields, approvers, status):
    branch = Branch(policy(plan_required_from="none"))
    plan = branch.approved(edits, approvers, **fields)
    assert branch.verdict(branch.approved(EDIT, plan=plan.hash)).status == status


def test_7_only_a_change_to_the_rules_alone_needs_no_plan():
    branch = Branch(policy(plan_required_from="high"))
    assert branch.verdict(branch.approved({"keys/x": "x"}), "high").status == YES
    assert branch.verdict(branch.approved({"keys/x": "x"} | EDIT), "high").status == "proposed"
