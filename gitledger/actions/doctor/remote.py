"""The checks of the remote: that it answers, has the ledger, and is guarded as far as a clone can tell."""

import shlex
import subprocess
import tempfile
from collections.abc import Iterator

from gitledger.actions.doctor.checks import OK, PROBLEM, WARNING, Check
from gitledger.errors import Refused
from gitledger.git import hooks
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.system import from_git

_TIMEOUT = 20


def check_remote(ledger: Ledger, offline: bool) -> Iterator[Check]:
    repo = ledger.repo
    if not repo.remotes:
        message = "there is no remote, so nothing but this clone guards the ledger"
        yield Check(WARNING, "no-remote", message, "git remote add origin URL")
        return
    remote = "origin" if "origin" in repo.remotes else repo.remotes[0]
    quoted = shlex.quote(remote)
    if b"*" not in repo.attempt("config", "--get-all", f"remote.{remote}.fetch").stdout:
        message = "this clone fetches only some branches, so `review` misses changes on the others"
        yield Check(WARNING, "single-branch", message, f"git remote set-branches {quoted} '*'; git fetch")
    fetched = {one.name: one.commit for one in ledger.protected_branches if one.remote == remote}
    if not offline:
        tips = {name: tip for name, tip in _tips(repo, remote).items() if ledger.trust.policy.protects(name)}
        if tips != fetched:
            message = f"a protected branch of {remote} is not as you last fetched it"
            yield Check(WARNING, "fetch-needed", message, f"git fetch --prune {quoted}")
            return
    yield from _check_ledgers(ledger, remote, fetched)
    if not ledger.trust.witness:  # Then the forge is asked.
        yield _check_guard(ledger, remote)


def _tips(repo: Repo, remote: str) -> dict[str, str]:
    # Files, and not pipes, which an ssh that outlives git would hold open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        command = ["git", "ls-remote", "--heads", "--", remote]
        try:
            code = subprocess.call(
                command, stdout=out, stderr=err, cwd=repo.cwd, env=repo.environment, timeout=_TIMEOUT
            )
        except subprocess.TimeoutExpired:
            code = 1
        out.seek(0)
        err.seek(0)
        listing, said = from_git(out.read()), from_git(err.read()).strip().partition("\n")[0]
    if code:
        message = f"cannot reach {remote}: {said or f'no answer in {_TIMEOUT} seconds'}"
        raise Refused(
            "remote-unreachable", message, "check `git remote -v` and your access, or add --offline"
        )
    lines = (line.partition("\trefs/heads/") for line in listing.splitlines())
    return {name: commit for commit, _, name in lines}


def _check_ledgers(ledger: Ledger, remote: str, fetched: dict[str, str]) -> Iterator[Check]:
    views = {name: ledger.history.at(commit) for name, commit in fetched.items()}
    if not any(views.values()):
        message = f"no protected branch of {remote} has the ledger yet"
        yield Check(WARNING, "ledger-not-pushed", message, "push, or merge, the branch that has it")
    for name, view in views.items():
        label = f"{remote}/{name}"
        audit = f"git chg verify {shlex.quote(label)}"
        if view and view.trust.ledger_id != ledger.trust.ledger_id:
            yield Check(PROBLEM, "other-ledger", f"{label} holds another ledger than this branch", audit)
        elif view and (problems := view.state.custody.problems()):
            yield Check(
                PROBLEM, problems[0].code, f"{label}: {problems[0].path}: {problems[0].message}", audit
            )
        elif view:
            yield Check(OK, "remote", f"{label} holds this ledger")


def _check_guard(ledger: Ledger, remote: str) -> Check:
    repo = ledger.repo
    folder = repo.cwd / repo.text("remote", "get-url", "--push", "--", remote).removeprefix("file://")
    if folder.is_dir():
        server = Repo(folder)
        if hooks.missing(server, hooks.SERVER_HOOKS):
            fix = f"git chg hooks install --server {shlex.quote(str(server.start))}"
            return Check(WARNING, "server-unguarded", f"{remote} accepts any push", fix)
        return Check(OK, "server", f"{remote} has the pre-receive hook")
    message = f"a clone cannot see whether {remote} refuses a bad push"
    fix = "have its owner run `git chg hooks install --server`, or require `git chg check` in CI"
    return Check(WARNING, "guard-unknown", message, fix)
