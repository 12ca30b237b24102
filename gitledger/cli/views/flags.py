"""Risk flags on a terminal."""

from collections.abc import Callable, Sequence
from typing import Literal

from gitledger.cli.terminal.output import Part, Styled, folded, print_some, risk, say
from gitledger.scan.model import Flag

# "full" is for `scan`, where the flags are the result, and "brief" for where they come beside one.
# In a diff, a flag is "at-line", or "below" when the line that it is about is not shown.
Layout = Literal["full", "brief", "at-line", "below"]

MARGIN = " " * len("critical  ")


def print_flags(flags: Sequence[Flag], layout: Layout = "full", out: Callable[..., None] = say) -> None:
    def print_one(flag: Flag) -> None:
        title = f"{flag.title} ({flag.reason})" if flag.reason else flag.title
        severity = risk(flag.severity)
        if layout == "full":
            rule = Styled(f" [{flag.rule}]", "dim")
            out(severity, MARGIN[len(flag.severity) :], Styled(flag.place, "bold"), f"  {flag.title}", rule)
            if flag.reason:
                out(MARGIN, flag.reason)
            if flag.evidence:
                out(MARGIN, Styled(("- " if flag.added_line is None else "+ ") + flag.evidence, "dim"))
        elif layout == "brief":
            out("  ", severity, f" {flag.rule} {flag.place} {title}")
            if flag.evidence:
                out("      ", Styled(flag.evidence, "dim"))
        else:
            evidence = f": {flag.evidence}" if layout == "below" and flag.evidence else ""
            parts: list[Part] = [severity, " ", Styled(flag.rule, "bold"), " ", title, evidence]
            folded(["      ^ "], parts)

    print_some(flags, print_one, limit=20 if layout == "brief" else len(flags), out=out)
