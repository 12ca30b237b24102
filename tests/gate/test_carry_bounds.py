"""The edges of the rules on carries, which no honest writer reaches and no later release may move."""

import pytest

from gitledger.gate import carrying
from gitledger.gate.hunks import only_place, same_edit_on
from gitledger.ledger.versions import SYMLINK
from tests.gate.simulator import ALICE, EVE, POLICY, Branch, policy
from tests.gate.test_carrying import BOTH, carry, overtaken, page


def repeats(branch, change):
    branch.commit()
    return bool(carrying.repeated_by(change, branch.records))


@pytest.mark.parametrize(("links", "holds"), [(32, True), (33, False)])
def test_the_length_of_a_chain(links, holds):
    branch, last = overtaken()
    for _ in range(links):
        last = carry(branch, last, BOTH)
    assert repeats(branch, last) == holds


def test_one_false_link_breaks_the_chain():
    branch, first = overtaken()
    forgery = carry(branch, first, BOTH + "more\n")
    assert not repeats(branch, carry(branch, forgery, BOTH + "more\n"))


@pytest.mark.parametrize(("between", "lands"), [(2, True), (3, False)])
def test_the_length_of_a_line(monkeypatch, between, lands):
    assert carrying.MAX_CHANGES_BETWEEN == 1000
    monkeypatch.setattr(carrying, "MAX_CHANGES_BETWEEN", 3)
    branch = Branch(policy(format=2), {"a.md": page()})
    branch.land({"a.md": page(n20="before the line")})
    first = branch.approved({"a.md": page(n5="first", n20="before the line")})
    for number in range(between):
        branch.land({"a.md": page(n15=str(number))})
    assert bool(branch.apply(carry(branch, first, page(n5="first", n15=str(between - 1))))) == lands


@pytest.mark.parametrize("field", [None, "admits", "submits_plan", "excuses"])
@pytest.mark.parametrize("on", ["the original", "the carry"])
def test_only_plain_proposals_repeat(field, on):
    branch = Branch(policy(format=2), {"a.md": page()})
    value = {"admits": [branch.root.hash], "submits_plan": branch.root.hash, "excuses": []}
    fields = {field: value[field]} if field else {}
    first = branch.propose({"a.md": BOTH}, **fields if on == "the original" else {})
    assert repeats(branch, carry(branch, first, BOTH, **fields if on == "the carry" else {})) == (not field)


def test_a_carry_replaces_nothing():
    branch, first = overtaken()
    assert not repeats(branch, carry(branch, first, BOTH, replaces=first.hash))


@pytest.mark.parametrize(
    ("edits", "holds"),
    [({"a.md": "a1"}, True), ({"a.md": "a1", POLICY: policy(format=2, need=2)}, False), ({}, False)],
)
def test_a_copy_repeats_an_edit_of_files_other_than_the_rules(edits, holds):
    branch = Branch(policy(format=2))
    assert repeats(branch, branch.propose(edits, carries=branch.propose(edits).hash)) == holds


def test_a_file_that_the_original_leaves_unchanged_is_left_out():
    branch = Branch(policy(format=2))
    first = branch.propose({"a.md": "a1", "b.md": "b0"})
    assert repeats(branch, branch.propose({"a.md": "a1"}, carries=first.hash))
    assert not repeats(branch, branch.propose({"a.md": "a1", "b.md": "b0"}, carries=first.hash))


def test_the_target_of_a_link_is_not_merged():
    branch = Branch(policy(format=2), {"a.md": (SYMLINK, page())})
    first = branch.approved({"a.md": (SYMLINK, page(n5="first"))})
    branch.land({"a.md": (SYMLINK, page(n15="second"))})
    assert not repeats(branch, carry(branch, first, (SYMLINK, BOTH)))


@pytest.mark.parametrize("lost", [None, page(), page(n5="first"), page(n15="second"), BOTH])
def test_each_of_the_four_texts_must_be_held(lost):
    branch = Branch(policy(format=2), {"a.md": page()})
    first = branch.approved({"a.md": page(n5="first")}, in_blobs=True)
    second = branch.approved({"a.md": page(n15="second")})
    starts = {"a.md": (second.hash, branch.objects.version(branch.objects.store(page(n15="second"))))}
    claims = {"carries": first.hash, "hunks": {"a.md": [[1, 7, 7]]}, "in_blobs": True}
    carried = branch.propose({"a.md": BOTH}, starts=starts, **claims)
    branch.files = {path: data for path, data in branch.files.items() if not lost or data != lost.encode()}
    assert repeats(branch, carried) == (lost is None)


@pytest.mark.parametrize("hunks", [[[1, 7, 7], 5], [[1, 7, 7], [1, 7]], [[True, 7, 7]], [["1", 7, 7]]])
def test_one_hunk_of_another_form_spoils_the_list(hunks):
    branch, first = overtaken()
    assert not repeats(branch, carry(branch, first, BOTH, hunks={"a.md": hunks}))


def test_every_proposal_in_a_chain_must_start_from_the_line():
    branch, first = overtaken(approvers=())
    made_up = page(n15="Never do the above.")
    start = branch.state.approved_at("a.md").set_by, branch.objects.version(branch.objects.store(made_up))
    claims = {"carries": first.hash, "hunks": {"a.md": [[1, 7, 7]]}, "starts": {"a.md": start}}
    shown = branch.propose({"a.md": made_up.replace("line 5\n", "first\n")}, **claims)
    branch.decide(ALICE, shown)
    carried = carry(branch, shown, BOTH)
    assert repeats(branch, carried)
    assert branch.apply(carried) == []


@pytest.mark.parametrize("base", ["absent", "without the path"])
def test_a_base_outside_the_line_carries_nothing(base):
    branch = Branch(policy(format=2), {"a.md": page()})
    name = "0" * 64 if base == "absent" else branch.land({"b.md": "b"}).hash
    first = branch.approved({"new.md": "x"}, starts={"new.md": (name, None)})
    assert branch.apply(branch.propose({"new.md": "x"}, by=EVE, proposer="dave", carries=first.hash)) == []


def test_a_replacement_may_be_carried_from_the_change_that_it_builds_on():
    branch = Branch(policy(format=2), {"a.md": page()})
    below = branch.land({"a.md": page(n20="below")})
    first = branch.approved({"a.md": page(n5="first", n20="below")}, replaces=below.hash)
    branch.land({"a.md": page(n15="second", n20="below")})
    assert branch.apply(carry(branch, first, page(n5="first", n15="second", n20="below")))


@pytest.mark.parametrize(
    ("lines", "text", "place"),
    [
        ([b"a\n"], b"a\nb\n", 0),
        ([b"b\n"], b"a\nb\n", 2),
        ([b"c\n"], b"a\nb\n", None),
        ([b"\n"], b"\n\n", None),
        ([b"a\n", b"a\n"], b"a\na\na\n", None),
        ([b"b"], b"bc\nb", 3),
        ([b"b"], b"a\nbc", None),
    ],
)
def test_lines_have_one_place_or_none(lines, text, place):
    assert only_place(lines, text) == place


def _numbered(count, mark=b""):
    return b"".join(b"%d%b\n" % (number, mark if number % 7 == 3 else b"") for number in range(count))


@pytest.mark.parametrize(("count", "holds"), [(256, True), (257, False)])
def test_the_number_of_hunks(count, holds):
    before, after = _numbered(7 * count), _numbered(7 * count, b"x")
    hunks = [[7 * number, 7, 7] for number in range(count)]
    assert (same_edit_on(before, before, after, hunks) == after) == holds


@pytest.mark.parametrize(("size", "holds"), [(2**20, True), (2**20 + 1, False)])
def test_the_size_of_a_text(size, holds):
    before = _numbered(7)
    assert bool(same_edit_on(before.ljust(size, b"y"), before, _numbered(7, b"x"), [[0, 7, 7]])) == holds


@pytest.mark.parametrize(
    ("base", "before", "after", "hunks", "result"),
    [
        ("a", "a", "x", [[0, 1, 1]], "x"),
        ("a", "a", "x", [[0, 2, 1]], None),  # It takes more lines than there are.
        ("a", "a", "x", [[0, 1, 2]], None),
        ("", "", "x", [[0, 0, 1]], None),
        ("zabcdefg", "abcdefg", "abcXefg", [[0, 7, 7]], "zabcXefg"),
        ("zab", "ab", "ab", [[0, 2, 2]], None),  # Two lines are too few, away from the edge.
        ("abcdefg", "abcdefgabcdefg", "abcXefgabcdefg", [[0, 7, 7]], None),
        ("hijklmnabcdefg", "abcdefghijklmn", "abcXefghijYlmn", [[0, 7, 7], [7, 7, 7]], None),
    ],
)
def test_hunks(base, before, after, hunks, result):
    def text(letters):
        return letters and "".join(f"{letter}\n" for letter in letters).encode()

    assert same_edit_on(*(text(one) or b"" for one in (base, before, after)), hunks) == text(result)
