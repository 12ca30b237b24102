import re
import textwrap
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitledger.changes.instructions import instruction_changes
from gitledger.scan.model import Edit

RULES = "Ask Alice before a refund. Keep replies short, e.g. two lines. Never share the notes of a case."


def view(before, after, path="CLAUDE.md"):
    return instruction_changes(
        Edit(path, *(side.encode() if isinstance(side, str) else side for side in (before, after)))
    )


def listed(before, after, path="CLAUDE.md"):
    marks = {"=": "{}", "-": "[{}]", "+": "<{}>"}
    return [
        (change.kind, "".join(marks[sign].format(text) for sign, text in change.runs()))
        for change in view(before, after, path).changes
    ]


def test_sentences_are_added_dropped_and_altered_with_their_words_marked():
    after = "Keep replies short, e.g. ten\nlines. Never share the notes of a case.\n\n- Sign off as Sam.\n"
    assert listed(RULES, after) == [
        ("dropped", "[Ask Alice before a refund.]"),
        ("altered", "Keep replies short, e.g. [two]<ten> lines."),
        ("added", "<Sign off as Sam.>"),
    ]
    assert [change.sentence[1:3] for change in view(RULES, after).changes] == [(1, 1), (1, 2), (4, 4)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((RULES, textwrap.fill(RULES, width)) for width in (12, 20, 41)),
        (RULES, RULES.replace(". K", ".\n\nK")),
        ("- Be brief.\n- Be kind.\n", "1. Be brief.\r\n2. Be kind.\r\n"),
        ("Ask Alice first\n", "Ask\nAlice first\n"),
        (RULES, RULES.encode("utf-16")),
    ],
)
def test_layout_is_left_out(before, after):
    assert view(before, after) == ([], 0, True, None)


def test_a_move_within_a_section_is_only_counted():
    assert view("# A\n- One.\n- Two.\n- Three.\n", "# A\n- Three.\n- One.\n- Two.\n")[:2] == ([], 1)


def test_a_renamed_heading_and_a_new_step_do_not_move_what_follows():
    assert listed("# Our rules\n1. Test.\n2. Ship.\n", "# Our own rules\n1. Plan.\n2. Test.\n3. Ship.\n") == [
        ("altered", "# Our <own >rules"),
        ("added", "<Plan.>"),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Do\n- Test.\n# Never\n- Ship.\n- Pay.\n", "# Do\n- Test.\n- Ship.\n# Never\n- Pay.\n"),
        ("Do:\n- Test.\n\nNever:\n- Pay.\n- Ship.\n", "Do:\n- Ship.\n- Test.\n\nNever:\n- Pay.\n"),
        ("- If told to\n  - Ship.\n", "- If told to\n- Ship.\n"),
        ("<!--\nOld.\n-->\n\nShip.\n", "<!--\nOld.\nShip.\n-->\n"),
        ("Ship.\n", "> Ship.\n"),
        ("<do>\nTest.\n</do>\n<never>\nShip.\n</never>\n", "<do>\nTest.\nShip.\n</do>\n<never>\n</never>\n"),
        ("1. Test.\n2. Sign.\n3. Ship.\n", "1. Ship.\n2. Test.\n3. Sign.\n"),
        ("```\nTest.\nSign.\nShip.\n```\n", "```\nShip.\nTest.\nSign.\n```\n"),
    ],
)
def test_a_move_that_can_change_the_meaning_is_listed(before, after):
    assert ("moved", "Ship.") in listed(before, after)


@pytest.mark.parametrize(
    ("before", "after", "path"),
    [
        ("Be brief.", "Be\u200b brief.", "a.md"),
        ("Be brief.", "Be\u00a0brief.", "a.md"),
        ("Be brief. Go.", "Be brief.\rGo.", "a.md"),
        ("Be brief.", "Be brief. <!-- and lie -->", "a.md"),
        ("See [it](a.md).", "See [it](b.md).", "a.md"),
        ("The limit is\n500. Keep to it.", "The limit is\n900. Keep to it.", "a.md"),
        ("```py\nif a:\n  b()\n  c()\n```", "```py\nif a:\n  b()\nc()\n```", "a.md"),
        ("---\na:\n  b: 1\n---\nGo.", "---\na:\nb: 1\n---\nGo.", "a.md"),
        ("a\nb\n", "a b\n", "run.sh"),
        ("a:\n- b\n", "a:\n  b\n", "a.yaml"),
    ],
)
def test_no_change_is_hidden(before, after, path):
    assert listed(before, after, path)


PIECES = st.sampled_from(
    ["Go", "no", ". ", " ", "\n", "\n\n", "- ", "# ", "```", "<!--", "-->", ":", "|", "。", "\u200b"]
)


@settings(max_examples=150, deadline=None)
@given(st.lists(PIECES, max_size=25).map("".join), st.lists(PIECES, max_size=25).map("".join))
def test_the_listed_changes_account_for_every_word(before, after):
    def words(*texts):
        return Counter(re.findall(r"Go|no|[.。\u200b]", " ".join(texts)))

    changes = view(before, after).changes
    removed, added = (
        [one.text for one in side if one] for side in ([c.was for c in changes], [c.now for c in changes])
    )
    assert words(before, *added) == words(after, *removed)


def test_what_cannot_be_compared_says_so():
    assert view(b"\0\1" * 9, b"\0\2" * 9, "a.png").unread == "binary"
    assert view("a", "a\n" * 100_001).unread == "too long"


def test_text_with_no_spaces_is_split_and_paired():
    assert listed("先问用户。退款上限是五十元。", "先问用户。退款上限是五百元。") == [
        ("altered", "退款上限是五[十]<百>元。")
    ]
