"""Two changes to one file, through real merges and a real server."""

import json

import pytest

from tests.scenarios.team.steps import assert_accepted, assert_refused, decide_remotely
from tests.support import forge
from tests.support.world import Team, codes, copy_world

PAGE = "".join(f"Rule {number}.\n" for number in range(1, 31))
SETTINGS = ".claude/settings.json"
TOOLS = [f"Bash(tool{number}:*)" for number in range(12)]


@pytest.fixture(scope="session")
def _template(_team_template, tmp_path_factory):
    team = Team(copy_world(_team_template, tmp_path_factory.mktemp("carrying")))
    team.alice.write("CLAUDE.md", PAGE)
    team.alice.write(SETTINGS, json.dumps({"permissions": {"deny": TOOLS}}, indent=1) + "\n")
    team.publish()
    return team.world


@pytest.fixture
def team(_template, tmp_path):
    return Team(copy_world(_template, tmp_path))


def edit(clone, number, path="CLAUDE.md"):
    clone.replace(path, f"Rule {number}.", f"Rule {number}, improved.")


def offer(team, branch, number, *, approved=True):
    team.alice.git("switch", "-qc", branch)
    edit(team.alice, number)
    change = team.alice.propose()
    team.alice.push()
    if approved:
        decide_remotely(team.bob, "approve", change)
        team.alice.pull()
    return change


def overtake(team, number):
    """Another change lands on main, and Alice is back on her branch."""
    team.alice.git("switch", "-q", "main")
    edit(team.alice, number)
    team.publish()
    team.alice.git("switch", "-q", "-")


def merge_to_main(team, branch, *options):
    team.alice.git("switch", "-q", "main")
    team.alice.git("merge", "-q", "--no-edit", *(options or ["--no-ff"]), branch)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("update", "way"), [("merge", "--no-ff"), ("rebase", "--ff-only")])
def test_anyones_sync_carries_the_approval(team, update, way):
    alice = team.alice
    change = offer(team, "topic", 5)
    overtake(team, 20)
    assert "git chg sync" in alice.chg("check", "main", "topic", code=1).text
    alice.git(update, "-q", "main")
    assert "git chg sync" in alice.chg("status").out
    (carried,) = team.world.folder("alice", "robot").chg("sync", "--json").json["carried"]
    assert (carried["carries"], carried["lacking"]) == (change, [])
    assert alice.chg("sync", "--json").json["commit"] is None
    merge_to_main(team, "topic", way)
    assert assert_accepted(team, alice)["warnings"] == []
    assert alice.show(change)["landed"] == alice.show(carried["change_id"])["landed"] == alice.head()
    assert alice.chg("status", "--json").json["open"] == []
    line = alice.chg("blame", "CLAUDE.md", "--json").json[4]
    assert (line["proposer"], line["approvers"]) == (alice.email, [team.bob.email])
    row = alice.chg("report", "--json").json["landings"][-1]
    assert (row["notes"], row["approvals"][0]["rationale"]) == ([f"carries {change}"], "reviewed")
    assert "unverified" not in alice.chg("show", carried["change_id"]).out
    logged = alice.chg("log", "-n", "1", "--json").json[0]
    assert (logged["author"], logged["carries"], logged["registered"]) == (alice.email, change, True)
    assert alice.chg("revert", change, "-m", "undo", "--json").json["after"] == PAGE.replace(
        "20.", "20, improved."
    )


@pytest.mark.slow
def test_sync_after_the_merge_into_main(team):
    offer(team, "topic", 5)
    overtake(team, 20)
    merge_to_main(team, "topic")
    assert_refused(team.alice, "drift")
    team.alice.chg("sync")
    assert assert_accepted(team, team.alice)["warnings"] == []


@pytest.mark.slow
def test_apply_carries_by_itself(team):
    change = offer(team, "topic", 5)
    overtake(team, 20)
    team.alice.git("switch", "-q", "main")
    team.alice.chg("apply", change)
    assert team.alice.read("CLAUDE.md").count("improved") == 2
    assert_accepted(team, team.alice)
    assert team.alice.chg("apply", change, "--json").json["commit"] is None


@pytest.mark.slow
def test_an_overtaken_change_can_still_be_reviewed(team):
    change = offer(team, "topic", 5, approved=False)
    overtake(team, 20)
    team.bob.git("fetch", "-q")
    assert [one["change_id"] for one in team.bob.chg("review", "--json").json] == [change]
    team.alice.git("merge", "-q", "main")
    (carried,) = team.alice.chg("sync", "--json").json["carried"]
    assert carried["lacking"]
    team.alice.push()
    decide_remotely(team.bob, "approve", carried["change_id"])
    team.alice.pull()
    overtake(team, 28)
    team.alice.git("merge", "-q", "main")
    assert [one["lacking"] for one in team.alice.chg("sync", "--json").json["carried"]] == [[]]
    merge_to_main(team, "topic")
    assert_accepted(team, team.alice)


@pytest.mark.slow
def test_a_stack_is_carried_whole(team):
    offer(team, "below", 5)
    offer(team, "above", 6)
    overtake(team, 20)
    team.alice.git("merge", "-q", "main")
    assert [one["lacking"] for one in team.alice.chg("sync", "--json").json["carried"]] == [[], []]
    merge_to_main(team, "above")
    assert_accepted(team, team.alice)


@pytest.mark.slow
def test_an_edit_beside_the_other_needs_a_new_review_that_opens_with_the_difference(team):
    change = offer(team, "topic", 5)
    overtake(team, 7)
    team.alice.git("merge", "-q", "main")
    synced = team.alice.chg("sync", "--json")
    assert synced.json["carried"] == [] and change in synced.err and "propose --refresh" in synced.err
    shown = team.bob.at(team.alice.path).chg("approve", team.alice.propose("--refresh"), "-m", "fine").out
    assert shown.index("+ Rule 7, improved") < shown.index("+ Rule 5, improved")
    merge_to_main(team, "topic")
    assert_accepted(team, team.alice)


@pytest.mark.slow
def test_a_merge_that_slips_something_in_is_not_carried(team):
    offer(team, "topic", 5)
    overtake(team, 20)
    team.alice.git("merge", "-q", "--no-commit", "main")
    edit(team.alice, 12)
    team.alice.commit()
    assert team.alice.chg("sync", "--json").json["carried"] == []
    merge_to_main(team, "topic")
    assert_refused(team.alice, "drift")


def test_a_rejection_on_another_branch_stops_the_carry(team):
    change = offer(team, "topic", 5)
    overtake(team, 20)
    team.alice.git("merge", "-q", "main")
    team.alice.chg("sync")
    decide_remotely(team.bob, "reject", change)
    team.alice.git("fetch", "-q")
    merge_to_main(team, "topic")
    assert_refused(team.alice, "standing-rejection", verify=None)


@pytest.mark.slow
def test_its_author_improves_a_change_that_another_has_carried(team):
    change = offer(team, "topic", 5, approved=False)
    overtake(team, 20)
    team.alice.git("merge", "-q", "main")
    team.bob.at(team.alice.path).chg("sync")
    edit(team.alice, 12)
    better = team.alice.propose()
    assert team.alice.show(change)["status"] == "replaced"
    assert [one["change_id"] for one in team.alice.chg("status", "--json").json["open"]] == [better]


def test_the_same_lines_under_another_key_need_a_new_review(team):
    alice = team.alice
    alice.git("switch", "-qc", "topic")
    alice.replace(SETTINGS, "tool8", "curl")
    original = team.bob.at(alice.path).approve(alice.propose())["proposal_hash"]
    alice.git("switch", "-q", "main")
    alice.replace(SETTINGS, "deny", "allow")
    team.publish()
    merge_to_main(team, "topic")
    assert alice.chg("sync", "--json").json["carried"] == []
    first = next(one for one in forge.entries(alice) if one["entry_hash"] == original)
    claims = {"carries": original, "hunks": {SETTINGS: [[8, 7, 7]]}, "risk_level": "critical"}
    by_hand = forge.doctored_proposal(alice, **claims, proposer=first["proposer"], replaces=None)
    alice.commit()
    assert_refused(alice, "carry-changes-meaning", verify=None)
    team.bob.at(alice.path).approve(by_hand["change_id"])
    assert_accepted(team, alice)


def rounds(team, verb):
    first = offer(team, "topic", 5, approved=False)
    decide_remotely(team.bob, verb, first)
    team.alice.pull()
    edit(team.alice, 6)
    second = team.alice.propose("CLAUDE.md")
    team.bob.at(team.alice.path).approve(second)
    return second


def test_commits_before_an_approval_are_review_and_not_drift(team):
    change = rounds(team, "request-changes")
    merge_to_main(team, "topic", "--ff-only")
    assert codes(team.alice.verify("--strict")["notes"]) == {"review-runs"}
    report = team.alice.chg("report", "--json").json
    (run,) = report["review_runs"]
    assert (report["drift"], run["change_id"], run["until"]) == ([], change, team.alice.head())
    assert run["drafts"] == ["CLAUDE.md"]
    assert run["since"] == team.alice.head("HEAD~3") and run["since_at"] in team.alice.chg("report").out


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["rejected", "never proposed", "advise mode"])
def test_they_stay_drift(team, fault):
    if fault == "advise mode":
        team.alice.replace("ledger/policy.toml", 'mode = "enforce"', 'mode = "advise"')
        team.publish()
    if fault == "never proposed":
        team.alice.append("CLAUDE.md", "Anything goes.\n")
        team.alice.commit()
        team.alice.replace("CLAUDE.md", "Anything goes.\n", "")
    rounds(team, "reject" if fault == "rejected" else "request-changes")
    merge_to_main(team, "topic", "--ff-only")
    report = team.alice.verify("--strict", code=1)
    assert (codes(report["warnings"]), report["notes"]) == ({"past-drift"}, [])


@pytest.mark.slow
def test_rejected_text_that_is_proposed_again_is_no_draft(team):
    alice, bob = team.alice, team.bob.at(team.alice.path)
    edit(alice, 5)
    alice.chg("reject", bob.propose(), "-m", "no")
    alice.git("switch", "-qc", "topic")
    alice.propose("CLAUDE.md")
    edit(alice, 6)
    bob.approve(alice.propose("CLAUDE.md"))
    merge_to_main(team, "topic", "--ff-only")
    assert codes(alice.verify("--strict", code=1)["warnings"]) == {"past-drift"}


@pytest.mark.slow
@pytest.mark.parametrize("update", ["rebase", "merge"])
def test_a_change_whose_file_was_moved_is_refreshed_at_the_new_path(team, update):
    alice = team.alice
    change = offer(team, "topic", 5)
    alice.git("switch", "-q", "main")
    alice.git("mv", "CLAUDE.md", "AGENTS.md")
    team.publish()
    alice.git("switch", "-q", "topic")
    alice.git(update, "-q", "main")
    assert "propose --refresh" in alice.chg("sync").err
    again = alice.chg("propose", "--refresh", "--json").json
    assert list(again["files"]) == ["AGENTS.md"]
    assert alice.show(change)["status"] == "replaced"
    alice.push("-f")
    decide_remotely(team.bob, "approve", again["change_id"])
    alice.pull()
    merge_to_main(team, "topic")
    assert_accepted(team, alice)
    assert "Rule 5, improved." in alice.read("AGENTS.md")


@pytest.mark.slow
@pytest.mark.parametrize(("way", "warned"), [("--ff-only", {"past-drift"}), ("--no-ff", set())])
def test_the_push_says_when_drafts_become_commits_of_main(team, way, warned):
    alice = team.alice
    alice.git("switch", "-qc", "draft")
    edit(alice, 9)
    draft = alice.commit()
    offer(team, "topic", 5)
    merge_to_main(team, "topic", way)
    alice.chg("hooks", "install")
    assert alice.push().codes == warned
    assert codes(alice.verify()["warnings"]) == warned
    assert "under review" in alice.chg("show", "--at", draft, "CLAUDE.md").out
