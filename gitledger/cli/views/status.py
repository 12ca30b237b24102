"""What `status` reports."""

from gitledger.actions.status import Status
from gitledger.changes.query import Change
from gitledger.cli.terminal.output import Styled, folded, print_some, risk, say, status_word, table
from gitledger.cli.views.findings import NOTE, PROBLEM, WARNING, print_findings
from gitledger.cli.views.view import View
from gitledger.kinds.kind import Pending
from gitledger.ledger.canonical import Json
from gitledger.text import plural

_MOST_PENDING = 20


def _print(status: Status) -> None:
    where = f"On {status.branch}" if status.branch else f"At {status.commit[:10]}"
    protection = "protected" if status.is_protected else "not protected"
    say(f"{where} ({protection}), {status.mode} mode, {plural(status.entries, 'entry', 'entries')}.")
    _print_files(status)
    _print_waiting(status)
    for pending in status.pending:
        _print_pending(pending)
    print_findings(say, status.problems, PROBLEM)
    print_findings(say, status.warnings, WARNING)
    local = [finding for _, finding in status.local]
    print_findings(say, local, WARNING, "... and {:,} more; `git chg status --json` lists them all")
    print_findings(say, status.notes, NOTE)
    if not (status.hooks_installed or status.is_retired):
        server = " --server" if status.is_bare else ""
        say(f"This clone has no git chg hooks yet. Next: git chg hooks install{server}")


def _print_files(status: Status) -> None:
    drift = sorted(set(status.drift).difference(status.unproposed))
    groups = (
        ("Edited and not proposed (git chg propose -m WHY):", status.unproposed),
        ("Committed and not approved:", drift),
    )
    for title, paths in groups:
        if paths:
            say(Styled(title, "bold"))
            print_some(paths, lambda path: say("  ", Styled(path, "yellow")))
    for change in status.turned_down:
        say(Styled("Rejected, and still in your files: ", "bold"), change.record.target)
        _print_objections(status, change)
        say(f"  See it all with `git chg show {change.record.change_id}`; then improve the edit, or undo it.")
    is_overridden = any(file.stops_run for file, _ in status.local)
    if not (status.is_retired or is_overridden) and not any(
        (status.unproposed, drift, status.waiting, status.turned_down, status.problems, status.warnings)
    ):
        say("Every governed file is as approved, and no change is waiting.")


def _print_waiting(status: Status) -> None:
    if status.waiting:
        say(Styled("Open changes:", "bold"))
    for change, standing in status.explained:
        record, word = change.record, status_word(change.status)
        say(f"  {record.change_id}  ", word, "  risk ", risk(record.risk_level), "  ", record.target)
        say("      ", Styled(standing, "dim"))
        _print_objections(status, change)
    if older := len(status.waiting) - len(status.explained):
        say(f"  ... and {older:,} older ones: git chg list --status proposed")


def _print_objections(status: Status, change: Change) -> None:
    for objection in status.objections[change.record.hash]:
        folded(["      "], [objection])


def _print_pending(pending: Pending) -> None:
    if pending.items:
        say(Styled(pending.title, "bold"))
        table(("", Styled(name, "yellow"), text) for name, text in pending.items[-_MOST_PENDING:])
    if len(pending.items) > _MOST_PENDING:
        say(f"  ... and {len(pending.items) - _MOST_PENDING:,} older ones")


def _json(status: Status) -> Json:
    return {
        "ledger_id": status.ledger_id,
        "branch": status.branch,
        "protected": status.is_protected,
        "mode": status.mode,
        "count": status.entries,
        "hooks_installed": status.hooks_installed,
        "unproposed": status.unproposed,
        "drift": status.drift,
        "open": [change.summary() for change in status.waiting],
        "rejected": [change.summary() for change in status.turned_down],
        "problems": [problem.to_json() for problem in status.problems],
        "warnings": [warning.to_json() for warning in status.warnings],
        "local_files": [file.to_json() for file, _ in status.local],
        "format": status.format,
        "notes": [note.to_json() for note in status.notes],
        **{pending.key: [name for name, _ in pending.items] for pending in status.pending},
    }


STATUS = View(_print, _json)
