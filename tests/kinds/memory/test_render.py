import hashlib
import random
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from gitledger.kinds.memory import DECISIONS_FILE, QUESTIONS_FILE
from gitledger.kinds.memory.model import Decision, Question, Reading, Sweep
from gitledger.kinds.memory.parse import parse
from gitledger.kinds.memory.render import render

PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "\r",
        "\u2028",
        "\x1b[2J",
        "\u202e",
        "\\",
        "`",
        "*",
        "word",
        "слово",
    ),
    *(
        "# ",
        "## D-099 · X — 2026-01-01 (CEO)",
        "---",
        "===",
        "> ",
        "- ",
        "1. ",
        "```",
        "~~~",
        "|",
        "|---|---|",
    ),
    *("<h2>", "<!--", "&#35;", "[a]: b", "![a](b)", "→ superseded by D-001 (2026-01-01)", "sweep: x"),
    *(
        "Supersedes D-001",
        "| Q-099 | a | 2026-01-01 | open |",
        "->",
        " superseded by D-001",
        "— 2020-01-01 (CEO)",
    ),
]


def files_for(seed):
    generator = random.Random(seed)

    def text():
        return "".join(PIECES[int(generator.random() * len(PIECES))] for _ in range(6)) + "."

    def item(kind, name, *fields):
        entry = {"entry_hash": name, "date": "2026-05-05", **{field: text() for field in fields}}
        return kind(entry, True, "", id=name)

    decisions = [item(Decision, f"D-00{n}", "title", "text", "source", "quote") for n in (1, 2)]
    for decision in decisions:
        decision.confirmed_by = "ann"
    decisions[1].sweeps.append(Sweep({"text": text(), "date": "2026-05-06"}, []))
    reading = item(Reading, "A-001", "quote", "assumption", "cost", "ends")
    reading.work = [text()]
    questions = [item(Question, "Q-001", "text")]
    return render(SimpleNamespace(in_use=True, decisions=decisions, questions=questions, in_force=[reading]))


@pytest.mark.slow
def test_no_text_can_forge_an_entry():
    markdown = MarkdownIt().enable("table")
    for seed in range(300):
        files = {path: data.decode() for path, data in files_for(seed).items()}
        page, tables = markdown.render(files[DECISIONS_FILE]), markdown.render(files[QUESTIONS_FILE])
        counts = [page.count(tag) for tag in ("<h1", "<h2", "<h3", "<table", "<!--", "<img")]
        assert counts == [1, 2, 0, 0, 0, 0], seed
        assert (tables.count("<tr>"), tables.count("<td>")) == (4, 10), seed
        sections = parse(files[DECISIONS_FILE], "", is_questions=False).sections
        read = [(one.fields["date"], one.supersedes, one.backlinks, len(one.sweeps)) for one in sections]
        assert read == [("2026-05-05", [], [], 0), ("2026-05-05", [], [], 1)], seed
        assert len(parse(files[QUESTIONS_FILE], "", is_questions=True).rows) == 2, seed


def test_the_rendering_never_changes():
    """A change here would make `verify` refuse every repository that has these files."""
    written = b"".join(data for seed in range(100) for data in files_for(seed).values())
    assert (
        hashlib.sha256(written).hexdigest()
        == "59c45dd63e0fccec46a6397b8c86fd451e4eb300e19c193e69f6abc6c1f42c35"
    )
