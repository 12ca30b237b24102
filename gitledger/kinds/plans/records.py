"""Finding plans in the ledger, and saying where each stands."""

from collections.abc import Iterable
from typing import NamedTuple

from gitledger.changes.query import Change, describe, find_change
from gitledger.errors import BadInput
from gitledger.gate.plan_scope import outside
from gitledger.gate.trust import Trust
from gitledger.git.ledger import Ledger
from gitledger.git.view import RecordStore, View
from gitledger.kinds.plans.shape import PLAN_SCHEMA, is_plan_entry
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record

DRAFT, IMPLEMENTED, REVERTED = "draft", "implemented", "reverted"


class StoredPlan(NamedTuple):
    draft: Record
    entry: Json
    submission: Record | None
    earlier_drafts: tuple[str, ...]

    @property
    def plan(self) -> Json:
        plan: Json = self.entry["plan"]
        return plan

    @property
    def id(self) -> str:
        return str(self.plan["id"])

    @property
    def anchor(self) -> Record:
        """What a change under this plan names."""
        return self.submission or self.draft

    def changes(self, record_store: RecordStore) -> list[Record]:
        hashes = {self.anchor.hash, self.draft.hash, *self.earlier_drafts}
        found = [
            one
            for name in hashes
            for one in record_store.proposals_under_plan(name)
            if one.kind == schema.PROPOSAL
        ]
        return sorted(found, key=lambda one: (one.time, one.change_id))


class Standing(NamedTuple):
    stored: StoredPlan
    status: str
    decided: Change | None
    changes: list[Change]

    def outside_scope(self, change: Record, record_store: RecordStore) -> list[str]:
        if closing_mark(record_store.entry(change)) == REVERTED:
            return []
        edited = (path for path, file in change.files.items() if file.before != file.after)
        return outside(self.stored.plan["scopePaths"], edited)

    def as_json(self) -> Json:
        verdict = self.decided.verdict if self.decided else None
        ledger = {
            "draft": self.stored.draft.hash,
            "signedBy": self.stored.draft.author,
            "changeId": self.decided.record.change_id if self.decided else None,
            "decision": self.decided.status if self.decided else None,
            "approvers": list(verdict.approvers) if verdict else [],
            "changes": [change.summary() | {"landed": bool(change.landing)} for change in self.changes],
        }
        return {**self.stored.plan, "status": self.status, "ledger": ledger}

    def summary(self) -> Json:
        shown = {**self.stored.plan, "status": self.status}
        return {key: shown[key] for key in ("id", "title", "status", "risk", "author", "createdAt")}


def plans_among(records: Iterable[Record], record_store: RecordStore, trust: Trust) -> list[StoredPlan]:
    """Oldest first. A draft that its author revised and never submitted is only its successor's past."""
    drafts = {record.hash: record for record in records if record.kind == PLAN_SCHEMA}
    entries = {name: record_store.entry(record) for name, record in drafts.items()}
    drafts = {name: record for name, record in drafts.items() if is_plan_entry(entries[name])}
    revises = {
        name: earlier.hash
        for name, draft in drafts.items()
        if (earlier := drafts.get(str(entries[name].get("revises")))) and trust.same_author(earlier, draft)
    }
    revised = set(revises.values())
    plans = []
    for name, draft in sorted(drafts.items(), key=lambda pair: (pair[1].time, pair[0])):
        past = [name]
        while past[-1] in revises:
            past.append(revises[past[-1]])
        submissions = [one for one in record_store.submissions_of_plan(name) if _submits(one, draft, trust)]
        plans += [StoredPlan(draft, entries[name], one, tuple(past[1:])) for one in submissions]
        if not submissions and name not in revised:
            plans.append(StoredPlan(draft, entries[name], None, tuple(past[1:])))
    return plans


def all_plans(ledger: Ledger) -> list[StoredPlan]:
    return plans_among(ledger.everywhere.all_of_kind(PLAN_SCHEMA), ledger.everywhere, ledger.trust)


def plan_at(entry_hash: str, record_store: RecordStore, trust: Trust) -> StoredPlan | None:
    """The plan that a submission or a draft belongs to."""
    record = record_store.get(entry_hash)
    draft = record and record_store.get(record.submits_plan or entry_hash)
    subjects = draft.subjects if draft else ()
    namesakes = [one for subject in subjects for one in record_store.with_subject(subject)]
    plans = plans_among(namesakes, record_store, trust)
    return next(
        (one for one in plans if entry_hash in (one.anchor.hash, one.draft.hash, *one.earlier_drafts)), None
    )


def find_plan(ledger: Ledger, typed: str) -> StoredPlan:
    """By its id or a unique start of it, with or without `plan-`; by its submission's id; or by a hash."""
    name, record_store = typed.strip().lower(), ledger.everywhere
    if name.startswith("chg_") or record_store.get(name):
        entry_hash = find_change(ledger, name).hash if name.startswith("chg_") else name
        matches = list(filter(None, [plan_at(entry_hash, record_store, ledger.trust)]))
    else:
        name = "plan-" + name.removeprefix("plan-")
        matches = (
            plans_among(record_store.with_subject_starting(name), record_store, ledger.trust) if typed else []
        )
        matches = [one for one in matches if one.id == name] or matches
    if not matches:
        raise BadInput("unknown-plan", f"no plan here has the id '{typed}'", "git fetch; git chg plan list")
    if len(matches) > 1:
        distinct = len({one.id for one in matches}) == len(matches)
        names = [one.id if distinct else f"{one.anchor.hash} ({one.draft.author})" for one in matches[:5]]
        message = f"'{typed}' could be any of {len(matches)} plans"
        raise BadInput("ambiguous-plan", message, f"give one of: {', '.join(names)}")
    return matches[0]


def standing_of(ledger: Ledger, stored: StoredPlan) -> Standing:
    decided = describe(ledger, stored.submission) if stored.submission else None
    changes = [describe(ledger, one) for one in stored.changes(ledger.everywhere)]
    landed = [change.record for change in changes if change.landing]
    outcomes = (
        outcome(in_landing_order(view, landed), ledger.everywhere)
        for view in ([ledger.view] if ledger.is_protected else []) + ledger.protected_views
    )
    status = next(filter(None, outcomes), decided.status if decided else DRAFT)
    return Standing(stored, status, decided, changes)


def in_landing_order(view: View, changes: Iterable[Record]) -> list[Record]:
    landed = {change.hash: change for change in changes if view.landing(change.hash)}
    return [landed[one.change] for one in view.landings() if one.change in landed] if landed else []


def outcome(landed: Iterable[Record], record_store: RecordStore) -> str | None:
    """What the last of these changes that closes the plan made of it."""
    marks = (closing_mark(record_store.entry(change)) for change in reversed(list(landed)))
    return next(filter(None, marks), None)


def closing_mark(entry: Json) -> str | None:
    if entry.get("reverts_plan") is True:
        return REVERTED
    return IMPLEMENTED if entry.get("completes_plan") is True else None


def _submits(proposal: Record, draft: Record, trust: Trust) -> bool:
    return proposal.kind == schema.PROPOSAL and not proposal.files and trust.same_author(draft, proposal)
