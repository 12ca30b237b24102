"""No dead ends: a bad record on main, a scrubbed secret, and the loss of every key."""

import pytest

from tests.scenarios.team.steps import approve_here, assert_accepted, decide_remotely
from tests.support import forge, runner
from tests.support.world import codes

# In two halves, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "x7Kq2LmN9pRs4TuV8wYz1AbC5dEf3GhJ6kM0"


def _push_unguarded(team, clone):
    team.server.chg("hooks", "uninstall")
    clone.push()
    team.server.chg("hooks", "install", "--server")


def test_a_bad_record_on_main_is_excused_and_shown_for_ever(team):
    alice = team.alice
    alice.append("CLAUDE.md", "Be kind.\n")
    change = team.publish()
    altered = forge.path_of(alice.show(change)["decisions"][0])
    original = alice.read(altered)
    alice.replace(altered, "fine", "superb")
    alice.write("ledger/entries/.DS_Store", "junk")
    alice.commit()
    _push_unguarded(team, alice)
    problems = alice.verify(code=1)["problems"]
    assert codes(problems) == {"record-altered", "record-path"}
    assert all(one["commit"] == alice.head() and "git chg recover" in one["fix"] for one in problems)

    recovery = alice.chg("recover", "-m", "a formatter ran over the ledger", "--json").json
    assert (recovery["risk_level"], alice.read(altered)) == ("critical", original)
    alice.push()
    alice.verify(code=1)
    decide_remotely(team.bob, "approve", recovery["change_id"])
    alice.pull()
    assert "excused" in codes(alice.verify()["warnings"])

    alice.replace(altered, "fine", "splendid")
    alice.commit()
    assert "record-altered" in alice.push(code=1).codes


def test_there_is_nothing_to_recover_from_a_sound_ledger(solo):
    assert "nothing-to-recover" in solo.chg("recover", "-m", "why not", code=1).codes


@pytest.mark.slow
def test_a_secret_scrubbed_from_history(team):
    alice, bob, seal = team.alice, team.bob, team.world.root / "seal.json"
    alice.append("CLAUDE.md", f"Use the token {TOKEN}\n")
    leak = alice.propose("--allow-secret")
    approve_here(bob, alice, leak)
    alice.chg("apply", leak)
    alice.append("CLAUDE.md", "Be kind.\n")
    alice.land(bob)
    alice.chg("seal", "--out", seal)
    alice.push()
    bob.pull()
    root = bob.verify()["ledger_id"]

    scrub = f"grep -rl {TOKEN} . | xargs -r sed -i s/{TOKEN}/REMOVED/g"
    alice.git("filter-branch", "--tree-filter", scrub, "main", env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    assert "force-push" in alice.push("--force", code=1).codes
    recovery = alice.chg("recover", "-m", "scrubbed a token", "--json").json
    assert "history-replaced" in codes(recovery["excuses"])
    assert "force-push" in alice.push("--force", code=1).codes
    alice.push("origin", "main:scrub")
    decide_remotely(bob, "approve", recovery["change_id"])
    alice.git("pull", "-q", "--ff-only", "origin", "scrub")
    alice.push("--force")

    bob.git("fetch", "-q")
    bob.git("reset", "-q", "--hard", "origin/main")
    assert "excused" in codes(bob.verify("--root", root, "--seal", seal)["warnings"])
    assert TOKEN not in bob.git("log", "-p", "main").out
    bob.append("CLAUDE.md", "Life goes on.\n")
    bob.land(alice)
    assert_accepted(team, bob)


def test_a_new_root_counts_only_once_it_is_named(team):
    old_root = team.bob.verify()["ledger_id"]
    heir = team.world.clone("heir")
    root = heir.chg("recover", "--new-root", "-m", "both keys were lost", "--json").json["entry_hash"]
    assert codes(heir.verify(code=1)["problems"]) == {"new-root"}
    assert "new-root" in heir.push(code=1).codes
    heir.chg("check", "origin/main", "HEAD", "--root", root)
    team.server.chg("hooks", "install", "--server", "--root", root)
    heir.append("CLAUDE.md", "Be kind.\n")
    heir.land()
    heir.push()

    team.bob.pull()
    team.bob.verify(code=1)
    team.bob.verify("--root", old_root, code=1)
    assert "earlier-root" in codes(team.bob.verify("--root", root)["warnings"])
    team.bob.verify()
    team.bob.append("CLAUDE.md", "An old reviewer has no say.\n")
    approve_here(team.alice, team.bob, team.bob.propose("--with-files"))
    assert "drift" in team.bob.push(code=1).codes


def test_a_server_that_cannot_run_us_refuses(team):
    hook = team.server.path / "hooks/pre-receive"
    hook.write_text(hook.read_text().replace(runner.python_for_hooks(), "/bin/false"))
    team.alice.append("app.py", "print(2)\n")
    team.alice.commit()
    assert "pre-receive hook declined" in team.alice.push(code=1).text


def test_a_malformed_skill_record_can_be_excused(solo):
    (adoption,) = forge.entries(solo)
    links = {"prev_hash": adoption["entry_hash"], "ledger_id": adoption["entry_hash"]}
    forge.store(solo, forge.signed(solo, {"schema": "git-chg.skill-eval/1", "entry_type": "eval", **links}))
    solo.commit()
    assert codes(solo.chg("skill", "verify", "--json", code=1).json["problems"]) == {"skill-schema"}
    solo.approve(solo.chg("recover", "-m", "a broken client", "--json").json["change_id"])
    assert codes(solo.chg("skill", "verify", "--json").json["warnings"]) == {"skill-schema"}
