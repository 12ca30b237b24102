"""A change that has just been applied or withdrawn, and a revert that was given up."""

from gitledger.actions.follow_up import Applied
from gitledger.cli.terminal.output import Styled, say
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json
from gitledger.text import plural


def _print_applied(applied: Applied) -> None:
    change, commit = applied
    if commit:
        say("Applied ", Styled(change.change_id, "bold"), f" in {commit[:10]}: {change.target}")
    else:
        say(Styled(change.change_id, "bold"), " is in place already.")


def _applied_json(applied: Applied) -> Json:
    change, commit = applied
    return {"change_id": change.change_id, "commit": commit, "files": sorted(change.files)}


def _print_withdrawn(entry: Json) -> None:
    say("Withdrew ", Styled(entry["change_id"], "bold"), ". Your files are as you left them.")


def _print_aborted(restored: list[str]) -> None:
    put_back = f"Put {plural(len(restored), 'file')} back as committed."
    say("Gave up the revert. ", put_back if restored else "Your files are as you left them.")


ABORTED = View(_print_aborted, lambda restored: {"restored": restored})
APPLIED = View(_print_applied, _applied_json)
WITHDRAWN = View(_print_withdrawn, lambda entry: entry)
