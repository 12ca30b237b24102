"""Who has a say in a change, and how many of them must approve it. The two formats stand side by side."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from gitledger.errors import ChgError
from gitledger.gate.branch import BranchRecords
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.policy import Owners
from gitledger.gate.trust import Trust
from gitledger.ledger.record import Record
from gitledger.ledger.signers import person

# Admitted entries reach every agent, so the owners of any of these have a say in them.
INSTRUCTION_PATHS = ("AGENTS.md", "memory/DECISIONS.md", "memory/OPEN-QUESTIONS.md")
STATE_REPLACED = "state-replaced"


class Quorum(NamedTuple):
    able: frozenset[str]  # Whose approval counts.
    number: int
    stand_ins: frozenset[str] = frozenset()  # All of these together meet it as well.


class Say(NamedTuple):
    """The people whom one change concerns."""

    proposer: str
    owners: list[Owners]
    deciders: frozenset[str]
    new_rules: Trust | None = None  # This and the next are known in format 2 only.
    rekeyed: frozenset[str] = frozenset()  # Those who gain or lose a key.

    def removes(self, name: str | None) -> bool:
        return self.new_rules is not None and name not in self.new_rules.people


def proposer_of(change: Record, trust: Trust) -> str:
    """A registered key gives its owner away, whatever name the entry claims."""
    return trust.key_owners.get(change.key) or person(change.author)


def changes_rules(change: Record, trust: Trust) -> bool:
    return any(map(trust.layout.holds_rules, change.files))


def owners_of(paths: Iterable[str], trust: Trust) -> list[Owners]:
    paths = list(paths)
    return [rule for rule in trust.policy.owners if any(map(compile_patterns(rule.paths).match, paths))]


def sole_reviewer(trust: Trust) -> str | None:
    """Whoever decides alone on what agents read. Nobody else could review their entries."""
    people = trust.reviewers.union(*(rule.reviewers for rule in owners_of(INSTRUCTION_PATHS, trust)))
    return next(iter(people)) if len(people) == 1 else None


def say_in(change: Record, records: BranchRecords, trust: Trust) -> Say:
    owners, new, rekeyed = owners_of(change.files, trust), None, frozenset[str]()
    if trust.format >= 2:
        replaced = [excuse.path for excuse in change.excuses or () if excuse.code == STATE_REPLACED]
        owners += owners_of([*replaced, *(INSTRUCTION_PATHS if change.admits else ())], trust)
        if any(map(trust.layout.holds_rules, replaced)):
            owners += trust.policy.owners
        if changes_rules(change, trust):
            with suppress(ChgError):  # Then it cannot land.
                new = records.rules_after(change, trust)
        if new:
            rekeyed = trust.people & {name for _, name in trust.key_owners.items() ^ new.key_owners.items()}
            owners += [
                rule
                for rule in trust.policy.owners
                if rule.reviewers & rekeyed or _weakens(rule, records, trust, new)
            ]
        owners = list(dict.fromkeys(owners))
    deciders = trust.reviewers.union(*(rule.reviewers for rule in owners))
    return Say(proposer_of(change, trust), owners, deciders, new, rekeyed)


def quorums_of(say: Say, needed: int, trust: Trust) -> list[Quorum]:
    quorums = [Quorum(_able(trust.reviewers, needed, say), needed)]
    for rule in say.owners:
        group = rule.reviewers & trust.people
        # An owner who has lost their key, or has left, must not freeze the team.
        stand_ins = trust.reviewers - say.rekeyed if len(group - say.rekeyed) < rule.approvals else ()
        quorums.append(Quorum(_able(group, rule.approvals, say), rule.approvals, frozenset(stand_ins)))
    return quorums


def approvals_needed(change: Record, trust: Trust, levels: set[str]) -> int:
    approvals = trust.policy.approvals
    if change.is_recovery or changes_rules(change, trust):
        # Otherwise the smallest quorum could vote the largest away.
        return max(1, *approvals.values())
    risky_plan = bool(change.submits_plan) and (change.has_review_flags or not levels <= {"none", "low"})
    needs_a_person = risky_plan or not trust.signer(change)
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


def _weakens(rule: Owners, records: BranchRecords, old: Trust, new: Trust) -> bool:
    """Whether the new rules take a path, or the guard on it, away from these owners."""
    before, after = old.policy, new.policy
    if before.enforce > after.enforce or not set(before.protected) <= set(after.protected):
        return True
    if after.carry_approvals > before.carry_approvals:
        return True
    if not any(_is_as_strong(other, rule) for other in after.owners):
        return True
    owns = compile_patterns(rule.paths).match
    carved_out = [one for one in after.exclude if one not in before.exclude]
    carved_out += [one for one in after.govern if one.startswith("!") and one not in before.govern]
    if any(map(owns, (*map(_as_path, carved_out), *(after.exempt - before.exempt)))):
        return True
    # Besides the files that are there, those that could be: each governed name in each of their folders.
    names = ["", *map(_as_path, (*before.govern, *before.govern_folders_with))]
    possible = [f"{_as_path(pattern)}/{name}".rstrip("/") for pattern in rule.paths for name in names]
    governed, still_governed = (records.state.scope(trust=trust).governs for trust in (old, new))
    paths = (*records.state.approved_paths(), *possible)
    return any(owns(path) and governed(path) and not still_governed(path) for path in paths)


def _is_as_strong(new: Owners, old: Owners) -> bool:
    kept, added = new.paths[: len(old.paths)], new.paths[len(old.paths) :]
    same_people = new.reviewers == old.reviewers and new.approvals >= old.approvals
    return same_people and kept == old.paths and not any(pattern.startswith("!") for pattern in added)


def _as_path(pattern: str) -> str:
    return pattern.removeprefix("!").strip("/")
