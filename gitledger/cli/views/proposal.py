"""A proposal that has just been made."""

from gitledger.actions.propose import Proposal
from gitledger.cli.terminal.output import Styled, risk, say
from gitledger.cli.views.crossing import print_crossing
from gitledger.cli.views.flags import print_flags
from gitledger.cli.views.remarks import print_notes, print_warnings
from gitledger.cli.views.second_reading import print_reading, warn_of_gaps
from gitledger.cli.views.view import View
from gitledger.scan.model import Flag


def _print_notes(proposal: Proposal) -> None:
    print_notes(proposal.notes)
    if proposal.warning:
        print_warnings([f"{proposal.warning} [delegated-to-scanner]"])
    warn_of_gaps(proposal.reading)


def _print(proposal: Proposal) -> None:
    entry, counts = proposal.entry, proposal.entry["diff_summary"]
    size = f" (+{counts['added_lines']} -{counts['removed_lines']}), risk "
    say(
        "Proposed ",
        Styled(entry["change_id"], "bold"),
        f": {entry['target']}{size}",
        risk(entry["risk_level"]),
    )
    print_flags([Flag(**flag) for flag in entry["risk_flags"]], "brief")
    if proposal.reading:
        print_reading(proposal.reading)
    if proposal.crossing and any(proposal.crossing):
        print_crossing(proposal.crossing, 5)
    if proposal.lacking:
        say(f"It needs {'; '.join(proposal.lacking)}.")
        say("Next: ", proposal.next_step)
    elif proposal.next_step:
        say(f"The policy delegates this level. Next: {proposal.next_step}")
    else:
        say("The policy delegates this level, so it needs no approval.")


PROPOSAL = View(_print, lambda proposal: proposal.entry, notes=_print_notes)


def proposal_or(when_none: str) -> View[Proposal | None]:
    return View(
        lambda proposal: _print(proposal) if proposal else say(when_none),
        lambda proposal: proposal and proposal.entry,
        notes=lambda proposal: _print_notes(proposal) if proposal else None,
    )
