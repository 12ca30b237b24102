"""Markdown, front matter, shell and CODEOWNERS, and the differences between two texts."""

from contextlib import suppress

from gitledger.changes.instructions import instruction_changes
from gitledger.errors import ChgError
from gitledger.formats import shell
from gitledger.formats.codeowners import PLACES
from gitledger.formats.diff import split_lines
from gitledger.formats.frontmatter import frontmatter, without_frontmatter
from gitledger.formats.limits import TooComplex
from gitledger.formats.markdown import Markdown
from gitledger.formats.meaning import difference_in_meaning
from gitledger.formats.prose import read_blocks
from gitledger.formats.sentences import read_sentences
from gitledger.formats.words import marked_lines, word_diff
from gitledger.pulls.owners import rules_for
from gitledger.scan.model import Edit
from tests.fuzz.registry import sides_of, target, text_of

PAGE = """# Title
<!-- a
b --> [l](a.md "t") ![i](b.png) <img src=c> `code` *e* **3*4** ~~s~~ <del>d</del><br>

1. Ask first. Then go on.
   - Never: push
> quoted

| a | b |
|--|--|
| 1 | 2 \\| x | 3 |

```sh
run
```
[//]: # (hidden)
[^1]: note
"""


@target(PAGE)
def markdown(data):
    """Whatever is found lies within the text."""
    page = Markdown(text := text_of(data))
    for one in (*page.comments, *page.code_spans, *page.headings):
        assert 1 <= one.line <= one.end_line <= text.count("\n") + 1
    with suppress(ChgError):
        assert all(1 <= block.line <= text.count("\n") + 1 for block in read_blocks(text))


@target(
    "---\nname: a\ndescription: U: b # c\n  d\nallowed-tools: [Read]\nmetadata:\n  version: 1.10\n---\nb",
    "\n---\n# c\nC-1: it's\n\n...\n",
)
def front_matter(data):
    """Neither mending it nor leaving it out moves a line."""
    text = text_of(data)
    assert without_frontmatter(text, str.isupper).count("\n") - text.count("\n") in (0, 1)
    if block := frontmatter(text):
        block.lenient_fields()
        with suppress(ChgError):
            block.fields_among(["name", "allowed-tools"])
        if mended := block.mended():
            assert mended.text.count("\n") == block.text.count("\n")
        with suppress(ChgError):
            (mended or block).load()
            (mended or block).spelling("metadata", "version")


@target(
    f"{PAGE}\f{PAGE.replace('Ask first', 'Ask now').replace('# Title', 'Title:')}", "A b\nC 一。\fC 二。\nA b"
)
def sentences(data):
    """No letter is lost from a text, and the runs of a difference spell both of its sides."""
    before, after = map(text_of, sides := sides_of(data))
    found = read_sentences(split_lines(before))
    assert [*filter(str.isalpha, before)] == [*filter(str.isalpha, "".join(one.text for one in found))]
    for change in instruction_changes(Edit("a.md", *sides)).changes:
        change.runs()
    runs = word_diff(before, after)
    assert ["".join(text for tag, text in runs if tag != other) for other in "+-"] == [before, after]
    lines = before.split("\n"), after.split("\n")
    if marked := marked_lines(*lines):
        assert ["".join(text for text, _ in line) for line in marked] == [*lines[0], *lines[1]]
    for path in ("a.md", "a.yml"):
        assert not any(difference_in_meaning(path, sides[0], sides[0]))


@target(
    "cd a && (X=1 ./b 'c d' \"$(e)\" > f 2>&1 &) | `g`\ncat <<E\nh\nE\nf() { i; }",
    "if (Test-Path a) { & 'b.ps1' `\n -c @'\nd\n'@ }",
)
def shell_script(data):
    text = text_of(data)
    shell.loose_words(text)
    with suppress(TooComplex):
        list(shell.commands(text)), list(shell.commands(shell.from_powershell(text)))


@target("* @a # c\n/b/\\ c/*.md @o/t d@e.f\n!x\n^[Part][2] @g\nh/i\n", "^a/.*/b\\\\.md$ @a\n![^/]+.* @b\n")
def codeowners(data):
    for kind in PLACES:
        rules_for(["a/c/b.md", "h/i"], text_of(data), kind)
