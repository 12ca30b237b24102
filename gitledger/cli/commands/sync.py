"""`sync` and `recover`."""

from typing import Annotated

import typer

from gitledger.actions.propose import describe_proposal
from gitledger.actions.writing import writing
from gitledger.changes import recover as recovery
from gitledger.changes import sync as syncing
from gitledger.changes.draft import Details
from gitledger.changes.policy_file import read_reviewers
from gitledger.changes.propose import Proposed
from gitledger.changes.query import find_change
from gitledger.cli.options import Agent, AsJson, Reviewers, Why
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.cli.terminal.prompts import ask_for_reason
from gitledger.cli.views.findings import print_findings
from gitledger.cli.views.proposal import PROPOSAL
from gitledger.errors import BadInput
from gitledger.git.repo import Repo
from gitledger.kinds import registry
from gitledger.kinds.memory import guard
from gitledger.text import plural

app = typer.Typer()


@app.command("sync")
def sync(
    change_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Bring only this change.")] = None,
    as_json: AsJson = False,
) -> None:
    """Commit here the records that are missing, and reviewers' decisions from other fetched branches.

    It also rewrites the files that are generated from the ledger. During a merge or a rebase it does only
    that, and stages them.
    """
    if change_id is None and _synced_mid_merge(as_json):
        return
    with writing() as write:
        syncing.gather(write, find_change(write.ledger, change_id) if change_id else None)
        guard.mend(write)
        left = write.preview().state.custody.problems()
        commit = write.commit(f"Sync {plural(len(write.nodes), 'ledger file')}") if write.nodes else None
    if as_json:
        emit_json(
            {"commit": commit, "files": sorted(write.nodes), "problems": [one.to_json() for one in left]}
        )
    else:
        say(
            f"Committed {plural(len(write.nodes), 'file')} in {commit[:10]}."
            if commit
            else "There is nothing to bring here."
        )
    if left:
        fix = "git fetch --all and sync again, or `git chg recover -m WHY`"
        print_findings(tell, [one._replace(fix=fix) for one in left], Styled("still wrong:", "red"))
        raise typer.Exit(1)


def _synced_mid_merge(as_json: bool) -> bool:
    repo = Repo()
    staged = guard.mend_in_index(repo) if guard.is_mid_merge(repo) else None
    if staged and as_json:
        emit_json({"commit": None, "files": staged, "problems": []})
    elif staged:
        operation = repo.operation_in_progress()
        step = f"git {operation} --continue" if operation else "git commit"
        say(f"Wrote and staged {' and '.join(staged)}. Next, once nothing else conflicts: {step}")
    return bool(staged)


@app.command("recover")
def recover(
    why: Why = None,
    replaces: Annotated[
        str | None, typer.Option(metavar="REV", help="The published tip that this scrubbed history replaces.")
    ] = None,
    new_root: Annotated[
        bool,
        typer.Option("--new-root", help="No quorum is left: start a new root. This is a break in trust."),
    ] = False,
    reviewers: Reviewers = None,
    agent: Agent = None,
    as_json: AsJson = False,
) -> None:
    """Propose to excuse a bad record or a scrubbed history, or start over after the keys are lost."""
    if (reviewers and not new_root) or (replaces and new_root):
        raise BadInput(
            "bad-arguments",
            "--reviewer goes with --new-root, and --replaces does not",
            "git chg help recover",
        )
    others = read_reviewers(reviewers or ())
    if why is None:
        why = ask_for_reason("What went wrong, and why should it be accepted?")
    with writing() as write:
        if new_root:
            entry = recovery.start_new_root(write, why, others, agent)
        else:
            details = Details(why, registry.annotate, agent=agent)
            entry = recovery.recover(write, details, replaces, registry.excusable(write.ledger.view))
    if not new_root:
        PROPOSAL.show(describe_proposal(write, Proposed(entry, True, [])), as_json)
    elif as_json:
        emit_json(entry)
    else:
        root = entry["entry_hash"]
        say("Started a new root: ", Styled(root, "bold"))
        say("This is a break in trust. Tell everyone the new id by other means than this repository.")
        say(f"  Each auditor runs:       git chg verify --root {root}")
        say(f"  The server's owner runs: git chg hooks install --server --root {root}")
