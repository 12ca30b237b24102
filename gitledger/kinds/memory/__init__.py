"""Standing decisions, open questions and provisional readings, and the two files written from them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitledger.git.view import View

SCHEMA = "git-chg.memory/1"
DECISIONS_FILE = "memory/DECISIONS.md"
QUESTIONS_FILE = "memory/OPEN-QUESTIONS.md"
FILES = (DECISIONS_FILE, QUESTIONS_FILE)
STATUS_KEYS = ("waiting_decisions", "unswept", "due_readings")


def has_entries(view: "View") -> bool:
    """Lets a caller spare itself the import of the rest."""
    return bool(view.all_of_kind(SCHEMA))
