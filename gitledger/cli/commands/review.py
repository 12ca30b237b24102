"""`review`."""

import sys
from typing import Annotated

import typer

from gitledger.changes.inbox import Waiting, inbox
from gitledger.cli.terminal.output import emit_json, risk, say, table, tell
from gitledger.cli.views.change import scan_again
from gitledger.git.commit import writable_branch
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory import has_entries
from gitledger.text import plural

app = typer.Typer()


@app.command("review")
def review(
    push: Annotated[
        bool,
        typer.Option(
            "--push/--no-push",
            show_default=False,
            help="Push each decision to its proposal's branch (the default), or commit them on this one.",
        ),
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Only list what waits for you, as JSON.")] = False,
) -> None:
    """Walk through the changes that wait for you on every fetched branch, worst risk first.

    One key approves, rejects, asks for changes or skips. Nothing is signed until you confirm the whole list,
    which then goes out in one push. Without a terminal it only lists the changes.
    """
    here = Ledger.open()
    waiting, overtaken = inbox(here, lambda ledger, record: scan_again(ledger, record).risk_level)
    if overtaken:
        tell(f"note: left out {plural(overtaken, 'overtaken change')}, for `git chg propose --refresh`")
    _tell_of_decisions(here)
    if as_json:
        emit_json([one.change.summary() | {"risk_level": one.level} for one in waiting])
    elif not waiting:
        say("Nothing waits for you.", " `git fetch` brings what is new." if here.repo.remotes else "")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _review(here, waiting, push)
    else:
        table((one.change.record.change_id, risk(one.level), _target(one)) for one in waiting)
        tell("note: there is no terminal to ask on; decide with `git chg approve ID -m WHY --push`")


def _tell_of_decisions(here: Ledger) -> None:
    if has_entries(here.view):
        from gitledger.kinds.memory.memory import Memory

        if waiting := Memory(here.view).waiting:
            count = plural(len(waiting), "standing decision")
            tell(f"note: left out {count} that a reviewer has yet to confirm; see `git chg decision list`")


def _review(here: Ledger, waiting: list[Waiting], push: bool) -> None:
    from gitledger.cli.views import review_signing as signing
    from gitledger.cli.views import review_walk as walk
    from gitledger.system import single_keys

    homes = {one.change.record.hash: signing.home_of(one) if push else None for one in waiting}
    if None in homes.values():
        writable_branch(here.repo)  # Refuses now, and not once the reviewer has spent their time.
    with single_keys():
        decisions = walk.walk(waiting, homes)
    if not decisions:
        say("Nothing was signed.")
    elif not signing.sign(here, decisions, homes):
        raise typer.Exit(1)


def _target(one: Waiting) -> str:
    return str(one.change.record.target)
