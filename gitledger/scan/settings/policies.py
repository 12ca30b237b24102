"""Two versions of our own policy, with each weakening put in words.

`POLICY`, `OWNERS` and `FORGE` have a line for each field of `Policy`, `Owners` and `ForgeRules`. A field with
no line is reported whenever it changes, so a new key cannot pass unseen.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from gitledger.agents.installers.addresses import address, is_allowed
from gitledger.gate.policy import ForgeRules, Owners, Policy
from gitledger.gate.team_rules import TeamRules
from gitledger.ledger.sshsig import fingerprint
from gitledger.scan.catalogue import load_catalogue
from gitledger.scan.model import RANK
from gitledger.scan.settings.change import Change

WEAKENS, EMPOWERS = "CHG-CF-014", "CHG-CF-015"
Comparison = Callable[[Any, Any], Iterator[Change]]  # Of a field's old and new value.


def policy_changes(old: Policy, new: Policy) -> Iterator[Change]:
    yield from fields(POLICY)(old, new)
    most = max(new.approvals.values())
    if len(new.reviewers) <= most < len(old.reviewers) and old.reviewers - new.reviewers:
        says = "so few reviewers are left that a proposer's own approval can count"
        yield Change(WEAKENS, says, ("reviewers",))


def fields(table: Mapping[str, Comparison]) -> Comparison:
    """Compares two named tuples."""

    def compare(old: Any, new: Any) -> Iterator[Change]:
        for name, was, now in zip(old._fields, old, new, strict=True):
            if was != now:
                yield from table.get(name, changes(name, f"`{name}` changes"))(was, now)

    return compare


def changes(key: str, says: str, severity: str | None = None) -> Comparison:
    """`key` is the one in the file. `says` may hold `{old}` and `{new}`."""
    return lambda old, new: iter([Change(WEAKENS, says.format(old=old, new=new), (key,), severity)])


def falls(key: str, says: str) -> Comparison:
    """A number that goes down, or a switch that goes off."""
    return lambda old, new: changes(key, says)(old, new) if new < old else iter(())


def rises(key: str, says: str) -> Comparison:
    return lambda old, new: changes(key, says)(old, new) if new > old else iter(())


def gains(says: str, rule: str = WEAKENS) -> Comparison:
    """`says` has `{}` for the item."""
    return lambda old, new: (Change(rule, says.format(item), (item,)) for item in sorted({*new} - {*old}))


def loses(says: str, severity: str | None = None) -> Comparison:
    return lambda old, new: (
        Change(WEAKENS, says.format(item), (item,), severity, removed=True)
        for item in sorted({*old} - {*new})
    )


def each(*comparisons: Comparison) -> Comparison:
    return lambda old, new: (change for compare in comparisons for change in compare(old, new))


def patterns(key: str, says: str, *, when_wider: bool = False) -> Comparison:
    """A list in which `!` says no and the last match decides. `says` is what befalls the paths `{}`."""

    def compare(old: tuple[str, ...], new: tuple[str, ...]) -> Iterator[Change]:
        wide, narrow = (new, old) if when_wider else (old, new)
        for pattern in _taking_away(wide, narrow):
            is_gone = pattern not in new
            yield Change(WEAKENS, says.format(pattern.removeprefix("!")), (pattern,), removed=is_gone)
        if _under_exceptions(narrow, wide) - _under_exceptions(wide, narrow):
            yield Change(WEAKENS, f"`{key}` is in a new order, in which another pattern decides", (key,))

    return compare


def _taking_away(wide: tuple[str, ...], narrow: tuple[str, ...]) -> list[str]:
    matching, exceptions = {*wide} - {*narrow}, {*narrow} - {*wide}
    return sorted(one for one in matching | exceptions if one.startswith("!") == (one in exceptions))


def _under_exceptions(listed: tuple[str, ...], other: tuple[str, ...]) -> set[tuple[str, str]]:
    """Each pattern of both lists, with each exception that follows it in this one."""
    shared = {*listed} & {*other}
    last = {pattern: at for at, pattern in enumerate(listed) if pattern in shared}
    exceptions = [one for one in last if one.startswith("!")]
    return {(one, no) for no in exceptions for one in last if last[one] < last[no] and one[0] != "!"}


def _approvals(old: dict[str, int], new: dict[str, int]) -> Iterator[Change]:
    for level, number in new.items():
        if number < old[level]:
            says = f"approvals for changes rated {level} fall from {old[level]} to {number}"
            unread = ", so they land with no person reading them" if number == 0 else ""
            yield Change(WEAKENS, says + unread, (level,))


def _plans(old: str | None, new: str | None) -> Iterator[Change]:
    if old and (new is None or RANK[new] > RANK[old]):
        says = f"a plan is required only from {new}, and was from {old}" if new else "no change needs a plan"
        yield Change(WEAKENS, says, ("plan_required_from",), removed=new is None)


def _owners(old: tuple[Owners, ...], new: tuple[Owners, ...]) -> Iterator[Change]:
    """Each table that is gone is held against the new one that is most like it."""
    fresh = [table for table in new if table not in old]
    for table in (one for one in old if one not in new):
        heirs = [list(fields(OWNERS)(table, one)) for one in fresh if {*one.paths} & {*table.paths}]
        gone = Change(WEAKENS, "they no longer have to approve", table.paths[:1], removed=True)
        for change in min(heirs, key=len, default=[gone]):
            yield change._replace(reason=f"owners of {_named(table)}: {change.reason}")
    for table in fresh:
        if not any({*one.paths} & {*table.paths} for one in old if one not in new):
            known = {name for one in old for name in one.reviewers}
            for name in sorted(table.reviewers - known):
                yield Change(EMPOWERS, f"{name} becomes an owner of {_named(table)}", (name,))


def _named(table: Owners) -> str:
    return table.paths[0] + (" and more" if table.paths[1:] else "")


def _forge(old: ForgeRules | None, new: ForgeRules | None) -> Iterator[Change]:
    if new is None:
        says = "reviews on the forge no longer count, neither approvals nor requests for changes"
        yield Change(WEAKENS, says, ("[forge]",), "medium", removed=True)
        return
    if old is None:
        says = f"a new witness key speaks for reviews on {new.url}: {fingerprint(new.witness)}"
        yield Change(EMPOWERS, says, (new.witness,))
        old = new._replace(accounts={}, personal_keys_for_rules=True)
    yield from fields(FORGE)(old, new)


def _witness(old: str, new: str) -> Iterator[Change]:
    says = f"another witness key speaks for every account: {fingerprint(new)} replaces {fingerprint(old)}"
    yield Change(EMPOWERS, says, (new,))


def _accounts(old: dict[str, int], new: dict[str, int]) -> Iterator[Change]:
    for name, number in new.items():
        if old.get(name) != number:
            instead = f", in place of account {old[name]}" if name in old else ""
            yield Change(EMPOWERS, f"the forge's account {number} now speaks for {name}{instead}", (name,))
    for name in sorted(old.keys() - new.keys()):
        says = f"{name} has no account any more, so can neither approve nor object on the forge"
        yield Change(WEAKENS, says, (name,), "medium", removed=True)


def _format(old: int, new: int) -> Iterator[Change]:
    """An upgrade weakens nothing, and is only worth a word."""
    says = f"the ledger goes from format {old} to {new}"
    if new < old:
        yield Change(WEAKENS, says, ("format",), removed=True)
    else:
        yield Change("CHG-CF-016", f"{says}, which cannot be undone", ("format",), "low")


def _personal_keys(old: str | None, new: str | None) -> Iterator[Change]:
    if old and (new is None or RANK[new] > RANK[old]):
        now = f"only from {new}" if new else "at no level"
        says = f"approvals need a personal key {now}, and did from {old}"
        yield Change(WEAKENS, says, ("personal_keys_from",), removed=new is None)


def _allowed_sources(old: tuple[str, ...] | None, new: tuple[str, ...] | None) -> Iterator[Change]:
    if old is None:
        return
    if new is None:
        yield Change(WEAKENS, "every source is now allowed", ("allowed_sources",), removed=True)
    for pattern in new or ():
        if pattern not in old and not is_allowed(pattern, old):
            yield Change(WEAKENS, f"{address(pattern)} becomes an allowed source", (pattern,))


def _team_rules(old: TeamRules, new: TeamRules) -> Iterator[Change]:
    kept = {rule.id: rule for rule in new.rules}
    for rule in old.rules:
        if not (now := kept.get(rule.id)):
            yield Change(WEAKENS, f"the team's rule {rule.id} is gone", (rule.id,), removed=True)
        elif now.pattern != rule.pattern:
            yield Change(WEAKENS, f"the team's rule {rule.id} has another pattern", (now.pattern,))
    before, after = _grades(old), _grades(new)
    for rule_id in sorted(before.keys() & after.keys()):
        (was, was_final), (grade, is_final) = before[rule_id], after[rule_id]
        if RANK[grade] < RANK[was]:
            yield Change(WEAKENS, f"{rule_id} is graded {grade}, and was {was}", (rule_id, grade))
        elif was_final and not is_final:
            yield Change(WEAKENS, f"context may now lower {rule_id}", (rule_id,), removed=True)


def _grades(team: TeamRules) -> dict[str, tuple[str, bool]]:
    """Each rule's severity, and whether that holds whatever the context."""
    listed = {rule.id: rule.severity for rule in load_catalogue().rules.values()}
    regraded = dict(team.regrade)
    ours = {
        name: (regraded.get(name, usual), RANK[regraded.get(name, "none")] >= RANK[usual])
        for name, usual in listed.items()
    }
    return ours | {rule.id: (regraded.get(rule.id, rule.severity), True) for rule in team.rules}


OWNERS: dict[str, Comparison] = {
    "paths": patterns("paths", "{} is taken from them"),
    "reviewers": each(gains("{} becomes one", EMPOWERS), loses("{} is no longer one")),
    "approvals": falls("approvals", "their approvals fall from {old} to {new}"),
    "personal_keys": falls("personal_keys", "a witnessed review now does in place of their personal keys"),
}

FORGE: dict[str, Comparison] = {
    "kind": changes("kind", "reviews are now read from {new}, and were from {old}"),
    "url": changes("url", "the accounts are now those of {new}, and were those of {old}"),
    "witness": _witness,
    "accounts": _accounts,
    "personal_keys_from": _personal_keys,
    "personal_keys_for_rules": falls(
        "personal_keys_for_rules", "whoever holds the witness key can now change the policy and the keys"
    ),
}

POLICY: dict[str, Comparison] = {
    "format": _format,
    "enforce": falls(
        "mode", "the mode goes from enforce to advise, so unapproved edits are no longer refused"
    ),
    "protected": loses("the branch {} is no longer named as protected"),
    "govern": patterns("govern", "{} is no longer named as governed"),
    "govern_folders_with": loses("a folder is no longer governed for holding {}"),
    "exclude": patterns("exclude", "{} is excluded, so it can change without review", when_wider=True),
    "exempt": gains("{} is exempt, so it can change without review"),
    "reviewers": each(
        gains("{} becomes a reviewer", EMPOWERS), loses("{} is no longer a reviewer", "medium")
    ),
    "registered_proposers_only": falls("proposers", "anyone may now propose, with any key"),
    "plan_required_from": _plans,
    "carry_approvals": rises(
        "carry_approvals", "an approval now carries over to a merged form of its change"
    ),
    "approvals": _approvals,
    "owners": _owners,
    "team_rules": _team_rules,
    "forge": _forge,
    "allowed_sources": _allowed_sources,
}
