"""Keys, and edits to the files that list them."""

from gitledger.actions.signers import Edited, OwnKey, Signer
from gitledger.cli.terminal.output import say, table
from gitledger.cli.views.remarks import print_notes
from gitledger.cli.views.view import View


def _print_signers(signers: list[Signer]) -> None:
    table((one.email, "reviewer" if one.reviewer else "signer", one.type, one.fingerprint) for one in signers)


def _print_edited(edited: Edited) -> None:
    if edited.paths:
        say(f"Edited {' and '.join(edited.paths)}. That takes force once it is approved and lands.")
        say("Next: git chg propose -m WHY")
    else:
        say("The files say so already.")


OWN_KEY = View[OwnKey](lambda own: say(f"{own.key} {own.email}"), OwnKey._asdict)
SIGNERS = View(_print_signers, lambda signers: [one._asdict() for one in signers])
EDITED = View(
    _print_edited, lambda edited: {"edited": edited.paths}, notes=lambda edited: print_notes(edited.notes)
)
