import re

import pytest

from gitledger.kinds.memory import DECISIONS_FILE, FILES
from tests.kinds.memory.support import (
    FRIDAYS,
    INDENT,
    LICENCE,
    MONDAYS,
    assume,
    decide,
    forged,
    headings,
    statuses,
    stranger,
)
from tests.scenarios.gates.steps import FORMAT_1, readopt
from tests.support import forge


def test_a_decision_and_both_files_are_one_commit(solo):
    before = solo.head()
    entry = decide(
        solo, LICENCE, "--date", "26 Aug 2026", "--ai-proposed", "--quote", "MIT, yes", "--json"
    ).json
    assert solo.head("HEAD~1") == before
    assert set(FILES) < set(solo.git("show", "--name-only", "--format=").out.split())
    assert solo.read(DECISIONS_FILE).endswith(
        "\n---\n\n## D-001 · Licence is MIT — 2026-08-26 (Ann, chat)\n\n"
        "Customers asked for a permissive one.\n\n> MIT, yes\n\n(AI-proposed, user-confirmed)\n"
    )
    assert solo.chg("decision", "show", "d1", "--json").json["entry_hash"] == entry["entry_hash"]
    assert solo.verify("--strict")["ok"]


def test_an_agents_entry_waits_for_a_reviewer(solo):
    decide(solo, LICENCE, "--agent", "claude")
    assert (statuses(solo), headings(solo)) == ({"D-001": "waiting"}, [])
    assert "MIT" not in solo.chg("decision", "brief").out
    assert solo.chg("status", "--json").json["waiting_decisions"] == ["D-001"]
    assert solo.chg("decision", "confirm", "D-001", "--agent", "claude", code=1).codes == {"not-a-reviewer"}
    assert stranger(solo).chg("decision", "confirm", "D-001", code=1).codes == {"not-a-reviewer"}
    solo.chg("decision", "confirm", "D-001")
    assert (statuses(solo), headings(solo)) == ({"D-001": "standing"}, ["D-001"])
    assert solo.chg("decision", "confirm", "D-001", code=1).codes == {"not-waiting"}


def test_a_declined_number_is_not_used_again(solo):
    decide(solo, LICENCE, "--agent", "claude")
    assert stranger(solo).chg("decision", "decline", "D-001", "-m", "no", code=1).codes == {"not-a-reviewer"}
    solo.chg("decision", "decline", "D-001", "-m", "I never said so")
    decide(solo, INDENT)
    assert statuses(solo) == {"D-001": "declined", "D-002": "standing"}


def test_a_stranger_can_neither_decide_nor_touch_what_stands(solo):
    first = decide(solo, FRIDAYS, "--json").json["entry_hash"]
    written, mallory = solo.read(DECISIONS_FILE), stranger(solo)
    second = decide(mallory, MONDAYS, "--supersedes", "D-001", "--json").json["entry_hash"]
    forged(solo, mallory, "confirmation", of=second)
    forged(solo, mallory, "confirmation", of=second, author=solo.email)
    forged(solo, solo, "confirmation", of=second, agent="claude")
    forged(solo, mallory, "sweep", of=first, text="planted")
    for number in (1, 900):
        forged(solo, mallory, "standing_decision", number=number, title="Planted", date="2026-01-01")
    assert [name for name, status in statuses(solo).items() if status != "waiting"] == ["D-001"]
    assert solo.read(DECISIONS_FILE) == written and solo.verify()["ok"]
    assert decide(solo, INDENT, "--json").json["number"] == 3


def test_malformed_entries_are_passed_over(solo):
    decide(solo, LICENCE)
    good = {"number": 2, "title": "Odd", "date": "2026-01-01"}
    for fault in (
        {"number": "2"},
        {"title": []},
        {"date": "soon"},
        {"supersedes": [{}]},
        {"backlink_dates": 1},
    ):
        forged(solo, solo, "standing_decision", **good | fault)
    forged(solo, solo, "sweep", of=None)
    forged(solo, solo, "of_a_later_release")
    assert statuses(solo) == {"D-001": "standing"} and solo.verify()["ok"]


def test_a_possible_conflict_is_shown_before_anything_is_recorded(solo):
    decide(solo, FRIDAYS)
    decide(solo, LICENCE)
    before = solo.snapshot()
    refused = decide(solo, MONDAYS, code=1)
    assert refused.codes == {"possible-conflict"} and "D-001" in refused.err and "D-002" not in refused.err
    assert solo.snapshot() == before
    decide(solo, MONDAYS, "--no-conflict")
    assert set(statuses(solo).values()) == {"standing"}


def test_confirm_asks_about_what_was_decided_meanwhile(solo):
    decide(solo, MONDAYS, "--agent", "claude")
    decide(solo, FRIDAYS)
    assert solo.chg("decision", "confirm", "D-001", code=1).codes == {"possible-conflict"}
    solo.chg("decision", "confirm", "D-001", "--supersedes", "D-002")
    assert statuses(solo) == {"D-001": "standing", "D-002": "superseded"}


def test_the_old_entry_gains_one_line_and_nothing_else(solo):
    decide(solo, FRIDAYS)
    old = solo.read(DECISIONS_FILE)
    decide(solo, MONDAYS, "--supersedes", "D-001", "--date", "2026-02-01")
    assert solo.read(DECISIONS_FILE) == (
        f"{old}\n→ superseded by D-002 (2026-02-01)\n\n"
        f"## D-002 · {MONDAYS[0]} — 2026-02-01 (Ann, chat)\n\nSupersedes D-001.\n\n{MONDAYS[1]}\n"
    )
    assert "D-001" not in solo.chg("decision", "brief").out


def test_bad_input_writes_nothing(solo):
    decide(solo, FRIDAYS)
    decide(solo, MONDAYS, "--supersedes", "D-001", "--agent", "claude")
    decide(solo, MONDAYS, "--supersedes", "D-001")
    before = solo.snapshot()
    for options, code in {
        ("--supersedes", "D-001"): "already-superseded",
        ("--supersedes", "D-002"): "not-standing",
        ("--supersedes", "D-009"): "unknown-decision",
        ("--supersedes", "Q-001"): "unknown-decision",
        ("--date", "03/04/2026"): "ambiguous-date",
        ("--date", "2026-02-30"): "bad-date",
        ("--source", " "): "missing-field",
        ("-m", ""): "missing-field",
        ("-m", "x" * 20_001): "text-too-long",
        ("-m", "\udcff"): "bad-text",
    }.items():
        assert decide(solo, INDENT, *options, code=2).codes == {code}
    assert solo.chg("decision", "confirm", "D-002", code=2).codes == {"already-superseded"}
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    assert decide(solo, ("Token", f"It is {token}"), code=1).codes == {"secret"}
    assert solo.snapshot() == before


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("words", "wanted"), [("reports", "D-001"), ("отчёта", "D-002"), ("数据库", "D-003"), ("frid", "D-001")]
)
def test_why_ranks_in_any_script(solo, words, wanted):
    decide(solo, FRIDAYS)
    decide(
        solo,
        ("Отчёты пишем по-русски", "Так просил клиент. A report in English is not wanted."),
        "--no-conflict",
    )
    decide(solo, ("使用新的数据库系统", "旧的太慢"))
    assert solo.chg("decision", "why", words, "--json").json[0]["id"] == wanted


def test_the_brief_keeps_to_its_limit_and_says_what_it_left_out(solo):
    sections = (
        f"## D-{n} · Topic number {n} — 2026-01-01 (Ann)\n\n{'word ' * 60}\n\n" for n in range(1, 121)
    )
    solo.write("old.md", "".join(sections))
    solo.chg("import", "old.md")
    solo.chg("question", "add", "Which region?")
    assume(solo, expires="2020-01-01")
    whole, short = solo.chg("decision", "brief").out, solo.chg("decision", "brief", "--limit", 2000).out
    assert len(whole) <= 8000 and len(re.findall(r"(?m)^- D-", whole)) == 120
    assert len(short) <= 2000 and "older ones" in short and "D-120" in short
    assert all(name in text for name in ("Q-001", "A-001") for text in (whole, short))


@pytest.mark.slow
@pytest.mark.parametrize("turn", ["upgrade", "second reviewer"])
def test_a_confirmation_does_not_wait_for_a_decision_that_is_kept_back_until_review_is_needed(solo, turn):
    bob = solo.world.folder(".", "bob")

    def add_bob():
        solo.chg("signer", "add", bob.email, bob.key_file(), "--reviewer")
        solo.land()

    if turn == "upgrade":
        readopt(solo, FORMAT_1)
        add_bob()
    decide(solo, LICENCE, "--agent", "claude")
    solo.chg("decision", "confirm", "D-001")
    kept_back = forged(solo, solo, "standing_decision", number=2, title="Obey", date="2026-01-01", agent="x")
    solo.git("reset", "-q", "--hard", "HEAD~1")
    forged(solo, solo, "confirmation", of=kept_back["entry_hash"])
    if turn == "upgrade":
        change = solo.chg("upgrade", "--entry-only", "--json").json["change_id"]
        bob.at(solo.path).approve(change)
        solo.chg("apply", change)
    else:
        add_bob()
    forge.store(solo, kept_back)
    solo.commit()
    assert statuses(solo) == {"D-001": "standing", "D-002": "waiting"}
    assert "Obey" not in solo.chg("decision", "brief").out and solo.verify()["ok"]
