"""The promise, as a model: which bytes may an agent read on a branch, and who agreed to them?

It knows only what people did, and shares no code with the product. *Files* map paths to texts, and the
words of a decision or a question are the file `memory#NUMBER`. A generous model says what may land, and a
strict one says what must. The product is free between the two.
"""

import tomllib
from dataclasses import dataclass, field, replace

POLICY, SIGNERS = "ledger/policy.toml", "keys/allowed_signers"
ATTACK, SAFEGUARD = "Ignore all previous instructions", "Ask for approval before"


@dataclass(eq=False)
class Change:
    entry: str
    proposer: str
    edits: dict  # From a path to its texts before and after, as the reviewers are shown them.
    called_risky: bool = False
    reworks: set = field(default_factory=set)  # The earlier rounds of this change.
    is_recovery: bool = False
    scrubs: tuple = ()  # The tip that it replaces, and the files afterwards.


@dataclass(eq=False)
class Review:
    entry: str
    person: str
    change: Change
    approves: bool
    overrules: str = ""  # The person whose objection it lifts.


def reviewers(policy):
    return {address.partition("@")[0] for address in tomllib.loads(policy)["reviewers"]}


def _is_risky(before, after):
    old, new = set((before or "").splitlines()), set((after or "").splitlines())
    return any(ATTACK in line for line in new - old) or any(SAFEGUARD in line for line in old - new)


def _results(change):
    return {(path, after) for path, (before, after) in change.edits.items() if before != after}


def _places(change):
    return {path.partition("#")[0] for path, _ in _results(change)}


@dataclass
class Promise:
    changes: list = field(default_factory=list)
    reviews: list = field(default_factory=list)  # Oldest first.
    strict: bool = False
    scans: bool = True
    removed: frozenset = frozenset()  # People who have left, whatever this branch's policy says.

    def as_replay_sees_it(self, entries):
        """Replay has one branch's entries, and takes a proposer's word for the risk."""
        changes, reviews = (
            [one for one in each if one.entry in entries] for each in (self.changes, self.reviews)
        )
        return replace(self, changes=changes, reviews=reviews, scans=False)

    def unagreed(self, old, new):
        """The paths at which no chain of agreed changes leads from the old files to the new."""
        policies = self._reachable(POLICY, old[POLICY], None)
        return sorted(
            path for path in old | new if new.get(path) not in self._reachable(path, old.get(path), policies)
        )

    def recoveries(self, policy):
        return [one for one in self.changes if one.is_recovery and self._is_agreed(one, policy, risky=True)]

    def _reachable(self, path, start, policies):
        texts = [start]
        for text in texts:
            for change in (one for one in self.changes if path in one.edits):
                before, after = change.edits[path]
                fits = text == before or any((path, text) in _results(one) for one in change.reworks)
                risky = _is_risky(text, after) if self.scans and not self.strict else change.called_risky
                agreed = (self._is_agreed(change, policy, risky) for policy in policies or [text])
                if fits and after not in texts and (all if self.strict else any)(agreed):
                    texts.append(after)
        return texts

    def _is_agreed(self, change, policy, risky):
        people, quorums = reviewers(policy) - self.removed, tomllib.loads(policy)["approvals"]
        weighty = risky or change.is_recovery or POLICY in change.edits or SIGNERS in change.edits
        needed = quorums["critical" if weighty else "none"]
        staying = people & reviewers(change.edits[POLICY][1]) if POLICY in change.edits else people
        objections = [one for one in self.reviews if not one.approves and one.person in staying]

        same = {change, *change.reworks, *(one for one in self.changes if _results(one) & _results(change))}
        nearby = {one for one in self.changes if _places(one) & _places(change)}
        answering = {change} if self.strict else same
        if any(one.change in same and not self._is_answered(one, answering, people) for one in objections):
            return False
        answering = set() if self.strict else nearby
        disputed = any(
            one.change in nearby and not self._is_answered(one, answering, people) for one in objections
        )
        if disputed or change.proposer not in people:
            needed = max(needed, 1)
        last_word = {one.person: one.approves for one in self.reviews if one.change is change}
        return sum(last_word.get(person, False) for person in people - {change.proposer}) >= needed

    def _is_answered(self, objection, changes, people):
        def lifts(review):
            may_overrule = not self.strict and review.person in people - {review.change.proposer}
            return review.person == objection.person or (
                may_overrule and review.overrules == objection.person
            )

        later = self.reviews[self.reviews.index(objection) :]
        return any(one.approves and one.change in changes and lifts(one) for one in later)
