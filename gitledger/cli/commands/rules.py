"""`git chg rules`."""

from typing import Annotated

import typer

from gitledger.actions.scan.rules import describe_rules
from gitledger.cli.options import AsJson
from gitledger.cli.views.rules import RULE, RULES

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
    (RULES if rule_id is None else RULE).show(describe_rules(None, rule_id), as_json)
