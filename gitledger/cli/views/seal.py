"""A seal that has just been made."""

from gitledger.actions.seal import Sealed
from gitledger.cli.terminal.output import say
from gitledger.cli.views.view import View
from gitledger.text import plural


def _print(sealed: Sealed) -> None:
    seal = sealed.entry["seal"]
    say(f"Sealed {plural(seal['count'], 'entry', 'entries')} at {seal['tip_hash']}.")
    if sealed.copy:
        say(f"Keep {sealed.copy} outside the repository; check with `git chg verify --seal FILE`.")
    else:
        say("Add --out FILE to save a copy.")


SEALED = View(_print, lambda sealed: sealed.entry)
