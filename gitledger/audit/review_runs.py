"""Telling a review from drift, where a rebase or a fast-forward put a branch's own commits on the main one.

Such a branch has a change's files some commits before its approval. In `enforce` mode no gate would have let
it rest there, though history cannot show that it never did.
"""

from collections import defaultdict, deque
from itertools import groupby
from typing import NamedTuple

from gitledger.gate.carrying import repeated_by
from gitledger.gate.findings import Finding
from gitledger.gate.objections import objections_to
from gitledger.gate.records import content_name
from gitledger.gate.reviews import replaced_by
from gitledger.gate.state import Drift
from gitledger.gate.trust import Trust
from gitledger.git.view import View
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.schema import REJECTED
from gitledger.ledger.versions import Version, version_from_json


class ReviewRun(NamedTuple):
    change: Record
    since: str  # The first commit in which one of its files was not as approved.
    until: str  # The commit in which it landed.
    paths: list[str]
    drafts: list[str]  # Those that held other content on the way than any that landed.


def review_runs(view: View) -> tuple[list[ReviewRun], list[Drift]]:
    """Divides past drift into the runs and what stays drift. Replay must have begun where there was none."""
    events = view.events
    if not events.past_drift:
        return [], []
    place = {commit: number for number, commit in enumerate(events.relevant_commits)}
    waiting: dict[str, deque[Drift]] = defaultdict(deque)  # By path, oldest first.
    for drift in events.past_drift:
        waiting[drift.path].append(drift)
    runs, reviewed, advised_until = [], set[Drift](), -1
    for commit, landings in groupby(events.landings, key=lambda one: one.commit):
        changes, end = [change for one in landings if (change := view.get(one.change))], place[commit]
        if not all(events.rules_at_landing[change.hash].policy.enforce for change in changes):
            advised_until = end
        for change in reversed(changes):
            ended = []
            for path in {path for one in _versions_of(view, change) for path in one.files}:
                while waiting[path] and place.get(waiting[path][0].until, end + 1) <= end:
                    ended.append(waiting[path].popleft())
            run = _unbroken_until(end, ended, place)
            if run and place[run[0].since] > advised_until and _is_review(view, changes, run):
                paths = sorted({one.path for one in run})
                drafts = sorted({one.path for one in _drafts_in(view, changes, run)})
                runs.append(ReviewRun(change, run[0].since, commit, paths, drafts))
                reviewed.update(run)
    return runs, [one for one in events.past_drift if one not in reviewed]


def past_drift_finding(drift: Drift) -> Finding:
    fate = "was approved only afterwards" if drift.approved_later else "was never approved"
    message = (
        f"this file was not as approved from {drift.since[:10]} until {drift.until[:10]}; that content {fate}"
    )
    fix = "nothing is left to mend; history keeps it, so `verify --strict` will always report it"
    return Finding("past-drift", message, drift.path, drift.since, fix)


def drafts_left_in_history(before: View, after: View) -> list[Finding]:
    """What `verify` will warn of for good, once this range is on a protected branch."""
    fix = "merge a branch that holds drafts with --no-ff or --squash, or `verify --strict` will fail on them"
    drafts = [] if before.state.drift else review_runs(after)[1]
    return [past_drift_finding(one)._replace(fix=fix) for one in drafts]


def _unbroken_until(end: int, stretches: list[Drift], place: dict[str, int]) -> list[Drift]:
    """Those that reach this commit, or reach one that does. The earliest is first."""
    run = []
    for drift in sorted(stretches, key=lambda one: -place[one.until]):
        if place[drift.until] >= end:
            run.append(drift)
            end = min(end, place[drift.since])
    return sorted(run, key=lambda one: place[one.since])


def _versions_of(view: View, change: Record) -> list[Record]:
    carried = repeated_by(change, view)
    trust = view.events.rules_at_landing[change.hash]
    replaced = list(replaced_by((carried or [change])[-1], view, trust))
    return [
        change,
        *carried,
        *(one for earlier in replaced for one in (earlier, *repeated_by(earlier, view))),
    ]


def _is_review(view: View, landed: list[Record], run: list[Drift]) -> bool:
    proposed, rejected = set[tuple[str, Version]](), set[tuple[str, Version]]()
    for change in landed:
        trust = view.events.rules_at_landing[change.hash]
        for one in _versions_of(view, change):
            (rejected if _is_rejected(view, one, trust) else proposed).update(
                (path, file.after) for path, file in one.files.items()
            )
            if trust.is_witnessed(one):
                proposed.update(drafts_of(view.whole_entry(one)))
    trust = view.events.rules_at_landing[landed[-1].hash]
    # A rejection attaches to the bytes, so proposing them again makes no draft of them.
    return {(one.path, one.version) for one in run} <= proposed - rejected and not any(
        draft.path in twin.files and _is_rejected(view, twin, trust)
        for draft in _drafts_in(view, landed, run)
        for twin in view.answered_setting(content_name(draft.path, draft.version))
    )


def _is_rejected(view: View, change: Record, trust: Trust) -> bool:
    return any(review.decision == REJECTED for review in objections_to(change, view, trust))


def _drafts_in(view: View, landed: list[Record], run: list[Drift]) -> list[Drift]:
    forms = (one for change in landed for one in (change, *repeated_by(change, view)))
    approved = {(path, file.after) for one in forms for path, file in one.files.items()}
    return [one for one in run if (one.path, one.version) not in approved]


def drafts_of(entry: Json) -> set[tuple[str, Version]]:
    """What a pull request's earlier commits would give its files, if they landed one by one."""
    try:
        drafts = entry["witnessed"]["drafts"].items()
        return {(path, version_from_json(one)) for path, versions in drafts for one in versions}
    except (KeyError, TypeError, AttributeError):
        return set()
