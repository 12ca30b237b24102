"""What an agent is told as its session starts."""

from dataclasses import dataclass, field
from pathlib import Path

from gitledger.agents.hook_protocol import project_folder
from gitledger.changes.pending import Workspace
from gitledger.changes.retirement import is_retired
from gitledger.errors import ChgError
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory.brief import brief, memory_for_agents
from gitledger.kinds.memory.guard import edited_on_disk
from gitledger.kinds.memory.memory import Memory


@dataclass
class Briefing:
    unapproved: list[str] = field(default_factory=list)
    edited_by_hand: list[str] = field(default_factory=list)  # Files that only git chg should write.
    decisions: str = ""
    trouble: ChgError | None = None  # What stopped the rest from being found out.


def start_session(folder: Path | None) -> Briefing:
    """A session's start cannot be blocked, so an error is part of what the agent is told."""
    briefing = Briefing()
    try:
        ledger = Ledger.open(folder or project_folder())
        if is_retired(ledger.trust):
            return briefing
        briefing.unapproved = Workspace(ledger).unapproved(under_new_rules=False)
        briefing.edited_by_hand = list(edited_on_disk(ledger, Memory(ledger.view)))
        briefing.decisions = brief(memory_for_agents(ledger))
    except ChgError as error:
        briefing.trouble = error
    return briefing
