"""`doctor`."""

from typing import Annotated

import typer

from gitledger.actions.doctor.checks import OK, PROBLEM, WARNING
from gitledger.actions.doctor.local import examine
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Part, Styled, emit_json, folded, say
from gitledger.git.repo import Repo

app = typer.Typer()
_STYLES = {OK: "green", WARNING: "yellow", PROBLEM: "red"}


@app.command("doctor")
def doctor(
    offline: Annotated[bool, typer.Option("--offline", help="Do not contact the remote.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check your key, the hooks, the policy and the remote, and say how to mend each.

    It mends nothing itself. It exits 1 on a problem, and 0 where there are only warnings.
    """
    results = list(examine(Repo(), offline))
    ok = all(check.status != PROBLEM for _, check in results)
    if as_json:
        emit_json({"ok": ok, "checks": [{"topic": topic, **check._asdict()} for topic, check in results]})
    else:
        for topic, check in results:
            code = "" if check.status == OK else f" [{check.code}]"
            lead: list[Part] = [Styled(check.status.ljust(9), _STYLES[check.status]), topic.ljust(8)]
            folded(lead, [check.message, Styled(code, "dim")])
            if check.fix:
                say(" " * 17, "next: ", check.fix)
    raise typer.Exit(0 if ok else 1)
