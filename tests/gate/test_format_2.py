"""The rules that format 2 adds, beside what format 1 says of the same history, and the upgrade."""

import json

import pytest

from tests.gate.simulator import ALICE, BOB, CAROL, DAVE, POLICY, SIGNERS, Branch, policy, signers
from tests.gate.two_formats import HISTORIES, VECTORS, play


@pytest.mark.parametrize("name", HISTORIES)
def test_the_formats_in_which_a_change_lands(name):
    assert tuple(number for number in (1, 2) if play(name, number)[1]) == HISTORIES[name][1]


@pytest.mark.parametrize("vector", json.loads(VECTORS.read_bytes())["replay"], ids=lambda one: one["why"])
def test_the_published_histories(vector):
    branch = Branch(adopt=False)
    branch.files = {}
    landed = [change.hash for edits in vector["commits"] for change in branch.commit(edits)]
    assert (landed, sorted(branch.drift), branch.problems) == (vector["landed"], vector["drift"], [])


def _repeat_of_a_rejected_change(branch, path):
    branch.decide(BOB, branch.propose({path: f"no {path}"}), "rejected")
    return branch.approved({path: f"no {path}"})


def test_format_2_starts_at_the_commit_after_the_upgrade():
    branch = Branch()
    with_it, waiting = (_repeat_of_a_rejected_change(branch, path) for path in ("a.md", "b.md"))
    upgrade = branch.approved({POLICY: policy(format=2)})
    assert branch.verdict(waiting).status == "approved"
    assert branch.apply(upgrade, with_it) == [with_it, upgrade]
    assert branch.apply(waiting) == []
    assert branch.drift == {"b.md"}


def test_no_change_of_rules_lowers_the_format():
    branch = Branch()
    upgrade = branch.land({POLICY: policy(format=2)})
    assert branch.apply(branch.approved({POLICY: policy()})) == []
    assert branch.apply(branch.approved({POLICY: policy(format=1)})) == []
    old = upgrade.files[POLICY]
    second_thought = branch.approved(
        {POLICY: policy(need=2)}, replaces=upgrade.hash, starts={POLICY: (old.base, old.before)}
    )
    assert branch.apply(second_thought) == []
    assert branch.state.trust.format == 2
    branch.land({POLICY: policy(format=2, need=2)})


@pytest.mark.parametrize("lowered", [True, False])
def test_a_new_root_keeps_the_format(lowered):
    branch = Branch(policy(format=2))
    branch.files[POLICY] = policy(need=2) if lowered else policy(need=2, format=2)
    root = branch.adopt(previous={"ledger_id": branch.root.hash, "reason": "keys lost"})
    branch.commit()
    assert branch.state.trust.ledger_id == (branch.root if lowered else root).hash
    assert [code for code, _ in branch.problems] == ["format-lowered"] * lowered


def test_a_later_format_stops_this_release():
    branch = Branch(policy(format=2))
    assert branch.apply(branch.approved({POLICY: policy(format=3)})) == []
    assert [code for code, _ in branch.problems] == ["policy-unknown-key"]


@pytest.mark.parametrize("again", [{"a.md": "bad"}, {"a.md": "reworded"}])
def test_an_objection_holds_although_the_change_would_also_remove_its_author(again):
    branch, without_bob = Branch(policy(format=2, need=0)), {SIGNERS: signers(ALICE, CAROL, DAVE)}
    branch.decide(BOB, branch.propose({"a.md": "bad"} | without_bob), "rejected")
    assert branch.apply(branch.propose(again)) == []
    branch.commit({"a.md": "a0"})
    branch.land(without_bob)


def _clogged():
    """So many approved changes compete for a.md that the search gives up on all that touch it."""
    branch = Branch(policy(format=2, need=0))
    return branch, [branch.propose({"a.md": "a1"}) for _ in range(130)]


def test_where_the_search_gives_up_the_lowest_hash_lands_alone():
    branch, rivals = _clogged()
    assert branch.commit({"a.md": "a1"}) == [min(rivals)]
    assert (branch.drift, branch.state.unsearched) == (set(), {"a.md"})


def test_where_the_search_gives_up_nothing_lands_on_another_change():
    branch, rivals = _clogged()
    for rival in rivals:
        branch.propose({"a.md": "a2", "b.md": "b1"}, on=[rival])
    assert branch.commit({"a.md": "a2", "b.md": "b1"}) == []
    assert branch.drift == {"a.md", "b.md"}


def test_where_the_search_gives_up_an_idle_change_takes_no_path():
    branch = Branch(policy(format=2, need=0))
    for _ in range(130):
        branch.propose({"a.md": "a0"})
    change = branch.propose({"a.md": "a0", "b.md": "b1"})
    assert branch.apply(change) == [change]


def test_where_the_search_gives_up_a_recovery_needs_no_files():
    branch = Branch(policy(format=2))
    for number in range(9):
        branch.approved({f"keys/{number}": "x"})
    recovery = branch.recovery([])
    assert recovery in branch.commit({f"keys/{number}": "x" for number in range(9)})
