"""The verdict of a git hook on a commit or a push. Each hook imports only the judge that it needs."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.audit.report import Report
from gitledger.errors import BadInput, ChgError
from gitledger.files import read_text, write_atomically
from gitledger.gate.custody import ALTERED, MISSING
from gitledger.gate.findings import Finding
from gitledger.git.repo import Repo
from gitledger.ledger.layout import LAYOUTS
from gitledger.system import from_git


class PushedRef(NamedTuple):
    local_ref: str
    revision: str
    remote_ref: str


class Judged(NamedTuple):
    title: str  # As in "this commit".
    report: Report
    branch: str = ""  # Where a push goes, and with which commit. A deletion has none.
    commit: str | None = None


def judge_hook(
    folder: Path | None,
    name: str,
    read_refs: Callable[[], str],
    remote: str = "",
    unlisted: PushedRef | None = None,
) -> list[Judged]:
    """`read_refs` gives what git feeds to a push's hook. Without any, pre-push judges `unlisted`."""
    if name not in ("pre-commit", "pre-push", "pre-receive"):
        raise BadInput("unknown-hook", f"'{name}' is not one of our hooks", "git chg hooks install")
    try:
        repo = Repo(folder)
    except BadInput as error:
        if error.code == "sha256-repository" and name != "pre-receive":
            return []  # A shared hooks folder brought us here, and no ledger can be.
        raise
    title = "this commit" if name == "pre-commit" else "this push"
    if repo.is_shallow and name != "pre-receive":
        return [Judged(title, _judge_shallow(repo, staged=name == "pre-commit"))]
    if name == "pre-commit":
        from gitledger.audit.precommit import judge_index

        return [Judged(title, _news_in(judge_index(repo)))]
    from gitledger.audit import server

    if name == "pre-receive":
        judged = server.judge_received(repo, server.parse_updates(read_refs(), pushing=False))
    else:
        refs = read_refs() or (_as_git_lists_it(repo, remote, unlisted) if unlisted else "")
        judged = server.judge_outgoing(repo, remote, server.parse_updates(refs, pushing=True))
    return [Judged(title, _news_in(report), update.branch, update.new) for update, report in judged]


def foresee_push(folder: Path | None, refspecs: Sequence[str], remote: str) -> list[Judged]:
    """What pre-push would find. Each refspec is `BRANCH`, `COMMIT:BRANCH`, or `:BRANCH` for a deletion."""
    from gitledger.audit.push import Update
    from gitledger.audit.server import judge_outgoing

    repo, updates = Repo(folder), []
    repo.need_whole_history()
    if remote not in repo.remotes:
        raise BadInput("unknown-remote", f"there is no remote '{remote}'", "name one with --remote")
    for refspec in refspecs:
        source, colon, target = refspec.partition(":")
        branch = (target if colon else source).removeprefix("refs/heads/")
        old = repo.find_commit(f"refs/remotes/{remote}/{branch}")
        updates.append(Update(branch, old, repo.commit(source) if source else None))
    judged = judge_outgoing(repo, remote, updates)
    return [Judged("this push", _news_in(report), update.branch, update.new) for update, report in judged]


def keep_report(folder: Path | None, text: str) -> None:
    """Once a commit is made or refused, its index may be gone, and so what was found is saved."""
    with suppress(ChgError):  # No verdict waits on it.
        write_atomically(_report_file(folder), text.encode())


def last_report(folder: Path | None) -> list[str]:
    file = _report_file(folder)
    return read_text(file).splitlines() if file.exists() else []


def _report_file(folder: Path | None) -> Path:
    return Repo(folder).git_dir / "chg" / "last-hook.txt"


def _news_in(report: Report) -> Report:
    if report.flags:
        from gitledger.audit.news import unapproved_flags

        report.flags = unapproved_flags(report)
    return report


def _as_git_lists_it(repo: Repo, remote: str, pushed: PushedRef) -> str:
    new = repo.find_commit(pushed.revision)
    old = repo.find_commit(f"refs/remotes/{remote}/{pushed.remote_ref.removeprefix('refs/heads/')}")
    return f"{pushed.local_ref} {new} {pushed.remote_ref} {old or '0' * 40}\n" if new else ""


def _judge_shallow(repo: Repo, *, staged: bool) -> Report:
    """Replay needs all history. Bots clone shallow, so only what is plain without it is refused."""
    layouts = [
        one for one in LAYOUTS.values() if not repo.attempt("cat-file", "-e", f"HEAD:{one.policy}").returncode
    ]
    if not layouts:
        return Report()
    message = "this clone is shallow, so approvals are not checked here"
    report = Report(warnings=[Finding("shallow-clone", message, fix="git fetch --unshallow")])
    if staged:
        folders = [folder for layout in layouts for folder in layout.record_folders]
        options = ("--cached", "--name-status", "--diff-filter=a", "-z")
        words = from_git(repo.git("diff-index", *options, "HEAD", "--", *folders)).split("\0")
        for status, path in zip(words[::2], words[1::2], strict=False):
            code, how = (MISSING, "drops") if status == "D" else (ALTERED, "rewrites")
            fix = f"git restore --source=HEAD --staged --worktree -- {shlex.quote(path)}"
            report.problems.append(Finding(code, f"this commit {how} a record", path, fix=fix))
    return report
