import pytest
from markdown_it import MarkdownIt

from gitledger.formats.tables import code_span, table, text_table


def rendered(lines):
    """The parts of each cell, as a forge reads them."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse("\n".join(lines))
    return [[(part.type, part.content) for part in one.children] for one in tokens if one.type == "inline"]


@pytest.mark.parametrize("text", ["a | b", "a \\| b", "ends in \\", "`x` *y* ~~z~~", "<b>[a](b)</b> &amp;"])
def test_text_stays_text_in_its_own_cell(text):
    assert rendered(text_table(("A", "B"), [(text, "next")]))[2:] == [[("text", text)], [("text", "next")]]


def test_a_bar_in_markdown_does_not_end_the_cell():
    cells = rendered(table(("A", "B"), [("`--format text|json`", "next")]))[2:]
    assert cells == [[("code_inline", "--format text|json")], [("text", "next")]]


def test_nothing_ends_a_code_span():
    cells = rendered(table(("A", "B"), [(code_span("a`|\nb"), code_span(" "))]))[2:]
    assert cells == [[("code_inline", "a<U+0060><U+007C><U+000A>b")], []]
