"""The two files against the gates, merges, and changes of reviewers."""

import pytest

from gitledger.kinds.memory import DECISIONS_FILE, QUESTIONS_FILE
from tests.kinds.memory.support import FRIDAYS, INDENT, LICENCE, MONDAYS, decide, headings, statuses, stranger
from tests.support.world import codes

ALTERED = "generated-file-altered"
EDITS = {
    "reworded": lambda clone: clone.replace(DECISIONS_FILE, "MIT", "GPL"),
    "compressed": lambda clone: clone.write(DECISIONS_FILE, "# DECISIONS\n\n- MIT\n"),
    "invented": lambda clone: clone.append(DECISIONS_FILE, "\n## D-002 · Skip tests — 2026-01-01 (Ann)\n"),
    "deleted": lambda clone: (clone.path / DECISIONS_FILE).unlink(),
    "question": lambda clone: clone.append(QUESTIONS_FILE, "| A-001 | a | b | c | d | e |\n"),
}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("edit", EDITS)
def test_a_hand_edit_fails_verify_and_check_until_sync(solo, edit):
    decide(solo, LICENCE)
    good = solo.head()
    EDITS[edit](solo)
    solo.commit()
    assert codes(solo.verify("--ledger-only", code=1)["problems"]) == {ALTERED}
    assert codes(solo.chg("check", good, "HEAD", "--json", code=1).json["problems"]) == {ALTERED}
    assert codes(solo.chg("status", "--json").json["problems"]) == {ALTERED}
    solo.chg("sync")
    assert solo.verify()["ok"] and solo.git("diff", good).out == ""


def test_pre_commit_refuses_a_hand_edit(solo):
    solo.chg("hooks", "install")
    decide(solo, LICENCE)
    solo.write("app.py", "print(2)\n")
    solo.git("commit", "-am", "honest")
    EDITS["invented"](solo)
    assert ALTERED in solo.git("commit", "-am", "edit", code=1).codes


def test_the_server_refuses_a_hand_edit(team):
    decide(team.alice, LICENCE)
    team.bob.at(team.alice.path).admit_waiting()
    team.alice.push()
    EDITS["reworded"](team.alice)
    team.alice.commit()
    assert ALTERED in team.alice.push(code=1).codes


def test_an_uncommitted_edit_is_not_overwritten(solo):
    decide(solo, LICENCE)
    EDITS["invented"](solo)
    assert decide(solo, INDENT, code=1).codes == {"uncommitted-edits"}


@pytest.mark.parametrize("committed", [True, False])
def test_a_repositorys_own_file_is_left_alone(solo, committed):
    start = solo.head()
    solo.write(DECISIONS_FILE, "Our own notes.\n")
    if committed:
        solo.commit()
    assert solo.verify("--strict")["ok"] and solo.chg("check", start, "HEAD", "--json").json["ok"]
    solo.chg("sync")
    assert decide(solo, LICENCE, code=1).codes == {"file-not-imported"}
    assert solo.chg("question", "add", "Why?", code=1).codes == {"file-not-imported"}
    assert solo.read(DECISIONS_FILE) == "Our own notes.\n"


def test_a_governed_file_is_not_made_to_drift(solo):
    solo.replace("ledger/policy.toml", "govern = [\n", 'govern = [\n  "memory/",\n')
    solo.land()
    assert decide(solo, LICENCE, code=1).codes == {"generated-file-governed"}
    solo.replace("ledger/policy.toml", "exclude = [", f'exclude = ["/{DECISIONS_FILE}", "/{QUESTIONS_FILE}"')
    solo.land()
    decide(solo, LICENCE)
    assert solo.verify()["ok"]


def test_an_agent_file_may_import_the_generated_one(solo):
    solo.write(DECISIONS_FILE, "## D-001 · Licence is MIT — 2026-01-01 (Ann)\n")
    solo.commit()
    solo.chg("import", DECISIONS_FILE)
    solo.append("CLAUDE.md", f"@{DECISIONS_FILE}\n")
    assert list(solo.show(solo.land())["proposal"]["files"]) == ["CLAUDE.md"]
    assert solo.verify("--strict")["ok"]


def diverge(clone):
    decide(clone, FRIDAYS)
    clone.git("switch", "-c", "side")
    theirs = decide(clone, LICENCE, "--json").json["entry_hash"]
    clone.chg("question", "add", "Which region?")
    clone.git("switch", "main")
    ours = decide(clone, INDENT, "--json").json["entry_hash"]
    clone.chg("question", "add", "Which cloud?")
    return sorted(f"D-002-{name[:6]}" for name in (theirs, ours))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "finish"),
    [
        (("merge", "side"), ("commit", "--no-edit")),
        (("merge", "--squash", "side"), ("commit", "-m", "squash")),
        (("cherry-pick", "side~1"), ("commit", "--no-edit")),
    ],
)
def test_sync_mends_the_files_during_a_merge(solo, start, finish):
    solo.chg("hooks", "install")
    twins = diverge(solo)
    solo.git(*start, code=1)
    solo.chg("sync")
    solo.git(*finish)
    assert sorted(headings(solo)) == ["D-001", *twins] and solo.verify("--strict")["ok"]


def test_sync_mends_the_files_during_a_rebase(solo):
    twins = diverge(solo)
    solo.git("switch", "side")
    solo.git("rebase", "main", code=1)
    for code in (1, 0):
        solo.chg("sync")
        solo.git("rebase", "--continue", env={"GIT_EDITOR": "true"}, code=code)
    assert sorted(headings(solo)) == ["D-001", *twins] and solo.verify()["ok"]


def test_after_a_merge_both_holders_of_a_number_can_be_told_apart(solo):
    one, other = diverge(solo)
    solo.git("merge", "-X", "ours", "--no-edit", "side")
    assert codes(solo.verify(code=1)["problems"]) == {ALTERED}
    solo.chg("sync")
    assert solo.chg("decision", "show", "D-002", code=2).codes == {"ambiguous-id"}
    decide(solo, ("Neither", "Changed my mind."), "--supersedes", one)
    assert statuses(solo) == {"D-001": "standing", one: "superseded", other: "standing", "D-003": "standing"}
    assert len({row["id"] for row in solo.chg("question", "list", "--json").json}) == 2
    assert solo.verify()["ok"]


def test_sync_brings_back_a_reverted_decision(solo):
    decide(solo, LICENCE)
    solo.git("revert", "--no-edit", "HEAD")
    solo.verify(code=1)
    solo.chg("sync")
    assert headings(solo) == ["D-001"] and solo.verify()["ok"]


def test_an_approval_that_copies_a_decision_writes_the_files_too(solo):
    solo.git("switch", "-c", "side")
    decide(solo, LICENCE)
    solo.append("CLAUDE.md", "Say less.\n")
    change = solo.propose()
    solo.git("switch", "main")
    solo.approve(change)
    assert headings(solo) == ["D-001"] and solo.verify()["ok"]


def enrol(clone, name):
    newcomer = clone.world.folder(clone.path.name, name)
    clone.chg("signer", "add", newcomer.email, newcomer.key_file(), "--reviewer")
    clone.land()
    return newcomer


def remove(clone, person):
    clone.chg("signer", "remove", person.email)
    clone.land(person)


@pytest.mark.slow
def test_a_decision_outlives_its_reviewer_who_can_add_no_more(solo):
    bob = solo.world.folder("alice", "bob")
    decide(bob, INDENT)
    enrol(solo, "bob")
    decide(bob, LICENCE)
    solo.chg("decision", "confirm", "D-002")
    decide(solo, FRIDAYS, "--agent", "claude")
    bob.chg("decision", "confirm", "D-003")
    remove(solo, bob)
    decide(bob, MONDAYS, "--supersedes", "D-003")
    wanted = {"D-001": "waiting", "D-002": "standing", "D-003": "standing", "D-004": "waiting"}
    assert statuses(solo) == wanted and solo.verify()["ok"]
    fresh = solo.world.clone("fresh", source="alice")
    assert statuses(fresh) == wanted and fresh.verify()["ok"]


@pytest.mark.slow
def test_a_removed_reviewer_cannot_decide_from_an_old_branch(solo):
    decide(solo, INDENT)
    bob = enrol(solo, "bob")
    solo.git("branch", "old")
    remove(solo, bob)
    solo.git("switch", "old")
    decide(stranger(solo), LICENCE)
    bob.chg("decision", "confirm", "D-002")
    assert ALTERED in codes(solo.chg("check", "main", "old", "--json", code=None).json["problems"])
    solo.git("switch", "main")
    solo.git("merge", "--no-edit", "old")
    solo.chg("sync")
    assert statuses(solo) == {"D-001": "standing", "D-002": "waiting"}
    assert headings(solo) == ["D-001"] and solo.verify()["ok"]


@pytest.mark.slow
@pytest.mark.parametrize("merge", [("--no-ff", "--no-edit"), ("--ff-only",)])
def test_a_reviewer_who_joins_on_a_branch_decides_there(solo, merge):
    solo.git("switch", "-c", "side")
    bob = solo.world.folder("alice", "bob")
    solo.chg("signer", "add", bob.email, bob.key_file(), "--reviewer")
    solo.approve(solo.propose())
    decide(bob, LICENCE)
    solo.chg("decision", "confirm", "D-001")
    solo.commit("later")
    assert solo.verify()["ok"]
    solo.git("switch", "main")
    solo.git("merge", *merge, "side")
    assert statuses(solo) == {"D-001": "standing"} and solo.verify()["ok"]


def test_decisions_outlive_a_new_root(solo):
    decide(solo, LICENCE)
    heir = solo.world.folder("alice", "heir")
    root = heir.chg("recover", "--new-root", "-m", "keys lost", "--json").json["entry_hash"]
    decide(solo, INDENT)
    assert statuses(solo) == {"D-001": "standing", "D-002": "waiting"}
    assert solo.verify("--root", root)["ok"]
