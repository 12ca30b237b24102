"""`approve`, `reject`, `request-changes` and `withdraw`."""

from typing import Annotated

import typer

from gitledger.actions.writing import writing
from gitledger.changes import approvals as deciding
from gitledger.changes.query import describe, find_change
from gitledger.changes.standing import standing
from gitledger.cli.options import Agent, AsJson, ChangeId, Why
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.cli.terminal.prompts import ask_for_reason
from gitledger.cli.views.change import print_change, scan_again, status_word
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Branch
from gitledger.kinds import registry
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record

app = typer.Typer()

Supersedes = Annotated[
    str | None, typer.Option("--supersedes", metavar="DEC", help="Another reviewer's decision to overrule.")
]
AndPush = Annotated[
    bool, typer.Option("--push", help="Put the decision on the proposal's branch and push, with no checkout.")
]


@app.command("approve")
def approve(
    change_id: ChangeId,
    why: Why = None,
    supersedes: Supersedes = None,
    push: AndPush = False,
    as_json: AsJson = False,
) -> None:
    """Show a change, and sign your approval of exactly those bytes."""
    _decide(schema.APPROVED, change_id, why, supersedes, push, as_json)


@app.command("reject")
def reject(
    change_id: ChangeId,
    why: Why = None,
    supersedes: Supersedes = None,
    push: AndPush = False,
    as_json: AsJson = False,
) -> None:
    """Sign a rejection. It wins over any approvals."""
    _decide(schema.REJECTED, change_id, why, supersedes, push, as_json)


@app.command("request-changes")
def request_changes(
    change_id: ChangeId,
    why: Why = None,
    supersedes: Supersedes = None,
    push: AndPush = False,
    as_json: AsJson = False,
) -> None:
    """Sign a request for changes. The change cannot land while it stands."""
    _decide(schema.NEEDS_CHANGES, change_id, why, supersedes, push, as_json)


@app.command("withdraw")
def withdraw(change_id: ChangeId, why: Why = None, agent: Agent = None, as_json: AsJson = False) -> None:
    """End a change of your own that has not landed."""
    with writing() as write:
        change = find_change(write.ledger, change_id)
        entry = deciding.withdraw(write, change, "Withdrawn by its proposer." if why is None else why, agent)
    if as_json:
        emit_json(entry)
    else:
        say("Withdrew ", Styled(change.change_id, "bold"), ". Your files are as you left them.")


def _decide(
    verdict: str, change_id: str, why: str | None, supersedes: str | None, push: bool, as_json: bool
) -> None:
    ledger = Ledger.open()
    change = find_change(ledger, change_id)
    deciding.check_decidable(ledger, change, verdict)
    branch = deciding.home_branch(ledger, change) if push else None
    found = None
    if verdict == schema.APPROVED:
        found = (scan_again if as_json else print_change)(ledger, change).risk_level
    if why is None:
        why = ask_for_reason(f"Why is {change.change_id} {verdict}?", [change.target])
    decisions = [deciding.Decision(change, verdict, why, supersedes)]
    if branch:
        (entry,) = deciding.decide_and_push(ledger, {branch: decisions}, registry.after_copy)
    else:
        with writing() as write:
            (entry,) = deciding.decide_here(write, decisions)
    if as_json:
        emit_json(entry)
    elif found:
        say()
    print_outcome(Ledger(ledger.history), change, entry, branch, found, quiet=as_json)


def print_outcome(
    ledger: Ledger, change: Record, entry: Json, branch: Branch | None, found: str | None, quiet: bool
) -> None:
    now = describe(ledger, change, found)
    if not quiet:
        pushed = f", pushed to {branch.label}" if branch else ""
        say("Recorded ", status_word(entry["decision"]), f" as {entry['decision_id']}{pushed}.")
        say(Styled(change.change_id, "bold"), ": ", standing(ledger, now))
    me = entry["decider"].lower()
    verdicts = [
        judge(change, ledger.everywhere, view.trust, found) for view in (ledger.view, *ledger.protected_views)
    ]
    if not any(one.standing.get(me) and one.standing[me].hash == entry["entry_hash"] for one in verdicts):
        fix = "check git's user.email, or send `git chg signer me` to a reviewer to add"
        tell(
            Styled("warning: ", "yellow"),
            f"this decision does not count: no reviewer here is {me} with your key; {fix}",
        )
    elif entry["decision"] == schema.APPROVED and not any(me in one.approvers for one in verdicts):
        tell(
            Styled("warning: ", "yellow"),
            "your approval of your own change does not count while others can review it",
        )
