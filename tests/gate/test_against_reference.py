"""Replay against a reference that tries every order and looks at every path, on seeded random histories."""

import random
from copy import deepcopy

import pytest

from gitledger.errors import ChgError
from gitledger.gate.records import Held
from gitledger.gate.replay import Replay
from gitledger.gate.scope import Scope
from gitledger.gate.status import judge
from tests.gate.simulator import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    EVE,
    POLICY,
    SIGNERS,
    Branch,
    policy,
    signers,
    version,
)

CONTENTS = {
    "a.md": ["a0", "a1", None],
    "b.md": ["b0", "b1"],
    "s/SKILL.md": ["s", None],
    "s/run.sh": ["r", None],
    POLICY: [policy(), policy(need=2), policy(reviewers=["bob"]), policy(govern=["a.md"], need=0)],
    SIGNERS: [signers(), signers(ALICE, DAVE), signers(BOB, CAROL, EVE)],
}


def fits(change, path, approved, trust, held):
    content, setter = approved.get(path, (None, trust.ledger_id))
    file = change.files[path]
    if (file.base, file.before) == (setter, content):
        return True
    while (earlier := held.get(change.replaces)) and trust.same_author(earlier, change):
        if earlier.hash == setter:
            return earlier.files[path][:2] == file[:2]
        change = earlier
    return False


def every_outcome(branch, approved, trust, order):
    held = branch.replay.held
    if all(approved[path][0] == version(branch.files.get(path)) for one in order for path in one.files):
        yield sorted(one.hash for one in order)
    for change in held.all_of_kind("proposal"):
        fitting = all(fits(change, path, approved, trust, held) for path in change.files)
        if not fitting or judge(change, held, trust).status != "approved":
            continue
        texts = {
            p: branch.objects[file.after[7:]] for p, file in change.files.items() if p in (POLICY, SIGNERS)
        }
        try:
            rules = trust.with_files(texts) if texts else trust
        except ChgError:
            continue
        later = approved | {path: (file.after, change.hash) for path, file in change.files.items()}
        yield from every_outcome(branch, later, rules, [*order, change])


def random_step(branch, rng, paths, pending):
    """Writes a few proposals and decisions, and returns edits to commit: most often, theirs."""
    tree = {}
    for _ in range(rng.randint(1, 4)):
        edits = {path: rng.choice(CONTENTS[path]) for path in rng.sample(paths, rng.choice([1, 1, 2]))}
        fields = {"on": [one for one in pending[-3:] if rng.random() < 0.6]}
        if pending and rng.random() < 0.15:
            old = rng.choice(pending)
            edits = {path: rng.choice(CONTENTS[path]) for path in old.files}
            fields = {"replaces": old.hash, "starts": {path: file[:2] for path, file in old.files.items()}}
        pending.append(branch.approved(edits, rng.sample([ALICE, BOB], rng.choice([0, 1, 1, 2])), **fields))
        tree |= edits if rng.random() < 0.85 else {}
    branch.decide(
        rng.choice([ALICE, BOB, CAROL]), rng.choice(pending), rng.choice(["approved"] * 5 + ["rejected"])
    )
    return tree


def expected_drift(branch):
    state = branch.state
    scope = Scope(
        state.trust, [*branch.files, *(path for path, one in state.approved.items() if one.version)]
    )
    differing = (p for p in CONTENTS if version(branch.files.get(p)) != state.approved_at(p).version)
    return set(filter(scope.governs, differing))


@pytest.mark.parametrize("batch", range(12))
def test_replay_equals_the_reference(batch):
    rng, landings = random.Random(batch), 0
    for _ in range(15):
        branch, pending, paths = Branch(), [], rng.sample(list(CONTENTS), rng.randint(2, 4))
        for _ in range(3):
            before = branch.state.copy()
            kept, held = deepcopy((before.approved, before.custody, before.drift)), Held()
            for record in branch.replay.held.new.values():
                held.add(record)
            landed = branch.commit(random_step(branch, rng, paths, pending))
            outcomes = every_outcome(branch, before.approved, before.trust, [])
            assert sorted(one.hash for one in landed) == min(outcomes, key=lambda one: (-len(one), one))
            assert branch.drift == expected_drift(branch)
            landings += len(landed)

            # A hook resumes from a copy of a stored state, and must come to what `verify` does.
            assert (before.approved, before.custody, before.drift) == kept
            resumed = Replay(branch.objects, Held(held), before)
            resumed.advance(branch.steps[-1])
            assert vars(resumed.state) | {"trust": None} == vars(branch.state) | {"trust": None}
    assert landings >= 15
