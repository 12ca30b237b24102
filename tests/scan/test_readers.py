import random

import pytest

from gitledger.formats.config import parse_config
from gitledger.formats.diff import diff_lines, split_lines
from gitledger.formats.limits import MAX_DEPTH, ConfigError
from gitledger.formats.markdown import Fence, Link, Markdown
from gitledger.formats.yaml import load_yaml


def test_only_a_newline_ends_a_line():
    assert split_lines("a\r\nb\u2028c\n\n") == ["a\r", "b\u2028c", ""]
    assert split_lines("") == []


@pytest.mark.parametrize(("alphabet", "size"), [(2, 12), (5, 30), (40, 30), (30, 5000)])
def test_a_diff_rebuilds_the_new_text(alphabet, size):
    dice = random.Random(size)
    for _ in range(10_000 // size):
        before, after = ([str(dice.randrange(alphabet)) for _ in range(dice.randrange(size))] for _ in "ab")
        rebuilt, place = [], (0, 0)
        for tag, old, old_end, new, new_end in diff_lines(before, after):
            assert (old, new) == place
            rebuilt += before[old:old_end] if tag == "equal" else after[new:new_end]
            place = (old_end, new_end)
        assert (rebuilt, place) == (after, (len(before), len(after)))


def test_a_diff_of_repeated_lines_stays_small():
    before = list("ab" * 500)
    after = [*before[:100], "c", *before[100:900], "c", *before[900:]]
    assert [code for code in diff_lines(before, after) if code[0] != "equal"] == [
        ("insert", 100, 100, 100, 101),
        ("insert", 900, 900, 901, 902),
    ]


def test_markdown_structure_has_line_numbers():
    document = Markdown("---\na: é\n---\n> ```Sh x\n> <!-- code -->\n> ```\n\n<!-- b\nc --> \n\n[d](e.md)\n")
    assert document.frontmatter == ("a: é\n", 3)
    assert document.fences == [Fence("sh", "<!-- code -->\n", 5, 5)]
    assert document.comments == [(" b\nc ", 8, 9)]
    assert document.links == [Link("e.md", 11, False)]


def test_json_may_have_comments_and_reports_duplicates():
    text = '\ufeff{"a": "//", /* b */ "c": [1,], // d\n"c": 2,}'
    assert parse_config("a.JSON", text) == ({"a": "//", "c": 2}, ("c",))


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("a.json", "{} /* open", "bad-config"),
        ("a.json", "1" * 5000, "bad-config"),
        ("a.json", "[" * (MAX_DEPTH + 2) + "]" * (MAX_DEPTH + 2), "config-too-large"),
        ("a.toml", "a" + ".a" * 500 + " = 1", "config-too-large"),
        ("a.yaml", "a: &a [*a]", "config-too-large"),
        ("a.yaml", "a: !!python/object/apply:os.getpid []", "bad-config"),
        ("a.yaml", "a: !!float b", "bad-config"),
        ("a.yaml", "a: \ud800", "bad-config"),
    ],
    ids=range(8),
)
def test_a_bad_config_is_refused(path, text, code):
    with pytest.raises(ConfigError) as error:
        parse_config(path, text)
    assert error.value.code == code


def test_yaml_keeps_dates_as_text_and_refuses_a_duplicate_key():
    assert load_yaml("a: &a {b: 2024-01-01}\nc: {<<: *a}") == {
        "a": {"b": "2024-01-01"},
        "c": {"b": "2024-01-01"},
    }
    with pytest.raises(ConfigError) as error:
        load_yaml("a: 1\na: 2")
    assert error.value.code == "duplicate-key"
