"""Finding changes, on this branch or any fetched one, and saying where each stands."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.gate.carrying import carried_by, forms_of
from gitledger.gate.landing import fits
from gitledger.gate.objections import holding_back, objections_to, open_on_paths
from gitledger.gate.quorums import changes_rules, rules_left_by
from gitledger.gate.state import Landing
from gitledger.gate.status import PROPOSED, Verdict, judge
from gitledger.git.ledger import Ledger
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import parents_first
from gitledger.ledger.record import Record

OPEN_STATUSES = (PROPOSED, schema.APPROVED, schema.NEEDS_CHANGES)


class Change(NamedTuple):
    record: Record
    status: str
    verdict: Verdict | None  # Under the rules of today. None for an imported change.
    landing: Landing | None
    is_orphaned: bool = False  # Its witness has been replaced, so nobody can withdraw it.

    @property
    def is_open(self) -> bool:
        """Whether it waits for somebody. A change to something outside git is done once it is approved."""
        if self.landing or self.status not in OPEN_STATUSES or self.is_orphaned:
            return False
        return bool(self.record.files or self.record.admits) or self.status != schema.APPROVED

    def summary(self) -> Json:
        return {
            "change_id": self.record.change_id,
            "target": self.record.target,
            "change_type": self.record.change_type,
            "status": self.status,
            "risk_level": self.record.risk_level,
            "proposed_at": self.record.time,
        }


def describe(ledger: Ledger, record: Record, found_level: str | None = None) -> Change:
    if record.kind == schema.IMPORTED_PROPOSAL:
        decisions = decisions_on(ledger, record)
        return Change(record, decisions[-1].decision if decisions else PROPOSED, None, None)
    landing, rules = ledger.landing(landed_form(ledger, record).hash), ledger.trust
    if not landing and changes_rules(record, rules) and ledger.view.landing(record.hash):
        rules = next((one.trust for one in ledger.protected_views), rules)  # Not those that it makes itself.
    verdict = judge(record, ledger.everywhere, rules, found_level)
    # Authority was judged when it landed, and nothing that came later undoes that.
    is_orphaned = bool(record.pull) and record.key in ledger.state.past_deciders_keys - {
        ledger.trust.witness,
        *ledger.trust.key_owners,
    }
    return Change(record, schema.APPROVED if landing else verdict.status, verdict, landing, is_orphaned)


def landed_form(ledger: Ledger, change: Record) -> Record:
    """The change itself, unless it landed as a carry of it, or as another form of the same edit."""
    if not (change.carries or ledger.everywhere.proposals_carrying(change.hash)) or ledger.landing(
        change.hash
    ):
        return change
    return next(iter(forms_of(change, ledger.everywhere, lambda one: ledger.landing(one.hash))), change)


def change_json(ledger: Ledger, record: Record) -> Json:
    change, record_store = describe(ledger, record), ledger.everywhere
    approval = change.landing or change.verdict
    delegated = change.verdict and change.verdict.delegated
    delegated_by = ledger.state.delegations.get(record.risk_level, ()) if delegated else ()
    return {
        "status": change.status,
        "landed": change.landing.commit if change.landing else None,
        "approvers": list(approval.approvers) if approval else [],
        "witnessed": list(approval.witnessed) if approval else [],
        "self_approved": bool(approval and approval.self_approved),
        "delegated_by": list(change.landing.delegated_by if change.landing else delegated_by),
        "proposal": record_store.entry(record),
        "decisions": [record_store.entry(decision) for decision in decisions_for(ledger, record)],
    }


def decisions_on(ledger: Ledger, change: Record) -> list[Record]:
    """Oldest first, whether they count or not."""
    if change.kind == schema.IMPORTED_PROPOSAL:
        same_id = ledger.view.with_change_id(change.change_id)
        return parents_first(one for one in same_id if one.kind == schema.IMPORTED_DECISION)
    about = ledger.everywhere.responses_to(change.hash)
    return parents_first(one for one in about if one.kind == schema.DECISION)


def decisions_for(ledger: Ledger, change: Record) -> list[Record]:
    """With those on the changes that it carries."""
    carried = carried_by(change, ledger.everywhere)
    return [one for form in (*reversed(carried), change) for one in decisions_on(ledger, form)]


def all_changes(ledger: Ledger) -> list[Change]:
    """Oldest first."""
    records = _ours(ledger, ledger.everywhere.all_of_kind(schema.PROPOSAL))
    records += ledger.view.all_of_kind(schema.IMPORTED_PROPOSAL)
    return [describe(ledger, record) for record in _by_age(records)]


def unlanded_changes(ledger: Ledger, paths: set[str] | None = None) -> list[Change]:
    """Oldest first. The cost follows their number, and not the ledger's size."""
    landed = ledger.view.landed()
    landed -= {name for name in ledger.view.events.rules_at_landing if ledger.lands_on_merge(name)}
    landed = landed.union(*(view.landed() for view in ledger.protected_views))
    records = ledger.everywhere.proposals_except(landed, paths)
    ours = [one for one in _by_age(records) if one.ledger_id == ledger.trust.ledger_id]
    return [describe(ledger, one) for one in ours if _stands_for_its_edit(ledger, one, landed)]


def _stands_for_its_edit(ledger: Ledger, change: Record, landed: set[str]) -> bool:
    """Of a change and its carries, one is listed, and none once one of them has landed."""
    if not (change.carries or ledger.everywhere.proposals_carrying(change.hash)):
        return True
    forms = _by_age(forms_of(change, ledger.everywhere))[::-1]
    if any(one.hash in landed for one in forms):
        return False
    return change == min(forms, key=lambda one: (is_stale(ledger, one), not ledger.view.get(one.hash)))


def open_changes(ledger: Ledger) -> list[Change]:
    return [change for change in unlanded_changes(ledger) if change.is_open]


def is_stale(ledger: Ledger, change: Record) -> bool:
    """Whether another change has landed on one of its files, so that it can land here no more."""
    if ledger.view.landing(change.hash):
        return False
    for path, file in change.files.items():
        if not fits(change, path, ledger.state, ledger.everywhere):
            base = ledger.everywhere.get(file.base)
            waits_for_base = base and base.kind == schema.PROPOSAL and not ledger.view.landing(base.hash)
            if not (base and waits_for_base and describe(ledger, base).status in OPEN_STATUSES):
                return True
    return False


def other_objections(ledger: Ledger, change: Record) -> list[Record]:
    """Unanswered objections to other changes: those that it replaces or repeats, or of the same paths."""
    records, trust = ledger.everywhere, ledger.trust
    found = [*holding_back(change, records, trust), *open_on_paths(change, records, trust)]
    return list({one.hash: one for one in found}.values())


def objections_ended_by(ledger: Ledger, change: Record) -> list[Record]:
    """Those to other changes that stand today, and were made with a key or an account that this removes."""
    records, trust = ledger.everywhere, ledger.trust
    if (rules := rules_left_by(change, records, trust)) is None:
        return []
    return [
        objection
        for objection in records.all_objections()
        if trust.speaker(objection) and not rules.speaker(objection)
        if (other := records.get(objection.proposal_hash)) and other != change
        if not ledger.landing(other.hash) and objection in objections_to(other, records, trust)
    ]


def is_too_late(ledger: Ledger, objection: Record, change: Record) -> bool:
    """One that a protected branch holds beside the landing came after that, and undoes nothing."""
    own = [ledger.view] if ledger.view is ledger.first_parent_view else []
    return any(
        view.landing(change.hash) and view.get(objection.hash) for view in (*ledger.protected_views, *own)
    )


def find_change(ledger: Ledger, typed: str) -> Record:
    """By its id or a unique start of it, with or without `chg_`; by its entry hash; or by a plan's id."""
    name = typed.strip()
    start = name[4:] if name.lower().startswith("chg_") else name
    found = ledger.everywhere.with_change_id_starting(f"chg_{start.upper()}") if name else []
    if name.lower().startswith("plan-"):
        found = [one for one in ledger.everywhere.with_subject_starting(name.lower()) if one.submits_plan]
    elif len(name) == 64 and (by_hash := ledger.everywhere.get(name.lower())):
        found = [by_hash]
    native = _ours(ledger, [one for one in found if one.kind == schema.PROPOSAL])
    shadowed = {one.change_id for one in native}
    imported = [
        one for one in found if one.kind == schema.IMPORTED_PROPOSAL and one.change_id not in shadowed
    ]
    matches = native + [one for one in imported if ledger.view.get(one.hash)]
    if not matches:
        is_plan = name.lower().startswith("plan-")
        fix = f"a draft needs `git chg plan submit {name}` first" if is_plan else "git fetch; git chg list"
        raise BadInput("unknown-change", f"no change here has the id '{typed}'", fix)
    if len(matches) > 1:
        distinct = len({one.change_id for one in matches}) == len(matches)
        names = [one.change_id if distinct else one.hash for one in matches[:5]]
        message = f"'{typed}' could be any of {len(matches)} changes"
        raise BadInput("ambiguous-change", message, f"give one of: {', '.join(names)}")
    return matches[0]


def touches(change: Record, path: str) -> bool:
    """Whether it changes `path` or something below it."""
    names = change.files or [change.target]
    return any(is_within(name, path) for name in names)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def is_within_any(path: str, folders: Container[str]) -> bool:
    while path and path not in folders:
        path = path.rpartition("/")[0]
    return path in folders


def _ours(ledger: Ledger, records: list[Record]) -> list[Record]:
    roots = {ledger.trust.ledger_id, *ledger.state.earlier_roots}
    return [record for record in records if record.ledger_id in roots]


def _by_age(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (record.time, record.change_id))
