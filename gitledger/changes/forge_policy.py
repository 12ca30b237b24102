"""The policy's `[forge]` table as text: the witness, and the account of each person."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import tomlkit

from gitledger.formats.codeowners import Rule
from gitledger.gate.policy import parse_policy
from gitledger.ledger.signers import person

_FORGE = """
# Reviews on this forge count, as the witness key in its CI saw them.
[forge]
kind = ""
url = ""
witness = ""
personal_keys_for_rules = true  # Changes to these rules need approvals that people sign themselves.
# personal_keys_from = "critical"  # So do changes from this risk level up.

# Each person's account by its number, since a login can pass to somebody else.
[forge.accounts]
"""


class Tie(NamedTuple):
    name: str  # An address, or `@login` for somebody who has no key.
    account: int
    login: str


def with_forge(policy: str, kind: str, url: str, witness: str) -> str:
    """Another forge's numbers would name strangers here, so they go."""
    earlier = parse_policy(policy).forge
    document: Any = tomlkit.parse(policy if earlier else policy.rstrip("\n") + "\n" + _FORGE)
    if earlier and not earlier.is_on(url):
        document["forge"]["accounts"] = tomlkit.table()
    if not earlier:  # A check that always passes would record no review.
        document["mode"] = "enforce"
    document["forge"].update(kind=kind, url=url, witness=witness)
    return tomlkit.dumps(document)


def with_accounts(policy: str, ties: Iterable[Tie]) -> str:
    """An account that had another name takes that name's roles along, so that one person counts once."""
    document: Any = tomlkit.parse(policy)
    accounts = document["forge"].setdefault("accounts", tomlkit.table())
    for tie in ties:
        for name, number in list(accounts.items()):
            if (person(name) == person(tie.name)) != (number == tie.account):
                del accounts[name]
                if number == tie.account and name.startswith("@"):
                    _rename(document, name, tie.name)
        if tie.account not in accounts.values():
            accounts[tie.name] = tie.account
            accounts.item(tie.name).comment(tie.login)
    return tomlkit.dumps(document)


def with_owners(policy: str, rules: Iterable[Rule], names: Mapping[str, list[str]]) -> str:
    """`names` are the people behind each owner. A table for the same paths is left as the team made it."""
    document, known = tomlkit.parse(policy), {one.paths for one in parse_policy(policy).owners}
    for rule in rules:
        people = list(dict.fromkeys(name for owner in rule.owners for name in names[owner]))
        if people and rule.patterns not in known:
            table = {
                "paths": rule.patterns,
                "reviewers": people,
                "approvals": min(rule.approvals, len(people)),
            }
            document.setdefault("owners", tomlkit.aot()).append(table)
    return tomlkit.dumps(document)


def _rename(document: Any, old: str, new: str) -> None:
    for table in (document, *document.get("owners", [])):
        names = table.get("reviewers", [])
        for name in [name for name in names if person(name) == person(old)]:
            names.remove(name)
            if person(new) not in map(person, names):
                names.append(new)
