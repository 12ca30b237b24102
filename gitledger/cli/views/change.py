"""One change in the terminal, as `show`, `approve` and `review` present it."""

from gitledger.changes.contents import content_after, edits_of
from gitledger.changes.draft import reassess
from gitledger.changes.query import Change, decisions_on, describe, is_stale, objections_to_the_same
from gitledger.cli.terminal.output import Part, Styled, paragraph, risk, say
from gitledger.cli.views.diff import print_diff, print_flag
from gitledger.cli.views.skill import print_proposed_skills
from gitledger.gate.status import PROPOSED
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
    for flag in scan.risk_flags:
        if all(flag.path != edit.path for edit in edits):
            print_flag(flag, with_evidence=True)
    _print_since_replaced(ledger, record, approved_earlier)
    _print_kind_sections(ledger, record)
    if ledger.view.of_kind(MEMORY_SCHEMA):
        from gitledger.cli.views.related import print_related_decisions

        print_related_decisions(ledger, entry["rationale"], edits)
    _print_decisions(ledger, change)
    return scan


def signed_by(ledger: Ledger, record: Record) -> str:
    agent = f" (agent {record.agent})" if record.agent is not None else ""
    if record.kind in schema.IMPORTED:
        return f"{record.author} (imported, unsigned)"
    landing = ledger.landing(record.proposal_hash) if record.kind == schema.DECISION else None
    if ledger.trust.signer(record):
        return record.author + agent
    if landing and record.decision == schema.APPROVED and record.author.lower() in landing.approvers:
        return f"{record.author}{agent} (an approver when it landed; this key is not registered now)"
    return f"{record.author}{agent} (unverified: the key is not registered to this name)"


def standing(ledger: Ledger, change: Change) -> str:
    """Where the change is on its way, in one line."""
    record, verdict, landing = change.record, change.verdict, change.landing
    if verdict is None:
        return "imported from another ledger; it authorises nothing here"
    if landing:
        by = approvers_text(landing.approvers, landing.self_approved, landing.delegated_by)
        late = "; a later objection undoes nothing" if verdict.objections else ""
        return f"landed in {landing.commit[:10]}, {by}{late}"
    if change.status not in (PROPOSED, schema.APPROVED):
        return f"{change.status} by {', '.join(one.author for one in verdict.objections) or record.author}"
    if ledger.view.get(record.hash) and is_stale(ledger, record):
        return "overtaken by another change; its proposer runs `git chg propose --refresh`, or `withdraw`"
    if change.status == PROPOSED:
        return f"needs {'; '.join(verdict.lacking)}"
    by = approvers_text(
        verdict.approvers, verdict.self_approved, ledger.state.delegations.get(record.risk_level, ())
    )
    if not record.files:
        return by
    if ledger.lands_on_merge(record.hash):
        return f"{by}; lands when this branch is merged"
    holding = ledger.branches_holding(record.hash)
    if not any(branch in ledger.protected_branches for branch in holding):
        return f"{by}; merge its branch, or run `git chg apply {record.change_id}`"
    behind = any(not ledger.view.get(decision.hash) for decision in verdict.standing.values())
    first = "`git pull --rebase --autostash`, then" if behind else "next,"
    return f"{by}; {first} `git chg apply {record.change_id}`"


def approvers_text(approvers: tuple[str, ...], self_approved: bool, delegated_by: tuple[str, ...]) -> str:
    if not approvers:
        return f"under a delegation approved by {', '.join(delegated_by)}"
    return f"approved by {', '.join(approvers)}" + (" (self-approved)" if self_approved else "")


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
