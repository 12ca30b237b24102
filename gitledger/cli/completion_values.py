"""The ids and names that an argument can take, by its command, its option and its metavar."""

from collections.abc import Iterable

from gitledger.actions.completion import change_ids, names
from gitledger.gate.status import STATUSES
from gitledger.ledger import schema

_CHOICES = {"--status": (*STATUSES, "landed"), "--type": schema.CHANGE_TYPES, "--risk": schema.RISK_LEVELS}


def values_for(path: list[str], option: str, metavar: str, typed: str) -> Iterable[str]:
    """An argument's topic is its metavar. Many things are called `ID`, so that goes by the command."""
    command = path[0]
    if command in ("list", "propose") and option in _CHOICES:
        return _CHOICES[option]
    if metavar != "ID":
        return names(None, metavar)
    if command in ("journal", "skill"):
        return names(None, "item") if "item" in option else []
    if command in ("rules", "plan"):
        return names(None, command)
    if option == "--plan" or typed.lower().startswith("p"):
        return names(None, "plan")
    return change_ids(None, command, typed)
