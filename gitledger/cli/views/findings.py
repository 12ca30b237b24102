"""Problems, warnings and risk flags as text."""

from collections.abc import Callable, Sequence

from gitledger.cli.terminal.output import Styled, risk
from gitledger.gate.findings import Finding
from gitledger.scan.model import Flag

Printer = Callable[..., None]
_MOST = 20


def print_findings(out: Printer, findings: Sequence[Finding], label: Styled, most: int = _MOST) -> None:
    for finding in findings[:most]:
        where = f"{finding.path}: " if finding.path else ""
        commit = f" (commit {finding.commit[:10]})" if finding.commit else ""
        out(label, " ", where, finding.message, commit, Styled(f" [{finding.code}]", "dim"))
        if finding.fix:
            out("  next: ", finding.fix)
    if len(findings) > most:
        out(f"... and {len(findings) - most:,} more; `git chg verify --json` lists them all")


def print_flags(out: Printer, flags: Sequence[Flag], most: int = _MOST) -> None:
    for flag in flags[:most]:
        out(
            "  ",
            risk(flag.severity),
            f" {flag.rule} {flag.path}",
            f":{flag.line}" if flag.line else "",
            " ",
            flag_title(flag),
        )
        if flag.evidence:
            out("      ", Styled(flag.evidence, "dim"))
    if len(flags) > most:
        out(f"  ... and {len(flags) - most:,} more")


def flag_title(flag: Flag) -> str:
    return f"{flag.title} ({flag.reason})" if flag.reason else flag.title
