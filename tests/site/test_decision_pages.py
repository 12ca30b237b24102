"""Standing decisions, questions and readings, in a real browser."""

import json
from datetime import datetime

import pytest

from tests.site.browsing import Visitor
from tests.site.stories import decide
from tests.support.forge import entries, signed, store
from tests.support.world import World

READING = ("--quote", "ok", "--cost", "one page redone", "--work", "the draft", "--door", "two-way")
INTERNAL = ({"internal": 1}, {"Internal": "yes"}, {"private": True}, {"interal": True})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("decisions"))
    alice, bob = world.repo("alice"), world.folder("alice", "bob")
    alice.chg("init", "--no-hooks", f"--reviewer={bob.email}={bob.key_file()}")

    def decision(title, *more):
        alice.chg("decision", "add", title, "-m", f"{title}, always.", "--source", "lead", *more)

    decision("Reports go out on Fridays")
    alice.chg("question", "add", "Who writes in August?")
    alice.chg("reading", "add", "The chart stays", *READING, "--expires", "2090-06-01")
    bob.admit_waiting()
    decision("Reports go out on Mondays", "--supersedes", "D-001")
    bob.admit_waiting()
    alice.chg("question", "close", "Q-001", "--decision", "D-002")
    bob.admit_waiting()
    decision("Prices are in euros")
    bob.chg("decision", "decline", "D-003", "-m", "Clients pay in dollars")
    decision("Logos are blue")
    (asked,) = bob.chg("review", "--json").json
    decide(bob, asked["change_id"], "reject", "Marketing chose green")
    alice.chg("reading", "add", "The table goes", *READING, "--expires", "2090-06-01")
    (asked,) = bob.chg("review", "--json").json
    decide(bob, asked["change_id"], "reject", "Nobody said so")
    decision("Reports go out daily", "--supersedes", "D-002")
    alice.chg("journal", "add", "--item", "C-04", "--kind", "comment", "--doc", "cases", "-m", "Shown")
    model = next(one for one in entries(alice) if one["entry_type"] == "journal")
    old_row = json.loads(model["rows"][0]) | {"now": "Thin margins"}
    store(alice, signed(alice, model | {"rows": [json.dumps(old_row | mark) for mark in INTERNAL]}))
    alice.commit()
    alice.chg("site", world.root / "site")
    return world.root / "site"


@pytest.mark.slow
def test_only_what_is_in_force_looks_so(visitor, site):
    visitor.open(site, "?page=decisions")
    assert visitor.texts(".item:not(.void) > p:first-child a") == ["D-002", "Q-001", "A-001"]
    void = ["waiting", "declined", "declined", "superseded", "declined"]
    assert visitor.texts(".void > p:first-child .badge") == void
    assert not visitor.verify(site)


def test_each_has_its_reasons_and_links(visitor, site):
    assert "Clients pay in dollars" in visitor.open(site, "?decision=D-003")
    assert "Marketing chose green" in visitor.open(site, "?decision=D-004")
    assert "Nobody said so" in visitor.open(site, "?decision=A-002")
    assert "Would supersede\nD-002" in visitor.open(site, "?decision=D-005")
    visitor.open(site, "?decision=Q-001")
    visitor.follow("D-002")
    assert "Supersedes\nD-001 Reports go out on Fridays" in visitor.text()
    visitor.follow(visitor.texts("dd a code")[0])
    assert "Puts before agents\nD-002" in visitor.text()


@pytest.mark.slow
def test_a_reading_expires_although_the_site_was_built_before(browser, site):
    later = Visitor(browser.new_page(timezone_id="UTC"))
    for day, status in ((1, "in force"), (2, "expired")):
        later.page.clock.set_fixed_time(datetime.fromisoformat(f"2090-06-0{day}T12:00Z"))
        later.open(site, "?decision=A-001")
        assert later.texts(".item .badge")[0] == status
    assert "0 items" in later.open(site, "?page=decisions&status=in+force")
    later.page.close()


def test_a_row_that_an_older_release_stored_as_internal_is_left_out(visitor, site):
    text = visitor.open(site, "?page=journal")
    assert "Shown" in text and "Thin margins" not in text and "left out 4 rows" in text
