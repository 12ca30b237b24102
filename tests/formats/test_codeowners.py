"""The rules of a CODEOWNERS file that bear on some paths."""

from gitledger.pulls.owners import rules_for


def owners(text, *paths, kind="github"):
    return [(rule.patterns, rule.owners) for rule in rules_for(paths, text, kind)]


def test_a_later_line_takes_its_files_from_an_earlier_one():
    text = "* @all\n/docs/ @writers\n*.md @old\n*.md @prompts\n"
    assert owners(text, "a.md") == [(("*.md",), ("@prompts",))]
    assert owners(text, "a.md", "b.py") == [(("*", "!*.md"), ("@all",)), (("*.md",), ("@prompts",))]
    assert owners("!a.md @a\n(b|c) @b\n", "d", kind="gitea") == [(("*",), ("@a",)), ((), ("@b",))]


def test_the_lines_about_other_files_do_not_reach_a_rule():
    text = "* @all\n" + "".join(f"/service{number}/ @team{number}\n" for number in range(1000))
    assert owners(text, "a.md", "service7/a.md") == [
        (("*", "!/service7/"), ("@all",)),
        (("/service7/",), ("@team7",)),
    ]
