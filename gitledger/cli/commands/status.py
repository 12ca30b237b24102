"""`status`."""

import typer

from gitledger.changes.overview import Overview, overview, overview_json
from gitledger.changes.standing import standing
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, risk, say
from gitledger.cli.views.change import status_word
from gitledger.cli.views.findings import print_findings
from gitledger.git.ledger import Ledger
from gitledger.kinds import memory as decisions
from gitledger.text import plural

app = typer.Typer()
_MOST = 20


@app.command("status")
def status(as_json: AsJson = False) -> None:
    """Show unproposed edits, the changes that wait for someone, and anything wrong."""
    ledger = Ledger.open()
    found = overview(ledger)
    memory = None
    if decisions.has_entries(ledger.view):
        from gitledger.cli.views import decision_status

        memory = decision_status.read(ledger, found.problems)
    if as_json:
        pending = decision_status.to_json(memory) if memory else {name: [] for name in decisions.STATUS_KEYS}
        emit_json(overview_json(ledger, found) | pending)
        return
    where = f"On {ledger.branch.label}" if ledger.branch else f"At {ledger.commit[:10]}"
    count = plural(ledger.state.custody.count, "entry", "entries")
    protection = "protected" if ledger.is_protected else "not protected"
    say(f"{where} ({protection}), {ledger.trust.policy.mode} mode, {count}.")
    _print_files(ledger, found)
    _print_waiting(ledger, found)
    if memory:
        decision_status.print_pending(memory)
    print_findings(say, found.problems, Styled("problem:", "red"))
    print_findings(say, found.warnings, Styled("warning:", "yellow"))
    if not found.hooks_installed:
        say(
            "This clone has no git chg hooks yet. Next: git chg hooks install",
            "" if ledger.repo.work_tree else " --server",
        )


def _print_files(ledger: Ledger, found: Overview) -> None:
    drift = sorted(ledger.state.drift.keys() - found.unproposed)
    groups = (
        ("Edited and not proposed (git chg propose -m WHY):", found.unproposed),
        ("Committed and not approved:", drift),
    )
    for title, paths in groups:
        if paths:
            say(Styled(title, "bold"))
            for path in paths[:_MOST]:
                say("  ", Styled(path, "yellow"))
            if len(paths) > _MOST:
                say(f"  ... and {len(paths) - _MOST:,} more")
    for change in found.turned_down:
        say(Styled("Rejected, and still in your files: ", "bold"), change.record.target)
        say(f"  See why with `git chg show {change.record.change_id}`; then improve the edit, or undo it.")
    if not (
        found.unproposed or drift or found.waiting or found.turned_down or found.problems or found.warnings
    ):
        say("Every governed file is as approved, and no change is waiting.")


def _print_waiting(ledger: Ledger, found: Overview) -> None:
    if found.waiting:
        say(Styled("Open changes:", "bold"))
    for change in found.waiting[-_MOST:]:
        say(
            f"  {change.record.change_id}  ",
            status_word(change.status),
            "  risk ",
            risk(change.record.risk_level),
            "  ",
            change.record.target,
        )
        say("      ", Styled(standing(ledger, change), "dim"))
    if len(found.waiting) > _MOST:
        say(f"  ... and {len(found.waiting) - _MOST:,} older ones: git chg list --status proposed")
