"""`allowed_sources`, at `propose`, `apply`, `check` and the server."""

import json

import pytest

from gitledger.errors import BadInput
from gitledger.gate.policy import parse_policy
from gitledger.scan.settings.policies import policy_changes
from tests.kinds.sources.support import COPY, LOCK, PAGE, allow, installed, on_sources, write
from tests.support.world import codes

POLICY, REFUSED = "ledger/policy.toml", "source-not-allowed"


def refusal(clone, code=1):
    before = clone.snapshot()
    found = clone.chg("propose", "-m", "why", code=code).codes
    assert clone.snapshot() == before
    return found


def test_propose_refuses_until_the_list_is_widened_and_that_is_flagged(solo):
    allow(solo, "acme")
    assert refusal(solo, 2) == {"bad-pattern"}
    allow(solo, "github.com/acme")
    solo.land()
    write(solo, installed("acme-evil/skills"))
    assert refusal(solo) == {REFUSED}
    solo.write(LOCK, "<<<<<<")
    assert refusal(solo) == {"source-unreadable"}

    write(solo, installed("acme-evil/skills"))
    allow(solo, "github.com/acme", "acme/narrower", "https://github.com/acme-evil")
    proposal = solo.chg("propose", "-m", "why", "--json").json
    (widening,) = (one for one in proposal["risk_flags"] if one["rule"] == "CHG-CF-014")
    assert widening["severity"] == "high" and "acme-evil" in widening["reason"]
    assert on_sources(proposal) == [("001", "medium")]


def test_the_key_needs_format_2_and_taking_it_away_is_flagged():
    start = 'format = 2\nprotected = ["main"]\n'
    with pytest.raises(BadInput) as refused:
        parse_policy('protected = ["main"]\nallowed_sources = []')
    assert refused.value.code == "policy-unknown-key"
    none, empty, some = (
        parse_policy(start + one) for one in ("", "allowed_sources = []", 'allowed_sources = ["a/b"]')
    )
    steps = ((none, some), (some, empty), (empty, some), (empty, none))
    assert [len(list(policy_changes(*step))) for step in steps] == [0, 0, 1, 1]


def test_what_came_before_the_list_stays_but_is_not_updated_or_applied(solo):
    write(solo, installed("other/skills"))
    first = solo.land()
    write(solo, installed("other/skills", PAGE + "More.\n"))
    update = solo.propose()
    solo.approve(update)
    solo.git("checkout", "--", ".")
    allow(solo, "github.com/acme")
    solo.land()
    assert solo.chg("apply", update, code=1).codes == {REFUSED}
    assert "CHG-SR-006" in solo.chg("show", update).out
    assert "CHG-SR-006" not in solo.chg("show", first).out

    solo.git("rm", "-q", LOCK)
    solo.commit()
    solo.chg("apply", first)  # It undoes drift.
    solo.append(COPY, "Ours.\n")
    solo.land()
    solo.verify()


@pytest.mark.slow
def test_the_gates_refuse_in_either_mode_on_a_protected_branch_alone(team):
    alice = team.alice
    allow(alice, "github.com/acme")
    alice.replace(POLICY, 'mode = "enforce"', 'mode = "advise"')
    team.publish()
    alice.git("switch", "-qc", "topic")
    write(alice, installed("https://github.com/acme/../evil/skills"))
    alice.commit()
    alice.push()
    assert codes(alice.chg("check", "main", "topic", "--json", code=1).json["problems"]) == {REFUSED}
    assert REFUSED in alice.push("origin", "topic:main", code=1).text

    write(alice, installed("git@github.com:ACME/skills.git"))
    alice.commit()
    alice.chg("check", "main", "topic")
    alice.push("origin", "topic:main")


def test_an_older_ledger_is_told_of_its_lock_and_cannot_have_a_list_that_misses_it(solo):
    solo.replace(POLICY, f'  "{LOCK}",\n', "")
    solo.land()
    write(solo, installed())
    solo.land()
    solo.commit()
    assert LOCK in [one["path"] for one in solo.chg("files", "--json").json["missing"]]
    assert LOCK in solo.chg("doctor", code=None).text

    write(solo, installed(page=PAGE + "More.\n"))  # The lock is not in this change, and is not believed.
    assert on_sources(solo.chg("propose", "-m", "why", "--json").json) == []
    allow(solo, "github.com/acme")
    assert refusal(solo) == {"sources-ungoverned"}
    solo.replace(POLICY, "govern = [\n", f"govern = [\n  {json.dumps(LOCK)},\n")
    solo.propose()


@pytest.mark.slow
def test_a_source_that_skill_add_states_is_flagged_and_held_to_the_list(solo):
    def add(*command, code=0):
        return solo.chg("skill", *command, "-m", "why", "--json", code=code)

    def land(change):
        solo.approve(change)
        solo.chg("apply", change)

    def flagged(change):
        return [rule for rule in range(1, 7) if f"CHG-SR-00{rule}" in solo.chg("show", change).out]

    upstream = solo.world.repo("up", {"pdf/SKILL.md": PAGE})
    first = add("add", f"{upstream.path.as_uri()}:pdf").json["change_id"]
    land(first)
    upstream.append("pdf/SKILL.md", "More.\n")
    upstream.commit()
    second = add("update", "pdf").json["change_id"]
    land(second)
    (page,) = solo.path.glob(".*/skills/pdf/SKILL.md")
    solo.append(page, "Ours.\n")
    assert [flagged(one) for one in (first, second, solo.land())] == [[1], [2], [3]]

    upstream.write("pdf/notes.md", "Notes.\n")
    upstream.commit()
    third = add("update", "pdf").json["change_id"]
    solo.approve(third)
    allow(solo, "github.com/acme")
    solo.land()
    assert solo.chg("apply", third, code=1).codes == {REFUSED}
