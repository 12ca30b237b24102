"""The status of one change, from the records about it and the rules in force."""

from collections.abc import Iterator
from typing import NamedTuple

from gitledger.gate.patterns import compile_patterns
from gitledger.gate.policy import Owners
from gitledger.gate.records import Records
from gitledger.gate.trust import Trust
from gitledger.ledger import schema
from gitledger.ledger.chain import ancestors_since
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES, REJECTED, RISK_LEVELS
from gitledger.ledger.signers import person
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

    @property
    def delegated(self) -> bool:
        return self.status == APPROVED and not self.approvers

    @property
    def objections(self) -> list[Record]:
        return [record for record in self.standing.values() if record.decision != APPROVED]


def judge(change: Record, records: Records, trust: Trust, found_level: str | None = None) -> Verdict:
    """`found_level` is what a fresh scan found: the change must satisfy it as well as its recorded level."""
    levels = {change.risk_level, found_level or change.risk_level}
    proposer = proposer_of(change, trust)
    owners = owners_of(change, trust)
    eligible = trust.reviewers.union(*(rule.reviewers for rule in owners))
    about = records.responses_to(change.hash)
    standing = _standing(change, about, records, trust, eligible)
    in_favour = {name for name, record in standing.items() if record.decision == APPROVED}

    needed = _needed(change, trust, levels)
    approvers: set[str] = set()
    lacking = list(_unmet_conditions(change, records, trust, levels))
    quorums = [
        (trust.reviewers, needed),
        *((rule.reviewers & trust.people, rule.approvals) for rule in owners),
    ]
    for group, number in quorums:
        others = group - {proposer}
        able = others if len(others) >= number else group
        approvers |= in_favour & able
        if (short := number - len(in_favour & able)) > 0:
            lacking.append(f"{plural(short, 'more approval')} from {', '.join(sorted(able - in_favour))}")

    decisions = {record.decision for record in standing.values()}
    status = _status(decisions, _ending(change, about, records, trust), bool(lacking))
    return Verdict(status, standing, tuple(sorted(approvers)), needed, proposer in approvers, tuple(lacking))


def proposer_of(change: Record, trust: Trust) -> str:
    """A registered key gives its owner away, whatever name the entry claims."""
    return trust.key_owners.get(change.key) or person(change.author)


def owners_of(change: Record, trust: Trust) -> list[Owners]:
    return [
        rule for rule in trust.policy.owners if any(map(compile_patterns(rule.paths).match, change.files))
    ]


def changes_rules(change: Record, trust: Trust) -> bool:
    return any(map(trust.layout.holds_rules, change.files))


def replacements(change: Record, records: Records, trust: Trust) -> list[Record]:
    return [later for later in records.proposals_replacing(change.hash) if trust.same_author(change, later)]


def _status(decisions: set[str], ending: str | None, lacking: bool) -> str:
    if REJECTED in decisions:
        return REJECTED
    if ending:
        return ending
    if NEEDS_CHANGES in decisions:
        return NEEDS_CHANGES
    return PROPOSED if lacking else APPROVED


def _ending(change: Record, about: list[Record], records: Records, trust: Trust) -> str | None:
    if any(record.kind == schema.WITHDRAWAL and trust.same_author(change, record) for record in about):
        return WITHDRAWN
    return REPLACED if replacements(change, records, trust) else None


def _needed(change: Record, trust: Trust, levels: set[str]) -> int:
    approvals = trust.policy.approvals
    if change.is_recovery or changes_rules(change, trust):
        # Otherwise the smallest quorum could vote the largest away.
        return max(1, *approvals.values())
    needed = max(approvals[level] for level in levels)
    plan_needs_a_person = change.submits_plan and (change.has_review_flags or not levels <= {"none", "low"})
    return max(1, needed) if plan_needs_a_person or not trust.signer(change) else needed


def _unmet_conditions(change: Record, records: Records, trust: Trust, levels: set[str]) -> Iterator[str]:
    if change.ledger_id != trust.ledger_id:
        yield "to be proposed in this ledger: it belongs to another"
    if trust.policy.registered_proposers_only and not trust.signer(change):
        yield "a proposer whose key is registered"
    threshold = trust.policy.plan_required_from
    if threshold is None or max(map(RISK_LEVELS.index, levels)) < RISK_LEVELS.index(threshold):
        return
    # Mending the ledger or its rules never waits for a plan.
    if change.is_recovery or all(map(trust.layout.holds_rules, change.files)):
        return
    plan = records.get(change.plan)
    is_plan = plan is not None and plan.submits_plan and not plan.files
    if not (plan and is_plan and judge(plan, records, trust).status == APPROVED):
        yield "an approved plan (`git chg propose --plan ID`)"


def _standing(
    change: Record, about: list[Record], records: Records, trust: Trust, eligible: frozenset[str]
) -> dict[str, Record]:
    decisions = [
        (name, record)
        for record in about
        if record.kind == schema.DECISION
        and record.change_id == change.change_id
        and record.agent is None
        and (name := trust.signer(record)) is not None
        and name in eligible
    ]
    replaced = _replaced(change, decisions, records, proposer_of(change, trust))
    live = [pair for pair in decisions if pair[1].hash not in replaced]
    # Among one person's concurrent decisions, the most restrictive is written last, and stands.
    return dict(sorted(live, key=lambda pair: (schema.DECISIONS.index(pair[1].decision), pair[1].hash)))


def _replaced(
    change: Record, decisions: list[tuple[str, Record]], records: Records, proposer: str
) -> set[str]:
    replaced: set[str] = set()
    for name, later in decisions:
        superseded = later.supersedes if name != proposer else ""
        targets = {
            earlier.hash
            for other, earlier in decisions
            if earlier is not later and (other == name or earlier.decision_id == superseded)
        }
        if targets:
            replaced |= targets & ancestors_since(later, change.hash, records.get)
    return replaced
