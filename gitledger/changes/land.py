"""`apply`: committing an approved change's files."""

from gitledger.changes.advice import CATCH_UP, how_to_get_approved
from gitledger.changes.approvals import bring_change, check_decidable
from gitledger.changes.assessment import reassess
from gitledger.changes.carry import carry_to_what_is_approved
from gitledger.changes.contents import Content, content_after
from gitledger.changes.pending import refuse_overwriting
from gitledger.changes.query import Change, describe, is_stale
from gitledger.changes.under_assessment import Annotate
from gitledger.errors import Refused
from gitledger.gate.carrying import forms_of
from gitledger.gate.status import PROPOSED, judge
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.ledger import schema
from gitledger.ledger.record import Record
from gitledger.ledger.versions import mode_of


def apply(write: Write, change: Record, annotate: Annotate) -> str | None:
    """Returns the commit, or None where the files are in place already. It also undoes drift from them."""
    ledger = write.ledger
    check_decidable(ledger, change, "applied")
    if not (change.files or change.is_recovery or change.admits):
        message = f"{change.change_id} is about something outside git, and has no files to commit"
        raise Refused("nothing-to-apply", message, f"git chg show {change.change_id}")
    here = forms_of(change, ledger.everywhere, lambda one: ledger.view.landing(one.hash))
    change = here[0] if (landed := bool(here)) else change
    if landed:
        _need_still_current(ledger, change)
    else:
        _need_not_upstream(ledger, change)
        _need_ready(ledger, change, annotate)
        bring_change(write, change)
        change = _on_what_is_approved(write, change, annotate)
    records = write.with_added()
    contents = {
        path: Content(mode_of(file.after), content_after(ledger.view, records, change, path) or b"")
        if file.after
        else None
        for path, file in change.files.items()
    }
    nodes = {path: content and ledger.source.node_for(*content) for path, content in contents.items()}
    to_write = {path: node for path, node in nodes.items() if node != ledger.view.tree.node(path)}
    refuse_overwriting(ledger, {path: contents[path] for path in to_write})
    write.nodes |= to_write
    if not landed and not write.preview().landing(change.hash):
        message = (
            f"{change.change_id} would not land here: it builds on a change that has not, or breaks the rules"
        )
        raise Refused("cannot-land", message, "git chg status")
    if not write.nodes:
        return None
    subject = f"Apply {change.change_id}: {change.target}"
    return write.commit(subject, records.entry(change)["rationale"])


def _need_still_current(ledger: Ledger, change: Record) -> None:
    if any(ledger.state.approved_at(path).set_by != change.hash for path in change.files):
        message = f"{change.change_id} has landed once, and a later change has taken its place"
        raise Refused("already-landed", message, "make the edit again, and run `git chg propose`")


def _need_not_upstream(ledger: Ledger, change: Record) -> None:
    upstream = ledger.history.at(ledger.upstream.commit) if ledger.is_protected and ledger.upstream else None
    if upstream and forms_of(change, ledger.everywhere, lambda one: upstream.landing(one.hash)):
        raise Refused("landed-upstream", f"{change.change_id} has landed upstream already", CATCH_UP)


def _need_ready(ledger: Ledger, change: Record, annotate: Annotate) -> None:
    found = reassess(ledger.view, ledger.everywhere, change, annotate, ledger.landing).risk_level
    current = describe(ledger, change, found)
    if current.verdict and current.verdict.status != schema.APPROVED:
        raise _not_approved(ledger, current, current.verdict.status, current.verdict.lacking)


def _on_what_is_approved(write: Write, change: Record, annotate: Annotate) -> Record:
    if not is_stale(write.ledger, change):
        return change
    carry = carry_to_what_is_approved(write, change, annotate)
    if carry and judge(carry, write.with_added(), write.ledger.trust).status == schema.APPROVED:
        return carry
    message = f"another change to the files of {change.change_id} has landed since it was proposed"
    raise Refused("stale-change", message, "its proposer runs `git chg propose --refresh`")


def _not_approved(ledger: Ledger, change: Change, status: str, lacking: tuple[str, ...]) -> Refused:
    name = change.record.change_id
    if status == PROPOSED:
        fetch = "`git fetch` if it has been approved; otherwise " if ledger.repo.remotes else ""
        fix = fetch + how_to_get_approved(change.record, ledger.trust, committed=False)
        return Refused("not-approved", f"{name} needs {'; '.join(lacking)}", fix)
    return Refused("not-approved", f"{name} cannot land: its status is {status}", f"git chg show {name}")
