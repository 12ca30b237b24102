"""One change in the terminal, as `show`, `approve` and `review` present it."""

from gitledger.changes.contents import content_after, edits_of
from gitledger.changes.draft import reassess
from gitledger.changes.query import Change, decisions_on, describe, objections_to_the_same
from gitledger.changes.standing import signed_by, standing
from gitledger.cli.terminal.output import Part, Styled, paragraph, risk, say
from gitledger.cli.views.diff import print_diff
from gitledger.cli.views.flags import print_flags
from gitledger.cli.views.skill import print_proposed_skills
from gitledger.git.ledger import Ledger
from gitledger.kinds import registry
from gitledger.kinds.memory import SCHEMA as MEMORY_SCHEMA
from gitledger.ledger import schema
from gitledger.ledger.record import Record
from gitledger.scan.model import Edit, ScanResult

_STATUS_STYLES = {"approved": "green", "rejected": "red", "needs_changes": "yellow", "proposed": "cyan"}


def status_word(status: str) -> Styled:
    return Styled(status, _STATUS_STYLES.get(status, "dim"))


def scan_again(ledger: Ledger, record: Record) -> ScanResult:
    return reassess(ledger.view, ledger.everywhere, record, registry.annotate)


def print_change(ledger: Ledger, record: Record, approved_earlier: Record | None = None) -> ScanResult:
    """Returns today's scan, which is the one shown: a proposer's own flags prove nothing."""
    entry, scan = ledger.everywhere.entry(record), scan_again(ledger, record)
    change = describe(ledger, record, scan.risk_level)
    say(Styled(record.change_id, "bold"), "  ", status_word(change.status), "  ", entry["target"])
    recorded = "" if scan.risk_level == entry["risk_level"] else f" today; recorded as {entry['risk_level']}"
    _field("Risk", risk(scan.risk_level), recorded)
    _field("Type", entry["change_type"])
    _field("Proposer", signed_by(ledger, record), f", {record.time}")
    _field("State", standing(ledger, change))
    for objection in objections_to_the_same(ledger, record):
        earlier = f" by {objection.author} on {objection.change_id}, which had some of the same content"
        _field("Earlier", status_word(objection.decision), earlier)
    say()
    paragraph(entry["rationale"])
    for excuse in record.excuses or ():
        _field("Excuses", Styled(excuse.code, "red"), " ", excuse.path or excuse.object)
    edits = edits_of(ledger.view, ledger.everywhere, record) if record.files or not record.is_recovery else []
    for edit in edits:
        print_diff(edit, scan.risk_flags, record.files.get(edit.path))
    print_flags([flag for flag in scan.risk_flags if all(flag.path != edit.path for edit in edits)], "below")
    _print_since_replaced(ledger, record, approved_earlier)
    _print_kind_sections(ledger, record)
    if ledger.view.of_kind(MEMORY_SCHEMA):
        from gitledger.cli.views.related import print_related_decisions

        print_related_decisions(ledger, entry["rationale"], edits)
    _print_decisions(ledger, change)
    return scan


def _field(name: str, *parts: Part) -> None:
    say(Styled(f"{name + ':':<10}", "dim"), *parts)


def _print_since_replaced(ledger: Ledger, record: Record, approved_earlier: Record | None) -> None:
    record_store = ledger.everywhere
    earlier = approved_earlier or record_store.get(record.replaces)
    if earlier is None or earlier.kind != schema.PROPOSAL or not ledger.trust.same_author(earlier, record):
        return
    say()
    yours = ", which you approved" if approved_earlier else ""
    say(Styled(f"This replaces {earlier.change_id}{yours}. What differs from that proposal:", "bold"))
    for path in sorted(earlier.files.keys() & record.files.keys()):
        if earlier.files[path].after != record.files[path].after:
            print_diff(
                Edit(
                    path, *(content_after(ledger.view, record_store, one, path) for one in (earlier, record))
                )
            )
    for path in sorted(earlier.files.keys() ^ record.files.keys()):
        say(f"  {path} is only in ", "this one" if path in record.files else "that one")


def _print_kind_sections(ledger: Ledger, record: Record) -> None:
    """What the other kinds of record have to say of a change."""
    if record.files:
        print_proposed_skills(ledger, record)
    from gitledger.cli.views.plan_ledger import print_plan_sections

    print_plan_sections(ledger, record)


def _print_decisions(ledger: Ledger, change: Change) -> None:
    counting = {record.hash for record in change.verdict.standing.values()} if change.verdict else None
    for decision in decisions_on(ledger, change.record):
        void = counting is not None and decision.hash not in counting and not change.landing
        say()
        say(
            status_word(decision.decision),
            f" by {signed_by(ledger, decision)}, {decision.time} ",
            Styled(decision.decision_id + (" (does not count)" if void else ""), "dim"),
        )
        paragraph(ledger.everywhere.entry(decision)["rationale"])
