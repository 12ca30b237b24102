"""What the scanner asks of a team's own rules, beyond the form that replay demands."""

from gitledger.errors import BadInput
from gitledger.gate.team_rules import TeamRules, bad_team_rule


def check_team_rules(team: TeamRules) -> None:
    """Also compiles the patterns and looks up the regraded ids: for a policy that is about to be proposed."""
    from gitledger.scan.catalogue import load_catalogue
    from gitledger.scan.regex import PatternError, compile_team_pattern

    for rule in team.rules:
        try:
            pattern = compile_team_pattern(rule.pattern)
        except PatternError as error:
            raise bad_team_rule(
                f"the pattern of {rule.id} is not RE2 syntax (no lookaround): {error}"
            ) from None
        if pattern.search(b""):
            raise bad_team_rule(
                f"the pattern of {rule.id} matches an empty line, so it would flag everything"
            )
    known = {*load_catalogue().rules, *(rule.id for rule in team.rules)}
    for rule_id, _ in team.regrade:
        if rule_id not in known:
            raise BadInput(
                "bad-team-rule",
                f"[regrade] names {rule_id}, which is no rule",
                "`git chg rules` lists the ids",
            )
