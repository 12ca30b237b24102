"""The standing decisions that a reviewer should hold a change against."""

import re
from typing import NamedTuple

from gitledger.changes.hunks import hunks, readable
from gitledger.git.view import View
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.search import possible_conflicts
from gitledger.scan.model import Edit
from gitledger.text import shortened

_MOST_CHARACTERS = 20_000
_EXCERPT = 300


class Related(NamedTuple):
    id: str
    title: str
    excerpt: str


def related_decisions(view: View, rationale: str, edits: list[Edit]) -> list[Related]:
    """Those that it cites by id, and those that share its subject's words. It is a hint, and no check."""
    standing = Memory(view).standing
    hunks_of_edits = (hunk for texts in filter(None, map(readable, edits)) for hunk in hunks(*texts))
    changed = "\n".join(line.text for hunk in hunks_of_edits for line in hunk if line.sign != " ")
    changed = changed[:_MOST_CHARACTERS]
    cited = set(re.findall(r"\bD-\d+(?:-[0-9a-f]+)?", f"{rationale}\n{changed}"))
    related = [one for one in standing if one.id in cited]
    related += [one for one in possible_conflicts(standing, rationale, changed) if one.id not in cited]
    return [
        Related(one.id, one["title"], shortened(" ".join(one["text"].split()), _EXCERPT)) for one in related
    ]
