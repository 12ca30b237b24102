"""Problems and warnings as text."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from gitledger.cli.terminal.output import Styled
from gitledger.gate.findings import Finding

PROBLEM = Styled("problem:", "red")
NOTE = Styled("note:", "cyan")
WARNING = Styled("warning:", "yellow")
_MOST = 20
_REST = "... and {:,} more; `git chg verify --json` lists them all"


def print_findings(
    out: Callable[..., None], findings: Sequence[Finding], label: Styled, rest: str = _REST
) -> None:
    """Findings in a row that have the same next step share one line for it."""
    shown = findings[:_MOST]
    for finding, following in zip_longest(shown, shown[1:]):
        where = f"{finding.path}: " if finding.path else ""
        commit = f" (commit {finding.commit[:10]})" if finding.commit else ""
        out(label, " ", where, finding.message, commit, Styled(f" [{finding.code}]", "dim"))
        if finding.fix and not (following and following.fix == finding.fix):
            out("  next: ", finding.fix)
    if more := len(findings) - len(shown):
        out(rest.format(more))
