"""Risk flags on a terminal."""

from collections.abc import Callable, Sequence

from gitledger.cli.terminal.output import Styled, risk, say
from gitledger.scan.model import Flag


def print_flags(flags: Sequence[Flag], write: Callable[..., None] = say, indent: str = "") -> None:
    """Each flag with its place, what it means there, and the line itself."""
    for flag in flags:
        place = flag.path if flag.line is None else f"{flag.path}:{flag.line}"
        padding = " " * (len("critical") + 2 - len(flag.severity))
        write(
            indent,
            risk(flag.severity),
            padding,
            Styled(place, "bold"),
            f"  {flag.title}",
            Styled(f" [{flag.rule}]", "dim"),
        )
        margin = indent + " " * (len("critical") + 2)
        if flag.reason:
            write(margin, flag.reason)
        if flag.evidence:
            write(margin, Styled(("- " if flag.added_line is None else "+ ") + flag.evidence, "dim"))
