"""`apply` and `revert`."""

import typer

from gitledger.actions.propose import describe_proposal
from gitledger.actions.writing import writing
from gitledger.changes import land
from gitledger.changes.draft import Details
from gitledger.changes.propose import propose
from gitledger.changes.query import find_change
from gitledger.changes.rework import select_revert
from gitledger.cli.options import Agent, AllowSecret, AsJson, ChangeId, FilesToo, Why
from gitledger.cli.terminal.output import Styled, emit_json, say
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.kinds import registry

app = typer.Typer()


@app.command("apply")
def apply(change_id: ChangeId, as_json: AsJson = False) -> None:
    """Commit an approved change's files, exactly as they were approved."""
    with writing() as write:
        change = find_change(write.ledger, change_id)
        commit = land.apply(write, change, registry.annotate)
    if as_json:
        emit_json({"change_id": change.change_id, "commit": commit, "files": sorted(change.files)})
    elif commit:
        say("Applied ", Styled(change.change_id, "bold"), f" in {commit[:10]}: {change.target}")
    else:
        say(Styled(change.change_id, "bold"), " is in place already.")


@app.command("revert")
def revert(
    change_id: ChangeId,
    why: Why = None,
    agent: Agent = None,
    with_files: FilesToo = None,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Propose the inverse of a landed change. It needs approval like any other."""
    with writing() as write:
        change = find_change(write.ledger, change_id)
        reason = f"Revert {change.change_id}." if why is None else why
        details = Details(reason, registry.annotate, None, agent, allow_secret, {"reverts": change.hash})
        proposed = propose(write, select_revert(write.ledger, change), details, with_files)
    PROPOSAL.show(describe_proposal(write, proposed), as_json)
