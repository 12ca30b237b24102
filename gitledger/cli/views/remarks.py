"""Notes and warnings, which go to standard error beside a result."""

from collections.abc import Iterable

from gitledger.cli.terminal.output import Styled, tell


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(Styled("note: ", "yellow"), note)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(Styled("warning: ", "yellow"), warning)
