"""Proposing the newest format for an older ledger."""

from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, describe_proposal, propose_with_policy
from gitledger.actions.writing import writing
from gitledger.changes.draft import Details
from gitledger.changes.governing import drafted_policy
from gitledger.changes.pending import Workspace
from gitledger.changes.policy_file import with_newest_format
from gitledger.changes.propose import Selection
from gitledger.changes.search_ignore import IGNORE, ignore_path, lacks_ignore
from gitledger.gate.policy import NEWEST_FORMAT
from gitledger.kinds import registry
from gitledger.ledger.versions import FILE, version_of


class Upgraded(NamedTuple):
    proposal: Proposal | None  # None where the ledger has that format already.
    added: list[str]  # Files that need no approval, and were committed at once.


def upgrade(
    folder: Path | None, why: str | None = None, *, agent: str | None = None, with_files: bool | None = None
) -> Upgraded:
    with writing(folder) as write:
        ledger, path = write.ledger, write.ledger.layout.policy
        ignore, workspace = ignore_path(ledger.layout), Workspace(ledger)
        if lacks_ignore(ledger) and not workspace.has_uncommitted(ignore, version_of(FILE, IGNORE), ()):
            write.put(ignore, IGNORE)
        added = list(write.nodes)
        if ledger.trust.policy.format == NEWEST_FORMAT:
            if added:
                write.commit("Keep the ledger's records out of searches")
            return Upgraded(None, added)
        policy = drafted_policy(ledger, workspace, with_newest_format(ledger.trust.texts[path]))
        # Format 2 holds these to approval, and the ledger should pass `verify --strict` afterwards too.
        attributes = workspace.contents(workspace.unapproved_attributes(ledger.state.approved_paths()))
        selection = Selection({path: policy, **attributes}, None, frozenset(attributes))
        reason = f"Upgrade the ledger to format {NEWEST_FORMAT}." if why is None else why
        proposed = propose_with_policy(
            write, selection, Details(reason, registry.annotate, agent=agent), with_files
        )
        note = "once this lands, every clone, server and CI job needs a git-chg that knows this format"
        return Upgraded(describe_proposal(write, proposed._replace(notes=[*proposed.notes, note])), added)
