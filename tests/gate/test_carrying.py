"""A carry has the approvals of the edit that it repeats, and of nothing else."""

import random

import pytest

from gitledger.changes.same_edit import hunks_for
from gitledger.gate.hunks import same_edit_on
from tests.gate.simulator import ALICE, BOB, CAROL, DAVE, EVE, POLICY, Branch, owners, policy
from tests.gate.witnessed import Forged


def page(**edits):
    """Twenty numbered lines. `n7="x"` replaces the seventh."""
    return "".join(edits.get(f"n{number}", f"line {number}") + "\n" for number in range(1, 21))


def carry(branch, earlier, text, by=EVE, path="a.md", **fields):
    base = branch.objects[branch.state.approved_at(path).version[7:]]
    before, after = (branch.objects[version[7:]] for version in earlier.files[path][1:])
    claims = {
        "carries": earlier.hash,
        "proposer": earlier.author,
        "hunks": {path: hunks_for(base, before, after)},
    }
    return branch.propose({path: text}, by=by, **claims | fields)


def overtaken(*tail, approvers=(ALICE,), by=DAVE, number=2, **keys):
    """An approved edit of line 5, after an edit of line 15 has landed."""
    keys |= {"format": number} if number > 1 else {}
    branch = Branch(policy(*tail, **keys), {"a.md": page(), "b.md": "b"})
    first = branch.approved({"a.md": page(n5="first")}, approvers, by=by)
    branch.land({"a.md": page(n15="second")}, approvers=(ALICE, BOB, CAROL))
    return branch, first


BOTH = page(n5="first", n15="second")


def test_anyone_carries_an_approval_over():
    branch, first = overtaken(proposers="registered")
    carried = carry(branch, first, BOTH)
    assert branch.apply(carried) == [carried]
    assert (branch.events.landings[-1].approvers, branch.drift) == (("alice",), set())


@pytest.mark.parametrize("keys", [{"number": 1}, {"carry_approvals": False}, {"approvers": ()}])
def test_no_approval_carries(keys):
    branch, first = overtaken(**keys)
    carried = carry(branch, first, BOTH)
    assert branch.apply(carried) == []
    branch.decide(BOB, carried)
    assert branch.commit() == [carried]


def test_format_1_does_not_know_the_policys_key():
    branch = Branch()
    assert branch.apply(branch.approved({POLICY: policy(carry_approvals=False)})) == []
    assert [code for code, _ in branch.problems] == ["policy-unknown-key"]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (BOTH + "more\n", {}),
        (page(n5="first"), {}),  # It would undo the other change.
        (page(n9="first", n15="second"), {}),
        (("100755", BOTH), {}),
        (BOTH, {"proposer": "eve"}),
        (BOTH, {"agent": "bot"}),
        (BOTH, {"masked": True}),
        (BOTH, {"completes_plan": True}),
        (BOTH, {"second_reading": {"summary": "It is safe."}}),
        (BOTH, {"excuses": []}),
        (BOTH, {"hunks": {"a.md": [[4, 1, 1]]}}),  # No context.
        (BOTH, {"hunks": {"a.md": [[1, 7, 7], [1, 7, 7]]}}),
        *(
            (BOTH, {"hunks": bad})
            for bad in (None, [], {"a.md": []}, {"a.md": [[1, 7]]}, {"a.md": [[-19, 7, 7]]})
        ),
    ],
)
def test_what_is_not_the_same_edit_has_no_approval(text, fields):
    branch, first = overtaken()
    assert branch.apply(carry(branch, first, text, **fields)) == []


def test_a_carry_takes_every_file_along_and_no_other():
    branch = Branch(policy(format=2), {"a.md": page(), "b.md": "b", "c.md": "c"})
    first = branch.approved({"a.md": page(n5="first"), "b.md": "a safeguard"})
    branch.land({"a.md": page(n15="second")})
    claims = {"carries": first.hash, "hunks": {"a.md": [[1, 7, 7]]}}
    for others in ({}, {"b.md": "other"}, {"b.md": "a safeguard", "c.md": "more"}, {"b.md": "a safeguard"}):
        status = branch.verdict(branch.propose({"a.md": BOTH, **others}, **claims)).status
        assert (status == "approved") == (others == {"b.md": "a safeguard"})


def test_it_keeps_its_risk_level():
    branch = Branch(policy(format=2, need={"none": 0, "high": 1}), {"a.md": page()})
    first = branch.propose({"a.md": page(n5="first")}, risk_level="high")
    branch.land({"a.md": page(n15="second")})
    assert branch.apply(carry(branch, first, BOTH)) == []
    branch.decide(ALICE, first)
    assert branch.commit() == []
    carried = carry(branch, first, BOTH, risk_level="high")
    assert branch.commit() == [carried]


def test_it_keeps_its_author_whose_own_approval_still_does_not_count():
    branch, first = overtaken(by=ALICE)
    carried = carry(branch, first, BOTH, by=BOB)
    assert branch.apply(carried) == []
    branch.decide(BOB, carried)
    assert branch.commit() == [carried]


def test_owners_are_still_asked():
    branch, first = overtaken(owners(["a.md"], ["carol"]))
    carried = carry(branch, first, BOTH)
    assert branch.apply(carried) == []
    branch.decide(CAROL, first)
    assert branch.commit() == [carried]


@pytest.mark.parametrize("to", ["the original", "another carry"])
def test_it_keeps_its_objections(to):
    branch, first = overtaken()
    branch.decide(BOB, first if to == "the original" else carry(branch, first, BOTH), "rejected")
    branch.land({"a.md": page(n15="third")})
    carried = carry(branch, first, page(n5="first", n15="third"))
    assert branch.apply(carried) == []
    branch.decide(BOB, carried)
    assert branch.commit() == [carried]


def test_an_overruled_objectors_earlier_approval_does_not_carry():
    branch, first = overtaken(need=2, approvers=(BOB,))
    objection = branch.decide(BOB, carry(branch, first, BOTH), "rejected")
    carried = carry(branch, first, BOTH)
    branch.decide(ALICE, carried, supersedes=objection.decision_id)
    assert branch.apply(carried) == []
    branch.decide(CAROL, carried)
    assert branch.commit() == [carried]


def test_a_rejected_forgery_holds_nothing_back():
    branch, first = overtaken()
    branch.decide(BOB, carry(branch, first, BOTH + "more\n"), "rejected")
    carried = carry(branch, first, BOTH)
    assert branch.apply(carried) == [carried]


@pytest.mark.parametrize("form", ["the original", "their own carry"])
def test_its_author_ends_it(form):
    branch, first = overtaken()
    branch.withdraw(DAVE, first if form == "the original" else carry(branch, first, BOTH, by=DAVE))
    assert branch.verdict(carry(branch, first, BOTH)).status == "withdrawn"


@pytest.mark.parametrize(("number", "lands"), [(1, True), (2, False)])
def test_only_format_2_ends_a_carry_with_its_original(number, lands):
    branch, first = overtaken(number=number)
    branch.decide(BOB, carried := carry(branch, first, BOTH))
    branch.withdraw(DAVE, first)
    assert branch.apply(carried) == [carried] * lands


def test_a_carry_that_its_writer_withdrew_does_not_land():
    branch, first = overtaken()
    branch.withdraw(EVE, carried := carry(branch, first, BOTH))
    assert branch.apply(carried) == []


@pytest.mark.parametrize("flagged", ["original", "carry", None])
def test_review_flags_on_either_form_end_delegation(flagged):
    def flags(form):
        return {"review_flags": ["It can run more."] if form == flagged else []}

    branch = Branch(policy(format=2, need=0), {"a.md": page()})
    first = branch.propose({"a.md": page(n5="first")}, **flags("original"))
    branch.land({"a.md": page(n15="second")})
    carried = carry(branch, first, BOTH, **flags("carry"))
    assert branch.apply(carried) == ([] if flagged else [carried])


def test_an_approval_straight_after_its_authors_objection_carries():
    branch, first = overtaken(approvers=())
    branch.decide(BOB, first, after=[branch.decide(BOB, first, "needs_changes", after=[first])])
    carried = carry(branch, first, BOTH)
    assert branch.apply(carried) == [carried]


def test_a_stranger_ends_only_their_own_carry():
    branch, first = overtaken()
    branch.withdraw(EVE, carry(branch, first, BOTH))
    assert branch.verdict(carry(branch, first, BOTH)).status == "approved"


def test_an_edit_that_landed_and_was_reverted_does_not_land_again():
    branch = Branch(policy(format=2), {"a.md": page()})
    first = branch.land({"a.md": page(n5="first")})
    branch.land({"a.md": page()})
    assert branch.apply(carry(branch, first, page(n5="first"))) == []


@pytest.mark.parametrize("undone_by", ["a revert", "a replacement"])
def test_nor_does_one_that_landed_as_a_carry(undone_by):
    branch, first = overtaken()
    carried = carry(branch, first, BOTH)
    assert branch.apply(carried) == [carried]
    file = carried.files["a.md"]
    fields = (
        {"by": EVE, "replaces": carried.hash, "starts": {"a.md": file[:2]}} if undone_by != "a revert" else {}
    )
    branch.land({"a.md": page(n15="third")}, **fields)
    for earlier in (first, carried):
        assert branch.apply(carry(branch, earlier, page(n5="first", n15="third"))) == []


def test_an_approval_of_a_carry_carries_on():
    branch, first = overtaken(approvers=())
    branch.decide(BOB, carried := carry(branch, first, BOTH))
    branch.land({"a.md": page(n15="third")})
    assert branch.apply(carry(branch, first, page(n5="first", n15="third"))) == []
    again = carry(branch, carried, page(n5="first", n15="third"))
    assert branch.commit() == [again]


def test_a_stacked_change_does_not_land_without_the_one_below():
    branch = Branch(policy(format=2), {"a.md": page()})
    below = branch.approved({"a.md": page(n1="a safeguard")})
    above = branch.approved({"a.md": page(n1="a safeguard", n9="a permission")}, on=[below])
    branch.land({"a.md": page(n15="second")})
    assert branch.apply(carry(branch, above, page(n9="a permission", n15="second"))) == []
    assert branch.apply(carry(branch, below, page(n1="a safeguard", n15="second")))
    assert branch.apply(carry(branch, above, page(n1="a safeguard", n9="a permission", n15="second")))


@pytest.mark.parametrize(("line", "lands"), [("line 20", True), ("Never do the above.", False)])
def test_a_made_up_text_cannot_hide_in_a_form_of_the_base(line, lands):
    branch = Branch(policy(format=2), {"a.md": page()})
    below = branch.land({"a.md": page(n1="x")})
    start = branch.root.hash, branch.objects.version(branch.objects.store(page(n20=line)))
    claims = {"carries": below.hash, "hunks": {"a.md": [[0, 4, 4]]}, "starts": {"a.md": start}}
    form = branch.propose({"a.md": page(n1="x", n20=line)}, **claims)
    above = branch.approved({"a.md": page(n1="x", n9="y", n20=line)}, on=[form])
    assert bool(branch.apply(carry(branch, above, page(n1="x", n9="y")))) == lands


def test_a_change_of_rules_never_carries():
    rules = policy(format=2) + page().replace("line", "#")
    branch = Branch(rules)
    first = branch.approved({POLICY: rules.replace("# 5\n", "# five\n")})
    branch.land({POLICY: rules.replace("# 15\n", "# fifteen\n")})
    both = rules.replace("# 5\n", "# five\n").replace("# 15\n", "# fifteen\n")
    assert branch.apply(carry(branch, first, both, path=POLICY)) == []


def again_on(base, before, after):
    texts = [text.encode() for text in (base, before, after)]
    result = same_edit_on(*texts, hunks_for(*texts))
    return result and result.decode()


@pytest.mark.parametrize("line", range(1, 21))
def test_an_edit_carries_unless_the_other_is_within_three_lines(line):
    other = {f"n{line}": "other"}
    assert again_on(page(**other), page(), page(n10="x")) == (
        None if 7 <= line <= 13 else page(n10="x", **other)
    )


def test_the_edge_of_a_file_is_context():
    assert again_on(page(n1="x"), page(), page() + "end\n") == page(n1="x") + "end\n"
    assert again_on(page() + "other\n", page(), page() + "end\n") is None
    assert again_on("other\n" + page(), page(), "start\n" + page()) is None
    assert again_on(page(n1="x")[:-1], page()[:-1], page(n20="y")) == page(n1="x", n20="y")
    assert again_on(page()[:-1] + "0", page()[:-1], page(n20="y")) is None


def test_lines_that_repeat_need_more_context():
    block = "a\nb\nc\nd\ne\nf\ng\n"
    before, after = (f"one\n{block}two\n{second}{page()}" for second in (block, block.replace("d", "D")))
    assert again_on(before.replace("line 20", "x"), before, after) == after.replace("line 20", "x")
    assert same_edit_on(before.encode(), before.encode(), after.encode(), [[9, 7, 7]]) is None


def test_no_hunks_give_another_result_than_the_honest_ones():
    generator, found = random.Random(1), 0
    base, before, after = (text.encode() for text in (page(n18="other"), page(), page(n3="x", n10="y\nz")))
    for _ in range(20_000):
        hunks = [
            [generator.randrange(-1, 8), taken := generator.randrange(16), taken + generator.randrange(2)]
            for _ in "ab"
        ]
        if result := same_edit_on(base, before, after, hunks[: generator.choice([1, 2])]):
            found += 1
            assert result.decode() == page(n3="x", n10="y\nz", n18="other")
    assert found


@pytest.mark.parametrize("carries", [True, False])
@pytest.mark.parametrize("is_withdrawn", [True, False])
def test_a_withdrawal_ends_a_repeat_that_was_approved_by_itself(carries, is_withdrawn):
    branch, first = overtaken(carry_approvals=carries)
    branch.decide(BOB, repeat := carry(branch, first, BOTH))
    if is_withdrawn:
        branch.withdraw(DAVE, first)
    assert branch.apply(repeat) == ([] if is_withdrawn else [repeat])


@pytest.mark.parametrize("review", ["approved", "needs_changes"])
def test_a_witnessed_approval_hides_no_signed_one(review):
    branch = Forged(forge='personal_keys_from = "none"')
    branch.land({"a.md": page()})
    first = branch.approved({"a.md": page(n5="first")}, [BOB])
    branch.land({"a.md": page(n15="second")})
    branch.review("bob", carried := carry(branch, first, BOTH), review)
    assert branch.verdict(carried).status == review


@pytest.mark.parametrize(
    ("earlier", "own", "stands"),
    [
        ("signed", "signed", "own"),
        ("signed", "witnessed", "earlier"),
        ("witnessed", "signed", "own"),
        ("witnessed", "witnessed", "own"),
        ("signed", "needs_changes", "own"),
        (None, "witnessed", "own"),
    ],
)
def test_which_of_a_persons_reviews_stands_for_a_carry(earlier, own, stands):
    branch = Forged()
    branch.land({"a.md": page()})
    first = branch.propose({"a.md": page(n5="first")})
    branch.land({"a.md": page(n15="second")})
    carried = carry(branch, first, BOTH)

    def review(how, change):
        if how == "signed":
            return branch.decide(BOB, change)
        return how and branch.review("bob", change, "approved" if how == "witnessed" else how)

    own_review = review(own, carried)
    reviews = {"own": own_review, "earlier": review(earlier, first)}
    assert branch.verdict(carried).standing == {"bob": reviews[stands]}
