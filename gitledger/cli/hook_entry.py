"""What the scripts of `hooks/` call. Nothing here imports typer."""

import os
import shlex
import sys

from gitledger.audit.report import Report
from gitledger.cli.terminal.output import Styled, tell
from gitledger.cli.views.findings import print_findings, print_flags
from gitledger.errors import BadInput, ChgError
from gitledger.gate.custody import ALTERED, MISSING
from gitledger.gate.findings import Finding
from gitledger.git.repo import Repo
from gitledger.ledger.layout import LAYOUTS

_MAX_INPUT_BYTES = 16 * 1024 * 1024


def run_hook(arguments: list[str]) -> int:
    name, *rest = arguments or [""]
    try:
        reports = _judge(name, rest)
    except (ChgError, OSError):
        raise
    except Exception as error:  # A gate that fails must refuse, and in a line that the pusher can read.
        raise ChgError(
            "internal-error", f"the {name} hook failed: {error!r}", "report this as a bug"
        ) from None
    for title, report in reports:
        _print(title, report)
    return 0 if all(report.ok for _, report in reports) else 1


def _judge(name: str, arguments: list[str]) -> list[tuple[str, Report]]:
    if name not in ("pre-commit", "pre-push", "pre-receive"):
        raise BadInput("unknown-hook", f"'{name}' is not one of our hooks", "git chg hooks install")
    try:
        repo = Repo()
    except BadInput as error:
        if error.code == "sha256-repository" and name != "pre-receive":
            return []  # A shared hooks folder brought us here, and no ledger can be.
        raise
    title = "this commit" if name == "pre-commit" else "this push"
    if repo.is_shallow and name != "pre-receive":
        return [(title, _judge_shallow(repo, staged=name == "pre-commit"))]
    if name == "pre-commit":
        from gitledger.audit.precommit import judge_index

        return [(title, judge_index(repo))]
    from gitledger.audit import server

    if name == "pre-receive":
        judged = server.judge_received(repo, server.parse_updates(_read_refs(), pushing=False))
    else:
        remote = arguments[0] if arguments else os.environ.get("PRE_COMMIT_REMOTE_NAME", "")
        refs = _read_refs() or _refs_from_framework(repo, remote)
        judged = server.judge_outgoing(repo, remote, server.parse_updates(refs, pushing=True))
    return [(f"the push to {update.branch}", report) for update, report in judged]


def _read_refs() -> str:
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)
    if len(data) > _MAX_INPUT_BYTES:
        raise BadInput("bad-hook-input", "this push names too many refs", "push them in several goes")
    return os.fsdecode(data)


def _refs_from_framework(repo: Repo, remote: str) -> str:
    """The pre-commit framework keeps git's list to itself, and describes the first ref in variables."""
    ref, local = (os.environ.get(f"PRE_COMMIT_{side}_BRANCH") for side in ("REMOTE", "LOCAL"))
    if not ref or not local:
        return ""
    new = repo.find_commit(os.environ.get("PRE_COMMIT_TO_REF") or local)
    # PRE_COMMIT_FROM_REF will not do as the old value: for a new branch it is the commit that it forked from.
    old = repo.find_commit(f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}")
    return f"{local} {new} {ref} {old or '0' * 40}\n" if new else ""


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
        words = os.fsdecode(repo.git("diff-index", *options, "HEAD", "--", *folders)).split("\0")
        for status, path in zip(words[::2], words[1::2], strict=False):
            code, how = (MISSING, "drops") if status == "D" else (ALTERED, "rewrites")
            fix = f"git restore --source=HEAD --staged --worktree -- {shlex.quote(path)}"
            report.problems.append(Finding(code, f"this commit {how} a record", path, fix=fix))
    return report


def _print(title: str, report: Report) -> None:
    if report.flags:
        tell(f"git chg: risk flags in {title}:")
        print_flags(tell, report.flags)
    print_findings(tell, report.warnings, Styled("git chg: warning:", "yellow"))
    print_findings(tell, report.problems, Styled("git chg: refused:", "red"))
    if report.problems:
        # GitLab's web pages show only the lines that start so.
        tell(
            "GL-HOOK-ERR: " if "GL_ID" in os.environ else "",
            f"git chg: {title} is refused: {report.problems[0].code}",
        )
