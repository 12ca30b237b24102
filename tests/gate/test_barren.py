"""Replay skips a search only where it could find nothing."""

import random

import pytest

from gitledger.gate.barren import BarrenPaths
from gitledger.gate.landing import Search
from gitledger.gate.records import Held
from gitledger.gate.replay import Replay
from tests.gate.simulator import ALICE, BOB, Branch, policy

PATHS = ("a.md", "b.md", "c.md")


def random_edits(rng, paths):
    return {path: path[0] + rng.choice("012") for path in paths}


def random_history(rng):
    """Changes that mostly wait, whose entries arrive in any order, and edits that come by themselves."""
    branch, changes, late = Branch(), [], []
    for _ in range(20):
        before, edits = set(branch.files), {}
        move = rng.choice(["propose", "propose", "replace", "edit", "wait"])
        if move == "propose":
            paths = rng.sample(PATHS, rng.choice([1, 1, 2]))
            on = [one for one in changes[-3:] if rng.random() < 0.5]
            changes.append(branch.propose(random_edits(rng, paths), on=on, after=[branch.root]))
        elif move == "replace" and changes:
            old = rng.choice(changes)
            starts = {path: file[:2] for path, file in old.files.items()}
            fields = {"replaces": old.hash, "starts": starts, "after": [branch.root]}
            changes.append(branch.propose(random_edits(rng, old.files), **fields))
        elif move == "edit":
            edits = random_edits(rng, rng.sample(PATHS, 1))
        if changes and rng.random() < 0.8:
            branch.decide(ALICE, changes[-1], after=[branch.root])
        new = sorted(path for path in set(branch.files) - before if path.startswith(branch.layout.entries))
        late += [(path, branch.files.pop(path)) for path in new if rng.random() < 0.3]
        if late and rng.random() < 0.4:
            edits.update([late.pop(rng.randrange(len(late)))])
        branch.commit(edits)
    return branch


@pytest.mark.parametrize("batch", range(4))
def test_what_lands_is_what_would_land_with_every_search_made(batch, monkeypatch):
    rng = random.Random(batch)
    branches = [random_history(rng) for _ in range(25)]
    monkeypatch.setattr(BarrenPaths, "cover", lambda *_: False)
    for branch in branches:
        thorough = Replay(branch.objects, Held())
        for step in branch.steps:
            thorough.advance(step)
        assert thorough.events.landings == branch.events.landings
    assert sum(len(branch.events.landings) for branch in branches) > 25


@pytest.mark.parametrize("format_line", ["", "format = 2\n"])
def test_rejected_changes_are_not_gathered_again_at_each_step(format_line, monkeypatch):
    branch, searches, run = Branch(format_line + policy()), [], Search.run
    monkeypatch.setattr(Search, "run", lambda *arguments: searches.append(1) or run(*arguments))
    for _ in range(20):
        change = branch.propose({"a.md": "bad", "b.md": "bad"})
        branch.commit()
        branch.decide(BOB, change, "rejected")
        branch.commit()
    assert not searches
    branch.land({"a.md": "good"})
    assert searches


def test_a_change_lands_when_the_one_that_it_builds_on_comes_late():
    branch = Branch()
    first = branch.approved({"a.md": "a1"}, approvers=(), after=[branch.root])
    entry, branch.tips = branch.files.pop(branch.path(first)), [branch.root.hash]
    second = branch.approved({"a.md": "a2"}, on=[first])
    assert branch.commit({"a.md": "a2"}) == []
    branch.decide(ALICE, first)
    assert branch.commit({branch.path(first): entry}) == [first, second]


def test_a_replacement_lands_when_the_link_to_what_it_replaces_comes_late():
    branch = Branch()
    starts = {"a.md": (branch.root.hash, branch.state.approved_at("a.md").version)}
    first = branch.land({"a.md": "a1"})
    tips = branch.tips
    second = branch.propose({"a.md": "a2"}, replaces=first.hash, starts=starts)
    entry, branch.tips = branch.files.pop(branch.path(second)), tips
    third = branch.approved({"a.md": "a3"}, replaces=second.hash, starts=starts)
    assert branch.commit({"a.md": "a3"}) == []
    assert branch.commit({branch.path(second): entry}) == [third]


def test_a_change_of_two_files_lands_when_it_comes_after_a_change_to_one_of_them():
    branch = Branch()
    both = branch.propose({"a.md": "a1", "b.md": "b1"})
    late = {branch.path(both): branch.files.pop(branch.path(both))}
    follower = branch.propose({"a.md": "a2"}, on=[both], after=[branch.root])
    branch.decide(ALICE, follower, after=[follower])
    assert branch.commit({"a.md": "a2", "b.md": "b1"}) == []
    branch.decide(ALICE, both)
    assert branch.commit(late) == [both, follower]


def test_an_approval_is_not_missed_because_a_rival_comes_with_it():
    branch = Branch()
    change = branch.propose({"a.md": "a1"})
    assert branch.commit({"a.md": "a1"}) == branch.commit({"b.md": "b1"}) == []
    branch.decide(ALICE, change)
    branch.propose({"a.md": "a2"})
    assert branch.commit() == [change]
