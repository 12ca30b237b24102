"""The conversation with a reviewer. It signs nothing, and offers approval only below a change's last line."""

import shlex
import sys

from gitledger.actions.review import NotRecorded, Offer, Reviewed
from gitledger.changes.approvals import Decision
from gitledger.changes.draft import need_reason
from gitledger.cli.terminal import screen
from gitledger.cli.terminal.keys import ask_key, ask_line, in_pager
from gitledger.cli.terminal.output import Styled, captured, folded, say, status_word, table, tell
from gitledger.cli.views.change import print_change
from gitledger.errors import ChgError
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES, REJECTED
from gitledger.system import single_keys

_VERDICTS = {"a": APPROVED, "m": APPROVED, "r": REJECTED, "c": NEEDS_CHANGES}
_READING = {" ": "more", "e": "to the end"}
_APPROVING = {"a": "approve", "m": "approve with note"}
_ALWAYS = {"r": "reject", "c": "ask for changes", "s": "skip", "b": "back", "p": "pager", "q": "finish"}
_COMMANDS = {APPROVED: "approve", REJECTED: "reject", NEEDS_CHANGES: "request-changes"}
_PLAIN_APPROVAL = "Approved in git chg review."


@single_keys()
def walk(waiting: list[Offer]) -> list[Decision]:
    """The reviews that the reviewer made, and then confirmed."""
    made: dict[int, Decision] = {}
    place = 0
    while True:
        if place < len(waiting):
            home = waiting[place].home
            title = f"Change {place + 1} of {len(waiting)}" + (f", on {home.label}" if home else "")
            key, decision = _consider(waiting[place], title)
            if key not in "bq":
                made.pop(place, None)
            if decision:
                made[place] = decision
            if key != "q":
                place = max(place - 1, 0) if key == "b" else place + 1
                continue
        decisions = [made[number] for number in sorted(made)]
        if not decisions or (key := _confirm(decisions, waiting)) == "n":
            return []
        if key == "y":
            return decisions
        place = min(place, len(waiting) - 1)


def print_outcomes(outcomes: list[Reviewed | NotRecorded]) -> None:
    if not outcomes:
        say("Nothing was signed.")
    for one in outcomes:
        if isinstance(one, NotRecorded):
            _print_failure(one)
            continue
        where = f"pushed to {one.home.label}" if one.home else "committed on this branch"
        say(Styled(one.entry["change_id"], "bold"), ": ", status_word(one.entry["decision"]), f", {where}")
        if one.entry["decision"] == APPROVED:
            say("    ", Styled(one.standing, "dim"))


def _print_failure(failure: NotRecorded) -> None:
    """With the whole command, so that the reason that was typed is not lost."""
    decision, home, error = failure
    name = decision.change.change_id
    again = ["git", "chg", _COMMANDS[decision.decision], name, "-m", decision.why]
    code = Styled(f" [{error.code}]", "dim")
    tell(Styled("error: ", "red"), f"{name} is not decided: {error.message}", code)
    tell("  next: ", error.fix)
    tell("  your review: ", shlex.join([*again, "--push"] if home else again))


def _consider(item: Offer, title: str) -> tuple[str, Decision | None]:
    rows, can_approve = _rows(item, title)
    shown = _show_more(rows, 0)
    while True:
        offered = _READING if shown < len(rows) else _APPROVING if can_approve else {}
        key = ask_key(offered | _ALWAYS)
        if key in _READING:
            shown = _show_more(rows, shown, everything=key == "e")
        elif key == "p":
            # A pager does not tell how far it was read, so this brings approval no nearer.
            if not in_pager(rows):
                say("git has no pager here: see core.pager.")
        elif key not in _VERDICTS:
            return key, None
        elif why := _PLAIN_APPROVAL if key == "a" else _ask_why():
            say("Noted: ", status_word(_VERDICTS[key]))
            return key, Decision(item.record, _VERDICTS[key], why)


def _rows(item: Offer, title: str) -> tuple[list[str], bool]:
    can_approve = True
    with captured() as rows:
        say()
        say(Styled(f"== {title} ".ljust(screen.size()[0], "="), "cyan"))
        try:
            print_change(item.examine())
            item.check_approvable()
        except ChgError as error:
            can_approve = False
            say(
                Styled(f"{item.record.change_id} cannot be approved: ", "red"),
                f"{error} [{error.code}]",
            )
        say()
    return rows, can_approve


def _show_more(rows: list[str], shown: int, everything: bool = False) -> int:
    columns, height = screen.size()
    prompt_rows = 1 + 100 // columns
    end = len(rows) if everything else min(shown + max(height - prompt_rows, 1), len(rows))
    if end == len(rows) - 1:  # The last row is blank.
        end += 1
    sys.stdout.writelines(f"{row}\n" for row in rows[shown:end])
    return end


def _ask_why() -> str:
    """Empty to take the key back."""
    while why := ask_line("Why? (empty to go back) "):
        try:
            return need_reason(why)
        except ChgError as error:
            say(Styled("error: ", "red"), f"{error} [{error.code}]")
    return ""


def _confirm(decisions: list[Decision], waiting: list[Offer]) -> str:
    homes = {one.record.hash: one.home for one in waiting}
    say()
    folded((), [Styled("To be signed with your key:", "bold")])
    table(
        (
            status_word(one.decision),
            one.change.change_id,
            f"{one.change.target} ({home.label if home else 'this branch'})",
        )
        for one in decisions
        for home in [homes[one.change.hash]]
    )
    pushing = any(homes[one.change.hash] for one in decisions)
    return ask_key({"y": "sign and push" if pushing else "sign", "b": "back", "n": "sign nothing"})
