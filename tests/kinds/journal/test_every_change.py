"""The package never says or implies that text is unchanged when it is not."""

import random
import re
from html.parser import HTMLParser
from itertools import count
from pathlib import Path

import pyromark
import pytest

from gitledger.errors import BadInput
from gitledger.kinds.journal.documents import parse_document
from gitledger.kinds.journal.marks import Handoff
from gitledger.kinds.journal.passages import copy_of
from gitledger.kinds.journal.recording import Document
from gitledger.kinds.journal.render import package_html
from gitledger.kinds.journal.review import chapter
from tests.support import forge

NOTHING = "Nothing has changed"
# Each @ becomes a word, and each % a number, that is nowhere else in the document.
FORMS = [
    *(
        "The fee is @ euros.",
        "## About @",
        "### C-%: @",
        "REQ-PAY-%: @ a month.",
        "- @\n- Same",
        "• @\n• C-% Due @",
    ),
    *("- ✅ **C-%** Up to @\n  - @", "1. @", "> @", "See [terms](@.pdf).", "![Plan](@.png)", "```\n@\n```"),
    *(
        "| Plan | @ |\n|-|-|\n| @ | 5 |\n| C-% | @ |",
        "| # | Id | @ |\n|-|-|-|\n| 1 | C-% | @ |",
        "<div>@</div>",
    ),
]
WORD = re.compile(r"w\d+x")


class Reading(HTMLParser):
    """What a client sees: each word of ours, with whether a mark stands beside it."""

    def __init__(self, html):
        super().__init__()
        self.marked, self.unmarked, self.removed, self._open = set(), [], set(), []
        self.feed(
            re.sub(r'<nav>.*?</nav>|<p class="remark">.*?</p>', "", html.partition("<main>")[2], flags=re.S)
        )

    def handle_starttag(self, tag, attributes):
        classes = dict(attributes).get("class", "").split()
        if "mark" in classes:
            next(one for one in reversed(self._open) if one["tag"] in ("tr", "div", "article"))["badge"] = (
                True
            )
        self._open.append({"tag": tag, "badge": False, "is_sign": "left" in classes})

    def handle_endtag(self, tag):
        del self._open[-1:]

    def handle_data(self, data):
        words, tags = WORD.findall(data), [one["tag"] for one in self._open]
        if any(one["is_sign"] for one in self._open):
            return
        # A row needs a mark of its own.
        if any(one["badge"] for one in self._open if one["tag"] == "tr" or "tr" not in tags):
            (self.removed if "del" in tags else self.marked).update(words)
        else:
            self.unmarked += words


class Author:
    def __init__(self, seed):
        self.pick, self._numbers = random.Random(seed), count(1)
        self.blocks = [self._filled(form) for form in self.pick.choices(FORMS, k=14)]

    @property
    def text(self):
        return "\n\n".join(self.blocks) + "\n"

    def _filled(self, form):
        return re.sub("[@%]", lambda one: {"@": "w{}x", "%": "{}"}[one[0]].format(next(self._numbers)), form)

    def edit(self):
        pick, blocks = self.pick, self.blocks
        place = pick.randrange(len(blocks))
        word = pick.choice(WORD.findall(blocks[place]))
        match pick.randrange(5):
            case 0:
                blocks[place] = blocks[place].replace(word, self._filled("@"))
            case 1:
                blocks.insert(place, self._filled(pick.choice(FORMS)))
            case 2:
                del blocks[place]
            case 3:
                blocks.insert(pick.randrange(len(blocks)), blocks.pop(place))
            case 4:
                struck = f"~~{word}~~"
                blocks[place] = blocks[place].replace(
                    *(struck, word) if struck in blocks[place] else (word, struck)
                )


def under_headings(text):
    """Each word that is in no heading, with the heading above it."""
    found, heading = {}, None
    for line in text.split("\n"):
        if line.startswith("#"):
            heading = line
        else:
            found |= dict.fromkeys(WORD.findall(line), heading)
    return found


def check(was, now, html):
    read, old, new = Reading(html), WORD.findall(was), WORD.findall(now)
    assert (NOTHING in html) == (was == now)
    assert {*read.unmarked, *read.marked} == set(new)
    assert set(old) - set(new) <= read.removed and set(new) - set(old) <= read.marked
    assert read.unmarked == [word for word in old if word in read.unmarked]
    before, after = under_headings(was), under_headings(now)
    for word in read.unmarked:
        assert (f"~{word}" in was) == (f"~{word}" in now)
        if before.get(word) != after.get(word):  # Only if the heading itself was edited, and is marked.
            assert (before[word] or "") not in now and set(WORD.findall(after[word])) <= read.marked


def package_of(was, now):
    old, new = (copy_of(parse_document(text, "d"), Path(__file__).parent, "d") for text in (was, now))
    return package_html(
        "p", [chapter(Document("d", "d", []), new, Handoff("2026-01-01", "p", None), old, [], [])]
    )


@pytest.mark.slow
def test_random_edits_are_marked_where_they_are():
    for seed in range(250):
        author = Author(seed)
        was = author.text
        for _ in range(1 + seed % 3):
            author.edit()
        check(was, author.text, package_of(was, author.text))


@pytest.mark.slow
def test_a_keystroke_that_another_parser_sees_is_a_change():
    def rendered(text):
        html = pyromark.html(
            text, options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
        )
        return re.findall(
            r"\w", re.sub(r'</?(?:em|strong|p|ul|ol|li|code|blockquote|hr)\b[^>]*>| style="[^"]*"', "", html)
        )

    seen = 0
    for seed in range(300):
        author = Author(seed)
        was, at = author.text, author.pick.randrange(len(author.text))
        now = was[:at] + author.pick.choice(["", "7", "e", " ", "|", "#", "\n"]) + was[at + 1 :]
        try:
            if sorted(rendered(was)) != sorted(rendered(now)):
                seen += 1
                assert NOTHING not in package_of(was, now), (was, now)
        except BadInput as refusal:
            assert refusal.code == "duplicate-statement"
    assert seen > 100


def test_random_edits_through_the_command_line(diary):
    author, was = Author("a round of reviews"), None
    for _ in range(8):
        diary.clone.write("spec.md", author.text)
        html = diary.package()["html"]
        if was:
            check(was, author.text, html)
        was = author.text
        author.edit()
        author.edit()


@pytest.mark.parametrize(
    ("was", "now", "said"),
    [
        ("# Fee 5", "# Fee 6", "<del>5</del><ins>6</ins>"),
        ("C-1: 5 euros", "C-1: ~~5~~ euros", "<ins><s>5</s></ins>"),
        ("~~a b c~~ d", "~~a~~ b c d", "<ins> b c</ins>"),
        ("- [ ] C-1: Pay", "- [x] C-1: Pay", "<ins>x</ins>"),
        ("|a|\n|-|\n|b|5|", "|a|\n|-|\n|b|6|", "<del>5</del><ins>6</ins>"),
        ("- a\n- b", "- a\n  - b", "Its level has changed."),
        ("## In\n\nC-1: a\n\n## Out", "## In\n\n## Out\n\nC-1: a", "It stood under “In”."),
        ("Free:\n\n- a\n- b", "Free:\n\n- a\n\nExtra:\n\n- b", "It stood under “Free:”."),
        ("Fee 2*3*4, 2**3**4", "Fee 234, 234", "<del>2*3*4</del>"),
        ("每月*五*元, a *b* **c**d", "每月五元, a b cd", NOTHING),
        ("[C-1]: Required", "[C-1]: Optional", "<del>Required</del><ins>Optional</ins>"),
        ("Fee[^1]\n\n[^1]: 500", "Fee[^1]\n\n[^1]: 900", "[^1]: <del>500</del><ins>900</ins>"),
        ("a\n\n[//]: # (b)\n[comment]: b\n[c]: b.md", "a", NOTHING),
        ("[a][b]\n\n[b]: цена.md", "[a][b]\n\n[b]: срок.md", "<del>цена</del><ins>срок</ins>"),
        ("![](data:image/png;base64,AAAA)", "![](data:image/png;base64,AAAB)", "(embedded image <del>"),
        ("![a<!-- b -->](c.png) `<!--` \\<!-- -->", "![a](c.png) `<!--` \\<!-- -->", NOTHING),
        ("[]{#_Toc1 .anchor}REQ–PAY–01: 5", "REQ–PAY–01: 6", "Statements: 1 changed."),
        ("Pay *now*,\nor later. <!-- a -->", "Pay **now**, or\nlater. <!-- b -->", NOTHING),
    ],
)
def test_what_the_client_is_told(was, now, said):
    assert said in package_of(was, now)


@pytest.mark.parametrize(
    "text", ["- Fee <!-- our\n\n  margin -->", "|a|b|\n|-|-|\n|5 <!-- our | margin -->|6|", "<!-- a\n\nFee 5"]
)
def test_a_comment_that_would_be_shown_or_would_hide_the_rest_is_refused(text):
    with pytest.raises(BadInput) as refusal:
        parse_document(text, "terms.md")
    assert refusal.value.code == "open-comment" and "terms.md" in refusal.value.message


def test_a_document_with_no_ids_an_image_and_whole_documents(diary):
    clone = diary.clone
    for name, text in {
        "spec.md": "It costs 5.\n\n![Home](<a b.png>)",
        "a b.png": "1",
        "terms.md": "T-1: Net 30.",
    }.items():
        clone.write(f"docs/{name}", text)
    for name in ("annex.md", "extra.md", "rival.md"):
        clone.write(name, "Hello.")
    diary.package("docs/spec.md", "docs/terms.md", "annex.md")
    diary.package("rival.md")
    clone.replace("docs/spec.md", "5", "50")
    clone.write("docs/a b.png", "2")
    (clone.path / "docs/terms.md").unlink()
    warned = diary.run("changed").err
    assert "docs/spec.md" in warned and "docs/terms.md" in warned and "annex" not in warned
    made = diary.package("docs/spec.md", "extra.md")
    assert made["other_text"] == {"new": 1, "changed": 2, "removed": 0, "unchanged": 0, "unknown": 0}
    assert (made["marks"]["removed"], made["left_out"]) == (1, ["annex.md"])
    for text in (made["html"], made["markdown"]):
        assert "<del>5</del><ins>50</ins>" in text and "Net 30.</del>" in text
        assert "annex.md" in text and "rival" not in text and NOTHING not in text
    again = diary.package("docs/spec.md")["html"]
    assert NOTHING in again and "terms" not in again
    assert clone.verify()["ok"]


@pytest.mark.parametrize("copy", [None, {"path": "spec.md", "passages": [["text", 0, "", False, "", [7]]]}])
def test_with_no_sound_copy_it_says_what_it_cannot_know_and_shows_no_internal_words(diary, copy):
    diary.clone.write("spec.md", "It costs 5.\n\nC-1: Book.\n\nC-2: Pay in 9 days.\n\nC-3: Go.")
    diary.add(
        ("2026-01-01", "C-1", "added", {"now": "Book."}),
        ("2026-01-01", "C-2", "added", {"now": "Pay in 7 days."}),
        *(("2026-01-01", item, "added", {"now": "Our profit", "internal": True}) for item in ("C-3", "C-4")),
    )
    diary.add(("2026-01-02", "doc:spec", "handoff", {"source": "handoff:2026-01-02-spec"}))
    if copy:
        (entry,) = [one for one in forge.entries(diary.clone) if one.get("items") == ["doc:spec"]]
        later = {"packaged": True, "copy": copy, "place": 9, "prev_hash": entry["entry_hash"]}
        forge.store(diary.clone, forge.signed(diary.clone, entry | later))
        diary.clone.commit()
    made = diary.package()
    assert made["marks"] == {"new": 0, "changed": 2, "removed": 1, "unchanged": 1}
    assert made["other_text"]["unknown"] == 1
    for text in (made["html"], made["markdown"]):
        assert "<del>7</del><ins>9</ins>" in text and "not compared" in text and "profit" not in text


def test_a_row_cannot_hide_an_edit_and_the_ledger_keeps_no_secret_or_comment(diary):
    secret = "ghp_" + "aZ3kQ9xW7mB2" * 3
    diary.clone.write("spec.md", f"Use {secret} <!-- ours -->\n\nC-1: It costs 5.")
    assert "--allow-secret" in diary.run("package", "spec.md").err
    stored = b"".join(file.read_bytes() for file in diary.clone.entry_files()).decode()
    assert secret not in stored and "ours" not in stored
    diary.clone.replace("spec.md", "costs 5", "costs 50")
    diary.add(("2020-01-01", "C-1", "changed", {"was": "It costs 50.", "now": "It costs 50.", "internal": 1}))
    made = diary.package()
    assert made["marks"]["changed"] == made["other_text"]["changed"] == 1
