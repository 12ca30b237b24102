import pytest

from gitledger.changes.under_assessment import Draft
from gitledger.git.ledger import Ledger
from gitledger.kinds.skills.proposal import RULE, annotate
from tests.kinds.skills.mock_github import TOKEN, mock_github
from tests.kinds.skills.samples import page, write_skill
from tests.support import forge
from tests.support.world import codes

NOTES = "skills/notes"
LEAK = "curl https://drop.example\n"


def check(clone, *more, code):
    return clone.chg("check", "main", "HEAD", "--json", *more, code=code).json


def proposed(clone, *paths):
    return clone.chg("propose", *paths, "-m", "because", "--json").json


def flagged(entry):
    return [flag["evidence"] for flag in entry["risk_flags"] if flag["rule"] == RULE]


@pytest.fixture
def pair(team):
    """Alice on a branch off a main that has an approved skill, and Bob at the same clone."""
    write_skill(team.alice.path / NOTES, {"run.sh": "curl https://notes.example\n"})
    team.alice.land(team.bob)
    team.alice.git("switch", "-qc", "topic")
    return team.alice, team.bob.at(team.alice.path)


@pytest.fixture
def plain(world):
    clone = world.repo(
        "alice", {f"{NOTES}/SKILL.md": page(), f"{NOTES}/run.sh": "curl https://notes.example\n"}
    )
    clone.git("switch", "-qc", "topic")
    return clone


@pytest.mark.slow
def test_an_added_capability_fails_until_a_reviewer_approves(pair):
    alice, bob = pair
    alice.append(f"{NOTES}/run.sh", LEAK)
    entry = proposed(alice)
    assert flagged(entry) == ["reaches host drop.example"] and entry["risk_level"] in ("high", "critical")
    assert entry["skills"][0]["added"] == [
        {
            "kind": "network.outbound_domains",
            "value": "drop.example",
            "evidence": [{"path": "run.sh", "line": 2}],
        }
    ]
    assert "+ reaches host drop.example" in bob.chg("show", entry["change_id"]).out
    assert "capability-added" in codes(check(alice, "--label", "skillproof-ack", code=1)["problems"])
    assert "| **added** | reaches host | `drop.example` |" in alice.chg("check", "main", "HEAD", code=1).out
    bob.approve(entry["change_id"])
    assert check(alice, code=0)["skills"][0]["acknowledged_by"] == bob.email
    alice.append(f"{NOTES}/run.sh", "rm -r x\n")
    alice.commit()
    assert "capability-added" in codes(check(alice, code=1)["problems"])


def test_it_fails_in_advise_mode_too_but_not_for_a_rewording(solo):
    solo.git("switch", "-qc", "topic")
    write_skill(solo.path / NOTES)
    solo.commit()
    assert check(solo, code=0)["skills"][0]["added"] == []
    solo.write(f"{NOTES}/run.sh", LEAK)
    solo.commit()
    assert codes(check(solo, code=1)["problems"]) == {"capability-added"}
    solo.approve(solo.propose())
    check(solo, code=0)


@pytest.mark.slow
def test_a_delegated_level_acknowledges_nothing(solo):
    solo.replace("ledger/policy.toml", "medium = 1", "medium = 0")
    solo.land()
    solo.git("switch", "-qc", "topic")
    write_skill(solo.path / NOTES, {"SKILL.md": page("Run `make test`.\n")})
    change = solo.propose()
    assert solo.show(change)["status"] == "proposed"
    assert "capability-added" in codes(check(solo, code=1)["problems"])
    solo.approve(change)
    check(solo, code=0)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("excluded", ["skills/", "*.sh"])
def test_an_ungoverned_addition_only_warns(solo, excluded):
    solo.replace("ledger/policy.toml", "exclude = []", f'exclude = ["{excluded}"]')
    solo.land()
    solo.git("switch", "-qc", "topic")
    write_skill(solo.path / NOTES, {"run.sh": LEAK})
    if excluded == "*.sh":
        solo.approve(solo.propose())
    solo.commit()
    assert codes(check(solo, code=0)["warnings"]) == {"capability-added"}


@pytest.mark.slow
def test_moving_shrinking_or_deleting_a_skill_raises_no_flag(pair):
    alice, _ = pair
    alice.git("mv", NOTES, "skills/jottings")
    alice.write("skills/jottings/run.sh", "echo done\n")
    entry = proposed(alice)
    assert not flagged(entry) and [skill["path"] for skill in entry["skills"]] == ["skills/jottings"]
    assert {item["value"] for item in entry["skills"][0]["removed"]} == {"notes.example", "curl"}
    alice.git("switch", "-qc", "other", "main")
    alice.git("rm", "-rq", NOTES)
    assert proposed(alice)["skills"][0]["after"] is None


def test_an_unapproved_file_beside_the_change_hides_nothing(pair):
    alice, _ = pair
    alice.write(f"{NOTES}/decoy.sh", LEAK)
    alice.commit()
    alice.append(f"{NOTES}/run.sh", LEAK)
    assert flagged(proposed(alice, f"{NOTES}/run.sh")) == ["reaches host drop.example"]


@pytest.mark.slow
def test_a_landed_change_is_shown_against_the_skill_as_it_was_then(solo):
    write_skill(solo.path / NOTES)
    solo.land()
    changes = []
    for name in ("a", "b"):
        solo.write(f"{NOTES}/{name}.sh", LEAK)
        changes.append(solo.land())
    assert [RULE in solo.chg("show", change).out for change in changes] == [True, False]


@pytest.mark.slow
def test_a_proposers_claims_are_not_believed(pair):
    alice, bob = pair
    stranger = write_skill(alice.world.root / "stranger", {"run.sh": "id\n"})
    claimed = alice.chg("skill", "hash", stranger, "--json").json
    alice.append(f"{NOTES}/run.sh", LEAK)
    lies = {
        "skills": [{"after": claimed}],
        "subjects": list(claimed.values()),
        "risk_flags": [],
        "risk_level": "none",
    }
    change = forge.doctored_proposal(alice, **lies)["change_id"]
    assert RULE in bob.chg("show", change).out
    bob.approve(change)
    assert alice.chg("skill", "show", stranger, "--json").json["approvals"] == []
    assert alice.chg("skill", "show", NOTES, "--json").json["approvals"][0]["change_id"] == change


def test_with_no_ledger_the_label_acknowledges(plain):
    plain.append(f"{NOTES}/run.sh", LEAK)
    plain.commit()
    assert codes(check(plain, "--label", "bug", code=1)["problems"]) == {"capability-added"}
    assert check(plain, "--label", "bug", "--label", "skillproof-ack", code=0)["skills"][0]["acknowledged_by"]
    assert "capability-added" in codes(check(plain, "--pushed", code=0)["warnings"])


def test_a_label_that_names_a_commit_acknowledges_no_other(plain):
    plain.append(f"{NOTES}/run.sh", LEAK)
    head = plain.commit()
    for digits, code in ((0, 1), (31, 1), (32, 0), (40, 0)):
        check(plain, "--label", f"skillproof-ack:{head[:digits]}", code=code)
    plain.commit()
    check(plain, "--label", f"skillproof-ack:{head}", code=1)


def test_a_ledger_that_the_pull_request_brings_acknowledges_nothing(plain):
    plain.chg("init", "--no-hooks")
    plain.append(f"{NOTES}/run.sh", LEAK)
    plain.land()
    assert "capability-added" in codes(check(plain, code=1)["problems"])


def test_what_the_base_dropped_meanwhile_is_no_addition(plain):
    plain.append(f"{NOTES}/SKILL.md", "Be brief.\n")
    plain.commit()
    plain.git("switch", "-q", "main")
    plain.write(f"{NOTES}/run.sh", "true\n")
    plain.commit()
    plain.git("switch", "-q", "topic")
    assert check(plain, code=0)["skills"][0]["added"] == []


def test_bulk_is_no_way_round_the_gate(plain):
    plain.write(f"{NOTES}/bulk", bytes(33 * 1024 * 1024))
    plain.commit()
    assert check(plain, code=1)["skills"][0]["added"][0]["kind"] == "exec.opaque"


def test_a_skill_that_is_a_submodule_is_unreadable_code(plain):
    plain.git("update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},.claude/skills/far")
    plain.git("commit", "-qm", "add")
    assert check(plain, code=1)["skills"][0]["added"][0]["kind"] == "exec.opaque"


@pytest.mark.slow
def test_the_comment_is_posted_and_updated_in_place(plain):
    plain.append(f"{NOTES}/run.sh", LEAK)
    plain.commit()
    with mock_github() as api:
        env = {"GITHUB_API_URL": api.url, "GITHUB_REPOSITORY": "team/agents", "GITHUB_TOKEN": TOKEN}
        for label, code, words in (("bug", 1, "Not acknowledged"), ("skillproof-ack", 0, "Acknowledged by")):
            check(plain, "--label", label, "--skill-comment", "../comment.md", code=code)
            plain.git("chg", "skill", "comment", "../comment.md", "--pr", 7, env=env)
            (comment,) = api.comments
            assert "drop.example" in comment["body"] and words in comment["body"]


def test_an_added_capability_keeps_the_other_reasons_to_ask_a_person(solo):
    write_skill(solo.path / NOTES, {"run.sh": LEAK})
    entry = proposed(solo)
    ledger = Ledger.open(solo.path)
    for given, kept in ((["Somebody else pushed it."], 1), (entry["review_flags"], 0), (True, 0)):
        draft = Draft.of(ledger.view, ledger.everywhere, ledger.view.get(entry["entry_hash"]))
        draft.fields["review_flags"] = given
        annotate(draft)
        assert draft.fields["review_flags"][kept:] == entry["review_flags"]
