"""`git chg rules`."""

import textwrap
from typing import Annotated, Any

import typer

from gitledger.actions.scan.files import approved_trust
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, risk, say, table
from gitledger.errors import BadInput
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.catalogue import load_catalogue, other_flags

app = typer.Typer()


@app.command()
def rules(
    rule_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="A rule, such as CHG-PI-001.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the scanner's rules, or explain one with an example that fires and one that does not.

    The flags that skills, plans and recoveries raise are explained too.

    A team adds rules and regrades ours in ledger/policy.toml, from the time that the change is approved:

    \b
      [[rules]]
      id = "TEAM-001"
      title = "Names the billing host"
      severity = "high"
      pattern = 'billing[.]internal'
      [regrade]
      CHG-PR-003 = "high"
    """
    trust = approved_trust()
    described = _describe(trust.policy.team_rules if trust else TeamRules())
    if rule_id is not None:
        (emit_json if as_json else _explain)(_find(described, rule_id))
    elif as_json:
        emit_json(described)
    else:
        table([rule["id"], risk(rule["severity"]), rule["category"], rule["title"]] for rule in described)
        say()
        say(f"Catalogue version {load_catalogue().version}. `git chg rules ID` explains a rule.")


def _describe(team: TeamRules) -> list[dict[str, Any]]:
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


def _find(described: list[dict[str, Any]], rule_id: str) -> dict[str, Any]:
    by_id = {rule["id"].upper(): rule for rule in described}
    wanted = rule_id.strip().upper()
    if found := by_id.get(wanted) or by_id.get(f"CHG-{wanted}"):
        return found
    raise BadInput("unknown-rule", f"there is no rule {rule_id}", "`git chg rules` lists them")


def _explain(rule: dict[str, Any]) -> None:
    say(Styled(rule["id"], "bold"), "  ", rule["title"])
    origin = f", since catalogue version {rule['since']}" if "since" in rule else ""
    regraded = f" (regraded by this team from {rule['regraded_from']})" if "regraded_from" in rule else ""
    say(risk(rule["severity"]), f"{regraded}, {rule['category']}{origin}")
    say()
    for line in textwrap.wrap(rule["meaning"], 100):
        say(line)
    for key, heading in (("fires", "Fires on"), ("quiet", "Does not fire on")):
        if example := rule.get(key):
            times = f", {example['repeat']} times" if example["repeat"] > 1 else ""
            say()
            say(Styled(heading, "bold"), f" ({example['path']}{times}):")
            for mark, style, text in (("-", "red", example["before"]), ("+", "green", example["after"])):
                for line in text.splitlines():
                    say("  ", Styled(f"{mark} {line}", style))
