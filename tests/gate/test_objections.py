"""How far an objection reaches in format 2, and what answers it. two_formats.py has the plain cases."""

import pytest

from gitledger.gate.objections import objections_to
from tests.gate.simulator import ALICE, BOB, CAROL, DAVE, EVE, SIGNERS, Branch, policy, signers
from tests.gate.test_carrying import BOTH, carry, page


@pytest.fixture
def branch():
    return Branch(policy(format=2))


@pytest.fixture
def delegating():
    return Branch(policy(format=2, need=0))


def test_a_file_that_is_listed_as_unchanged_draws_no_objection(delegating):
    delegating.decide(BOB, delegating.propose({"a.md": "a0", "b.md": "no"}), "rejected")
    delegating.land({"a.md": "a1"}, approvers=())
    delegating.land({"a.md": "a0"}, approvers=())


@pytest.mark.parametrize(("key", "lands"), [(BOB, False), (EVE, True)])
def test_only_a_reviewers_objection_stops_delegation(delegating, key, lands):
    delegating.decide(key, delegating.propose({"a.md": "no"}), "rejected")
    assert bool(delegating.apply(delegating.propose({"a.md": "other"}))) == lands


@pytest.mark.parametrize("late", ["the proposal", "the objection"])
def test_an_objection_opens_whichever_entry_comes_last(delegating, late):
    objection = delegating.decide(BOB, change := delegating.propose({"a.md": "no"}), "rejected")
    path = delegating.path(change if late == "the proposal" else objection)
    data = delegating.files.pop(path)
    delegating.commit()
    delegating.commit({path: data})
    assert delegating.apply(delegating.propose({"a.md": "other"})) == []


def test_a_rejected_admission_stops_the_delegation_of_the_next(delegating):
    first, second = (delegating.authored(DAVE, "git-chg.memory/1").hash for _ in range(2))
    delegating.decide(BOB, rejected := delegating.propose({}, admits=[first]), "rejected", saw_admitted=None)
    assert delegating.verdict(rejected).status == "rejected"
    change = delegating.propose({}, admits=[second], quoting="Other words.")
    assert delegating.commit() == []
    delegating.decide(ALICE, change)
    assert (delegating.commit(), delegating.state.admitted) == ([change], {second: change.hash})
    assert delegating.commit({"a.md": "drift"}) == []


def test_format_1_admits_nothing_and_waits_for_no_entry():
    branch = Branch()
    change = branch.propose({"a.md": "a1"}, admits=["0" * 64])
    branch.decide(ALICE, change, saw_admitted=None)
    assert (branch.apply(change), branch.state.admitted) == ([change], {})


@pytest.mark.parametrize(
    ("key", "verdict", "names", "lands"),
    [
        (CAROL, "approved", True, True),
        (CAROL, "approved", False, False),
        (CAROL, "needs_changes", True, False),
        (DAVE, "approved", True, False),  # No reviewer.
    ],
)
def test_what_overrules_an_objection_to_a_twin(branch, key, verdict, names, lands):
    objection = branch.decide(BOB, branch.propose({"a.md": "no"}), "rejected")
    change = branch.approved({"a.md": "no"}, by=EVE)
    branch.decide(key, change, verdict, supersedes=objection.decision_id if names else f"dec_{'9' * 26}")
    branch.decide(key, change)
    assert bool(branch.apply(change)) == lands


@pytest.mark.parametrize("how", ["its author approves", "another overrules"])
def test_a_twin_that_waits_in_the_tree_lands_when_the_objection_is_lifted(branch, how):
    objection = branch.decide(BOB, first := branch.propose({"b.md": "no"}), "rejected")
    assert branch.apply(change := branch.approved({"a.md": "no"})) == []
    if how == "its author approves":
        branch.decide(BOB, first)
    else:
        branch.decide(CAROL, first, supersedes=objection.decision_id)
    assert branch.commit() == [change]


def test_an_answer_on_a_replacement_in_between_holds(branch):
    branch.decide(BOB, first := branch.propose({"a.md": "no"}), "rejected")
    second = branch.approved({"a.md": "yes"}, [BOB], replaces=first.hash)
    branch.land({"a.md": "yes."}, replaces=second.hash)


def test_a_carry_replaces_what_its_original_replaces():
    branch = Branch(policy(format=2), {"a.md": page()})
    branch.decide(BOB, first := branch.propose({"a.md": page(n5="no")}), "rejected")
    second = branch.approved({"a.md": page(n5="first")}, replaces=first.hash)
    branch.land({"a.md": page(n15="second")})
    assert branch.apply(carry(branch, second, BOTH)) == []


def test_bytes_that_were_approved_only_after_the_rejection_are_no_licence(branch):
    licence = branch.approved({"c.md": "text"})
    branch.apply(licence)
    branch.decide(BOB, branch.propose({"a.md": "text"}, after=[branch.root]), "rejected")
    assert branch.apply(branch.approved({"b.md": "text"})) == []


def test_a_licence_is_exempt_although_the_two_share_another_path(branch):
    branch.land({"b.md": None})
    branch.decide(BOB, branch.propose({"one.md": "a0", "c.md": "no", "a.md": None}), "rejected")
    branch.land({"two.md": "a0", "c.md": "yes"})


def test_a_replacement_that_puts_a_file_back_still_changes_its_others(branch):
    first = branch.land({"a.md": "a1"})
    branch.decide(BOB, branch.propose({"b.md": "no"}), "rejected")
    instead = {"replaces": first.hash, "starts": {"a.md": first.files["a.md"][:2]}}
    assert branch.apply(branch.approved({"a.md": "a0", "b.md": "no"}, **instead)) == []


@pytest.mark.parametrize(
    ("edits", "held"), [({SIGNERS: signers(ALICE, CAROL)}, False), ({"a.md": "x"}, True)]
)
def test_the_objections_that_hold_a_change_itself(branch, edits, held):
    objection = branch.decide(BOB, change := branch.propose(edits), "rejected")
    branch.commit()
    assert objections_to(change, branch.records, branch.state.trust) == [objection] * held


def test_an_exempt_name_makes_no_folder_governed():
    branch = Branch(policy(format=2, exempt=["docs/skill.md"]))
    branch.commit(
        {"docs/skill.md": "A page.", "docs/a.txt": "x", "own/skill.md": "A skill.", "own/a.txt": "x"}
    )
    assert branch.drift == {"own/skill.md", "own/a.txt"}
