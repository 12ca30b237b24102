"""The screen: its size, whether it takes colour, git's pager, and a line of progress."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, TextIO

from gitledger import system
from gitledger.git.progress import listeners

if TYPE_CHECKING:
    from subprocess import Popen

_NARROWEST = 20
_PROGRESS_DELAY = 1.0
_PROGRESS_INTERVAL = 0.1


def is_screen(stream: TextIO) -> bool:
    """Whether a person reads it, directly or through a pager: ours, or that of `git --paginate`."""
    return stream.isatty() or (stream is sys.stdout and "GIT_PAGER_IN_USE" in os.environ)


def is_coloured(stream: TextIO) -> bool:
    if not is_screen(stream) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return _git_allows_colour()


def size() -> tuple[int, int]:
    """Columns and rows."""
    measured = (0, 0)
    for descriptor in (2, 1):
        with suppress(OSError):
            measured = os.get_terminal_size(descriptor)
    columns = _number("COLUMNS", 0) or measured[0] or 80
    return max(int(columns), _NARROWEST), measured[1] or 24


class Pager:
    """Starts with the first line of output, so that progress and early errors reach the terminal itself."""

    def __init__(self) -> None:
        self.wanted = False
        self._process: Popen[bytes] | None = None
        self._diverted: dict[int, int] = {}

    def start(self) -> None:
        if not self.wanted:
            return
        self.wanted = False
        if not sys.stdout.isatty() or (process := _spawn_pager()) is None:
            return
        assert process.stdin is not None
        self._process = process
        os.environ.update(COLUMNS=str(size()[0]), GIT_PAGER_IN_USE="true")
        sys.stdout.flush()
        for descriptor in filter(os.isatty, (1, 2)):
            self._diverted[descriptor] = os.dup(descriptor)
            os.dup2(process.stdin.fileno(), descriptor)
        process.stdin.close()
        # On Windows, a stream that began on the console can write nowhere else.
        sys.stdout, sys.stderr = _reopened(sys.stdout), _reopened(sys.stderr)

    def finish(self) -> None:
        if self._process is None:
            return
        for descriptor, original in self._diverted.items():
            os.dup2(original, descriptor)
        _wait_for(self._process)


def silence(stream: TextIO) -> None:
    """For one that can no longer be written to."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def read_or_not() -> Iterator[None]:
    """For what is printed before a command's real work, which a reader such as `head` must not call off."""
    try:
        yield
    except OSError as error:
        if not system.is_closed_pipe(error):
            raise
        silence(sys.stdout)


def page(text: str) -> bool:
    """Shows the text in git's pager, and returns when that ends. False where there is none."""
    if (process := _spawn_pager()) is None:
        return False
    assert process.stdin is not None
    with suppress(OSError, KeyboardInterrupt), process.stdin:
        process.stdin.write(text.encode(sys.stdout.encoding, "backslashreplace"))
    _wait_for(process)
    return True


class Progress:
    """One line on standard error, drawn only once the command has kept its user waiting."""

    def __init__(self) -> None:
        self._due = 0.0
        self._drawn = 0

    def watch(self) -> None:
        self._due = time.monotonic() + _number("GIT_PROGRESS_DELAY", _PROGRESS_DELAY)
        listeners.append(self.show)

    def show(self, title: str, done: int, total: int) -> None:
        if done >= total:
            self.erase()
        elif (now := time.monotonic()) >= self._due and sys.stderr.isatty():
            self._due = now + _PROGRESS_INTERVAL
            self._draw(f"{title}: {100 * done // total}% ({done:,}/{total:,})"[: size()[0] - 1])

    def erase(self) -> None:
        if self._drawn:
            self._draw("")

    def _draw(self, line: str) -> None:
        sys.stderr.write(f"\r{line.ljust(self._drawn)}\r")
        sys.stderr.flush()
        self._drawn = len(line)


def _spawn_pager() -> "Popen[bytes] | None":
    import shutil
    import subprocess

    command = _ask_git("var", "GIT_PAGER")
    # A pager that is not installed would swallow the output.
    if command in ("", "cat") or (command.isalnum() and not shutil.which(command)):
        return None
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}  # As git sets them.
    return subprocess.Popen([system.shell(), "-c", command], stdin=subprocess.PIPE, env=environment)


def _reopened(stream: TextIO) -> TextIO:
    return os.fdopen(stream.fileno(), "w", 1, stream.encoding, stream.errors, "\n", closefd=False)


def _wait_for(process: "Popen[bytes]") -> None:
    while process.returncode is None:
        with suppress(KeyboardInterrupt):  # It is the pager's, which still has the terminal.
            process.wait()


@cache
def _git_allows_colour() -> bool:
    return _ask_git("config", "--get-colorbool", "color.chg", "true") != "false"


def _ask_git(*arguments: str) -> str:
    import subprocess

    try:
        done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return system.from_git(done.stdout).strip()


def _number(variable: str, default: float) -> float:
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() and len(value) < 6 else default


pager = Pager()
progress = Progress()
