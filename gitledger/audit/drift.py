"""Explaining drift: how the file differs, which change already asks for that, and what mends it."""

from collections.abc import Iterator

from gitledger.audit.report import DRIFT
from gitledger.changes.advice import how_to_get_approved
from gitledger.gate.carrying import can_be_carried, forms_of
from gitledger.gate.findings import Finding
from gitledger.gate.landing import MAX_SEARCH_STEPS
from gitledger.gate.state import Drift
from gitledger.gate.status import PROPOSED, judge
from gitledger.git.view import View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED

_MOST_LANDINGS_BACK = 20


def new_drift(before: View | None, after: View, *, protected: bool) -> list[Finding]:
    old = before.state.drift if before else {}
    return [
        finding
        for path, drift in sorted(after.state.drift.items())
        if path not in old or old[path].version != drift.version
        for finding in _findings(after, drift, protected)
    ]


def _findings(view: View, drift: Drift, protected: bool) -> Iterator[Finding]:
    yield _explained(view, drift, protected)
    if drift.path in view.state.unsearched:
        message = (
            f"too many approved changes compete here, and the search gave up after {MAX_SEARCH_STEPS} steps"
        )
        fix = "land the changes in separate commits"
        if view.trust.format < 2:
            fix += "; if one alone cannot land, start over with `git chg recover --new-root -m WHY`"
        yield Finding("search-exhausted", message, drift.path, drift.since, fix)


def _explained(view: View, drift: Drift, protected: bool) -> Finding:
    approved = view.state.approved_at(drift.path)
    how = "was deleted" if drift.version is None else "was changed" if approved.version else "was added"
    asking = [
        one for one in _proposals_onward(view, drift.path) if one.files[drift.path].after == drift.version
    ]
    if asking:
        why, fix = _why_it_has_not_landed(view, max(asking, key=lambda one: one.change_id), protected)
    elif overtaken := _overtaken(view, drift.path):
        why = f"without approval, and another change to it has overtaken {overtaken.change_id}"
        fix = f"{overtaken.author} runs `git chg propose --refresh`, or you run `git chg propose -m WHY`"
        if view.trust.carries_approvals and can_be_carried(overtaken, view):
            fix = "once both are merged, `git chg sync` carries its approvals over, or says why not"
    else:
        why, fix = "without approval", "git chg propose -m WHY (after a cherry-pick: git chg sync)"
    return Finding(DRIFT, f"this governed file {how} {why}", drift.path, drift.since, fix)


def _proposals_onward(view: View, path: str) -> list[Record]:
    """Those that build on the approved content, or on one another."""
    found = view.proposals_built_on(view.state.approved_at(path).set_by, path)
    for change in found:  # It grows as it is walked.
        found += view.proposals_built_on(change.hash, path)
    return found


def _why_it_has_not_landed(view: View, change: Record, protected: bool) -> tuple[str, str]:
    verdict, name = judge(change, view, view.trust), change.change_id
    if verdict.status == PROPOSED:
        fix = how_to_get_approved(change, view.trust, committed=protected)
        return f"as {name} proposes, which still needs {'; '.join(verdict.lacking)}", fix
    if verdict.status == APPROVED:
        fix = f"`git chg apply {name}`, or `git chg propose -m WHY` to keep the files as they are"
        return f"as {name} proposes, but not all of that change, or of its base, is here", fix
    fix = "undo the edit, or improve it and run `git chg propose -m WHY`"
    return f"as {name} proposed, whose status is {verdict.status}", fix


def _overtaken(view: View, path: str) -> Record | None:
    """An open change that started from content which one of the last few landings has replaced."""
    landed, passed = view.get(view.state.approved_at(path).set_by), set[str]()
    while landed and path in landed.files and len(passed) < _MOST_LANDINGS_BACK:
        passed.add(landed.hash)
        for rival in view.proposals_built_on(landed.files[path].base, path):
            has_landed = forms_of(rival, view, lambda one: one.hash in passed)
            if not has_landed and judge(rival, view, view.trust).status in (PROPOSED, APPROVED):
                return rival
        landed = view.get(landed.files[path].base)
    return None
