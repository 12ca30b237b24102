"""The standing decisions that a reviewer should hold a change against."""

import re

from gitledger.changes.hunks import hunks, readable
from gitledger.cli.terminal.output import Styled, folded, say
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.search import possible_conflicts
from gitledger.scan.model import Edit

_MOST_CHARACTERS = 20_000
_EXCERPT = 300


def print_related_decisions(ledger: Ledger, rationale: str, edits: list[Edit]) -> None:
    """Those that it cites by id, and those that share its subject's words. It is a hint, and no check."""
    standing = Memory(ledger.view).standing
    hunks_of_edits = (hunk for texts in filter(None, map(readable, edits)) for hunk in hunks(*texts))
    changed = "\n".join(line.text for hunk in hunks_of_edits for line in hunk if line.sign != " ")
    changed = changed[:_MOST_CHARACTERS]
    cited = set(re.findall(r"\bD-\d+(?:-[0-9a-f]+)?", f"{rationale}\n{changed}"))
    related = [one for one in standing if one.id in cited]
    related += [one for one in possible_conflicts(standing, rationale, changed) if one.id not in cited]
    if related:
        say()
        say(Styled("Related standing decisions", "bold"))
    for one in related:
        text = " ".join(one["text"].split())
        excerpt = text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}..."
        folded([f"  {one.id}  "], [Styled(one["title"], "bold"), f": {excerpt}"])
