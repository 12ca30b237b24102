"""Decisions and withdrawals: on this branch, or pushed straight to the branch that has the proposal."""

from functools import partial
from typing import NamedTuple

from gitledger.changes.contents import edits_of
from gitledger.changes.draft import need_reason
from gitledger.changes.propose import is_mine, own_form
from gitledger.changes.query import OPEN_STATUSES, decisions_on, describe, other_objections
from gitledger.errors import BadInput, Refused
from gitledger.gate.carrying import repeated_by
from gitledger.gate.landing import is_in_place
from gitledger.gate.quorums import changes_rules, proposer_of
from gitledger.gate.status import REPLACED, WITHDRAWN
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.remote import fetch_branches, labels, push_commits
from gitledger.git.repo import Branch
from gitledger.git.writer import BeforeCommit, Write
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.entry import new_id, now
from gitledger.ledger.record import Record
from gitledger.ledger.signers import person

_VERBS = {schema.APPROVED: "Approve", schema.REJECTED: "Reject", schema.NEEDS_CHANGES: "Request changes to"}
_PUSH_ATTEMPTS = 5


class Decision(NamedTuple):
    change: Record
    decision: str
    why: str
    supersedes: str | None = None  # A decision's id, or a unique start of it.


def check_decidable(ledger: Ledger, change: Record, decision: str) -> None:
    if change.kind != schema.PROPOSAL or change.ledger_id != ledger.trust.ledger_id:
        message = f"{change.change_id} comes from another ledger, and is only kept here"
        raise Refused("imported-change", message, "propose the edit afresh: git chg propose")
    if decision != schema.APPROVED:
        return
    if (status := describe(ledger, change).status) in (WITHDRAWN, REPLACED):
        raise Refused("change-ended", f"{change.change_id} was {status} by its proposer", "git chg status")
    state = ledger.state
    is_next = all(file.base == state.approved_at(path).set_by for path, file in change.files.items())
    if is_next and changes_rules(change, ledger.trust):
        # Raises where the new rules could not work.
        ledger.trust.with_files(
            {edit.path: edit.after for edit in edits_of(ledger.view, ledger.everywhere, change)}
        )


def bring_change(write: Write, change: Record) -> list[Record]:
    """Copies here a change, and what its proposer and the registered signers have said of it."""
    record_store, trust = write.ledger.everywhere, write.ledger.trust
    forms = [change, *repeated_by(change, record_store)]
    about = [one for form in forms for one in record_store.responses_to(form.hash)]
    about += [one for form in forms for one in record_store.proposals_replacing(form.hash)]
    weighty = [
        one.hash
        for one in about
        if any(trust.same_author(one, form) for form in forms)
        or (one.kind == schema.DECISION and trust.signer(one))
        or trust.is_witnessed(one)
    ]
    return write.bring([change.hash, *weighty, *change.admits])


def decide_here(write: Write, decisions: list[Decision]) -> list[Json]:
    """One commit on this branch, with whatever the decisions link to copied from other branches."""
    for decision in decisions:
        bring_change(write, decision.change)
    entries = [add_review(write, decision) for decision in decisions]
    write.commit(*_message(decisions))
    return entries


def decide_and_push(
    ledger: Ledger, decisions: dict[Branch, list[Decision]], before_commit: BeforeCommit
) -> list[Json]:
    """One commit on each of these branches of one remote, in one push that takes all of them or none.

    The work tree, the index and HEAD are not touched.
    """
    for _ in range(_PUSH_ATTEMPTS):
        fetch_branches(ledger.repo, decisions)
        history, entries, commits = History(ledger.repo), [], {}
        for branch, its_decisions in decisions.items():
            write = Write(Ledger(history, branch.ref), before_commit)
            entries += [add_review(write, decision) for decision in its_decisions]
            commits[branch] = write.commit_aside(*_message(its_decisions))
        try:
            if push_commits(ledger.repo, commits):
                return entries
        except Refused:
            # Only the witness may push to a forge's protected branch, and it collects these from any other.
            aside = {_beside(branch, decisions[branch], commit): commit for branch, commit in commits.items()}
            if aside == commits or not push_commits(ledger.repo, aside):
                raise
            return entries
    raise Refused("push-failed", f"{labels(decisions)} keeps moving, so nothing was recorded", "run it again")


def _beside(branch: Branch, decisions: list[Decision], commit: str) -> Branch:
    if not all(one.change.pull for one in decisions):
        return branch
    name = f"chg/pull-{decisions[0].change.pull_number}-{commit[:8]}"
    return branch._replace(name=name, ref=branch.ref.removesuffix(branch.name) + name)


def home_branch(ledger: Ledger, change: Record) -> Branch:
    """The fetched branch on which the change waits."""
    holding = [branch for branch in ledger.branches_holding(change.hash) if branch.remote]
    if not holding:
        message = f"{change.change_id} is on no remote branch"
        raise Refused("not-published", message, "push its branch first, or leave out --push")

    def preference(branch: Branch) -> tuple[bool, bool, int, str]:
        tree = ledger.history.store.tree(branch.commit)
        in_place = is_in_place(change, partial(ledger.source.version_in, tree))
        # Of stacked branches, the lowest: the others build on it.
        below = sum(ledger.repo.merge_base(branch.commit, other.commit) == other.commit for other in holding)
        return not (in_place and change.files), branch not in ledger.protected_branches, below, branch.ref

    return min(holding, key=preference) if len(holding) > 1 else holding[0]


def withdraw(write: Write, change: Record, why: str, agent: str | None = None) -> Json:
    ledger, change = write.ledger, own_form(write.ledger, change)
    check_decidable(ledger, change, WITHDRAWN)
    if not is_mine(ledger, change):
        message = f"only {change.author}, with the key that proposed it, can withdraw {change.change_id}"
        raise Refused("not-proposer", message, f"git chg reject {change.change_id} -m WHY")
    current = describe(ledger, change)
    if current.landing:
        raise Refused(
            "already-landed", f"{change.change_id} has landed", f"git chg revert {change.change_id}"
        )
    if current.status not in OPEN_STATUSES:
        raise Refused("change-ended", f"{change.change_id} is {current.status} already", "git chg status")
    entry = add_withdrawal(write, change, why, agent)
    write.commit(f"Withdraw {change.change_id}: {change.target}", why)
    return entry


def add_withdrawal(write: Write, change: Record, why: str, agent: str | None) -> Json:
    write.bring([change.hash])
    fields = {"change_id": change.change_id, "proposal_hash": change.hash, "rationale": need_reason(why)}
    return write.add_authored(schema.WITHDRAWAL, "withdrawal", fields, agent)


def add_review(write: Write, decision: Decision) -> Json:
    ledger, change, me = write.ledger, decision.change, person(write.identity.email)
    check_decidable(ledger, change, decision.decision)
    earlier = decisions_on(ledger, change)
    if decision.decision == schema.APPROVED and ledger.trust.format >= 2:
        earlier += other_objections(ledger, change)  # The reviewer was shown these, and answers them.
    superseded = _superseded(ledger, decision, earlier, me)
    # Order comes from links, so the new decision has to come after those that it replaces.
    mine = [
        one.hash for one in earlier if ledger.trust.speaker(one) == me or one.key == write.identity.public_key
    ]
    write.bring([change.hash, *mine, *([superseded.hash] if superseded else [])])
    return write.add(
        {
            "schema": schema.CHANGE_SCHEMA,
            "protocol": schema.PROTOCOL,
            "entry_type": schema.DECISION,
            "change_id": change.change_id,
            "proposal_hash": change.hash,
            "decision_id": new_id("dec"),
            "decider": write.identity.email,
            "decided_at": now(),
            "decision": decision.decision,
            "rationale": need_reason(decision.why),
            "supersedes": superseded.decision_id if superseded else None,
            **({"saw_admitted": True} if change.admits else {}),
        }
    )


def _superseded(ledger: Ledger, decision: Decision, earlier: list[Record], me: str) -> Record | None:
    if decision.supersedes is None:
        return None
    start = "dec_" + decision.supersedes.upper().removeprefix("DEC_")
    matches = [one for one in earlier if one.decision_id.startswith(start)]
    show = f"git chg show {decision.change.change_id}"
    if len({one.decision_id for one in matches}) != 1:
        message = f"'{decision.supersedes}' is not the id of exactly one review that bears on this change"
        raise BadInput("unknown-decision", message, show)
    if person(matches[0].author) != me and proposer_of(decision.change, ledger.trust) == me:
        message = "a proposer cannot overrule someone else's review of their own change"
        raise Refused(
            "proposer-cannot-supersede", message, "ask another reviewer, or propose a better change"
        )
    return matches[0]


def _message(decisions: list[Decision]) -> tuple[str, str]:
    subjects = [f"{_VERBS[one.decision]} {one.change.change_id}: {one.change.target}" for one in decisions]
    if len(decisions) == 1:
        return subjects[0], decisions[0].why
    return f"Decide {len(decisions)} changes", "\n".join(subjects)
