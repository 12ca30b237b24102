"""The server, `check` and pre-push give the same verdict, skills included."""

import pytest

from tests.scenarios.gates.steps import (
    DELEGATING,
    FORMAT_1,
    HOSTILE,
    SKILL,
    approve,
    branch,
    check,
    decide,
    edit,
)
from tests.support import forge
from tests.support.world import codes

SCRIPT = "skills/lint/run.sh"
LINT = "#!/bin/sh\nruff check .\n"


def _verdict(clone):
    """The codes with which all three refuse HEAD for main. If there are none, it has been pushed."""
    checked = codes(clone.chg("check", "origin/main", "HEAD", "--json", code=None).json["problems"])
    clone.chg("hooks", "install")
    hook = clone.git("push", "--dry-run", "origin", "HEAD:main", code=None)
    clone.chg("hooks", "uninstall")
    server = clone.push("origin", "HEAD:main", code=None)
    for judged in (hook, server):
        assert bool(judged.code) == bool(checked) and checked <= judged.codes, (checked, judged.text)
    return checked


@pytest.mark.slow
def test_a_skill_that_gains_a_capability_needs_a_person_at_every_gate(crew_with):
    crew = crew_with(DELEGATING + FORMAT_1)
    branch(crew.alice, "one")
    change = edit(crew.alice, LINT, SCRIPT)
    assert _verdict(crew.alice) == {"capability-added"}
    approve(crew.alice, change, crew.bob)
    assert not _verdict(crew.alice)


@pytest.mark.slow
def test_a_proposal_that_hides_the_capability_is_refused_at_every_gate(delegating):
    alice = delegating.alice
    alice.write(SCRIPT, LINT)
    quiet = {"risk_level": "medium", "risk_flags": [], "review_flags": [], "skills": []}
    change = forge.doctored_proposal(alice, **quiet)["change_id"]
    alice.commit()
    approve(alice, change, alice)
    assert "capability-added" in _verdict(alice)
    approve(alice, change, delegating.bob)
    check(alice, 0)


def test_a_skill_that_gains_nothing_lands_by_delegation_at_every_gate(delegating):
    edit(delegating.alice, "Be thorough.\n", SKILL)
    assert not _verdict(delegating.alice)


@pytest.mark.slow
def test_advise_mode_is_the_same_at_every_gate(crew_with):
    alice = crew_with((('mode = "enforce"', 'mode = "advise"'),)).alice
    alice.append("CLAUDE.md", HOSTILE)
    alice.commit()
    check(alice, 0)
    alice.write(SCRIPT, LINT)
    alice.commit()
    assert _verdict(alice) == {"capability-added"}


def _rejected_elsewhere(crew):
    alice = crew.alice
    change = edit(alice, "Be kind.\n")
    approve(alice, change, crew.bob)
    branch(alice, "opposed", "HEAD")
    decide(crew.carol, "reject", alice, change)
    alice.push()
    alice.git("switch", "-q", "main")


def _understated(crew):
    crew.alice.append("CLAUDE.md", HOSTILE)
    forge.doctored_proposal(crew.alice, risk_level="none", risk_flags=[])
    crew.alice.commit()


def _recoded(crew):
    crew.alice.write(".gitattributes", "CLAUDE.md ident\n")
    crew.alice.commit()


@pytest.mark.slow
@pytest.mark.parametrize(
    "story",
    [_rejected_elsewhere, _understated, _recoded],
    ids=lambda story: story.__name__[1:],
)
def test_the_three_gates_agree_on_a_refusal(delegating, story):
    story(delegating)
    assert _verdict(delegating.alice)
