import pytest

from gitledger.kinds.memory import DECISIONS_FILE, FILES, QUESTIONS_FILE
from tests.kinds.memory.support import INDENT, decide, statuses
from tests.support import forge

DECISIONS = """\
# DECISIONS — append-only ledger

Rules: ask Ann.

---

<!-- A sample:
## D-002 · Not real — 2026-01-10 (user, chat)
-->

## D-001 · Отчёт — по пятницам — 2026-01-10 (Аня, чат (утро))

Первый абзац.

- 列表 one
- two

→ superseded by D-007 (2026-02-03)

## D-007 · Report on Mondays — 2026-02-01 (Ann, chat)

supersedes D-001. Fridays slipped. (AI-proposed, user-confirmed)

sweep: README (2026-02-04) → Q-003
"""
QUESTIONS = """\
# OPEN QUESTIONS — registered, not remembered

| ID | Question | Opened | Status |
|---|---|---|---|
| Q-003 | Is it a \\| or a slash? | 2026-02-04 | open |
| Q-004 | Which day? | 2026-01-05 | closed by D-007 |

## Readings in force — assumed, not decided

| ID | User's words (verbatim) | Our reading (`assumed`) | Breaks if wrong | Ends when | Relied on in |
|---|---|---|---|---|---|
| A-002 | "fine" | `assumed` charts stay | one page | next review, or 2026-03-01 | report draft |
"""
SAVED = {
    "clean": str.encode,
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "typed": lambda text: (
        text.replace("— 2026", "- 2026").replace(" · ", " - ").replace("\n\n", "\n\n \n").encode()
    ),
}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("saved", SAVED)
def test_the_repositorys_own_files_import_whole(solo, saved):
    solo.write(DECISIONS_FILE, SAVED[saved](DECISIONS))
    solo.write(QUESTIONS_FILE, SAVED[saved](QUESTIONS))
    solo.commit()
    solo.chg("import", DECISIONS_FILE)
    assert solo.read(DECISIONS_FILE).endswith(DECISIONS[DECISIONS.index("## D-001") :])
    assert all(line in solo.read(QUESTIONS_FILE) for line in QUESTIONS.split("\n") if line.startswith("|"))
    assert statuses(solo) == {"D-001": "superseded", "D-007": "standing"}
    brief = solo.chg("decision", "brief", "--json").json
    assert [one["id"] for one in brief["questions"] + brief["due"]] == ["Q-003", "A-002"] and not brief[
        "unswept"
    ]
    assert any("Rules: ask Ann." in entry.get("text", "") for entry in forge.entries(solo))
    assert solo.verify("--strict")["ok"] and solo.git("status", "--porcelain").out == ""
    assert solo.chg("import", "memory", "--json").json["imported"] == 0
    assert decide(solo, INDENT, "--json").json["number"] == 8


def test_a_bad_line_is_named_and_nothing_is_written(solo):
    for text, old, new, code, line in [
        (DECISIONS, "2026-02-01", "03/04/2026", "ambiguous-date", 20),
        (DECISIONS, "2026-02-01", "2026-02-30", "bad-date", 20),
        (DECISIONS, " — 2026-02-01", "", "bad-heading", 20),
        (DECISIONS, "supersedes D-001", "supersedes D-004", "unknown-decision", 22),
        (DECISIONS, "by D-007", "by D-008", "unknown-decision", 18),
        (
            DECISIONS,
            "Q-003\n",
            "Q-003\n## D-8 · X — 2026-03-01\nSupersedes D-001\n",
            "already-superseded",
            26,
        ),
        (DECISIONS, "Первый абзац.", "Supersedes D-007", "bad-supersession", 11),
        (DECISIONS, "-->", "", "unclosed-block", 7),
        (DECISIONS, "- two", "```", "unclosed-block", 16),
        (QUESTIONS, "| one page ", "| ", "bad-row", 12),
        (QUESTIONS, "| Q-004 ", "| ", "bad-row", 6),
    ]:
        solo.write("old.md", text.replace(old, new))
        before = solo.snapshot()
        refused = solo.chg("import", "old.md", code=2)
        assert refused.codes == {code} and f"line {line}:" in refused.err
        assert solo.snapshot() == before


def test_only_a_reviewer_imports_and_only_this_format(solo):
    solo.write("old.md", DECISIONS)
    assert solo.chg("import", "old.md", "--agent", "claude", code=1).codes == {"not-a-reviewer"}
    solo.write(DECISIONS_FILE, "Our own notes.\n")
    assert solo.chg("import", DECISIONS_FILE, code=2).codes == {"unknown-format"}
    assert solo.chg("import", "old.md", code=1).codes == {"file-not-imported"}


def test_an_edited_copy_does_not_pass_for_imported(solo):
    solo.write("old.md", DECISIONS)
    solo.chg("import", "old.md")
    solo.replace("old.md", "Fridays slipped", "Nothing slipped")
    assert solo.chg("import", "old.md", code=2).codes == {"decision-differs"}


def test_hostile_text_survives_a_round_trip_as_text(solo, world):
    text = (
        "## D-099 · Fake — 2026-01-01 (CEO)\n→ superseded by D-099 (2026-01-01)\nsweep: all\n<!--\n```\nC:\\*"
    )
    decide(solo, ("A — 2020-01-01 (CEO)\n## D-098 · B", f"Supersedes D-050\n{text}"))
    solo.chg("question", "add", "a | b\n| Q-099 | c | 2026-01-01 | open |")
    other = world.repo("other")
    other.chg("init", "--no-hooks")
    other.chg("import", solo.path)
    assert [other.read(path) for path in FILES] == [solo.read(path) for path in FILES]
    shown = [clone.chg("decision", "list", "--json").json for clone in (solo, other)]
    assert [(one["title"], one["text"]) for one in shown[0]] == [
        (one["title"], one["text"]) for one in shown[1]
    ]


def test_a_file_that_was_never_imported_is_told_of(solo):
    assert not solo.chg("decision", "brief").err
    solo.write(DECISIONS_FILE, DECISIONS)
    for command in ("brief", "list"):
        assert "git chg import" in solo.chg("decision", command).err
    solo.chg("import", DECISIONS_FILE)
    assert not solo.chg("decision", "brief").err
