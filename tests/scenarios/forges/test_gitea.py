"""The server hook in a real Gitea, which the test starts on loopback."""

import base64
import json
import os
import time
import urllib.error
import urllib.request

import pytest

from tests.support.hooks import first_record
from tests.support.tools import free_port, is_listening, need, running

USER, PASSWORD = "lead", "only-for-this-test"
SETTINGS = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = {as_root}
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[repository]
ROOT = {root}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, port):
        self.url = f"http://{USER}:{PASSWORD}@127.0.0.1:{port}/{USER}/agents.git"
        self._api = f"http://127.0.0.1:{port}/api/v1/"

    def post(self, path, **body):
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        request = urllib.request.Request(self._api + path, json.dumps(body).encode(), headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def open_pull_request(self, branch):
        """Gitea answers 404 until it has taken note of the push."""
        return self._post_until_not(404, f"repos/{USER}/agents/pulls", base="main", head=branch, title="More")

    def squash(self, number):
        """Gitea answers 405 while it works out whether the pull request conflicts."""
        return self._post_until_not(405, f"repos/{USER}/agents/pulls/{number}/merge", Do="squash")

    def _post_until_not(self, status, path, **body):
        deadline = time.monotonic() + 60
        while (answer := self.post(path, **body))[0] == status:
            assert time.monotonic() < deadline, answer
            time.sleep(0.5)
        return answer


@pytest.fixture
def gitea(world):
    program, host, port = need("gitea"), world.folder("gitea"), free_port()
    host.write("app.ini", SETTINGS.format(as_root=str(os.geteuid() == 0).lower(), port=port, root=host.path))
    host.env["PATH"] = os.defpath  # The hook finds its Python without help.
    command = [program, "--work-path", host.path, "--config", host.path / "app.ini"]
    host.run(*command, "migrate")
    account = ("--username", USER, "--password", PASSWORD, "--email", "lead@example.com")
    host.run(*command, "admin", "user", "create", *account, "--must-change-password=false")
    with running(
        [*command, "web"], lambda: is_listening(port), host.path / "output", env=host.env, cwd=host.path
    ):
        server = Gitea(port)
        assert server.post("user/repos", name="agents", default_branch="main")[0] == 201
        host.chg("hooks", "install", "--server", f"repositories/{USER}/agents.git")
        host.run(*command, "admin", "regenerate", "hooks")
        yield server


def test_push_pull_request_and_squash_merge(team, gitea):
    alice, bob = team.alice, team.bob
    for clone in (alice, bob):
        clone.git("remote", "set-url", "origin", gitea.url)
    alice.push()
    alice.git("switch", "-qc", "topic")
    alice.append("CLAUDE.md", "More.\n")
    change = alice.propose()
    alice.push()
    assert gitea.open_pull_request("topic")[0] == 201
    status, said = gitea.squash(1)
    assert status == 409
    assert "[drift]" in said

    bob.git("fetch", "-q")
    bob.approve(change, "--push")
    assert gitea.squash(1)[0] == 200
    bob.pull()
    assert bob.read("CLAUDE.md").endswith("More.\n")
    assert bob.head("HEAD~1") == alice.head("main")
    assert bob.verify("--strict")["count"] == 3

    bob.git("rm", "-q", first_record(bob))
    bob.commit()
    assert "record-missing" in bob.push(code=1).codes
