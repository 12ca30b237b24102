"""Format 2: how far the witness's word goes.

The witness is a key in a forge's CI. It says which account opened a pull request and which ones reviewed it.
Whoever steals it can speak for every account, so by default it has no say in the rules, and so none in its
own replacement.
"""

from gitledger.gate.policy import Policy
from gitledger.gate.trust import Trust
from gitledger.ledger.record import Record
from gitledger.ledger.schema import RISK_LEVELS


def is_beyond_the_witness(change: Record, trust: Trust, new_rules: Trust | None) -> bool:
    if (forge := trust.policy.forge) is None or trust.format < 2:
        return False
    # No pull request shows these as a difference in files.
    if change.is_recovery or not change.files:
        return True
    rule_files = list(filter(trust.layout.holds_rules, change.files))
    if (
        rule_files == [trust.layout.policy]
        and new_rules
        and _only_governs_more(trust.policy, new_rules.policy)
    ):
        return False
    return bool(rule_files) and forge.personal_keys_for_rules


def level_needs_keys(levels: set[str], trust: Trust) -> bool:
    threshold = trust.policy.forge.personal_keys_from if trust.policy.forge and trust.format >= 2 else None
    return threshold is not None and max(map(RISK_LEVELS.index, levels)) >= RISK_LEVELS.index(threshold)


def hands_to_the_witness(people: frozenset[str], old: Trust, new: Trust) -> bool:
    """Whether a witness could speak for one of these people where it could not before."""
    before, after = old.policy.forge, new.policy.forge
    if after is None:
        return False
    accounts = {(name, number) for name, number in after.accounts.items() if name in people}
    if before is None or (before.witness, before.url) != (after.witness, after.url):
        return bool(accounts) or not after.personal_keys_for_rules
    return (
        not accounts <= before.accounts.items()
        or before.personal_keys_for_rules > after.personal_keys_for_rules
    )


def _only_governs_more(old: Policy, new: Policy) -> bool:
    the_rest = new._replace(
        govern=old.govern, govern_folders_with=old.govern_folders_with, exclude=old.exclude, exempt=old.exempt
    )
    return the_rest == old and old.exempt >= new.exempt and not new.could_govern_less_than(old)
