"""Asking for single keys and short answers on the terminal."""

import os
import sys

from gitledger import system
from gitledger.cli.terminal import screen
from gitledger.cli.terminal.output import Styled, captured, folded


def ask_key(choices: dict[str, str]) -> str:
    """One of the keys of `choices`. What was typed before the question, or pasted, answers nothing."""
    labels = (f"{'space' if key == ' ' else key}:{label.replace(' ', '-')}" for key, label in choices.items())
    with captured() as rows:
        folded((), [Styled("  ".join(labels) + " > ", "bold")])
    system.forget_typed()
    _show("\n".join(rows))
    while key := system.read_keys().lower():
        if key in choices:
            plain = os.environ.get("TERM") == "dumb"
            _show("\n" if plain else "\r" + "\x1b[A" * (len(rows) - 1) + "\x1b[J")
            return key
    raise KeyboardInterrupt


def ask_line(question: str) -> str:
    typed = system.read_line(lambda: _show(question))
    if not typed.endswith("\n"):
        _show("\n")
    return typed.strip()


def in_pager(rows: list[str]) -> bool:
    with system.terminal_restored():
        return screen.page("\n".join(rows) + "\n")


def _show(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
