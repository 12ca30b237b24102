"""Drafting, submitting, reading and reverting plans."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, describe_proposal
from gitledger.actions.writing import writing
from gitledger.changes import unfinished_revert
from gitledger.changes.draft import Details, need_reason
from gitledger.changes.propose import propose
from gitledger.changes.revert import Inverse
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.kinds import registry
from gitledger.kinds.plans import lifecycle, records
from gitledger.kinds.plans.explore import compute
from gitledger.kinds.plans.history import history_lines
from gitledger.kinds.plans.request import MAX_REQUEST_BYTES, document_from_flags
from gitledger.kinds.plans.trees import work_tree_files
from gitledger.ledger.canonical import Json
from gitledger.ledger.entry import now


class Drafted(NamedTuple):
    entry: Json
    plan: Json


class Submitted(NamedTuple):
    entry: Json
    plan: Json
    is_revised: bool  # The graph had changed since the draft.
    lacking: tuple[str, ...]  # In words, what it needs before it is approved.


class Found(NamedTuple):
    plan: Json
    history: list[str]


def create(
    folder: Path | None,
    title: str,
    description: str,
    names: Mapping[str, list[str]],
    *,
    breaking: bool = False,
    source: Path | None = None,
    agent: str | None = None,
    allow_secret: bool = False,
) -> Drafted:
    """`names` are capabilities, by what is done to them. A `source` file holds the whole request instead."""
    if source and (title or description or breaking or any(names.values())):
        message = "--from takes the whole request from its file"
        raise BadInput("bad-arguments", message, "leave out the other flags")
    if not source and not (title.strip() and description.strip()):
        fix = "git chg plan create --title T --description D --modify CAPABILITY, or use --from FILE"
        raise BadInput("missing-field", "a plan needs a title and a description", fix)
    written = {"name": str(source), "text": read_text(source, MAX_REQUEST_BYTES)} if source else None
    with writing(folder) as write:
        flags = {
            "author": agent or write.identity.email,
            **document_from_flags(title, description, names, breaking),
        }
        request = written or {"name": "", "text": json.dumps(flags, ensure_ascii=False)}
        plan = compute(request, work_tree_files(write.ledger.repo), now())
        return Drafted(lifecycle.create(write, request, plan, agent, allow_secret), plan)


def submit(folder: Path | None, plan_id: str, *, agent: str | None = None) -> Submitted:
    with writing(folder) as write:
        ledger = write.ledger
        stored = records.find_plan(ledger, plan_id)
        entry, plan = lifecycle.submit(write, stored, work_tree_files(ledger.repo), agent)
    lacking = judge(write.added[entry["entry_hash"]], ledger.view, ledger.trust).lacking
    return Submitted(entry, plan, plan != stored.plan, lacking)


def list_plans(folder: Path | None) -> list[Json]:
    """A summary of each, from every fetched branch, oldest first."""
    ledger = Ledger.open(folder)
    return [records.standing_of(ledger, stored).summary() for stored in records.all_plans(ledger)]


def find(folder: Path | None, plan_id: str) -> Found:
    ledger = Ledger.open(folder)
    standing = records.standing_of(ledger, records.find_plan(ledger, plan_id))
    return Found(standing.as_json(), history_lines(ledger, standing))


def revert(
    folder: Path | None,
    plan_id: str,
    why: str | None = None,
    *,
    agent: str | None = None,
    allow_secret: bool = False,
    with_files: bool | None = None,
) -> Proposal:
    """At a conflict it stops as `revert` does, and `revert --continue` finishes it."""
    with writing(folder) as write:
        ledger = write.ledger
        stored = records.find_plan(ledger, plan_id)
        unfinished_revert.refuse_second(ledger)
        why = need_reason(f"Revert {stored.id}: {stored.plan['title']}" if why is None else why, allow_secret)
        inverse = Inverse(ledger, lifecycle.still_to_revert(ledger, stored))
        if inverse.conflicts:
            raise unfinished_revert.leave_conflicts(ledger, inverse, stored.anchor, stored.id, why, agent)
        fields = lifecycle.tie(write, stored) | {"reverts_plan": True}
        details = Details(why, registry.annotate, None, agent, allow_secret, fields)
        proposed = propose(write, inverse.selection(), details, with_files)
        return describe_proposal(write, proposed._replace(notes=[*inverse.notes, *proposed.notes]))
