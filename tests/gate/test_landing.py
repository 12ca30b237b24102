"""Rules 3 to 6 of replay."""

import pytest

from gitledger.gate.sources import Step
from gitledger.gate.state import Drift
from gitledger.ledger.layout import PLAIN
from gitledger.ledger.versions import sha256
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

EDIT = {"a.md": "a1"}
LINK = ("120000", "elsewhere")


@pytest.mark.parametrize(
    ("committed", "lands", "drift"),
    [
        ({"a.md": "a1", "b.md": None, "c.md": "c1"}, True, set()),
        ({}, False, set()),
        ({"a.md": "a1", "b.md": None}, False, {"a.md", "b.md"}),
        ({"a.md": "a1 ", "b.md": None, "c.md": "c1"}, False, {"a.md", "b.md", "c.md"}),
        ({"a.md": ("100755", "a1"), "b.md": None, "c.md": "c1"}, False, {"a.md", "b.md", "c.md"}),
    ],
)
def test_3_a_change_lands_exactly_and_whole_or_not_at_all(committed, lands, drift):
    branch = Branch()
    change = branch.approved({"a.md": "a1", "b.md": None, "c.md": "c1"})
    assert branch.commit(committed) == [change] * lands
    assert branch.drift == drift


def test_3_an_approval_does_not_land_again_after_a_revert():
    branch = Branch()
    change = branch.land(EDIT)
    branch.land({"a.md": "a0"})
    assert (branch.apply(change), branch.drift) == ([], {"a.md"})


@pytest.mark.parametrize("chained", [False, True])
def test_3_a_change_that_misstates_what_it_starts_from_never_lands(chained):
    branch = Branch()
    base = branch.approved({"a.md": "a2"}) if chained else branch.root
    change = branch.approved(EDIT, starts={"a.md": (base.hash, version("b0"))})
    assert branch.apply(change) == []


def test_3_a_change_cannot_build_on_one_that_left_the_path_alone():
    branch = Branch()
    other = branch.approved({"b.md": "b1"})
    change = branch.approved(EDIT | {"b.md": "b2"}, on=[other], starts={"a.md": (other.hash, version("a0"))})
    assert branch.apply(change) == []


@pytest.mark.parametrize(
    ("edits", "fields"), [({PLAIN.blob_path(sha256(b"x")): "x"}, {}), ({}, {"ledger_id": "ab" * 32})]
)
def test_3_a_change_that_names_a_record_or_another_ledger_never_lands(edits, fields):
    branch = Branch()
    assert branch.apply(branch.approved(EDIT | edits, **fields)) == []


@pytest.mark.parametrize(
    ("authors", "before", "lands"),
    [([DAVE], "a0", True), ([DAVE, DAVE], "a0", True), ([EVE], "a0", False), ([DAVE], "b0", False)],
)
def test_3_a_replacement_fits_where_what_it_replaces_has_landed(authors, before, lands):
    branch = Branch()
    change, starts = branch.land(EDIT), {"a.md": (branch.root.hash, version(before))}
    for author in authors:
        change = branch.propose({"a.md": "a2"}, by=author, replaces=change.hash, starts=starts)
    branch.decide(ALICE, change)
    branch.commit()
    assert branch.apply(change) == [change] * lands


@pytest.mark.parametrize("replaces", ["another author's", "an earlier one", "the adoption"])
def test_3_replacing_anything_else_is_no_way_past_a_later_change(replaces):
    branch = Branch()
    own = branch.land(EDIT)
    theirs = branch.land({"a.md": "a2"}, by=BOB)
    replaced = {"another author's": theirs, "an earlier one": own, "the adoption": branch.root}[replaces]
    starts = {"a.md": replaced.files.get("a.md", own.files["a.md"])[:2], "c.md": (own.hash, None)}
    edits = {"a.md": "a3", "b.md": "b1"} | ({"c.md": "c1"} if replaced is branch.root else {})
    author = ALICE if replaced is branch.root else DAVE
    change = branch.approved(edits, [CAROL], by=author, replaces=replaced.hash, starts=starts)
    assert branch.apply(change) == []


def test_3_a_replacement_with_no_files_never_lands():
    branch = Branch()
    branch.approved({}, replaces=branch.land(EDIT).hash)
    assert branch.commit({"a.md": "a2"}) == []


def test_4_a_squash_lands_a_chain_in_its_order():
    branch, chain = Branch(), []
    for number in range(130):
        chain.append(branch.approved({"a.md": f"v{number}"}, on=chain[-1:]))
    assert branch.apply(*chain) == chain


def test_4_an_unapproved_link_in_a_chain_stops_what_follows():
    branch = Branch()
    first = branch.propose(EDIT)
    second = branch.approved({"a.md": "a2"}, on=[first])
    assert branch.apply(second) == []
    branch.decide(ALICE, first)
    assert branch.commit() == [first, second]


def test_4_the_largest_set_wins_and_then_the_lowest_hash():
    branch = Branch()
    rivals = [branch.approved({"b.md": "b1"}) for _ in range(4)]
    branch.approved({"a.md": "a2"})
    first = branch.approved(EDIT)
    second = branch.approved({"a.md": "a2"}, on=[first])
    landed = branch.apply(second, rivals[0])
    assert {one.hash for one in landed} == {first.hash, second.hash, min(one.hash for one in rivals)}


def test_4_a_change_brings_in_those_that_it_builds_on_at_a_path_that_ends_as_it_began():
    branch = Branch()
    there = branch.approved({"b.md": "b1"})
    back = branch.approved(EDIT | {"b.md": "b0"}, on=[there])
    assert branch.commit() == []
    assert branch.apply(back) == [there, back]


def test_4_a_change_does_not_land_on_the_strength_of_a_successor_that_cannot():
    branch = Branch()
    first = branch.approved(EDIT)
    second = branch.approved({"a.md": "a2"}, on=[first])
    third = branch.approved({"a.md": "a3", "b.md": "b1"}, on=[second])
    assert branch.commit({"a.md": "a3"}) == []
    assert branch.apply(third) == [first, second, third]


def test_4_strangers_cannot_clog_the_search():
    branch = Branch()
    for _ in range(130):
        branch.propose(EDIT, by=EVE)
    branch.land(EDIT)


def test_4_independent_changes_do_not_share_the_bound():
    branch, edits = Branch(policy(need=0)), {f"{number}.md": "x" for number in range(70)}
    for path in [*edits] * 2:
        branch.propose({path: "x"})
    assert len(branch.commit(edits)) == 70


@pytest.mark.parametrize(("rivals", "lands"), [(127, True), (128, False)])
def test_4_past_the_bound_a_group_is_drift_and_the_others_land(rivals, lands):
    branch = Branch(policy(need=0))
    for _ in range(rivals):
        branch.propose(EDIT)
    branch.propose({"b.md": "b1"})
    branch.commit(EDIT | {"b.md": "b1"})
    assert branch.drift == (set() if lands else {"a.md"})


@pytest.mark.parametrize(("count", "lands"), [(4, True), (9, False)])
def test_4_past_the_bound_on_orders_of_rule_changes_nothing_lands(count, lands):
    branch = Branch()
    changes = [branch.approved({f"keys/{number}": "x"}) for number in range(count)]
    assert len(branch.apply(*changes)) == count * lands


def test_4_an_approval_that_comes_later_ends_the_drift():
    branch = Branch()
    change = branch.propose(EDIT)
    assert (branch.apply(change), branch.drift) == ([], {"a.md"})
    branch.decide(ALICE, change)
    assert (branch.commit(), branch.drift) == ([change], set())
    assert branch.events.past_drift == [Drift("a.md", version("a1"), "c1", "c2", approved_later=True)]
    branch.decide(BOB, change, "rejected")
    assert (branch.commit(), branch.drift) == ([], set())


def test_4_a_delegated_change_lands_when_its_entry_follows_its_file():
    branch = Branch(policy(need=0))
    branch.commit(EDIT)
    change = branch.propose(EDIT)
    assert (branch.commit(), branch.drift) == ([change], set())


def test_4_a_change_lands_when_its_plan_is_approved():
    branch = Branch(policy(plan_required_from="none"))
    plan = branch.propose({}, submits_plan="ab" * 32)
    change = branch.approved(EDIT, plan=plan.hash)
    assert branch.apply(change) == []
    branch.decide(ALICE, plan)
    assert branch.commit() == [change]


def test_4_a_change_lands_when_a_missing_link_shows_that_a_rejection_was_taken_back():
    branch = Branch()
    change = branch.propose(EDIT)
    branch.decide(ALICE, change, "rejected")
    between = branch.path(branch.propose({}))
    branch.decide(ALICE, change)
    late = branch.files.pop(between)
    assert branch.apply(change) == []
    assert branch.commit({between: late}) == [change]


@pytest.mark.parametrize("path", ["app.py", "new.py"])
def test_4_an_ungoverned_file_may_land_in_a_later_commit(path):
    branch = Branch(files={})
    for text in ("one", "two"):
        change = branch.approved({path: text})
        branch.commit()
        assert branch.apply(change) == [change]


def test_5_each_change_is_judged_by_the_rules_at_its_place():
    branch = Branch()
    by_leaver, by_joiner = branch.approved(EDIT, [BOB]), branch.approved({"b.md": "b1"}, [DAVE], by=EVE)
    old, swap = branch.state.trust, branch.approved({POLICY: policy(reviewers=["alice", "dave"])})
    assert branch.apply(by_leaver, by_joiner, swap) == [by_leaver, swap, by_joiner]
    assert list(branch.events.rules_at_landing.values()) == [old, old, branch.state.trust]
    assert branch.apply(branch.approved({"a.md": "a2"}, [BOB])) == []


def test_5_a_squash_may_hold_many_changes_of_rules_one_after_another():
    branch, chain = Branch(), []
    for number in range(10):
        reviewer, successor = (ALICE, DAVE) if number % 2 == 0 else (DAVE, ALICE)
        edits = {POLICY: policy(reviewers=[successor.name] + ["bob"] * (number == 9), exclude=[str(number)])}
        chain.append(branch.approved(edits, [reviewer], by=EVE, on=chain))
    assert branch.apply(*chain) == chain


@pytest.mark.parametrize("related", ["rivals", "chained"])
def test_5_changes_of_one_rule_file_do_not_multiply_the_search(related):
    branch, changes = Branch(), []
    for number in range(9):
        edits = (
            {"keys/notes": str(number)}
            if related == "chained"
            else {"keys/notes": "x", f"keys/{number}": None}
        )
        changes.append(branch.approved(edits, on=changes if related == "chained" else ()))
    assert len(branch.apply(*changes)) == (9 if related == "chained" else 1)


def test_5_a_change_of_rules_may_build_on_an_ordinary_change():
    branch = Branch()
    first = branch.approved(EDIT)
    rules = branch.approved({POLICY: policy(reviewers=["dave"]), "a.md": "a2"}, on=[first])
    last = branch.approved({"b.md": "b1"}, [DAVE], by=EVE)
    assert branch.apply(rules, last) == [first, rules, last]


def test_5_of_two_changes_of_rules_that_exclude_each_other_one_lands():
    branch = Branch()
    both = [branch.approved({POLICY: policy(need=2)}), branch.approved({SIGNERS: signers(ALICE)})]
    assert branch.apply(*both) == [min(both)]


def test_5_a_change_of_rules_does_not_land_on_the_strength_of_a_successor_that_it_rules_out():
    branch = Branch()
    first = branch.approved({POLICY: policy(need=2)})
    assert branch.apply(branch.approved({POLICY: policy(need=3)}, on=[first])) == []


def test_5_rules_in_the_tree_are_not_rules_in_force():
    branch = Branch()
    takeover = branch.approved({POLICY: policy(reviewers=["eve"], govern=[]), SIGNERS: signers(EVE)}, [EVE])
    assert branch.apply(takeover, branch.approved(EDIT, [EVE])) == []
    assert branch.drift == {POLICY, SIGNERS, "a.md"}


def test_5_easier_rules_land_what_was_waiting():
    branch = Branch(policy(need=2))
    change, recovery = branch.approved(EDIT), branch.recovery([])
    assert branch.apply(change) == []
    easier = branch.approved({POLICY: policy(), "b.md": "b1"}, [ALICE, BOB])
    assert {one.hash for one in branch.apply(easier)} == {easier.hash, change.hash, recovery.hash}


@pytest.mark.parametrize(
    ("edits", "problems"),
    [
        ({POLICY: policy(need=4)}, []),
        ({POLICY: None}, []),
        ({SIGNERS: "junk"}, []),
        ({POLICY: ("160000", policy(need=2))}, []),
        ({POLICY: policy(later_key=1)}, ["policy-unknown-key"]),
    ],
)
def test_5_rules_that_cannot_work_do_not_land(edits, problems):
    branch = Branch()
    assert branch.apply(branch.approved(edits)) == []
    assert (branch.drift, [code for code, _ in branch.problems]) == (set(edits), problems)


@pytest.mark.parametrize("path", PLAIN.trust_files[1:])
def test_5_rules_wait_for_their_blob(path):
    branch = Branch()
    text = branch.files[path] + "\n"
    change = branch.approved({path: text}, in_blobs=True)
    late = branch.files.pop(blob := PLAIN.blob_path(sha256(text.encode())))
    assert branch.apply(change) == []
    assert branch.commit({blob: late}) == [change]
    assert branch.state.trust.texts[path] == text


@pytest.mark.parametrize("set_by", ["the adoption", "a change"])
def test_5_a_replacement_that_puts_a_rule_file_back_puts_its_rules_back(set_by):
    branch = Branch()
    if set_by == "a change":
        branch.land({SIGNERS: signers(ALICE, DAVE)})
    original, people = branch.files[SIGNERS], branch.state.trust.people
    first = branch.land({SIGNERS: original + EVE.line})
    edits = {SIGNERS: original, "a.md": "a1"}
    branch.land(edits, replaces=first.hash, starts={SIGNERS: first.files[SIGNERS][:2]})
    assert branch.state.trust.people == people


def test_5_an_unchanged_rule_file_needs_no_blob():
    branch = Branch()
    change = branch.approved({POLICY: policy(), "a.md": "a1"})
    del branch.files[PLAIN.blob_path(sha256(policy().encode()))]
    assert (branch.apply(change), branch.problems) == ([change], [])


def test_5_a_delegated_landing_names_who_approved_the_delegation():
    branch = Branch(policy(need={"none": 0}))
    branch.land({POLICY: policy(need={"none": 0, "low": 0})}, approvers=[BOB])
    assert branch.state.delegations == {"none": ("alice",), "low": ("bob",)}
    branch.land(EDIT, approvers=[], risk_level="low")
    branch.land({"a.md": "a2"}, approvers=[CAROL])
    assert [one[2:5] for one in branch.events.landings[1:]] == [
        ((), False, ("bob",)),
        (("carol",), False, ()),
    ]
    assert Branch(policy(need={"none": 0})).state.delegations == {"none": ("alice",)}


@pytest.mark.parametrize(
    ("edits", "drift"),
    [
        ({"a.md": "a1", "app.py": "x", "new.py": LINK}, {"a.md"}),
        ({"a.md": None, "x/New.MD": ""}, {"a.md", "x/New.MD"}),
        ({"a.md": ("100755", "a0"), "b.md": ("120000", "b0")}, {"a.md", "b.md"}),
        ({".claude": LINK}, {".claude"}),
        ({"keys/extra": "x", "ledger/notes": "x"}, {"keys/extra"}),
        ({"SKILL.md": "s"}, {"SKILL.md", "app.py"}),
    ],
)
def test_6_drift_begins_and_ends(edits, drift):
    branch = Branch()
    as_it_was = {path: branch.files.get(path) for path in edits}
    branch.commit(edits)
    assert branch.drift == drift
    branch.commit(as_it_was)
    assert branch.drift == set()
    assert {(one.path, *one[2:]) for one in branch.events.past_drift} == {
        (p, "c1", "c2", False) for p in drift
    }


def test_6_each_unapproved_version_is_a_stretch_of_its_own():
    branch = Branch()
    branch.commit(EDIT)
    branch.commit({"app.py": "ungoverned"})
    branch.land({POLICY: policy(mode="enforce")})
    branch.commit({"a.md": "a2"})
    branch.land({"a.md": "a3"})
    stretches = [Drift("a.md", version("a1"), "c1", "c4"), Drift("a.md", version("a2"), "c4", "c5")]
    assert branch.events.past_drift == stretches
    assert branch.events.relevant_commits == ["c0", "c1", "c3", "c4", "c5"]


def test_6_a_folder_is_governed_until_the_removal_of_its_marker_is_approved():
    branch = Branch(files={"s/SKILL.md": "s", "s/run.sh": "r", "s/old.sh": "o"})
    branch.commit({"s/SKILL.md": None, "s/run.sh": "evil", "s/old.sh": None})
    assert branch.drift == {"s/SKILL.md", "s/run.sh", "s/old.sh"}
    branch.land({"s/SKILL.md": None})
    assert branch.drift == set()
    branch.commit({"s/SKILL.md": "s"})
    assert branch.drift == {"s/SKILL.md", "s/run.sh", "s/old.sh"}


def test_6_a_new_kind_of_marker_governs_folders_that_were_there():
    branch = Branch(files={})
    branch.commit({"p/plugin.json": "p", "p/run.sh": "r"})
    branch.land({POLICY: policy(govern_folders_with=["plugin.json"])})
    assert branch.drift == {"p/plugin.json", "p/run.sh"}


def test_6_the_scope_that_a_proposal_would_bring():
    state, later = Branch().state, Branch(policy(govern=["*.py"])).state.trust
    assert [scope.governs("app.py") for scope in (state.scope(), state.scope(trust=later))] == [False, True]
    assert state.scope(also=["s/SKILL.md"]).governs("s/run.sh")


def test_6_an_approved_link_in_place_of_a_folder_stays_governed_when_it_goes():
    branch = Branch(files={".claude": LINK})
    branch.commit({".claude": None})
    assert branch.drift == {".claude"}


def test_6_approved_content_is_carried_while_a_path_is_ungoverned():
    branch = Branch()
    branch.land({POLICY: policy(govern=[])})
    branch.commit(EDIT)
    assert branch.drift == set()
    branch.land({POLICY: policy(govern=["*.md", "*.py"])})
    assert branch.drift == {"a.md", "app.py"}


def test_6_a_survey_finds_what_a_difference_left_out():
    branch = Branch()
    branch.replay.advance(hidden := Step("c1", Branch(files={"a.md": "a1", "c.md": "c"}).steps[0].tree, {}))
    assert branch.drift == set()
    branch.replay.recheck_drift(hidden)
    assert branch.drift == {"a.md", "b.md", "c.md"}


@pytest.mark.parametrize(("allowed", "lands"), [(2, True), (1, False)])
def test_a_search_may_use_its_last_step(allowed, lands, monkeypatch):
    """One change takes a step to solve and a step to order."""
    monkeypatch.setattr("gitledger.gate.landing.MAX_SEARCH_STEPS", allowed)
    branch = Branch()
    change = branch.approved({"a.md": "a1"})
    assert branch.apply(change) == [change] * lands
    assert branch.state.unsearched == (set() if lands else {"a.md"})
    branch.commit({"a.md": "a0"})
    assert branch.state.unsearched == set()
