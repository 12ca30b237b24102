"""`list`."""

from typing import Annotated

import typer

from gitledger.changes.query import Change, all_changes, decisions_on, touches
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import emit_json, risk, say, table
from gitledger.cli.views.change import status_word
from gitledger.errors import BadInput
from gitledger.gate.status import STATUSES
from gitledger.git.ledger import Ledger
from gitledger.ledger.schema import CHANGE_TYPES, RISK_LEVELS
from gitledger.ledger.signers import person

app = typer.Typer()


@app.command("list")
def list_changes(
    status: Annotated[str | None, typer.Option(metavar="S", help=f"One of: {', '.join(STATUSES)}.")] = None,
    change_type: Annotated[
        str | None, typer.Option("--type", metavar="T", help=f"One of: {', '.join(CHANGE_TYPES)}.")
    ] = None,
    level: Annotated[
        str | None, typer.Option("--risk", metavar="LEVEL", help=f"One of: {', '.join(RISK_LEVELS)}.")
    ] = None,
    path: Annotated[
        str | None, typer.Option("--path", metavar="PATH", help="Those that touch this file or folder.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="Those that this person proposed or decided.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the changes on every fetched branch, oldest first."""
    wanted = {
        "status": _choice("--status", status, STATUSES),
        "change_type": _choice("--type", change_type, CHANGE_TYPES),
        "risk_level": _choice("--risk", level, RISK_LEVELS),
    }
    ledger = Ledger.open()
    within = None if path is None else ledger.repo.relative(path)
    changes = [
        change
        for change in all_changes(ledger)
        if all(value in (None, change.summary()[key]) for key, value in wanted.items())
        and (within is None or touches(change.record, within))
        and (by is None or _involves(ledger, change, by))
    ]
    if as_json:
        emit_json([change.summary() for change in changes])
        return
    table(
        (
            one.record.change_id,
            status_word(one.status),
            risk(one.record.risk_level),
            one.record.time[:10],
            one.record.target,
        )
        for one in changes
    )
    if not changes:
        say(
            "No change matches."
            if any((status, change_type, level, path, by))
            else "No change has been proposed yet."
        )


def _involves(ledger: Ledger, change: Change, name: str) -> bool:
    return any(
        person(one.author) == person(name) for one in (change.record, *decisions_on(ledger, change.record))
    )


def _choice(option: str, typed: str | None, choices: tuple[str, ...]) -> str | None:
    value = typed and typed.lower().replace("-", "_")
    if value is not None and value not in choices:
        raise BadInput("bad-arguments", f"{option} cannot be '{typed}'", f"use one of: {', '.join(choices)}")
    return value
