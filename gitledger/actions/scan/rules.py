"""The scanner's rules, with the team's own and the team's severities."""

from pathlib import Path
from typing import Any, NamedTuple

from gitledger.actions.scan.files import approved_rules
from gitledger.errors import BadInput
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.catalogue import load_catalogue, other_flags

Description = dict[str, Any]


class Described(NamedTuple):
    rules: list[Description]
    catalogue_version: int
    warning: str  # Why the team's rules are left out.


def describe_rules(folder: Path | None, rule_id: str | None = None) -> Described:
    """All of them, or only the one that is named."""
    approved = approved_rules(folder)
    rules = _describe(approved.team or TeamRules())
    if rule_id is not None:
        by_id, wanted = {rule["id"].upper(): rule for rule in rules}, rule_id.strip().upper()
        if not (found := by_id.get(wanted) or by_id.get(f"CHG-{wanted}")):
            message = "; ".join(filter(None, [f"there is no rule {rule_id}", approved.warning]))
            raise BadInput("unknown-rule", message, "`git chg rules` lists them")
        rules = [found]
    return Described(rules, load_catalogue().version, approved.warning)


def _describe(team: TeamRules) -> list[Description]:
    ours = [
        rule._asdict() | {"fires": rule.fires._asdict(), "quiet": rule.quiet._asdict()}
        for rule in load_catalogue().rules.values()
    ]
    theirs = [
        rule._asdict() | {"meaning": f"This team's rule. It flags: {rule.pattern}"} for rule in team.rules
    ]
    regraded = dict(team.regrade)
    return [
        rule | {"severity": regraded[rule["id"]], "regraded_from": rule["severity"]}
        if rule["id"] in regraded
        else rule
        for rule in ours + other_flags() + theirs
    ]
