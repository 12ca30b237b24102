"""Rules 1, 2 and 7 of replay, and recoveries."""

from itertools import product

import pytest

from gitledger.gate.findings import Finding
from gitledger.gate.records import Held
from gitledger.ledger import schema
from gitledger.ledger.layout import HIDDEN, PLAIN
from gitledger.ledger.versions import sha256
from tests.gate.simulator import ALICE, BOB, EVE, POLICY, SEAL_KEY, SIGNERS, Branch, Key, policy, signers

STRAY = PLAIN.entry_path("ab" * 32)
EDIT = {"a.md": "a1"}
NEW_SEALER = Key("new sealer")


@pytest.mark.parametrize("layout", [PLAIN, HIDDEN])
def test_1_nothing_is_judged_until_an_adoption_arrives(layout):
    branch = Branch(layout=layout, adopt=False)
    branch.commit({layout.entries + "2024.csv": "the project's own", "ledger/other": "x"})
    branch.commit({layout.entries + "2024.csv": None, "a.md": "free"})
    assert (branch.state, branch.replay.unusable) == (None, [])
    branch.replay.recheck_drift(branch.steps[-1])
    branch.root = branch.adopt()
    branch.commit()
    assert (branch.state.trust.ledger_id, branch.state.adopted_at) == (branch.root.hash, "c2")
    assert (branch.problems, branch.drift, branch.state.earlier_roots) == ([], set(), [])
    branch.land(EDIT)


def test_1_what_lay_there_before_the_adoption_is_judged_with_it():
    branch = Branch(adopt=False)
    branch.root = Branch(files={}).root
    join = branch.authored(ALICE, schema.JOIN, after=[])
    branch.commit({STRAY: "junk"})
    branch.commit({branch.path(join): None})
    assert branch.state is None
    assert [(one.code, one.path) for one in branch.replay.unusable] == [("record-not-json", STRAY)]
    branch.adopt(after=[], instead={"b.md": "not the tree's"})
    branch.commit()
    assert (branch.problems, branch.drift) == ([("record-not-json", STRAY)], {"b.md"})


def test_1_a_blob_or_a_further_text_beside_the_adoption_changes_nothing():
    branch = Branch(files={"notes": "\0"}, adopt=False)
    fields = branch.entries[branch.adopt().hash]
    branch.root = branch.write(
        ALICE,
        {name: fields[name] for name in fields.keys() - {"signature", "entry_hash"}}
        | {"trust_files": fields["trust_files"] | {"notes": "\0"}},
        [],
    )
    branch.commit({PLAIN.entry_path(fields["entry_hash"]): None, PLAIN.blob_path(sha256(b"x")): "x"})
    assert branch.state.trust.ledger_id == branch.root.hash


def test_1_an_adoption_with_unworkable_rules_is_none():
    branch = Branch(policy(need=4))
    assert (branch.state, [one.code for one in branch.replay.unusable]) == (None, ["quorum-out-of-reach"])


@pytest.mark.parametrize(("count", "text"), list(product((2, 3, 4), "abcd")))
def test_1_of_several_adoptions_the_trees_policy_wins_then_its_keys_then_the_lowest_hash(count, text):
    differences = [{POLICY: policy(need=2)}, {SIGNERS: signers(ALICE)}, {SEAL_KEY: EVE.pem}, {}]
    branch = Branch(files={"a.md": text}, adopt=False)
    rivals = [branch.adopt(after=[], instead=instead) for instead in differences[:count]]
    equals = [branch.adopt(key, [], differences[count - 1]) for key in (BOB, EVE)]
    branch.commit({SEAL_KEY: None} if text == "d" and count < 3 else {})
    assert branch.state.trust.ledger_id == min(one.hash for one in (rivals[-1], *equals))


@pytest.mark.parametrize("fields", [{}, {"previous": {"ledger_id": "ab" * 32, "reason": "r"}}])
def test_1_a_later_adoption_is_ignored(fields):
    branch = Branch()
    branch.files |= EDIT
    branch.adopt(EVE, **fields)
    branch.commit()
    assert (branch.state.trust.ledger_id, branch.drift) == (branch.root.hash, {"a.md"})


def test_1_a_new_root_starts_over_and_is_remembered_as_a_break():
    branch, roots = Branch(), []
    recovery = branch.recovery([])
    for text in ("a1", "a2"):
        branch.commit({"a.md": text, STRAY: text})
        roots.append(branch.root.hash)
        branch.root = branch.adopt(instead={"b.md": text}, previous={"ledger_id": roots[-1], "reason": "r"})
        branch.commit()
        assert (branch.state.trust.ledger_id, branch.state.earlier_roots) == (branch.root.hash, roots)
        assert (branch.problems, branch.drift) == ([], {"b.md"})
        assert (branch.events.notes[-1].path, branch.state.recoveries) == (STRAY, [recovery.hash])
        assert branch.events.past_drift[-1].until == branch.steps[-1].commit
    branch.commit({branch.path(recovery): None})
    assert branch.problems == [("record-missing", branch.path(recovery))]


def test_1_a_new_root_is_a_break_even_in_a_history_that_lacks_the_old_one():
    branch = Branch(adopt=False)
    branch.adopt(previous={"ledger_id": "ab" * 32, "reason": "r"})
    branch.commit()
    assert branch.state.earlier_roots == ["ab" * 32]


def test_1_under_a_new_root_a_change_may_land_at_once():
    branch = Branch()
    branch.root = branch.adopt(previous={"ledger_id": branch.root.hash, "reason": "r"})
    change = branch.approved({"c.md": "c"}, starts={"c.md": (branch.root.hash, None)})
    assert branch.apply(change) == [change]
    assert not branch.events.past_drift


def test_1_an_unworkable_new_root_is_a_problem():
    branch = Branch()
    bad = branch.adopt(instead={POLICY: ""}, previous={"ledger_id": branch.root.hash, "reason": "r"})
    branch.commit()
    assert (branch.state.trust.ledger_id, branch.problems) == (
        branch.root.hash,
        [("bad-policy", branch.path(bad))],
    )


@pytest.mark.parametrize(
    ("history", "codes", "notes"),
    [
        ([None], ["record-missing"], 0),
        ([None, "same"], [], 1),
        (["junk"], ["record-altered"], 0),
        (["junk", "more junk"], ["record-altered"] * 2, 0),
        (["junk", None], ["record-altered", "record-missing"], 0),
        (["junk", "same"], ["record-altered"], 1),
        ([None, "junk"], ["record-altered"], 0),
        (["junk", "same", "junk"], ["record-altered"], 1),
        (["executable"], [], 0),
    ],
)
@pytest.mark.parametrize("kind", ["entry", "blob"])
def test_2_a_held_record_stays_as_it_is(kind, history, codes, notes):
    branch = Branch()
    change = branch.propose(EDIT, in_blobs=True)
    branch.commit()
    path = branch.path(change) if kind == "entry" else PLAIN.blob_path(sha256(b"a1"))
    forms = {"same": branch.files[path], "executable": ("100755", branch.files[path])}
    for step in history:
        branch.commit({path: forms.get(step, step)})
    assert branch.problems == [(code, path) for code in codes]
    assert [note.code for note in branch.events.notes] == ["record-restored"] * notes
    assert (branch.state.custody.count, branch.state.custody.tips) == (2, {change.hash})


def test_2_an_invalid_record_stays_a_problem_once_it_is_gone():
    branch = Branch()
    branch.commit({STRAY: "junk"})
    branch.commit({STRAY: None})
    assert branch.problems == [("record-not-json", STRAY)]


@pytest.mark.parametrize(("verdict", "lands"), [("rejected", False), ("approved", True)])
def test_2_a_dropped_decision_still_counts(verdict, lands):
    branch = Branch()
    change = branch.approved(EDIT)
    decision = branch.decide(ALICE, change, verdict)
    branch.commit()
    assert bool(branch.commit(EDIT | {branch.path(decision): None})) is lands


@pytest.mark.parametrize("kind", ["entry", "blob"])
def test_2_a_link_may_arrive_late(kind):
    branch = Branch()
    earlier, change = branch.propose({}), branch.propose(EDIT, in_blobs=True)
    path = branch.path(earlier) if kind == "entry" else PLAIN.blob_path(sha256(b"a1"))
    late = branch.files.pop(path)
    branch.commit()
    assert branch.problems == [("link-broken", path)]
    branch.commit({path: late})
    assert (branch.problems, branch.state.custody.tips) == ([], {change.hash})


@pytest.mark.parametrize(
    ("first", "then", "codes"),
    [("a1", "a1", []), ("a1", None, ["record-missing"]), ("junk", "junk", ["link-broken", "record-hash"])],
)
def test_2_a_blob_that_came_earlier_serves_if_it_was_valid(first, then, codes):
    branch, path = Branch(), PLAIN.blob_path(sha256(b"a1"))
    branch.commit({path: first})
    branch.propose(EDIT, in_blobs=True)
    branch.commit({path: then})
    assert branch.problems == [(code, path) for code in codes]


def test_2_a_dropped_blob_is_still_held():
    branch = Branch()
    change = branch.approved({POLICY: policy(need=2)}, in_blobs=True)
    branch.commit()
    dropped = PLAIN.blob_path(sha256(policy(need=2).encode()))
    assert branch.commit({POLICY: policy(need=2), dropped: None}) == [change]


def test_2_a_refusal_names_the_object_that_a_recovery_must():
    branch = Branch()
    branch.foreign_chain()
    branch.commit()
    problems = branch.state.custody.problems()
    assert [one.object for one in problems] == [sha256(branch.files[one.path]) for one in problems] != []


def test_2_unsigned_entries_need_an_import():
    for vouched in range(3):
        branch = Branch()
        chain = branch.foreign_chain()
        if vouched:
            branch.vouch_for(chain[vouched - 1])
        branch.commit()
        assert branch.problems == sorted(("record-signature", branch.path(one)) for one in chain[vouched:])
        assert [one for one in chain if branch.replay.held.get(one.hash)] == list(chain[:vouched])


@pytest.mark.parametrize(("late", "imported"), [(0, True), (1, True), (1, False)])
def test_2_an_unsigned_entry_may_fill_a_gap_in_an_import_and_no_other(late, imported):
    branch = Branch()
    chain = branch.foreign_chain()
    branch.vouch_for(chain[1]) if imported else branch.authored(ALICE, schema.JOIN, [chain[1]])
    withheld = {branch.path(one): branch.files.pop(branch.path(one)) for one in chain[: late + 1]}
    branch.commit()
    branch.commit(withheld)
    codes = [] if imported else ["link-broken", "record-signature", "record-signature"]
    assert [code for code, _ in branch.problems] == codes


def damaged():
    branch = Branch()
    lost, altered = branch.propose({}), branch.propose({})
    branch.commit()
    del branch.files[branch.path(branch.propose({}))]
    branch.propose({})
    branch.commit({branch.path(lost): None, branch.path(altered): "junk", STRAY: "junk"})
    assert len(branch.problems) == 4
    return branch, branch.state.custody.problems(), branch.path(altered)


def test_a_recovery_excuses_what_it_names_and_lands_once():
    branch, problems, altered = damaged()
    for number, problem in enumerate(problems, 1):
        recovery = branch.recovery([problem], approvers=[])
        branch.commit()
        assert len(branch.problems) == 5 - number
        branch.decide(ALICE, recovery)
        assert branch.commit() == [recovery]
        assert len(branch.problems) == 4 - number
    branch.decide(BOB, recovery)
    assert branch.commit({altered: None}) == []
    assert branch.problems == []
    branch.commit({STRAY: "other junk"})
    assert branch.problems == [("record-not-json", STRAY)]


def test_a_recovery_of_one_problem_at_a_path_does_not_excuse_its_loss():
    branch = Branch()
    bad = branch.seal(7)
    branch.commit()
    branch.recovery(branch.state.custody.problems())
    branch.commit({branch.path(bad): None})
    assert branch.problems == [("record-missing", branch.path(bad))]


def test_a_stray_name_that_is_not_unicode_can_be_excused():
    branch = Branch()
    branch.commit({PLAIN.entries + "\udcff": "x"})
    branch.recovery(branch.state.custody.problems())
    branch.commit()
    assert branch.problems == []


@pytest.mark.parametrize(
    ("count", "fields", "valid"),
    [
        (2, {}, True),
        (1, {}, False),
        (3, {}, False),
        (2, {"key": EVE}, False),
        (9, {"ledger_id": "ab" * 32}, True),
    ],
)
@pytest.mark.parametrize("forked", [False, True])
def test_7_a_seal_has_the_key_in_force_and_counts_exactly(count, fields, valid, forked):
    branch = Branch()
    branch.propose({})
    sealed = branch.seal(count, **fields)
    if forked:
        branch.propose({}, after=[branch.root])
    branch.commit()
    assert branch.problems == ([] if valid else [("seal-invalid", branch.path(sealed))])


@pytest.mark.parametrize(("count", "valid"), [(3, True), (2, False)])
def test_7_a_seal_is_counted_when_its_past_is_whole(count, valid):
    branch = Branch()
    earlier = branch.propose({})
    late = branch.files.pop(path := branch.path(earlier))
    branch.propose({}, after=[branch.root, earlier])
    sealed = branch.seal(count)
    branch.commit()
    assert branch.problems == [("link-broken", path)]
    branch.commit({path: late})
    assert branch.problems == ([] if valid else [("seal-invalid", branch.path(sealed))])
    assert branch.state.uncounted_seals == []


def test_7_both_seal_keys_serve_in_the_commit_that_changes_it():
    branch = Branch()
    change = branch.approved({SEAL_KEY: NEW_SEALER.pem})
    branch.seal(3)
    branch.seal(4, NEW_SEALER)
    branch.apply(change)
    assert (branch.problems, len(branch.events.seal_keys)) == ([], 2)
    stale = branch.seal(5)
    branch.commit()
    assert branch.problems == [("seal-invalid", branch.path(stale))]


def test_7_with_no_seal_key_no_seal_is_valid():
    branch = Branch()
    branch.land({SEAL_KEY: None})
    sealed = branch.seal(3)
    branch.commit()
    assert branch.problems == [("seal-invalid", branch.path(sealed))]


def test_held_records_are_found_once_through_every_layer():
    branch = Branch()
    one, two, older = branch.propose({}), branch.propose({}), Held()
    held = Held(Held(), older)
    for layer, record in ((older, one), (older, one), (older, two), (held, two)):
        layer.add(record)
    older.all_of_kind("proposal").clear()
    assert held.all_of_kind("proposal") == older.all_of_kind("proposal") == [one, two]
    assert (held.get(one.hash), held.get("other")) == (one, None)


def test_a_finding_as_json():
    assert list(Finding("c", "m").to_json().values()) == ["c", "m", None, None, None]
    assert Finding(*"cmpkf").to_json() == {
        "code": "c",
        "message": "m",
        "path": "p",
        "commit": "k",
        "fix": "f",
    }
