"""The files that a change of the policy brings under control or lets go."""

from gitledger.changes.crossing import Crossing
from gitledger.cli.terminal.output import Styled, print_some, say
from gitledger.text import plural


def print_crossing(crossing: Crossing, most: int = 20) -> None:
    if not any(crossing):
        say("The same files stay governed.")
    for paths, fate, style in (
        (crossing.leaving, "No longer governed", "red"),
        (crossing.entering, "Newly governed", "green"),
    ):
        if paths:
            say(Styled(f"{fate}: {plural(len(paths), 'file')}", style))
            print_some(
                paths, lambda path: say("  ", path), most, "  ... and {:,} more, which `show --json` lists"
            )
