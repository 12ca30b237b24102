"""A real Gitea on loopback. One server serves many tests, each with a repository of its own."""

import itertools
import os
import time
from contextlib import contextmanager

import httpx2

from tests.support.tools import free_port, is_listening, need, running

ADMIN, PASSWORD = "root", "only-for-this-test"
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
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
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
ENABLED = {actions}
[webhook]
ALLOWED_HOST_LIST = loopback
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
"""


@contextmanager
def gitea_server(host, actions=False):
    """`host` is a folder of a `World`."""
    port = free_port()
    switches = {"as_root": os.geteuid() == 0, "actions": actions}
    lower = {name: str(value).lower() for name, value in switches.items()}
    host.write("app.ini", SETTINGS.format(port=port, root=host.path, **lower))
    host.env["PATH"] = os.defpath  # Our server hook finds its Python without help.
    host.env["GOGC"] = "400"  # Each push starts the program three times, and this saves a third of a start.
    server = Gitea(host, port)
    server.admin("migrate")
    account = ("--username", ADMIN, "--password", PASSWORD, "--email", "root@example.com", "--admin")
    server.admin("admin", "user", "create", *account, "--must-change-password=false")
    log = host.path / "output"
    with (
        running([*server.command, "web"], lambda: is_listening(port), log, env=host.env, cwd=host.path),
        server.client,
    ):
        yield server


def eventually(attempt, seconds=90):
    """Gitea takes note of a push in the background."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Gitea:
    def __init__(self, host, port):
        self.host, self.url = host, f"http://127.0.0.1:{port}"
        self.command = [need("gitea"), "--work-path", host.path, "--config", host.path / "app.ini"]
        self.client = httpx2.Client(base_url=f"{self.url}/api/v1/", trust_env=False, timeout=90)
        self._tokens, self._numbers = {}, itertools.count(1)

    def admin(self, *arguments):
        return self.host.run(*self.command, *arguments)

    def token(self, login):
        """The account is made on first use, with the address that `Clone` gives to that name."""
        if login not in self._tokens:
            if login != ADMIN:
                account = {"username": login, "email": f"{login}@example.com", "password": PASSWORD}
                self.call(ADMIN, "POST", "admin/users", **account, must_change_password=False)
            body = {"name": "test", "scopes": ["all"]}
            made = self.client.post(f"users/{login}/tokens", json=body, auth=(login, PASSWORD))
            self._tokens[login] = made.raise_for_status().json()["sha1"]
        return self._tokens[login]

    def rename(self, login, new):
        self.call(ADMIN, "PATCH", f"admin/users/{login}", login_name=login, email=f"{new}@example.com")
        self.call(ADMIN, "POST", f"admin/users/{login}/rename", new_username=new)
        self._tokens[new] = self._tokens.pop(login)

    def request(self, who, method, path, /, **body):
        headers = {"Authorization": f"token {self.token(who)}"}
        return self.client.request(method, path, headers=headers, json=body or None)

    def call(self, who, method, path, /, **body):
        response = self.request(who, method, path, **body)
        assert response.is_success, (method, path, response.status_code, response.text)
        return response.json() if response.content else None

    def new_repository(self, owner, writers=()):
        name = f"agents-{next(self._numbers)}"
        self.call(owner, "POST", "user/repos", name=name, default_branch="main")
        repository = Repository(self, owner, name)
        # This hook of Gitea's only refuses pushes to refs/pull, and costs a third of each push.
        (repository.folder / "hooks/update").unlink()
        for writer in writers:
            repository.add_writer(writer)
        return repository


class Repository:
    """What people do on its pages. `who` is always a login."""

    def __init__(self, server, owner, name):
        self.server, self.owner, self.name = server, owner, name
        self.path = f"repos/{owner}/{name}"
        self.url = f"{server.url}/{owner}/{name}.git"
        self.folder = server.host.path / "repositories" / owner / f"{name}.git"

    def url_for(self, who):
        return self.url.replace("://", f"://{who}:{self.server.token(who)}@")

    def call(self, who, method, path="", /, **body):
        return self.server.call(who, method, f"{self.path}/{path}".rstrip("/"), **body)

    def get(self, path=""):
        return self.call(self.owner, "GET", path)

    def add_writer(self, who):
        self.server.token(who)
        self.call(self.owner, "PUT", f"collaborators/{who}", permission="write")

    def fork(self, who):
        self.call(who, "POST", "forks", name=self.name)
        return Repository(self.server, who, self.name)

    def open_pull(self, who, head, base="main", title="Tell the agent more", body=""):
        """Gitea answers 404 until it has taken note of the push."""
        made = self._post_until_not(404, who, "pulls", base=base, head=head, title=title, body=body)
        return made.raise_for_status().json()["number"]

    def wait_for_head(self, number, commit):
        ref = f"refs/pull/{number}/head"
        at_server = self.server.host.at(self.folder)
        eventually(lambda: at_server.head(ref) == commit)

    def wait_for_push_event(self, number, commit):
        timeline = f"issues/{number}/timeline"
        eventually(
            lambda: any(one["type"] == "pull_push" and commit in one["body"] for one in self.get(timeline))
        )

    def review(self, who, number, event="APPROVED", body="Looks right."):
        return self.call(who, "POST", f"pulls/{number}/reviews", event=event, body=body)["id"]

    def dismiss(self, number, review):
        self.call(self.owner, "POST", f"pulls/{number}/reviews/{review}/dismissals", message="Not this.")

    def edit_pull(self, number, **fields):
        self.call(self.owner, "PATCH", f"pulls/{number}", **fields)

    def try_merge(self, who, number, how="squash", **options):
        """Gitea says "try again later" while it works out whether the pull request conflicts."""

        def attempt():
            answer = self.server.request(who, "POST", f"{self.path}/pulls/{number}/merge", Do=how, **options)
            return None if answer.status_code == 405 and "try again" in answer.text.lower() else answer

        return eventually(attempt)

    def merge(self, who, number, how="squash", **options):
        answer = self.try_merge(who, number, how, **options)
        assert answer.is_success, answer.text

    def comments(self, number):
        return [one["body"] for one in self.get(f"issues/{number}/comments")]

    def statuses(self, commit):
        """The latest of each name."""
        return {one["context"]: one for one in self.get(f"commits/{commit}/status")["statuses"] or ()}

    def _post_until_not(self, status, who, path, /, **body):
        def attempt():
            answer = self.server.request(who, "POST", f"{self.path}/{path}", **body)
            return None if answer.status_code == status else answer

        return eventually(attempt)
