"""`policy.toml`: what is governed, who reviews, and how many approvals a change needs."""

import re
import tomllib
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from gitledger.errors import BadInput
from gitledger.gate.patterns import compile_patterns, only_adds
from gitledger.gate.team_rules import TeamRules, parse_team_rules
from gitledger.ledger.canonical import Json
from gitledger.ledger.schema import RISK_LEVELS
from gitledger.ledger.signers import is_principal, parse_public_key, person
from gitledger.ledger.sshsig import BadSignature

UNKNOWN_KEY = "policy-unknown-key"
NEWEST_FORMAT = 2
MAX_POLICY_BYTES = 1024 * 1024

# tomllib takes time and memory by the square of a dotted key's length, and anyone can push an adoption.
_LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){32}""")

_KEYS = (
    "format",
    "mode",
    "protected",
    "govern",
    "govern_folders_with",
    "exclude",
    "reviewers",
    "proposers",
    "plan_required_from",
    "approvals",
    "owners",
    "rules",
    "regrade",
)
_KEYS_OF_FORMAT_2 = (*_KEYS, "exempt", "carry_approvals", "forge", "allowed_sources")
FORGE_KINDS = ("github", "gitlab", "gitea")


class Owners(NamedTuple):
    paths: tuple[str, ...]
    reviewers: frozenset[str]
    approvals: int
    personal_keys: bool = False


class ForgeRules(NamedTuple):
    kind: str
    url: str
    witness: str  # The public key, in base64.
    accounts: dict[str, int]
    personal_keys_from: str | None
    personal_keys_for_rules: bool

    def is_on(self, url: str) -> bool:
        """Whether the accounts' numbers are those of this address's host."""
        return _host(self.url) == _host(url)


class Policy(NamedTuple):
    format: int
    enforce: bool
    protected: tuple[str, ...]
    govern: tuple[str, ...]
    govern_folders_with: tuple[str, ...]
    exclude: tuple[str, ...]
    exempt: frozenset[str]  # Exact paths, in their exact letter case.
    reviewers: frozenset[str]
    registered_proposers_only: bool
    plan_required_from: str | None
    carry_approvals: bool
    approvals: dict[str, int]
    owners: tuple[Owners, ...]
    team_rules: TeamRules
    forge: ForgeRules | None
    allowed_sources: tuple[str, ...] | None = None  # For `propose` and the gates. Replay never asks it.

    @property
    def mode(self) -> str:
        return "enforce" if self.enforce else "advise"

    @property
    def delegated_levels(self) -> list[str]:
        return [level for level, needed in self.approvals.items() if needed == 0]

    def protects(self, branch: str) -> bool:
        return any(fnmatchcase(branch.lower(), pattern.lower()) for pattern in self.protected)

    def could_govern_less_than(self, old: "Policy") -> bool:
        """`exempt` aside. Judged by the patterns alone, so it also holds for files that come later."""
        return not (
            only_adds(old.govern, self.govern)
            and only_adds(self.exclude, old.exclude)
            and set(old.govern_folders_with) <= set(self.govern_folders_with)
        )


def parse_policy(text: str) -> Policy:
    if _LONG_DOTTED_KEY.search(text):
        raise _broken("joins more than 32 names with dots")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _broken(f"is not TOML: {error}") from None
    _only(table, _KEYS_OF_FORMAT_2)
    for key in (one for one in table if one not in _KEYS and "format" not in table):
        raise BadInput(
            UNKNOWN_KEY, f"policy.toml has the key `{key}`, which needs format 2", "git chg upgrade"
        )
    ledger_format = _format(table)
    protected = _strings(table, "protected")
    if not protected:
        raise _broken("protects no branch: `protected` needs at least one name")
    owners = table.get("owners", [])
    if not isinstance(owners, list):
        raise _broken("needs `owners` written as [[owners]]")
    return Policy(
        format=ledger_format,
        enforce=_choice(table, "mode", ("advise", "enforce")) == "enforce",
        protected=protected,
        govern=_patterns(table, "govern"),
        govern_folders_with=_strings(table, "govern_folders_with"),
        exclude=_patterns(table, "exclude"),
        exempt=frozenset(_strings(table, "exempt")),
        reviewers=frozenset(map(person, _strings(table, "reviewers"))),
        registered_proposers_only=_choice(table, "proposers", ("anyone", "registered")) == "registered",
        plan_required_from=_choice(table, "plan_required_from", RISK_LEVELS),
        carry_approvals=_switch(table, "carry_approvals"),
        approvals=_approvals(table.get("approvals", {})),
        owners=tuple(_owners(one, ledger_format) for one in owners),
        team_rules=parse_team_rules(table.get("rules"), table.get("regrade")),
        forge=_forge(table["forge"]) if "forge" in table else None,
        allowed_sources=_strings(table, "allowed_sources") if "allowed_sources" in table else None,
    )


def _format(table: Json) -> int:
    """Format 1 is written by leaving the key out, since the releases that know only it refuse the key."""
    if "format" not in table:
        return 1
    if type(table["format"]) is not int or table["format"] != NEWEST_FORMAT:
        message = f"policy.toml has a `format` that this release does not know; it knows {NEWEST_FORMAT}"
        raise BadInput(UNKNOWN_KEY, message, f"upgrade git-chg, or write `format = {NEWEST_FORMAT}`")
    return NEWEST_FORMAT


def _switch(table: Json, key: str, default: bool = True) -> bool:
    if type(value := table.get(key, default)) is not bool:
        raise _broken(f"needs `{key}` to be true or false")
    return value


def _approvals(table: Any) -> dict[str, int]:
    _only(table, RISK_LEVELS, "approvals.")
    return {level: _number(table, level, least=0) for level in RISK_LEVELS}


def _owners(table: Any, ledger_format: int) -> Owners:
    _only(table, Owners._fields if ledger_format >= 2 else ("paths", "reviewers", "approvals"), "owners.")
    if not table.get("paths"):
        raise _broken("has an [[owners]] with no `paths`")
    reviewers = frozenset(map(person, _strings(table, "reviewers")))
    number, personal_keys = _number(table, "approvals", least=1), _switch(table, "personal_keys", False)
    return Owners(_patterns(table, "paths"), reviewers, number, personal_keys)


def _forge(table: Any) -> ForgeRules:
    _only(table, ForgeRules._fields, "forge.")
    kind, url, witness = _choice(table, "kind", FORGE_KINDS), table.get("url"), table.get("witness")
    if not (kind and isinstance(url, str) and isinstance(witness, str)):
        raise _broken("needs `kind`, `url` and `witness` in [forge], each in quotes")
    try:
        key = parse_public_key(witness)
    except BadSignature as error:
        raise _broken(f"has a `witness` that {error}") from None
    level = _choice(table, "personal_keys_from", RISK_LEVELS)
    accounts = _accounts(table.get("accounts", {}))
    return ForgeRules(kind, url, key, accounts, level, _switch(table, "personal_keys_for_rules"))


def _host(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].lower()


def _accounts(table: Any) -> dict[str, int]:
    if not isinstance(table, dict):
        raise _broken("needs `forge.accounts` to be a table")
    for name, number in table.items():
        if not is_principal(name) or type(number) is not int or not 0 < number < 2**53:
            raise _broken('needs each line of [forge.accounts] to be like "bob@example.com" = 1234')
    accounts = {person(name): number for name, number in table.items()}
    if len(set(accounts.values())) < len(table):
        raise _broken("has a name or a number twice in [forge.accounts]")
    return accounts


def _only(table: Any, known: Collection[str], within: str = "") -> None:
    if not isinstance(table, dict):
        raise _broken(f"needs `{within.rstrip('.')}` to be a table")
    for key in table:
        if key not in known:
            raise BadInput(
                UNKNOWN_KEY,
                f"policy.toml has the key `{within}{key}`, which this release does not know",
                f"upgrade git-chg, or correct the key to one of: {', '.join(known)}",
            )


def _strings(table: Json, key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
        raise _broken(f"needs `{key}` to be a list of names in quotes")
    return tuple(value)


def _patterns(table: Json, key: str) -> tuple[str, ...]:
    patterns = _strings(table, key)
    try:
        compile_patterns(patterns)
    except ValueError as error:
        raise _broken(f"cannot use `{key}`: {error}") from None
    return patterns


def _choice(table: Json, key: str, choices: tuple[str, ...]) -> str | None:
    if key not in table:
        return None
    if not isinstance(value := table[key], str) or value.lower() not in choices:
        raise _broken(f"needs `{key}` to be one of: {', '.join(choices)}")
    return value.lower()


def _number(table: Json, key: str, least: int) -> int:
    value = table.get(key, 1)
    if type(value) is not int or value < least:
        raise _broken(f"needs `{key}` to be a whole number, {least} or more")
    return value


def _broken(reason: str) -> BadInput:
    return BadInput("bad-policy", f"policy.toml {reason}", "mend the file, or `git restore` it")
