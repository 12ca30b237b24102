"""Lists of changes and of entries."""

from gitledger.actions.history import LANDED, Listing, Log
from gitledger.changes.standing import on_a_forge
from gitledger.cli.terminal.output import Styled, paragraph, risk, say, status_word, table
from gitledger.cli.views.earlier import print_commit, some_paths
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json


def _print_listing(listing: Listing) -> None:
    table(
        (
            record.change_id,
            Styled(LANDED, "bold") if landing else status_word(status),
            risk(record.risk_level),
            record.time[:10],
            record.target + (" (carried over)" if record.carries else ""),
        )
        for record, status, _, landing, _ in listing.changes
    )
    if not listing.changes:
        say("No change matches." if listing.is_filtered else "No change has been proposed yet.")


def _print_log(log: Log) -> None:
    if not log.rows:
        say("No entry matches.")
    for row in log.rows:
        _print_entry(row, with_key=log.by is not None)
        for commit in row["earlier"]:
            print_commit(commit)


def _print_entry(row: Json, with_key: bool) -> None:
    what = status_word(row["decision"]) if row["decision"] else Styled(row["entry_type"], "bold")
    target = some_paths(row["found_in"]) or row["target"]
    about = f"{row['change_id']}  {target}" if row["change_id"] else row["entry_hash"][:12]
    landed = f"  (landed in {row['landed'][:10]})" if row["landed"] else ""
    reverts = f"  (reverts {row['reverts']})" if row["reverts"] else ""
    carries = f"  (carries {row['carries']})" if row["carries"] else ""
    say(what, "  ", about, Styled(carries + reverts + landed, "dim"))
    agent = f" (agent {row['agent']})" if row["agent"] else ""
    standing = "" if row["registered"] else " (key not registered now)" if row["key"] else " (unsigned)"
    if seen := row["witnessed"]:
        standing = f" {on_a_forge(seen['pull'], row['registered'])}"
    key = f", {row['key']}" if with_key and row["key"] else ""
    say("  ", Styled(f"{row['author']}{agent}{standing}, {row['time']}{key}", "dim"))
    if row["rationale"]:
        paragraph(row["rationale"])


def _listing_json(listing: Listing) -> list[Json]:
    return [one.summary() | {"landed": one.landing and one.landing.commit} for one in listing.changes]


LISTING = View(_print_listing, _listing_json, warnings=lambda listing: print_notes(listing.notes))
LOG = View(_print_log, lambda log: log.rows, warnings=lambda log: print_notes(log.notes))
