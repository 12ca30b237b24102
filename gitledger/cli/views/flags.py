"""Risk flags on a terminal."""

from collections.abc import Callable, Sequence
from typing import Literal

from gitledger.cli.terminal.output import Part, Styled, folded, print_some, risk, say
from gitledger.scan.model import Flag

# "full" is for `scan`, where the flags are the result, and "brief" for where they come beside one.
# In a diff, a flag is "at-line", or "below" when the line that it is about is not shown.
Layout = Literal["full", "brief", "at-line", "below"]

_SEVERITY_WIDTH = len("critical  ")


def place_of(flag: Flag) -> str:
    return flag.path if flag.line is None else f"{flag.path}:{flag.line}"


def print_flags(flags: Sequence[Flag], layout: Layout = "full", out: Callable[..., None] = say) -> None:
    def print_one(flag: Flag) -> None:
        place = place_of(flag)
        title = f"{flag.title} ({flag.reason})" if flag.reason else flag.title
        severity, margin = risk(flag.severity), " " * _SEVERITY_WIDTH
        if layout == "full":
            rule = Styled(f" [{flag.rule}]", "dim")
            out(severity, margin[len(flag.severity) :], Styled(place, "bold"), f"  {flag.title}", rule)
            if flag.reason:
                out(margin, flag.reason)
            if flag.evidence:
                out(margin, Styled(("- " if flag.added_line is None else "+ ") + flag.evidence, "dim"))
        elif layout == "brief":
            out("  ", severity, f" {flag.rule} {place} {title}")
            if flag.evidence:
                out("      ", Styled(flag.evidence, "dim"))
        else:
            evidence = f": {flag.evidence}" if layout == "below" and flag.evidence else ""
            parts: list[Part] = [severity, " ", Styled(flag.rule, "bold"), " ", title, evidence]
            folded(["      ^ "], parts)

    print_some(flags, print_one, limit=20 if layout == "brief" else len(flags), out=out)
