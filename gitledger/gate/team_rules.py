"""A team's own rules and regradings, as its governed policy states them."""

import re
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.ledger.schema import RISK_LEVELS

_MAX_RULES = 200
_MAX_LENGTHS = {"id": 40, "title": 120, "severity": 8, "pattern": 2000, "category": 40}
_OPTIONAL = {"category": "team"}
_ID = r"[A-Za-z][A-Za-z0-9_-]*"
_SEVERITIES = RISK_LEVELS[1:]  # No "none": a rule can be lowered, never switched off.


class TeamRule(NamedTuple):
    id: str
    title: str
    severity: str
    pattern: str  # RE2 syntax, tried on each added line, blind to letter case.
    category: str


class TeamRules(NamedTuple):
    rules: tuple[TeamRule, ...] = ()
    regrade: tuple[tuple[str, str], ...] = ()  # Rule id and its new severity.


def parse_team_rules(rules: object, regrade: object) -> TeamRules:
    """Checks the shape of `[[rules]]` and `[regrade]`, which no later release judges differently."""
    rules = [] if rules is None else rules
    regrade = {} if regrade is None else regrade
    if not isinstance(rules, list) or len(rules) > _MAX_RULES:
        raise bad_team_rule(f"`rules` must be at most {_MAX_RULES} [[rules]] tables")
    if not isinstance(regrade, dict):
        raise bad_team_rule('`regrade` must be a table of lines such as CHG-PR-001 = "low"')
    parsed = tuple(_parse_rule(table, number) for number, table in enumerate(rules, 1))
    ids = [rule.id for rule in parsed]
    for rule_id in ids:
        if ids.count(rule_id) > 1:
            raise bad_team_rule(f"two [[rules]] have the id {rule_id}")
    for rule_id, severity in regrade.items():
        _check_severity(severity, f"[regrade] {rule_id}")
    return TeamRules(parsed, tuple(sorted((str(key), str(value)) for key, value in regrade.items())))


def _parse_rule(table: object, number: int) -> TeamRule:
    where = f"[[rules]] number {number}"
    if not isinstance(table, dict):
        raise bad_team_rule(f"{where} must be a table")
    for key in table:
        if key not in _MAX_LENGTHS:
            raise bad_team_rule(
                f"{where} has the key `{key}`, and this release knows only {', '.join(_MAX_LENGTHS)}"
            )
    fields = _OPTIONAL | table
    for key, limit in _MAX_LENGTHS.items():
        if key == "severity":
            _check_severity(fields.get(key), f"the severity of {where}")
        elif not isinstance(fields.get(key), str) or not 0 < len(fields[key]) <= limit:
            raise bad_team_rule(f"{where} needs `{key}`, as text of 1 to {limit} characters")
    rule = TeamRule(**{key: str(value) for key, value in fields.items()})
    if not re.fullmatch(_ID, rule.id) or rule.id.upper().startswith("CHG-"):
        raise bad_team_rule(
            f"{where} needs an id such as TEAM-001; ids that start with CHG- are the catalogue's"
        )
    return rule


def _check_severity(severity: object, where: str) -> None:
    if severity not in _SEVERITIES:
        raise bad_team_rule(f"{where} must be one of {', '.join(_SEVERITIES)}")


def bad_team_rule(message: str) -> BadInput:
    return BadInput("bad-team-rule", message, "correct the policy file; `git chg help rules` shows the form")
