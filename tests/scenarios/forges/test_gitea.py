"""The server hook in a real Gitea, which the test starts on loopback."""

import pytest

from tests.support.hooks import first_record


@pytest.mark.slow
def test_push_pull_request_and_squash_merge(team, gitea):
    alice, bob, repository = team.alice, team.bob, gitea.new_repository("lead")
    gitea.host.chg("hooks", "install", "--server", repository.folder)
    gitea.admin("admin", "regenerate", "hooks")
    for clone in (alice, bob):
        clone.git("remote", "set-url", "origin", repository.url_for("lead"))
    alice.push()
    alice.git("switch", "-qc", "topic")
    alice.append("CLAUDE.md", "More.\n")
    change = alice.propose()
    alice.push()
    number = repository.open_pull("lead", "topic")
    refusal = repository.try_merge("lead", number)
    assert refusal.status_code == 409
    assert "[drift]" in refusal.text

    bob.git("fetch", "-q")
    bob.approve(change, "--push")
    repository.merge("lead", number)
    bob.pull()
    assert bob.read("CLAUDE.md").endswith("More.\n")
    assert bob.head("HEAD~1") == alice.head("main")
    assert bob.verify("--strict")["count"] == 3

    bob.git("rm", "-q", first_record(bob))
    bob.commit()
    assert "record-missing" in bob.push(code=1).codes
