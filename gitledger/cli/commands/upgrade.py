"""`upgrade`."""

import typer

from gitledger.actions import upgrade as upgrading
from gitledger.cli.options import Agent, AsJson, FilesToo, OptionalWhy
from gitledger.cli.views.proposal import proposal_or
from gitledger.cli.views.remarks import print_notes

app = typer.Typer()


@app.command("upgrade")
def upgrade(
    why: OptionalWhy = None,
    agent: Agent = None,
    with_files: FilesToo = None,
    as_json: AsJson = False,
) -> None:
    """Propose the newest ledger format. It needs approval like any change of the policy.

    It also commits the ledger's .ignore file, which keeps records out of searches, if that is missing.
    """
    proposal, added = upgrading.upgrade(None, why, agent=agent, with_files=with_files)
    print_notes(f"committed {path}, which keeps the records out of searches" for path in added)
    proposal_or("This ledger has the newest format already.").show(proposal, as_json)
