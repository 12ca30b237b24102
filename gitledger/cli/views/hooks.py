"""Hooks that have just been installed or removed, and all that they found."""

from pathlib import Path

from gitledger.actions.hooks import Installed
from gitledger.actions.judge_hook import Judged
from gitledger.cli.terminal.output import Styled, plain, say, tell
from gitledger.cli.views.hook_verdict import all_lines
from gitledger.cli.views.view import View


def print_notes(installed: Installed) -> None:
    for line in installed.notes:
        tell(line)
    if installed.warning:
        tell(Styled("warning: ", "yellow"), installed.warning)


def _print_installed(installed: Installed) -> None:
    for line in [f"Installed {file}" for file in installed.files] or ["Your own hooks call git chg already."]:
        say(line)
    if installed.ledger_id:
        say(f"This server accepts the ledger {installed.ledger_id}.")
    elif installed.on_server:
        say("It will pin the first ledger that is pushed.")


def _print_removed(files: list[Path]) -> None:
    for line in [f"Removed {file}" for file in files] or ["No hook of ours is installed here."]:
        say(line)


def lines_of(judged: list[Judged]) -> list[str]:
    return [plain(*line) for line in all_lines(judged)]


def _print_report(lines: list[str]) -> None:
    for line in lines or ["The hooks have had nothing to say here."]:
        say(line)


REPORT = View(_print_report, lambda lines: {"lines": lines})
INSTALLED = View(
    _print_installed,
    lambda installed: {"hooks": list(map(str, installed.files)), "ledger_id": installed.ledger_id},
    notes=print_notes,
)
REMOVED = View(_print_removed, lambda files: {"hooks": list(map(str, files))})
