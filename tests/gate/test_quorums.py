"""Who has a say in format 2: what weakens owners, who stands in, and what the witness may not decide."""

import pytest

from gitledger.gate.plan_scope import outside
from gitledger.gate.quorums import say_in, sole_reviewer
from gitledger.gate.trust import Trust
from gitledger.ledger.layout import PLAIN
from tests.gate.simulator import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    EVE,
    POLICY,
    SIGNERS,
    Branch,
    Key,
    owners,
    policy,
    signers,
)
from tests.gate.two_formats import CAROLS, NEW_BOB, NEW_CAROL
from tests.gate.witnessed import ACCOUNTS, NEW_WITNESS, WITNESS, Forged, rules

BOTH = owners(["pay/"], ["carol", "dave"], 2)
NOT_CAROL = {name: number for name, number in ACCOUNTS.items() if name != "carol"}
FORGE_DECIDES = "personal_keys_for_rules = false"


def plain(tail=CAROLS, **keys):
    return policy(tail, **{"format": 2, "reviewers": ["alice", "bob", "carol", "@frank"]} | keys)


def say(branch, change):
    branch.commit()
    return say_in(change, branch.records, branch.state.trust)


@pytest.mark.parametrize(
    ("old", "new", "asks"),
    [
        (plain(protected=["main", "old"]), plain(), True),
        (plain(), plain(protected=["main", "new"]), False),
        (plain(carry_approvals=False), plain(), True),
        (plain(), plain(carry_approvals=False), False),
        (plain(exempt=["pay/a.md"]), plain(exempt=["pay/a.md", "b.md"]), False),
        (plain(BOTH), plain(owners(["pay/"], ["carol", "dave"])), True),
        (plain(), plain(owners(["pay/"], ["carol", "dave"])), True),
        (plain(), plain(owners(["pay/", "!pay/a.md"], ["carol"])), True),
        (plain(), plain(owners(["more/", "pay/"], ["carol"])), False),
        (plain(), rules(CAROLS), True),
        (plain(), rules(CAROLS, accounts=NOT_CAROL), False),
        (plain(), rules(CAROLS, FORGE_DECIDES, accounts=NOT_CAROL), True),
        (rules(CAROLS, accounts=NOT_CAROL), rules(CAROLS), True),
        (rules(CAROLS), rules(CAROLS, accounts=NOT_CAROL), True),
        (rules(CAROLS), rules(CAROLS, accounts=ACCOUNTS | {"eve": 9}), False),
        (rules(CAROLS), rules(CAROLS, FORGE_DECIDES), True),
        (rules(CAROLS, FORGE_DECIDES), rules(CAROLS), False),
        (rules(CAROLS), rules(CAROLS, witness=NEW_WITNESS), True),
    ],
    ids=lambda value: None if isinstance(value, bool) else "",
)
def test_which_changes_of_the_policy_ask_the_owners(old, new, asks):
    branch = Branch(old)
    assert bool(say(branch, branch.propose({POLICY: new})).owners) == asks


@pytest.mark.parametrize(
    ("code", "path", "asks"),
    [
        ("state-replaced", "pay/a.md", True),
        ("state-replaced", SIGNERS, True),
        ("state-replaced", "a.md", False),
        ("risk-understated", "pay/a.md", False),
    ],
)
def test_which_recoveries_ask_the_owners(code, path, asks):
    branch = Branch(plain())
    recovery = branch.propose({}, excuses=[{"code": code, "path": path, "object": ""}])
    assert bool(say(branch, recovery).owners) == asks


def test_an_ordinary_edit_asks_neither_the_owners_of_the_instructions_nor_those_below_it():
    branch = Branch(plain(owners(["AGENTS.md", "/a.md/b.md"], ["carol"])))
    assert say(branch, branch.propose({"a.md": "a1"})).owners == []


def test_stand_ins_are_approvers_and_are_wanted_until_then():
    branch = Branch(plain())
    change = branch.approved({SIGNERS: signers() + NEW_CAROL.line})
    assert branch.verdict(change).wanted == {"bob", "carol"}
    branch.decide(BOB, change)
    assert branch.verdict(change).approvers == ("alice", "bob")


def test_a_proposer_who_stands_in_is_an_approver():
    branch = Branch(plain())
    change = branch.approved({SIGNERS: signers() + NEW_CAROL.line}, [ALICE, BOB], by=ALICE)
    assert branch.verdict(change).approvers == ("alice", "bob")


@pytest.mark.parametrize("fields", [{}, {"excuses": []}])
def test_nobody_stands_in_while_an_owner_is_left_or_for_a_recovery(fields):
    branch = Branch(plain(CAROLS if fields else owners(["pay/"], ["carol", "dave"])))
    change = branch.approved({SIGNERS: signers() + NEW_CAROL.line}, [ALICE, BOB], by=EVE, **fields)
    assert branch.verdict(change).status == "proposed"


def test_one_approval_is_not_the_proposers_because_another_reviewer_is_rekeyed():
    branch = Branch(plain("", reviewers=["alice", "bob"]))
    change = branch.approved({SIGNERS: signers() + NEW_BOB.line}, by=ALICE)
    assert branch.verdict(change).status == "proposed"


@pytest.mark.parametrize(
    ("edits", "key"),
    [({}, Key("unregistered", "bob")), ({"keys/other": "x"}, NEW_BOB)],
)
def test_a_new_key_may_ask_for_nothing_but_its_own_registration(edits, key):
    branch = Branch(plain(proposers="registered"))
    change = branch.approved({SIGNERS: signers() + NEW_BOB.line} | edits, by=key)
    assert branch.verdict(change).status == "proposed"


@pytest.mark.parametrize(
    ("text", "alone"),
    [
        (plain("", reviewers=["alice"]), "alice"),
        (plain("", reviewers=["alice", "bob"]), None),
        (plain(owners(["AGENTS.md"], ["carol"]), reviewers=["alice"]), None),
        (rules(reviewers=["alice", "@frank"]), "alice"),
    ],
)
def test_who_decides_alone_on_entries(text, alone):
    assert sole_reviewer(Trust(PLAIN, "", {POLICY: text, SIGNERS: signers()})) == alone


def test_a_removed_key_or_account_speaks_for_nobody():
    trust = Trust(PLAIN, "", {POLICY: rules(reviewers=["alice", "@frank"]), SIGNERS: signers()})
    assert trust.deciders_keys() == {ALICE.base64, "1", "6", WITNESS.base64}
    without = trust.without_keys({ALICE.base64, "6"})
    assert (without.deciders_keys(), without.witness) == ({"1", WITNESS.base64}, WITNESS.base64)
    assert trust.without_keys({WITNESS.base64}).deciders_keys() == {ALICE.base64, "1", "6"}


def test_replay_remembers_who_could_once_decide():
    branch = Branch(plain(""))
    branch.land({SIGNERS: signers(ALICE, CAROL, DAVE)})
    assert branch.state.past_deciders_keys - branch.state.trust.deciders_keys() == {BOB.base64}


def test_an_owners_pull_request_asks_the_other_owner():
    branch = Forged(owners(["a.md"], ["carol", "dave"], 2))
    change = branch.reviewed(author="dave")
    assert branch.verdict(change).wanted == {"carol"}
    branch.review("carol", change)
    assert branch.apply(change) == [change]


def test_a_witnessed_approval_under_the_proposers_claimed_name_counts_for_nothing():
    branch = Forged(reviewers=["bob"])
    branch.review("bob", change := branch.propose({"a.md": "new"}, by=EVE, proposer="bob"))
    assert branch.apply(change) == []


def test_the_witness_cannot_exempt_a_file_or_decide_a_recovery():
    branch = Forged(need=2, reviewers=["alice", "@frank"])
    assert say(
        branch, branch.pull({POLICY: rules(need=2, reviewers=["alice", "@frank"], exempt=["a.md"])})
    ).keys_only
    assert branch.apply(recovery := branch.recovery([], {"a.md": "new"})) == [recovery]


def test_the_higher_of_two_levels_demands_personal_keys():
    branch = Forged(forge='personal_keys_from = "high"')
    change = branch.reviewed()
    assert [branch.verdict(change, level).status for level in ("medium", "high")] == ["approved", "proposed"]


@pytest.mark.parametrize(
    ("pattern", "covered"),
    [
        ("a/", {"a/c.md", "a/b/c.md", "a/b/c.d.md"}),
        ("a/b/", {"a/b/c.md", "a/b/c.d.md"}),
        ("b/", set()),
        ("**/b/", {"a/b/c.md", "a/b/c.d.md"}),
        ("c.md", {"c.md"}),
        ("**/c.md", {"c.md", "a/c.md", "a/b/c.md"}),
        ("a/b/c.*", {"a/b/c.md", "a/b/c.d.md"}),
    ],
)
def test_what_a_plans_pattern_covers(pattern, covered):
    paths = {"c.md", "a/c.md", "a/b/c.md", "a/b/c.d.md"}
    assert paths.difference(outside([pattern], paths)) == covered


@pytest.mark.parametrize(
    ("plan", "lands"),
    [
        ({"scopePaths": [[], "a.md"]}, True),
        ({"scopePaths": "a.md"}, False),
        ({}, False),
        ([], False),
        (None, False),
    ],
)
def test_a_plan_of_another_form_covers_nothing_and_rule_paths_need_none(plan, lands):
    branch = Branch(plain("", plan_required_from="none"))
    draft = "0" * 64 if plan is None else branch.authored(DAVE, "git-chg.plan/1", plan=plan).hash
    change = branch.approved({"a.md": "a1", "keys/a": "x"}, plan=branch.approved({}, submits_plan=draft).hash)
    assert bool(branch.apply(change)) == lands


@pytest.mark.parametrize(("keys", "status"), [({}, "approved"), ({"plan_required_from": "high"}, "proposed")])
def test_a_plan_is_delegated_only_where_none_is_required(keys, status):
    branch = Branch(plain("", need=0, **keys))
    assert branch.verdict(branch.propose({}, submits_plan=branch.root.hash)).status == status
    assert branch.verdict(branch.propose({"a.md": "a1"})).status == "approved"


def test_the_witness_cannot_delegate_what_no_pull_request_shows():
    branch = Forged(need=0)
    assert branch.verdict(branch.pull({"a.md": "a1"})).status == "approved"
    assert branch.verdict(branch.pull({}, admits=[branch.root.hash])).status == "proposed"


def test_a_later_witnessed_review_replaces_an_earlier_one():
    branch = Forged()
    branch.review("bob", change := branch.pull({"a.md": "a1"}), "needs_changes")
    branch.review("bob", change)
    assert branch.verdict(change).status == "approved"


def test_an_approval_of_ones_own_removal_counts():
    branch = Branch(policy(format=2, need=2))
    branch.land({SIGNERS: signers(ALICE, BOB, DAVE)}, approvers=(ALICE, CAROL))
    assert branch.events.landings[-1].approvers == ("alice", "carol")


def test_a_waiting_admission_lands_when_its_quorum_is_lowered():
    branch = Branch(policy(format=2, need=2))
    admission = branch.approved({}, admits=[branch.authored(DAVE, "git-chg.memory/1").hash])
    assert branch.commit() == []
    lowering = branch.approved({POLICY: policy(format=2, need=1)}, (ALICE, BOB))
    assert branch.apply(lowering) == [lowering, admission]
