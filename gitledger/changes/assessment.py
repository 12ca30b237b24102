"""The risk of a change comes from what it really does to the branch, whatever its proposer says."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from gitledger.changes.attributes import new_effects
from gitledger.changes.contents import content_set_by
from gitledger.changes.move_effects import followed
from gitledger.changes.move_scan import scan_with_moves
from gitledger.changes.moves import may_move
from gitledger.changes.reached_text import add_what_it_leads_to, add_what_moves_take_along
from gitledger.changes.under_assessment import Annotate, Draft
from gitledger.errors import ChgError
from gitledger.gate.policy import parse_policy
from gitledger.gate.reviews import replaced_by
from gitledger.gate.scope import Rules, Scope
from gitledger.gate.state import Landing
from gitledger.gate.team_rules import TeamRules
from gitledger.gate.trust import rules_text
from gitledger.git.attributes import NAME as ATTRIBUTES
from gitledger.git.view import RecordStore, View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import RISK_LEVELS
from gitledger.reader.reading import recorded_reading
from gitledger.scan.model import MAX_EVIDENCE, Edit, Flag, ScanResult
from gitledger.text import plural

_MOST_STEPS_BACK = 20

# Where a change landed on the branch, if that has been accepted.
AcceptedLanding = Callable[[str], Landing | None]


def assess(draft: Draft, annotate: Annotate, accepted: AcceptedLanding, team: TeamRules) -> ScanResult:
    fields = draft.fields
    # A plan's risk comes from its impact, and not from its prose.
    if "submits_plan" not in fields or fields.get("files") or fields.get("admits"):
        draft.flags += scan_with_moves(draft.edits, draft.relocation.moves, team).risk_flags
    annotate(draft)
    if fields.get("files"):
        draft.add_scan(list(_put_back(draft, accepted)), team)
        add_what_it_leads_to(draft, team)
        add_what_moves_take_along(draft, team)
        _add_what_attributes_do(draft)
        _add_what_the_policy_lets_go(draft)
        _add_what_small_steps_hide(draft, accepted, team)
    if reading := recorded_reading(fields):  # It can only raise, so the proposer's word is enough.
        draft.flags += reading.findings
    return ScanResult.of(draft.flags)


def reassess(
    view: View,
    record_store: RecordStore,
    change: Record,
    annotate: Annotate,
    accepted: AcceptedLanding,
    team: TeamRules | None = None,
) -> ScanResult:
    """Today's scan of a recorded change, whatever its proposer recorded."""
    return assess(
        Draft.of(view, record_store, change), annotate, accepted, team or view.trust.policy.team_rules
    )


def _content_after(draft: Draft, path: str) -> bytes | None:
    edit = next((edit for edit in draft.edits if edit.path == path), None)
    base, before, _ = draft.files[path]
    return edit.after if edit else content_set_by(draft.view, draft.record_store, base, path, before)


def _put_back(draft: Draft, accepted: AcceptedLanding) -> Iterator[Edit]:
    """Where the change that it replaces has landed, it starts from that one's result, whatever it claims."""
    view, store, paths = draft.view, draft.record_store, set(draft.fields["files"])
    replaced = store.get(draft.fields.get("replaces") or "")
    for earlier in (replaced, *replaced_by(replaced, store, view.trust)) if replaced else ():
        for path in sorted(paths.intersection(earlier.files)) if accepted(earlier.hash) else ():
            paths.remove(path)
            landed = content_set_by(view, store, earlier.hash, path, earlier.files[path].after)
            yield Edit(path, landed, _content_after(draft, path))


def _add_what_small_steps_hide(draft: Draft, accepted: AcceptedLanding, team: TeamRules) -> None:
    """Scans from the last text that was accepted with a person's approval, in case the sum is worse."""
    edits, files, levels = [], draft.files, [ScanResult.of(draft.flags).risk_level]
    store = draft.record_store

    @cache
    def origins_in(name: str) -> dict[str, str]:
        change = store.get(name)
        return Draft.of(draft.view, store, change).origins if change and may_move(change) else {}

    for edit in followed(draft.edits, draft.relocation.moves):
        path = draft.origins.get(edit.path, edit.path)
        first = start = files.get(path)
        for _ in range(_MOST_STEPS_BACK):
            base = store.get(start.base) if start else None
            if not base or path not in base.files or ((landed := accepted(base.hash)) and landed.approvers):
                break
            if not base.files[path].before:
                path = origins_in(base.hash).get(path, path)
            start = base.files[path]
            levels.append(base.risk_level)
        if start and start != first:
            earlier = content_set_by(draft.view, store, start.base, path, start.before)
            edits.append(edit._replace(before=earlier))
    draft.add_scan(edits, team, above=max(levels, key=RISK_LEVELS.index))


def _add_what_attributes_do(draft: Draft) -> None:
    files, state = draft.files, draft.view.state
    added = [path for path, file in files.items() if file.after and not file.before]
    edits_attributes = any(path.lower().endswith(ATTRIBUTES) for path in files)
    paths = [*(state.approved_paths() if edits_attributes else ()), *added]
    governed = list(filter(state.scope(files).governs, paths))
    effects = new_effects(*draft.checkouts, governed, added) if governed else set()
    title = "Attributes change what a governed file holds on disk"
    for attribute, value in sorted({one[1:3] for one in effects if one[1] != "eol"}):
        path = min(one[0] for one in effects if one[1:3] == (attribute, value))
        evidence = f"{attribute}={value}"[:MAX_EVIDENCE]
        draft.flags.append(Flag("CHG-LG-003", "ledger", "high", title, evidence, None, path, None))


def _add_what_the_policy_lets_go(draft: Draft) -> None:
    view, files = draft.view, draft.files
    for path, before, after in (edit for edit in draft.edits if edit.path == view.layout.policy):
        with suppress(ChgError):  # Then it cannot land.
            policies = (parse_policy(rules_text(path, data or b"")) for data in (before, after))
            staying = [one for one in view.state.approved_paths() if one not in files or files[one].after]
            was, will_be = (Scope(Rules(view.layout, policy), staying).governs for policy in policies)
            if leaving := sorted(one for one in staying if was(one) and not will_be(one)):
                evidence = f"{plural(len(leaving), 'file')}, such as {leaving[0]}"[:MAX_EVIDENCE]
                title = "The policy stops governing files"
                draft.flags.append(Flag("CHG-LG-004", "ledger", "high", title, evidence, None, path, None))
