"""Asking the person at the terminal for a reason, in git's editor."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from gitledger import system
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.git.repo import Repo
from gitledger.text import visible

_SCISSORS = "# ------------------------ >8 ------------------------"


def given_or_asked(given: str | None) -> str | Callable[[str, Sequence[str]], str]:
    """For an action, which asks only once it knows that there is something to record."""
    return ask_for_reason if given is None else given


def ask_for_reason(question: str, context: Sequence[str] = ()) -> str:
    # As with git, GIT_EDITOR is a choice made for this very command, terminal or not.
    if not system.is_terminal(sys.stdin) and "GIT_EDITOR" not in os.environ:
        raise BadInput("no-reason", "a reason is needed, and there is no terminal to ask on", "add -m WHY")
    notes = [question, "Write above the line. An empty reason records nothing.", "", *context]
    with tempfile.TemporaryDirectory(prefix="git-chg-") as folder:
        file = Path(folder, "CHG_EDITMSG")
        file.write_text(f"\n{_SCISSORS}\n" + "".join(f"# {visible(note)}\n" for note in notes), "utf-8")
        editor = Repo().text("var", "GIT_EDITOR")
        if subprocess.run([system.shell(), "-c", f'{editor} "$@"', editor, file.as_posix()]).returncode:
            raise BadInput("no-reason", f"the editor '{editor}' failed", "add -m WHY, or set core.editor")
        return read_text(file).partition(_SCISSORS)[0].strip()
