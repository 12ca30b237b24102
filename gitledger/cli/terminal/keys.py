"""Reading single keys and short answers from the terminal."""

import os
import signal
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

from gitledger.cli.terminal import screen
from gitledger.cli.terminal.output import Styled, captured, folded

_END_OF_INPUT = (b"", b"\x04")


@contextmanager
def single_keys() -> Iterator[None]:
    with _restoring():
        tty.setcbreak(sys.stdin.fileno())
        # After Ctrl-Z the shell hands the terminal back in line mode.
        earlier = signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(sys.stdin.fileno()))
        try:
            yield
        finally:
            signal.signal(signal.SIGCONT, earlier)


def ask_key(choices: dict[str, str]) -> str:
    """One of the keys of `choices`. What was typed before the question, or pasted, answers nothing."""
    labels = (f"{'space' if key == ' ' else key}:{label.replace(' ', '-')}" for key, label in choices.items())
    with captured() as rows:
        folded((), [Styled("  ".join(labels) + " > ", "bold")])
    termios.tcflush(sys.stdin.fileno(), termios.TCIFLUSH)
    _show("\n".join(rows))
    while (typed := os.read(sys.stdin.fileno(), 4096)) not in _END_OF_INPUT:
        if (key := typed.decode(errors="replace").lower()) in choices:
            plain = os.environ.get("TERM") == "dumb"
            _show("\n" if plain else "\r" + "\x1b[A" * (len(rows) - 1) + "\x1b[J")
            return key
    raise KeyboardInterrupt


def ask_line(question: str) -> str:
    with _restoring():
        mode = termios.tcgetattr(sys.stdin.fileno())
        mode[tty.LFLAG] |= termios.ICANON | termios.ECHO
        mode[tty.IFLAG] |= termios.ICRNL
        termios.tcsetattr(sys.stdin.fileno(), termios.TCSAFLUSH, mode)
        _show(question)
        typed = os.read(sys.stdin.fileno(), 4096)
    if not typed.endswith(b"\n"):
        _show("\n")
    return typed.decode(sys.stdin.encoding, "replace").strip()


def in_pager(rows: list[str]) -> bool:
    with _restoring():
        return screen.page("\n".join(rows) + "\n")


@contextmanager
def _restoring() -> Iterator[None]:
    mode = termios.tcgetattr(sys.stdin.fileno())
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin.fileno(), termios.TCSADRAIN, mode)


def _show(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
