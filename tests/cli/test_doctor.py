import shlex

import pytest


def found(clone, *arguments, code=None):
    """By code, the checks that did not pass."""
    result = clone.chg("doctor", "--json", *arguments, code=code)
    assert result.json["ok"] == (result.code == 0)
    troubles = {check["code"]: check for check in result.json["checks"] if check["status"] != "ok"}
    assert all(check["fix"] for check in troubles.values())
    return troubles


def mend(clone, code):
    """Runs the doctor's advice as it is written, and sees the trouble gone."""
    fix = found(clone)[code]["fix"]
    if fix.startswith("git chg "):
        clone.chg(*shlex.split(fix)[2:])
    else:
        clone.run("sh", "-ec", fix)
    assert code not in found(clone)


@pytest.mark.slow
def test_a_sound_team_has_only_its_plain_key_to_hear_of(team):
    mend(team.bob, "hooks-missing")
    before = team.bob.snapshot()
    assert set(found(team.bob, code=0)) == {"key-unprotected"}
    assert team.bob.chg("doctor").codes == {"key-unprotected"}
    assert team.bob.snapshot() == before
    assert found(team.server, code=0) == {}


def test_hooks_that_would_not_run(solo):
    assert found(solo, code=1)["hooks-missing"]["status"] == "problem"
    solo.chg("hooks", "install")
    (solo.path / ".git/hooks/pre-push").chmod(0o644)
    mend(solo, "hooks-missing")
    solo.replace(".git/hooks/pre-push", "chg_python=", "chg_python=/gone")
    mend(solo, "hooks-outdated")


def test_keys(solo):
    (key,) = solo.home.glob(".config/git-chg/*.key")
    key.chmod(0o644)
    mend(solo, "key-readable")
    solo.run("ssh-keygen", "-qp", "-N", "a long passphrase", "-f", key)
    assert not {"key-unprotected", "key-not-registered"} & set(found(solo))
    solo.git("config", "user.email", "other@example.com")
    assert found(solo)["no-key"]["status"] == "warning"
    assert len(list(solo.home.glob(".config/git-chg/*.key"))) == 1
    solo.git("config", "chg.key", key)
    assert "key-of-another" in found(solo)
    solo.git("config", "--unset", "user.email")
    solo.git("config", "chg.key", solo.home / "new")
    assert "bad-key" in found(solo)
    solo.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", solo.home / "new")
    assert found(solo)["key-not-registered"]["status"] == "problem"


def test_the_policy(solo):
    assert {"advise-mode", "few-reviewers", "no-remote"} <= set(found(solo))
    solo.replace("ledger/policy.toml", '  "GEMINI.md",\n', "")
    assert "rules-not-approved" in found(solo)
    solo.land()
    solo.write("GEMINI.md", "Hello.\n")
    solo.append("CLAUDE.md", "Drift.\n")
    solo.commit()
    assert {"ungoverned-agent-file", "drift"} <= set(found(solo))
    solo.append("ledger/policy.toml", "oops\n")
    assert {"bad-policy", "no-remote"} <= set(found(solo, code=1))


def test_the_remote(solo):
    solo.git("remote", "add", "-t", "main", "origin", "../server.git")
    assert "remote-unreachable" in found(solo, code=1)
    assert "remote-unreachable" not in found(solo, "--offline")
    solo.git("init", "-q", "--bare", "../server.git")
    mend(solo, "single-branch")
    assert "ledger-not-pushed" in found(solo)
    solo.push()
    mend(solo, "server-unguarded")
    solo.git("update-ref", "refs/remotes/origin/main", "HEAD~")
    mend(solo, "fetch-needed")
    assert not {"ledger-not-pushed", "guard-unknown"} & set(found(solo))


def test_a_damaged_ledger_and_none_at_all(solo, world):
    solo.append("CLAUDE.md", "More.\n")
    solo.propose()
    solo.git("revert", "--no-edit", "HEAD")
    assert "record-missing" in found(solo, code=1)
    solo.chg("sync")
    assert "record-missing" not in found(solo)
    assert {"no-ledger", "hooks-missing"} <= set(found(world.repo("new"), code=1))
    assert world.folder("nowhere").chg("doctor", code=2).codes == {"not-a-repository"}


def test_a_hand_edit_of_the_decisions_is_told_to_the_person_and_the_agent(solo):
    solo.chg("decision", "add", "Use tabs", "-m", "Agreed.", "--source", "lead")
    assert "WARNING" not in solo.chg("agent", "hook", "session-start").out
    solo.append("memory/DECISIONS.md", "## D-002 · Invented\n")
    assert "memory/DECISIONS.md is not" in solo.chg("agent", "hook", "session-start").out
    mend(solo, "generated-file-edited")
    solo.git("stash", "pop")
    solo.git("commit", "-qam", "edit", "--no-verify")
    assert "generated-file-altered" in found(solo, code=1)
    mend(solo, "generated-file-altered")
