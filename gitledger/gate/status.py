"""The status of one change, from the records about it and the rules in force."""

from collections.abc import Iterator
from typing import NamedTuple

from gitledger.gate.branch import BranchRecords
from gitledger.gate.carrying import carried_by, edited, forms_of, original_of
from gitledger.gate.objections import (
    as_it_lands,
    holding_back,
    open_on_paths,
    reviewed_forms,
)
from gitledger.gate.plan_scope import outside
from gitledger.gate.quorums import Say, approvals_needed, quorums_of, say_in
from gitledger.gate.records import Records
from gitledger.gate.reviews import signed_decisions, standing_decisions
from gitledger.gate.trust import Trust
from gitledger.ledger import schema
from gitledger.ledger.chain import ancestors_since
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES, REJECTED, RISK_LEVELS
from gitledger.text import plural

PROPOSED, WITHDRAWN, REPLACED = "proposed", "withdrawn", "replaced"
STATUSES = (PROPOSED, APPROVED, NEEDS_CHANGES, REJECTED, WITHDRAWN, REPLACED)


class Verdict(NamedTuple):
    status: str
    standing: dict[str, Record]  # Each reviewer's one decision that counts.
    approvers: tuple[str, ...]
    needed: int
    self_approved: bool
    lacking: tuple[str, ...]  # In words, what is still wanted before it is approved.
    wanted: frozenset[str]  # The people whose approval would bring it nearer.
    held_by: tuple[Record, ...]  # Objections to other changes, which it replaces or repeats.
    carried: tuple[Record, ...]  # Those whose approvals it has, with the original last.

    @property
    def delegated(self) -> bool:
        return self.status == APPROVED and not self.approvers

    @property
    def witnessed(self) -> tuple[str, ...]:
        """Those of the approvers who signed nothing themselves."""
        return tuple(name for name in self.approvers if self.standing[name].is_witnessed_review)

    @property
    def objections(self) -> list[Record]:
        return [record for record in self.standing.values() if record.is_objection]


def judge(
    change: Record,
    records: BranchRecords,
    trust: Trust,
    found_level: str | None = None,
    carrying: int | None = None,
) -> Verdict:
    """`found_level` is what a fresh scan found: the change must satisfy it as well as its recorded level.

    With `carrying`, only so many of the proposals that it carries give it their approvals.
    """
    carried = carried_by(change, records) if change.carries and trust.carries_approvals else []
    original = (carried or [change])[-1]
    levels = {found_level or change.risk_level, *(one.risk_level for one in (change, *carried))}
    say, needed = say_in(original, records, trust), approvals_needed(original, trust, levels)
    standing = standing_decisions(change, records, trust, say)
    if carried[:carrying]:
        standing = _with_carried(standing, _carried_approvals(carried[:carrying], records, trust, say))
    held_by: list[Record] = []
    if trust.format >= 2:
        blocks = say.can_be_blocked_by
        standing = {name: one for name, one in standing.items() if not one.is_objection or blocks(name, one)}
        held_by = [one for one in holding_back(change, records, trust) if blocks(trust.speaker(one), one)]
        if not needed and (change.has_review_flags or open_on_paths(change, records, trust)):
            needed = 1

    approvals = {name: record for name, record in standing.items() if record.decision == APPROVED}
    approvers, wanted = set[str](), set[str]()
    lacking = list(_unmet_conditions(original, records, trust, levels, say))
    for able, number, stand_ins, in_person in quorums_of(say, needed, trust, levels):
        in_favour = {name for name, one in approvals.items() if not (in_person and one.is_witnessed_review)}
        approvers |= in_favour & able
        if (short := number - len(in_favour & able)) <= 0:
            continue
        if stand_ins and stand_ins <= in_favour:
            approvers |= stand_ins
            continue
        wanted |= (able | stand_ins) - in_favour
        instead = f", or else from each of {_names(stand_ins - in_favour)}" if stand_ins else ""
        how = ", signed with a personal key" if in_person else ""
        lacking.append(f"{plural(short, 'more approval')} from {_names(able - in_favour)}{instead}{how}")
    for objection in held_by:
        wanted.add(objector := str(trust.speaker(objection)))
        lacking.append(
            f"{objector} to lift their objection to {objection.change_id} by approving this, "
            f"or another reviewer to approve it with --supersedes {objection.decision_id}"
        )

    decisions = {record.decision for record in standing.values()}
    ending = _ending(change, records, trust)
    if trust.format >= 2:  # Its author ends every form of an edit by ending one.
        first = original if carried else original_of(change, records)
        own_forms = forms_of(first, records, lambda one: trust.same_author(one, first))
        ending = ending or next(filter(None, (_ending(one, records, trust) for one in own_forms)), None)
    return Verdict(
        _status(decisions, ending, bool(lacking)),
        standing,
        tuple(sorted(approvers)),
        needed,
        say.proposer in approvers,
        tuple(dict.fromkeys(lacking)),
        frozenset(wanted),
        tuple(held_by),
        tuple(carried),
    )


def replacements(change: Record, records: Records, trust: Trust) -> list[Record]:
    return [later for later in records.proposals_replacing(change.hash) if trust.same_author(change, later)]


def _carried_approvals(
    carried: list[Record], records: BranchRecords, trust: Trust, say: Say
) -> dict[str, Record]:
    """Those that came after all of their author's objections to the edit, even one that was overruled."""
    original = carried[-1]
    objections: dict[str, set[str]] = {}
    for form in reviewed_forms(original, records, trust):
        for name, review in signed_decisions(form, records, trust):
            if review.is_objection:
                objections.setdefault(name, set()).add(review.hash)

    def is_last_word(name: str, review: Record) -> bool:
        return name not in objections or objections[name] <= ancestors_since(
            [review], original.hash, records.get
        )

    approvals: dict[str, Record] = {}
    for earlier in reversed(carried):
        standing = standing_decisions(earlier, records, trust, say).items()
        approvals = _with_carried({name: one for name, one in standing if is_last_word(name, one)}, approvals)
    return approvals


def _with_carried(own: dict[str, Record], carried: dict[str, Record]) -> dict[str, Record]:
    """The nearer review stands, but a witnessed approval never hides one that was signed."""
    signed = {name: one for name, one in carried.items() if not one.is_witnessed_review}
    witnessed = {name for name, one in own.items() if one.is_witnessed_review and not one.is_objection}
    return carried | own | {name: signed[name] for name in witnessed & signed.keys()}


def _status(decisions: set[str], ending: str | None, lacking: bool) -> str:
    if REJECTED in decisions:
        return REJECTED
    if ending:
        return ending
    if NEEDS_CHANGES in decisions:
        return NEEDS_CHANGES
    return PROPOSED if lacking else APPROVED


def _ending(change: Record, records: Records, trust: Trust) -> str | None:
    responses = records.responses_to(change.hash)
    if any(record.kind == schema.WITHDRAWAL and trust.same_author(change, record) for record in responses):
        return WITHDRAWN
    return REPLACED if replacements(change, records, trust) else None


def _unmet_conditions(
    change: Record, records: BranchRecords, trust: Trust, levels: set[str], say: Say
) -> Iterator[str]:
    if change.ledger_id != trust.ledger_id:
        yield "to be proposed in this ledger: it belongs to another"
    if trust.policy.registered_proposers_only and not (
        trust.speaker(change) or _is_new_key(change, trust, say)
    ):
        yield f"a proposer whose {'account' if say.is_witnessed else 'key'} is registered"
    if trust.format >= 2 and change.files and (change.admits or change.submits_plan):
        yield "its files to be proposed by themselves, since it also admits entries or submits a plan"
    if trust.format >= 2 and not all(map(records.get, change.admits)):
        yield "the entries that it admits (`git chg sync`)"
    threshold = trust.policy.plan_required_from
    if threshold is None or max(map(RISK_LEVELS.index, levels)) < RISK_LEVELS.index(threshold):
        return
    # Mending the ledger or its rules never waits for a plan.
    if change.is_recovery or all(map(trust.layout.holds_rules, change.files)):
        return
    plan = records.get(change.plan)
    if not (plan and plan.submits_plan and not plan.files and judge(plan, records, trust).status == APPROVED):
        yield "an approved plan (`git chg propose --plan ID`)"
    elif trust.format >= 2 and (strays := _outside_plan(change, plan, records, trust)):
        yield f"an approved plan that covers {strays[0]} (`git chg plan create`)"


def _is_new_key(change: Record, trust: Trust, say: Say) -> bool:
    """Format 2: somebody who has lost their key may use a new one to ask that it be registered."""
    only_their_keys = list(change.files) == [trust.layout.signers] and say.rekeyed == {say.proposer}
    return only_their_keys and bool(say.new_rules and say.new_rules.signer(change) == say.proposer)


def _outside_plan(change: Record, submission: Record, records: BranchRecords, trust: Trust) -> list[str]:
    draft = records.get(submission.submits_plan)
    plan = records.whole_entry(draft).get("plan") if draft else None
    listed = plan.get("scopePaths") if isinstance(plan, dict) else None
    scope = [one for one in listed if isinstance(one, str)] if isinstance(listed, list) else []
    changed = edited(as_it_lands(change, records, trust))
    return outside(scope, (path for path in changed if not trust.layout.holds_rules(path)))


def _names(people: frozenset[str]) -> str:
    return ", ".join(sorted(people))
