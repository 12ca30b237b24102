"""The risk of a change comes from what it really does to the branch, whatever its proposer says."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property

from gitledger.changes.attributes import new_effects
from gitledger.changes.checkout_paths import OUTSIDE, Checkout
from gitledger.changes.contents import Content, content_set_by, edits_of
from gitledger.changes.move_effects import Move, Relocation, Surroundings, followed
from gitledger.changes.move_scan import scan_with_moves
from gitledger.changes.moves import may_move, moves_among
from gitledger.changes.references import Reached, References
from gitledger.errors import ChgError
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.policy import parse_policy
from gitledger.gate.reviews import replaced_by
from gitledger.gate.scope import Rules, Scope
from gitledger.gate.state import Landing
from gitledger.gate.team_rules import TeamRules
from gitledger.gate.trust import rules_text
from gitledger.git.attributes import NAME as ATTRIBUTES
from gitledger.git.view import RecordStore, View
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.schema import RISK_LEVELS
from gitledger.ledger.versions import SUBMODULE, SYMLINK, FileChange, Version, mode_of, version_from_json
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import MAX_EVIDENCE, Edit, Flag, ScanResult
from gitledger.text import plural

_MOST_STEPS_BACK = 20
_MOST_REACHED = 1000

# Where a change landed on the branch, if that has been accepted.
AcceptedLanding = Callable[[str], Landing | None]


@dataclass
class Draft:
    """A change under assessment: being proposed, or recorded and now scanned again by a reviewer or gate."""

    view: View  # Its tree has the files around the change, whose own may not be in it yet.
    record_store: RecordStore
    edits: list[Edit]
    fields: Json  # The entry so far, `files` included. What is added here is stored only when proposing.
    flags: list[Flag] = field(default_factory=list)

    @classmethod
    def of(cls, view: View, record_store: RecordStore, change: Record) -> "Draft":
        fields = {"files": {}, **record_store.entry(change)}
        return cls(view, record_store, edits_of(view, record_store, change), fields)

    @cached_property
    def relocation(self) -> Relocation:
        return Relocation(moves_among(self.edits, self.files), self._surroundings, self.view.trust)

    @cached_property
    def checkouts(self) -> tuple[Checkout, Checkout]:
        """The branch without the change, and with it."""
        files, view = self.files, self.view
        edits = [edit for edit in self.edits if edit.path in files]
        before = {edit.path: _content(files[edit.path].before, edit.before) for edit in edits}
        after = {edit.path: _content(files[edit.path].after, edit.after) for edit in edits}
        return _with(view, before), _with(view, after)

    def _surroundings(self, side: int) -> Surroundings:
        state, paths, rules = self.view.state, self.files.keys(), self.view.trust
        if side and (edits := [edit for edit in self.edits if edit.path in self.view.layout.trust_files]):
            with suppress(ChgError):  # Then it cannot land.
                rules = rules.with_files({edit.path: edit.after for edit in edits})
        return Surroundings(
            self.checkouts[side], {*state.approved_paths(), *paths}, state.scope(paths, rules)
        )

    @cached_property
    def origins(self) -> dict[str, str]:
        """By its new path, the old path of each move that is followed."""
        return {move.new: move.old for move in self.relocation.moves if move.is_followed}

    @property
    def files(self) -> dict[str, FileChange]:
        return {
            path: FileChange(
                file["base"], version_from_json(file["before"]), version_from_json(file["after"])
            )
            for path, file in self.fields.get("files", {}).items()
        }


# Lets the other kinds of record add their flags and fields, though this package cannot import them.
Annotate = Callable[[Draft], None]


def assess(draft: Draft, annotate: Annotate, accepted: AcceptedLanding, team: TeamRules) -> ScanResult:
    fields = draft.fields
    # A plan's risk comes from its impact, and not from its prose.
    if "submits_plan" not in fields or fields.get("files") or fields.get("admits"):
        draft.flags += scan_with_moves(draft.edits, draft.relocation.moves, team).risk_flags
    annotate(draft)
    if fields.get("files"):
        _add_flags(draft, list(_put_back(draft, accepted)), team)
        _add_what_it_leads_to(draft, team)
        _add_what_moves_take_along(draft, team)
        _add_what_attributes_do(draft)
        _add_what_the_policy_lets_go(draft)
        _add_what_small_steps_hide(draft, accepted, team)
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


def _add_flags(draft: Draft, edits: list[Edit], team: TeamRules, above: str = "none") -> None:
    known = {(flag.rule, flag.path, flag.evidence) for flag in draft.flags}
    draft.flags += [
        flag
        for flag in (scan_edits(edits, team=team).risk_flags if edits else ())
        if (flag.rule, flag.path, flag.evidence) not in known
        and RISK_LEVELS.index(flag.severity) > RISK_LEVELS.index(above)
    ]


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
    _add_flags(draft, edits, team, above=max(levels, key=RISK_LEVELS.index))


def _add_what_it_leads_to(draft: Draft, team: TeamRules) -> None:
    """An import or a link brings text before the agent, or takes it away, without changing that text."""
    view, files = draft.view, draft.files
    edits = {edit.path: edit for edit in draft.edits if edit.path in files}
    (old_files, new_files), moves = draft.checkouts, draft.relocation.moves
    # An edited file may be what a link stands for, and is then read as that kind of file.
    links = [path for path, one in view.state.approved.items() if mode_of(one.version or "") == SYMLINK]
    scope, starts = view.state.scope(edits), [*edits, *links]
    before, after = (_all_reached(References(one, scope), starts) for one in (old_files, new_files))
    moved = {path: move for move in moves for path in (move.old, move.new)}
    hidden = []
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        is_untouched = old and old == new and old.hop.path not in edits
        if is_untouched or (old and not new and not old.is_loaded):
            continue
        own = edits.get(name, Edit(name, None, None))  # It may become a link, or cease to be one.
        is_link = any(one and one.hop.path != name for one in (old, new))
        old_text = _text(old_files, old) if old else own.before if is_link else None
        new_text = _text(new_files, new) if new else own.after if is_link else None
        if (
            old_text != new_text
            and (edit := Edit(name, old_text, new_text)) != own
            and not _is_one_move(old, new, moved)
        ):
            hidden.append(edit)
        if new and new.is_loaded and new != old:
            _flag_if_out_of_control(draft, new)
    _add_flags(draft, hidden, team)


def _add_what_moves_take_along(draft: Draft, team: TeamRules) -> None:
    """What a file loads goes in and out of force with it, even from where it always lay."""
    if not (moves := draft.relocation.moves):
        return
    files = draft.files
    scope, added_or_deleted = (
        draft.view.state.scope(files),
        {path for path in files if not all(files[path][1:])},
    )

    def loaded(checkout: Checkout, starts: list[str]) -> Iterator[tuple[str, bytes | None]]:
        for name, one in sorted(_all_reached(References(checkout, scope), starts).items()):
            if one.is_loaded and one.hop.path not in added_or_deleted:
                yield name, _text(checkout, one)

    old_files, new_files = draft.checkouts
    entering = loaded(new_files, [move.new for move in moves if move.enters])
    leaving = loaded(old_files, [move.old for move in moves if move.leaves])
    _add_flags(draft, [Edit(name, None, text) for name, text in entering], team)
    _add_flags(draft, [Edit(name, text, None) for name, text in leaving], team)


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


def _is_one_move(old: Reached | None, new: Reached | None, moved: dict[str, Move]) -> bool:
    """Then it has been scanned already, under each of its names."""
    found = {moved.get(one.hop.path) for one in (old, new) if one}
    return len(found) == 1 and None not in found


def _content(version: Version, data: bytes | None) -> Content | None:
    return Content(mode_of(version), data) if version and data is not None else None


def _with(view: View, contents: dict[str, Content | None]) -> Checkout:
    return Checkout(view.source, view.tree, contents, contents.__getitem__)


def _all_reached(references: References, starts: list[str]) -> dict[str, Reached]:
    """By the path that the agent knows each by."""
    reached: dict[str, Reached] = {}
    waiting, seen = list(starts), set(starts)
    while waiting:
        for one in references.reached_from(waiting.pop()):
            if one.hop.mode != SYMLINK and (one.is_loaded or one.read_as not in reached):
                reached[one.read_as] = one
            if (
                one.hop.mode != OUTSIDE
                and one.hop.path not in seen
                and len(seen) < len(starts) + _MOST_REACHED
            ):
                seen.add(one.hop.path)
                waiting.append(one.hop.path)
    return reached


def _text(checkout: Checkout, reached: Reached) -> bytes | None:
    content = None if reached.hop.mode in (OUTSIDE, SUBMODULE) else checkout.content(reached.hop.path)
    return content.data if content else None


def _flag_if_out_of_control(draft: Draft, reached: Reached) -> None:
    path, mode = reached.hop
    if mode == OUTSIDE:
        reason = "it is not a part of the repository"
    elif compile_patterns(draft.view.trust.policy.exclude).match(path):
        reason = "the policy excludes it"
    else:
        return
    title = "Leads to a file that can change without review"
    draft.flags.append(
        Flag("CHG-LG-002", "ledger", "high", title, path[:MAX_EVIDENCE], None, reached.read_as, None, reason)
    )
