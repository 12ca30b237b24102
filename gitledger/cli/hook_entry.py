"""What the scripts of `hooks/` call. Nothing here imports typer."""

import os
import shlex
import sys

from gitledger.actions.judge_hook import Judged, PushedRef, judge_hook, keep_report
from gitledger.cli.terminal.output import plain, tell
from gitledger.cli.views.hook_verdict import all_lines, brief_lines
from gitledger.errors import BadInput, ChgError
from gitledger.system import from_git

_MAX_INPUT_BYTES = 16 * 1024 * 1024
_MOST_REFSPECS = 5


def run_hook(arguments: list[str]) -> int:
    name, *rest = arguments or [""]
    remote = rest[0] if rest else os.environ.get("PRE_COMMIT_REMOTE_NAME", "")
    try:
        judged = judge_hook(None, name, _read_refs, remote, _ref_from_framework())
    except (ChgError, OSError):
        raise
    except Exception as error:  # A gate that fails must refuse, and in a line that the pusher can read.
        raise ChgError(
            "internal-error", f"the {name} hook failed: {error!r}", "report this as a bug"
        ) from None
    _print(judged, on_server=name == "pre-receive")
    return 0 if all(one.report.ok for one in judged) else 1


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


def _print(judged: list[Judged], *, on_server: bool) -> None:
    rest = _command_for_pusher(judged) if on_server else "git chg hooks report"
    mark = "GL-HOOK-ERR: " if "GL_ID" in os.environ else ""  # GitLab's web pages show only such lines.
    lines = brief_lines(judged, on_server=on_server, rest=rest, mark=mark)
    for line in lines:
        tell(*line)
    if lines and not on_server:
        keep_report(None, "".join(f"{plain(*line)}\n" for line in all_lines(judged)))


def _command_for_pusher(judged: list[Judged]) -> str:
    """The server keeps no report, so the pusher's clone works it out again."""
    if refused := [one for one in judged if one.report.problems]:
        refspecs = [f"{(one.commit or '')[:10]}:{one.branch}" for one in refused[:_MOST_REFSPECS]]
        return f"git fetch; git chg hooks report {shlex.join(refspecs)}"
    noted = [one for one in judged if one.report.warnings or one.report.flags]
    return f"git chg verify {(noted[0].commit or '')[:10]}" if noted else ""
