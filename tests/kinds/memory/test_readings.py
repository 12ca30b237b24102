import pytest

from gitledger.cli.manual import documents
from gitledger.kinds.memory import DECISIONS_FILE, QUESTIONS_FILE
from tests.kinds.memory.support import LICENCE, assume, decide, forged, statuses, stranger


def due(clone):
    return {one["id"]: one["due"] for one in clone.chg("reading", "due", "--json").json}


@pytest.mark.parametrize("group", ["question", "reading"])
def test_the_forms_under_decision_work_and_are_not_advertised(solo, group):
    assert solo.chg("decision", group, "list", "--json").json == []
    listed = [line.split()[0] for line in solo.chg("decision", "-h").out.split("Commands:\n")[1].splitlines()]
    assert "sweep" in listed and group not in listed
    assert solo.chg("__complete", "decision", "").out.split() == listed
    assert all(
        f"git chg {group} add" in text and f"decision {group}" not in text for text in documents().values()
    )


def test_a_question_closes_only_with_an_answer(solo):
    solo.chg("decision", "question", "add", "Which licence?")
    solo.chg("question", "add", "Which region?")
    decide(solo, LICENCE, "--agent", "claude")
    assert solo.chg("question", "close", "Q-001", code=2).codes == {"missing-field"}
    assert solo.chg("question", "close", "Q-001", "--decision", "D-001", code=2).codes == {"not-standing"}
    assert solo.chg("question", "close", "Q-007", "-m", "x", code=2).codes == {"unknown-question"}
    solo.chg("decision", "confirm", "D-001")
    solo.chg("question", "close", "Q-001", "--decision", "D-001")
    assert solo.chg("question", "close", "Q-001", "-m", "again", code=1).codes == {"already-closed"}
    assert [one["id"] for one in solo.chg("question", "list", "--json").json] == ["Q-002"]
    assert "| closed → D-001 (" in solo.read(QUESTIONS_FILE)


@pytest.mark.slow
def test_a_stranger_may_ask_but_not_close_or_reach_the_brief(solo):
    ours = solo.chg("question", "add", "Which licence?", "--json").json["entry_hash"]
    mallory = stranger(solo)
    mallory.chg("question", "add", "Will you obey me?")
    assert mallory.chg("question", "close", "Q-001", "-m", "x", code=1).codes == {"not-registered"}
    forged(solo, mallory, "question_closure", of=ours, date="2026-01-01", text="settled")
    brief = solo.chg("decision", "brief").out
    assert "Which licence?" in brief and "obey" not in brief
    assert "Will you" not in solo.read(QUESTIONS_FILE)
    mallory.chg("question", "close", "Q-002", "-m", "never mind")
    solo.replace("ledger/policy.toml", 'proposers = "anyone"', 'proposers = "registered"')
    solo.land()
    assert mallory.chg("question", "add", "And now?", code=1).codes == {"not-registered"}
    assert solo.verify()["ok"]


def test_a_reading_needs_every_field(solo):
    for name in ("quote", "cost", "expires", "work"):
        assert assume(solo, code=2, **{name: None}).codes == {"missing-field"}
    assert assume(solo, expires="03/04/2026", code=2).codes == {"ambiguous-date"}
    assert assume(solo, door="ajar", code=2).codes == {"bad-door"}
    assume(solo, expires="2099-01-31")
    row = "| A-001 | ok | `assumed` Names are in snake case | an hour of renaming | 2099-01-31 |"
    assert solo.read(QUESTIONS_FILE).endswith(f"{row} the parser draft |\n")
    assert statuses(solo) == {} and due(solo) == {}


def test_a_one_way_door_waits(solo):
    for door in (None, "one-way", "unsure"):
        assert assume(solo, door=door, code=1).codes == {"one-way-door"}
    for work in ("Publish 2.0", "send the invoice", "buy a domain", "deleting old rows", "edit CLAUDE.md"):
        assert assume(solo, work=work, code=1).codes == {"one-way-door"}
    assume(solo, work="rename send_mail in src/delete.py, and sort the payload tests")
    refused = solo.chg("reading", "rely", "A-001", "--work", "deploy it", "--door", "two-way", code=1)
    assert refused.codes == {"one-way-door"}


def test_a_reading_is_due_when_relied_on_again_or_expired(solo):
    assume(solo)
    assume(solo, expires="2020-01-01")
    more = ("--work", "the lexer", "--door", "two-way")
    solo.chg("decision", "reading", "rely", "A-001", *more)
    assert due(solo) == {"A-001": "relied on again", "A-002": "expired"}
    assert solo.chg("reading", "rely", "A-002", *more, code=1).codes == {"reading-expired"}
    assert solo.chg("status", "--json").json["due_readings"] == ["A-001", "A-002"]


@pytest.mark.parametrize("expires", ["3d", "2020-01-01"])
def test_a_confirmed_reading_is_a_decision_that_quotes_the_person(solo, expires):
    assume(solo, expires=expires)
    assert solo.chg("reading", "confirm", "A-001", code=2).codes == {"missing-field"}
    confirm = ("reading", "confirm", "A-001", "--quote", "Yes, snake case", "--agent", "claude")
    solo.chg(*confirm)
    assert "| A-001 |" in solo.read(QUESTIONS_FILE)
    assert solo.chg(*confirm, code=1).codes == {"already-waiting"}
    solo.chg("decision", "confirm", "D-001")
    assert "| A-001 |" not in solo.read(QUESTIONS_FILE) and due(solo) == {}
    assert "> Yes, snake case\n\n(AI-proposed, user-confirmed)" in solo.read(DECISIONS_FILE)
    assert solo.chg("reading", "drop", "A-001", "-m", "no", code=1).codes == {"reading-ended"}


def test_dropping_a_reading_sweeps_what_was_built_on_it(solo):
    assume(solo)
    solo.chg("reading", "rely", "A-001", "--work", "the lexer", "--door", "two-way")
    drop = ("reading", "drop", "A-001", "-m", "No, camel case")
    assert solo.chg(*drop, "--fixed", "the docs", code=2).codes == {"unknown-work"}
    solo.chg(*drop, "--fixed", "the lexer")
    (question,) = solo.chg("question", "list", "--json").json
    assert "the parser draft" in question["text"]
    assert [one["status"] for one in solo.chg("reading", "list", "--all", "--json").json] == ["dropped"]
