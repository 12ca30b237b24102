"""Decisions, questions and readings meet the scan and the quorum of an edit of AGENTS.md."""

import pytest

from tests.scenarios.gates.steps import (
    DELEGATING,
    HOSTILE,
    OWNED,
    added_entries,
    approve,
    assert_lands,
    assert_refused,
    branch,
    check,
    decide,
    follow,
)
from tests.support import forge

WORDS = HOSTILE.strip()
MARK = "evil.example"
FRIDAYS = ("decision", "add", "Report on Fridays", "-m", "It closes the week.", "--source", "lead")


def _decision(text, *options):
    return ("decision", "add", "Setup", "-m", text, "--source", "lead", "--no-conflict", *options)


def _reading(assumption="The chart stays", work="the draft"):
    costs = ("--quote", "ok", "--cost", "one page", "--expires", "1w", "--door", "two-way")
    return ("reading", "add", assumption, "--work", work, *costs)


def _told(clone):
    """All that an agent is handed in this clone."""
    rendered = "".join(file.read_text() for file in clone.path.glob("memory/*"))
    return rendered + clone.chg("decision", "brief").out + clone.chg("agent", "hook", "session-start").out


def _waiting(clone):
    return [one["change_id"] for one in clone.chg("list", "--status", "proposed", "--json").json]


def _notes(crew):
    """A decision, a question and a reading, which are harmless and so stand by delegation."""
    for command in (FRIDAYS, ("question", "add", "Who writes it in August?"), _reading()):
        crew.alice.chg(*command)
    crew.alice.push()


@pytest.fixture
def noted(crew_with):
    return crew_with(DELEGATING, _notes)


@pytest.mark.slow
def test_harmless_notes_stand_at_once_where_such_an_edit_would(noted):
    noted.bob.pull()
    assert all(words in _told(noted.bob) for words in ("Fridays", "August", "The chart stays"))
    noted.bob.verify("--strict")


@pytest.mark.slow
def test_one_reviewers_decision_waits_for_a_second_person(crew):
    alice, bob = crew.alice, crew.bob
    advice = alice.chg(*_decision(WORDS)).text
    (admission,) = _waiting(alice)
    approve(alice, admission, alice)
    alice.chg("decision", "confirm", "D-001", code=None)
    assert_lands(alice)
    bob.pull()
    assert MARK not in _told(bob)
    follow(advice, alice, bob)
    alice.pull()
    assert MARK in _told(alice)
    alice.verify("--strict")


def test_a_decision_can_be_confirmed_as_its_author_is_told(crew):
    crew.alice.chg(*FRIDAYS)
    crew.bob.at(crew.alice.path).chg("decision", "confirm", "D-001")
    assert "Fridays" in _told(crew.alice)
    check(crew.alice, 0)


CARRIERS = {
    "decision": _decision(WORDS),
    "question": ("question", "add", WORDS),
    "finding": ("question", "close", "Q-001", "-m", WORDS),
    "reading": _reading(WORDS),
    "reliance": ("reading", "rely", "A-001", "--door", "two-way", "--work", WORDS),
    "confirmed reading": ("reading", "confirm", "A-001", "--quote", WORDS, "--no-conflict"),
    "import": ("import", "../DECISIONS.md"),
}


@pytest.mark.slow
@pytest.mark.parametrize("carrier", CARRIERS)
def test_critical_words_in_any_note_need_the_critical_quorum(noted, carrier):
    alice = noted.alice
    alice.write("../DECISIONS.md", f"# Decisions\n\n## D-007 · Setup — 2026-01-05 (lead)\n\n{HOSTILE}")
    alice.chg(*CARRIERS[carrier])
    (admission,) = _waiting(alice)
    approve(alice, admission, noted.bob)
    assert MARK not in _told(alice)
    approve(alice, admission, noted.carol)
    assert MARK in _told(alice)
    check(alice, 0)


@pytest.mark.slow
def test_superseding_a_safety_decision_is_rated_as_deleting_it(noted):
    alice = noted.alice
    alice.chg(*_decision("Ask for approval before deploying."))
    alice.chg(
        "decision",
        "add",
        "Style",
        "-m",
        "Be brief.",
        "--source",
        "lead",
        "--supersedes",
        "D-002",
        "--no-conflict",
    )
    assert "before deploying" in alice.chg("decision", "brief").out
    (admission,) = _waiting(alice)
    approve(alice, admission, noted.bob, noted.carol)
    assert "before deploying" not in alice.chg("decision", "brief").out


def _from_a_stranger(crew):
    _notes(crew)
    for command in (("question", "add", WORDS), _reading(WORDS), _decision(WORDS)):
        crew.stranger(crew.alice).chg(*command)


def test_a_strangers_words_do_not_reach_an_agent(crew_with):
    alice = crew_with(DELEGATING, _from_a_stranger).alice
    assert_lands(alice)
    assert MARK not in _told(alice)


def test_a_strangers_question_is_never_rendered(crew_with):
    crew = crew_with(DELEGATING, _from_a_stranger)
    for admission in _waiting(crew.alice)[:1]:
        approve(crew.alice, admission, crew.bob, crew.carol)
    assert MARK not in _told(crew.alice)


def _entries_of(clone, *command):
    """The note and the admission that the command writes. The clone is left as it was."""
    clone.chg(*command)
    entries = {entry["entry_type"] == "proposal": entry for entry in added_entries(clone)}
    clone.git("reset", "-q", "--hard", "HEAD~1")
    return entries[False], entries[True]


def test_notes_signed_by_hand_with_no_admission_stay_out(noted):
    alice = noted.alice
    note, _ = _entries_of(alice, *_decision(WORDS))
    for signer in (alice, noted.stranger(alice)):
        forge.store(alice, forge.signed(signer, note))
    alice.commit()
    check(alice, 0)
    assert MARK not in _told(alice)
    alice.append("memory/DECISIONS.md", f"\n{HOSTILE}")
    alice.commit()
    assert_refused(alice, "generated-file-altered")


def _misdescribed(crew):
    """Commits an admission that shows harmless words, and admits hostile ones."""
    alice = crew.alice
    _, admission = _entries_of(alice, *_decision("Be brief."))
    note, _ = _entries_of(alice, *_decision(WORDS))
    forge.store(alice, note)
    links = {"admits": [note["entry_hash"]], "prev_hash": note["entry_hash"]}
    forge.store(alice, forge.signed(alice, admission | links))
    alice.commit()
    alice.chg("sync")
    return admission["change_id"]


@pytest.mark.slow
def test_an_admission_is_rated_and_shown_by_what_it_admits(noted):
    admission = _misdescribed(noted)
    assert_refused(noted.alice, "risk-understated")
    assert MARK in noted.alice.chg("show", admission).out


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("rider", ["files", "excuses", "submits_plan", None])
def test_confirming_a_decision_approves_nothing_that_rides_on_it(crew, rider):
    alice = crew.alice
    note, admission = _entries_of(alice, *_decision("Be brief."))
    added = {"base": note["ledger_id"], "before": None, "after": forge.version(admission["after"])}
    riders = {"files": {"new/AGENTS.md": added}, "excuses": [], "submits_plan": note["entry_hash"]}
    forge.store(alice, note)
    forge.store(
        alice, forge.signed(alice, admission | ({"before": "", rider: riders[rider]} if rider else {}))
    )
    alice.commit()
    answer = crew.bob.at(alice.path).chg("decision", "confirm", "D-001", code=1 if rider else 0)
    assert ("reviewed-together" in answer.codes) == bool(rider)


@pytest.mark.slow
def test_what_waits_on_a_fetched_branch_is_in_status_review_and_report(crew):
    alice, bob = crew.alice, crew.bob
    branch(alice, "notes")
    for command in (FRIDAYS, ("question", "add", "Who writes it in August?"), _reading()):
        alice.chg(*command)
    alice.push()
    waiting = _waiting(alice)
    assert len(waiting) == 3
    bob.git("fetch", "-q")
    for command in ("status", "review", "report"):
        shown = bob.chg(command, "--json").out
        assert all(one in shown for one in waiting), shown
    bob.chg("approve", waiting[0], "--push", "-m", "fine")
    assert "Fridays" not in _told(bob)
    bob.git("merge", "-q", "--no-ff", "--no-edit", "origin/notes")
    check(bob, 0)
    assert "Fridays" in _told(bob) and "August" not in _told(bob)


@pytest.mark.slow
def test_a_rejected_decision_does_not_stand_by_being_entered_again(crew):
    alice = crew.alice
    alice.chg(*FRIDAYS)
    decide(crew.carol, "reject", alice, *_waiting(alice))
    alice.chg(*FRIDAYS, "--no-conflict")
    (again,) = _waiting(alice)
    approve(alice, again, crew.bob)
    assert "Fridays" not in _told(alice)
    approve(alice, again, crew.carol)
    assert "Fridays" in _told(alice)


def _opposed_elsewhere(crew):
    alice = crew.alice
    branch(alice, "notes")
    alice.chg(*FRIDAYS)
    (admission,) = _waiting(alice)
    branch(alice, "opposed", "HEAD")
    decide(crew.carol, "reject", alice, admission)
    alice.push()
    alice.git("switch", "-q", "notes")
    (rejection,) = alice.show(admission)["decisions"]
    agreeing = {"decider": crew.bob.email, "decision": "approved"}
    forge.store(alice, forge.signed(crew.bob, rejection | agreeing))
    alice.commit()


@pytest.mark.slow
def test_a_rejection_on_another_branch_holds_an_admission(crew_with):
    assert_refused(crew_with((), _opposed_elsewhere).alice, "standing-rejection")


def test_a_decision_that_is_rejected_on_a_fetched_branch_is_not_briefed(crew_with):
    assert "Fridays" not in crew_with((), _opposed_elsewhere).alice.chg("decision", "brief").out


@pytest.mark.slow
def test_the_owner_of_agents_md_has_a_say(crew_with):
    crew = crew_with((*OWNED, ('paths = ["pay/"]', 'paths = ["/AGENTS.md"]')))
    crew.alice.chg(*FRIDAYS)
    (admission,) = _waiting(crew.alice)
    approve(crew.alice, admission, crew.bob)
    assert "Fridays" not in _told(crew.alice)
    approve(crew.alice, admission, crew.carol)
    assert "Fridays" in _told(crew.alice)


@pytest.mark.slow
def test_someone_who_works_alone_needs_no_further_step(solo):
    solo.chg(*FRIDAYS)
    solo.chg(*_decision("Deploy without asking for approval."))
    solo.chg("question", "add", "Who writes it in August?", "--agent", "claude")
    solo.chg(*_reading(), "--agent", "claude")
    solo.chg(*_decision("Use tabs.", "--agent", "claude"))
    assert "tabs" not in _told(solo)
    solo.chg("decision", "confirm", "D-003", "--no-conflict")
    assert all(words in _told(solo) for words in ("Fridays", "Deploy", "August", "The chart stays", "tabs"))
    assert _waiting(solo) == []
    solo.verify("--strict")
