"""The scanner's rules as a list, and one rule with its examples."""

import textwrap

from gitledger.actions.scan.rules import Described
from gitledger.cli.terminal.output import Styled, risk, say, table
from gitledger.cli.views.remarks import print_warnings
from gitledger.cli.views.view import View


def _print_warning(described: Described) -> None:
    print_warnings(filter(None, [described.warning]))


def _print_list(described: Described) -> None:
    table([rule["id"], risk(rule["severity"]), rule["category"], rule["title"]] for rule in described.rules)
    say()
    say(f"Catalogue version {described.catalogue_version}. `git chg rules ID` explains a rule.")


def _explain(described: Described) -> None:
    (rule,) = described.rules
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


RULES = View(_print_list, lambda described: described.rules, notes=_print_warning)
RULE = View(_explain, lambda described: described.rules[0], notes=_print_warning)
