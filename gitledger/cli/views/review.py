"""The changes that wait for a reviewer, and the reviews that they have just signed."""

from gitledger.actions.review import Inbox, Reviewed
from gitledger.cli.terminal.output import Styled, risk, say, status_word, table, tell
from gitledger.cli.views.remarks import print_notes, print_warnings
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json
from gitledger.ledger.schema import APPROVED


def print_inbox_notes(inbox: Inbox) -> None:
    print_notes(inbox.notes)


def _print_inbox(inbox: Inbox) -> None:
    if not inbox.waiting:
        say("Nothing waits for you.", " `git fetch` brings what is new." if inbox.has_remotes else "")
        return
    table((one.change.record.change_id, risk(one.level), one.change.record.target) for one in inbox.waiting)
    tell("note: there is no terminal to ask on; decide with `git chg approve ID -m WHY --push`")


def _inbox_json(inbox: Inbox) -> list[Json]:
    return [one.change.summary() | {"risk_level": one.level} for one in inbox.waiting]


def _print_reviewed(reviewed: Reviewed) -> None:
    entry, pushed = reviewed.entry, f", pushed to {reviewed.home.label}" if reviewed.home else ""
    if entry["decision"] == APPROVED:
        say()  # The change itself is above.
    say("Recorded ", status_word(entry["decision"]), f" as {entry['decision_id']}{pushed}.")
    say(Styled(entry["change_id"], "bold"), ": ", reviewed.standing)
    if reviewed.pull:
        say(f"Pull request {reviewed.pull} shows this after its next check. A review there starts one.")


INBOX = View(_print_inbox, _inbox_json, notes=print_inbox_notes)
REVIEWED = View(
    _print_reviewed,
    lambda reviewed: reviewed.entry,
    warnings=lambda one: print_warnings(filter(None, [one.warning])),
)
