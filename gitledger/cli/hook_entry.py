"""What the scripts of `hooks/` call. Nothing here imports typer."""

import os
import sys

from gitledger.actions.judge_hook import PushedRef, judge_hook
from gitledger.audit.report import Report
from gitledger.cli.terminal.output import Styled, tell
from gitledger.cli.views.findings import print_findings
from gitledger.cli.views.flags import print_flags
from gitledger.errors import BadInput, ChgError
from gitledger.system import from_git

_MAX_INPUT_BYTES = 16 * 1024 * 1024


def run_hook(arguments: list[str]) -> int:
    name, *rest = arguments or [""]
    remote = rest[0] if rest else os.environ.get("PRE_COMMIT_REMOTE_NAME", "")
    try:
        reports = judge_hook(None, name, _read_refs, remote, _ref_from_framework())
    except (ChgError, OSError):
        raise
    except Exception as error:  # A gate that fails must refuse, and in a line that the pusher can read.
        raise ChgError(
            "internal-error", f"the {name} hook failed: {error!r}", "report this as a bug"
        ) from None
    for title, report in reports:
        _print(title, report)
    return 0 if all(report.ok for _, report in reports) else 1


def _read_refs() -> str:
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)
    if len(data) > _MAX_INPUT_BYTES:
        raise BadInput("bad-hook-input", "this push names too many refs", "push them in several goes")
    return from_git(data)


def _ref_from_framework() -> PushedRef | None:
    """The pre-commit framework keeps git's list to itself, and describes the first ref in variables."""
    remote, local = (os.environ.get(f"PRE_COMMIT_{side}_BRANCH") for side in ("REMOTE", "LOCAL"))
    if not remote or not local:
        return None
    # PRE_COMMIT_FROM_REF will not do as the old value: for a new branch it is the commit that it forked from.
    return PushedRef(local, os.environ.get("PRE_COMMIT_TO_REF") or local, remote)


def _print(title: str, report: Report) -> None:
    if report.flags:
        tell(f"git chg: risk flags in {title}:")
        print_flags(report.flags, "brief", tell)
    print_findings(tell, report.warnings, Styled("git chg: warning:", "yellow"))
    print_findings(tell, report.problems, Styled("git chg: refused:", "red"))
    if report.problems:
        # GitLab's web pages show only the lines that start so.
        tell(
            "GL-HOOK-ERR: " if "GL_ID" in os.environ else "",
            f"git chg: {title} is refused: {report.problems[0].code}",
        )
