"""Either step of uninstalling."""

from gitledger.actions.uninstall import Uninstalled
from gitledger.cli.terminal.output import say
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json


def _print(done: Uninstalled) -> None:
    if done.proposal:
        PROPOSAL.text(done.proposal)
    else:
        for file in done.removed:
            say(f"Removed {file}")
        say("git chg is uninstalled here. The records are kept.")
    for step in done.remaining:
        say(step)


def _json(done: Uninstalled) -> Json:
    return {
        "proposal": done.proposal and done.proposal.entry,
        "hooks": list(map(str, done.removed)),
        "remaining": done.remaining,
    }


UNINSTALLED = View(
    _print, _json, notes=lambda done: print_notes(done.proposal.notes if done.proposal else ())
)
