"""Recording what a reviewer confirmed: one push to each remote, and one commit for what is only here."""

import shlex

from gitledger.actions.writing import writing
from gitledger.changes import approvals as deciding
from gitledger.changes.approvals import Decision
from gitledger.changes.inbox import Waiting
from gitledger.changes.query import describe
from gitledger.changes.standing import standing
from gitledger.cli.terminal.output import Styled, say, tell
from gitledger.cli.views.change import scan_again, status_word
from gitledger.cli.views.review_walk import Homes
from gitledger.errors import ChgError
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Branch
from gitledger.kinds import registry
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES, REJECTED

_COMMANDS = {APPROVED: "approve", REJECTED: "reject", NEEDS_CHANGES: "request-changes"}


def home_of(item: Waiting) -> Branch | None:
    record = item.change.record
    is_published = any(branch.remote for branch in item.ledger.branches_holding(record.hash))
    return deciding.home_branch(item.ledger, record) if is_published else None


def sign(ledger: Ledger, decisions: list[Decision], homes: Homes) -> bool:
    """Whether all were recorded. One that fails holds back no other."""
    by_remote: dict[str, list[Decision]] = {}
    for decision in decisions:
        home = homes[decision.change.hash]
        by_remote.setdefault(home.remote if home else "", []).append(decision)
    failures: dict[str, ChgError] = {}
    for batch in by_remote.values():
        error = _record(ledger, batch, homes)
        if error and len(batch) > 1 and error.code != "signing-failed":
            errors = [_record(ledger, [decision], homes) for decision in batch]
        else:
            errors = [error] * len(batch)
        failures |= {one.change.hash: error for one, error in zip(batch, errors, strict=True) if error}
    after = Ledger.open()
    for decision in decisions:
        home = homes[decision.change.hash]
        if error := failures.get(decision.change.hash):
            _print_failure(decision, home, error)
        else:
            _print_success(after, decision, home)
    return not failures


def _record(ledger: Ledger, decisions: list[Decision], homes: Homes) -> ChgError | None:
    by_branch: dict[Branch, list[Decision]] = {}
    for decision in decisions:
        if home := homes[decision.change.hash]:
            by_branch.setdefault(home, []).append(decision)
    try:
        if by_branch:
            deciding.decide_and_push(ledger, by_branch, registry.after_copy)
        else:
            with writing() as write:
                deciding.decide_here(write, decisions)
    except ChgError as error:
        return error
    return None


def _print_success(ledger: Ledger, decision: Decision, home: Branch | None) -> None:
    change, where = decision.change, f"pushed to {home.label}" if home else "committed on this branch"
    say(Styled(change.change_id, "bold"), ": ", status_word(decision.decision), f", {where}")
    if decision.decision == APPROVED:
        now = describe(ledger, change, scan_again(ledger, change).risk_level)
        say("    ", Styled(standing(ledger, now), "dim"))


def _print_failure(decision: Decision, home: Branch | None, error: ChgError) -> None:
    """With the whole command, so that the reason that was typed is not lost."""
    name = decision.change.change_id
    tell(
        Styled("error: ", "red"), f"{name} is not decided: {error.message}", Styled(f" [{error.code}]", "dim")
    )
    again = [
        "git",
        "chg",
        _COMMANDS[decision.decision],
        name,
        "-m",
        decision.why,
        *(["--push"] if home else []),
    ]
    tell("  next: ", error.fix)
    tell("  your decision: ", shlex.join(again))
