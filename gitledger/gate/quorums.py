"""Who has a say in a change, and how many of them must approve it. The two formats stand side by side."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from gitledger.errors import ChgError
from gitledger.gate.branch import BranchRecords
from gitledger.gate.patterns import compile_patterns, only_adds
from gitledger.gate.policy import Owners
from gitledger.gate.scope import Scope
from gitledger.gate.trust import Trust
from gitledger.gate.witness import hands_to_the_witness, is_beyond_the_witness, level_needs_keys
from gitledger.ledger.record import Record
from gitledger.ledger.signers import person
from gitledger.ledger.versions import SUBMODULE, SYMLINK, mode_of

# Admitted entries reach every agent, so the owners of any of these have a say in them.
INSTRUCTION_PATHS = ("AGENTS.md", "memory/DECISIONS.md", "memory/OPEN-QUESTIONS.md")
STATE_REPLACED = "state-replaced"


class Quorum(NamedTuple):
    able: frozenset[str]  # Whose approval counts.
    number: int
    stand_ins: frozenset[str] = frozenset()  # All of these together meet it as well.
    in_person: bool = False  # Then no witnessed approval counts.


class Say(NamedTuple):
    """The people whom one change concerns."""

    proposer: str
    owners: list[Owners]
    deciders: frozenset[str]
    needs_keys: bool  # Every quorum must be met in person.
    keys_only: bool  # And only so: it is decided among those who hold keys, as if there were no forge.
    is_witnessed: bool
    is_proven: bool  # The proposer's key or account made it, and not only their name.
    new_rules: Trust | None = None  # These two are known in format 2, of a change of nothing but the rules.
    rekeyed: frozenset[str] = frozenset()  # Those who gain or lose a key, or lose an account.

    def hears(self, name: str | None, review: Record) -> bool:
        is_own = name == self.proposer and (self.is_proven or not review.is_objection)
        return not (review.is_witnessed_review and (self.keys_only or is_own))

    def can_be_blocked_by(self, name: str | None, objection: Record) -> bool:
        """Nobody has a veto on their own removal."""
        return self.hears(name, objection) and (self.new_rules is None or name in self.new_rules.people)


def proposer_of(change: Record, trust: Trust) -> str:
    """A registered key or account gives its owner away, whatever name the entry claims."""
    is_witnessed = trust.is_witnessed(change)
    owner = trust.account_owners.get(change.account) if is_witnessed else trust.key_owners.get(change.key)
    return owner or person(change.author)


def changes_rules(change: Record, trust: Trust) -> bool:
    return any(map(trust.layout.holds_rules, change.files))


def rules_left_by(change: Record, records: BranchRecords, trust: Trust) -> Trust | None:
    """None unless it changes the rules, to ones that can work."""
    if changes_rules(change, trust):
        with suppress(ChgError):  # Then it cannot land.
            return records.rules_after(change, trust)
    return None


def owners_of(paths: Iterable[str], trust: Trust) -> list[Owners]:
    paths = list(paths)
    return [rule for rule in trust.policy.owners if any(map(compile_patterns(rule.paths).match, paths))]


def sole_reviewer(trust: Trust) -> str | None:
    """Whoever decides alone on what agents read. Nobody else could review their entries."""
    people = trust.reviewers.union(*(rule.reviewers for rule in owners_of(INSTRUCTION_PATHS, trust)))
    people -= trust.people - trust.key_holders  # An entry is never reviewed on a forge.
    return next(iter(people)) if len(people) == 1 else None


def say_in(change: Record, records: BranchRecords, trust: Trust) -> Say:
    owners, new, rekeyed = owners_of(change.files, trust), None, frozenset[str]()
    if trust.format >= 2:
        new = rules_left_by(change, records, trust)
        owners += _owners_reached(change, trust)
        if new:
            keys = trust.key_owners.items() ^ new.key_owners.items()
            accounts = trust.account_owners.items() - new.account_owners.items()
            rekeyed = frozenset(name for _, name in (*keys, *accounts))
            owners += [
                rule for rule in trust.policy.owners if rule.reviewers & rekeyed or _weakens(rule, trust, new)
            ]
        owners = list(dict.fromkeys(owners))
    deciders = trust.reviewers.union(*(rule.reviewers for rule in owners))
    # No other file may ride on what is allowed for the rules' sake.
    has_other_files = not all(map(trust.layout.holds_rules, change.files))
    needs_keys = is_beyond_the_witness(change, trust, new)
    keys_only = needs_keys and (change.is_recovery or not has_other_files)
    made = trust.is_witnessed(change), bool(trust.speaker(change))
    say = Say(proposer_of(change, trust), owners, deciders, needs_keys, keys_only, *made)
    if new and not (has_other_files or change.is_recovery):
        return say._replace(new_rules=new, rekeyed=rekeyed & trust.people)
    return say


def _owners_reached(change: Record, trust: Trust) -> list[Owners]:
    """Format 2: those whose paths it affects without listing them."""
    replaced = [excuse.path for excuse in change.excuses or () if excuse.code == STATE_REPLACED]
    if any(map(trust.layout.holds_rules, replaced)):
        return list(trust.policy.owners)
    links = [path for path, file in change.files.items() if mode_of(file.after or "") in (SYMLINK, SUBMODULE)]
    below_links = [
        rule for rule in trust.policy.owners if any(map(compile_patterns(rule.paths).lead_through, links))
    ]
    return below_links + owners_of([*replaced, *(INSTRUCTION_PATHS if change.admits else ())], trust)


def quorums_of(say: Say, needed: int, trust: Trust, levels: set[str]) -> list[Quorum]:
    groups = (None, *say.owners)
    quorums = [] if say.keys_only else [_quorum(rule, needed, say, trust) for rule in groups]
    if say.is_witnessed and say.is_proven:
        quorums = [_without_author(quorum, say, trust) for quorum in quorums]
    for rule in groups if trust.witness else ():
        if say.needs_keys or (rule.personal_keys if rule else level_needs_keys(levels, trust)):
            quorums.append(_quorum(rule, needed, say, trust, in_person=True))
    return quorums


def _quorum(rule: Owners | None, needed: int, say: Say, trust: Trust, in_person: bool = False) -> Quorum:
    """The reviewers', or these owners'. In person, it never asks for more people than hold keys."""
    people = trust.key_holders if in_person else trust.people
    reviewers = trust.reviewers & people
    group, number = (rule.reviewers & people, rule.approvals) if rule else (reviewers, needed)
    group, number = (group, min(number, len(group))) if group else (reviewers, len(reviewers))
    # An owner who has lost their key, or has left, must not freeze the team.
    absent = group & say.rekeyed
    stand_ins = reviewers - absent if rule and len(group - absent) < number else frozenset[str]()
    return Quorum(_able(group, number, say), number, stand_ins, in_person)


def _without_author(quorum: Quorum, say: Say, trust: Trust) -> Quorum:
    """Nobody can review their own pull request, so a quorum that would need that asks the others."""
    others, reviewers = quorum.able - {say.proposer}, trust.reviewers - {say.proposer}
    if others == quorum.able or not reviewers:
        return quorum
    return (
        Quorum(others, min(quorum.number, len(others)), quorum.stand_ins) if others else Quorum(reviewers, 1)
    )


def approvals_needed(change: Record, trust: Trust, levels: set[str]) -> int:
    approvals = trust.policy.approvals
    if change.is_recovery or changes_rules(change, trust):
        # Otherwise the smallest quorum could vote the largest away.
        return max(1, *approvals.values())
    risky_plan = bool(change.submits_plan) and (change.has_review_flags or not levels <= {"none", "low"})
    known = (
        trust.signer
        if level_needs_keys(levels, trust) or is_beyond_the_witness(change, trust, None)
        else trust.speaker
    )
    needs_a_person = risky_plan or not known(change)
    if trust.format >= 2:
        required_plan = change.submits_plan and trust.policy.plan_required_from
        needs_a_person = needs_a_person or bool(required_plan) or change.has_review_flags
    return max(1 if needs_a_person else 0, *(approvals[level] for level in levels))


def _able(group: frozenset[str], number: int, say: Say) -> frozenset[str]:
    """The proposer counts only where the others are too few.

    Somebody whose keys change may be unable to sign, and is not relied on so long as two people still agree.
    """
    others = group - {say.proposer}
    return others if len(others - say.rekeyed if number > 1 else others) >= number else group


def _weakens(rule: Owners, old: Trust, new: Trust) -> bool:
    """Whether the new rules could take a path, or the guard on it, away from these owners."""
    before, after = old.policy, new.policy
    exempted = after.exempt - before.exempt
    return (
        before.enforce > after.enforce
        or not set(before.protected) <= set(after.protected)
        or after.carry_approvals > before.carry_approvals
        or after.could_govern_less_than(before)
        or any(map(compile_patterns(rule.paths).match, exempted))
        or any(map(Scope(old).is_marker, exempted))
        or hands_to_the_witness(rule.reviewers, old, new)
        or not any(_is_as_strong(other, rule) for other in after.owners)
    )


def _is_as_strong(new: Owners, old: Owners) -> bool:
    asks_as_much = new.approvals >= old.approvals and new.personal_keys >= old.personal_keys
    return asks_as_much and new.reviewers == old.reviewers and only_adds(old.paths, new.paths)
