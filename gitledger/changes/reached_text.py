"""Scans the text that a change brings before an agent, or takes away, through imports and links."""

from collections.abc import Iterator

from gitledger.agents.launchers import project_of
from gitledger.agents.paths import agent_name
from gitledger.agents.settings_files import is_settings_file
from gitledger.changes.checkout_paths import OUTSIDE, Checkout
from gitledger.changes.move_effects import Move
from gitledger.changes.references import Reached, References, remembered_names
from gitledger.changes.under_assessment import Draft
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.team_rules import TeamRules
from gitledger.ledger.versions import SUBMODULE, SYMLINK, mode_of
from gitledger.scan.content import is_prose
from gitledger.scan.model import MAX_EVIDENCE, Edit, Flag

_MOST_REACHED = 1000


def add_what_it_leads_to(draft: Draft, team: TeamRules) -> None:
    """An import or a link brings text before the agent, or takes it away, without changing that text."""
    view, files = draft.view, draft.files
    edits = {edit.path: edit for edit in draft.edits if edit.path in files}
    (old_files, new_files), moves = draft.checkouts, draft.relocation.moves
    # An edited file may be what a link stands for, and is then read as that kind of file.
    links = [path for path, one in view.state.approved.items() if mode_of(one.version or "") == SYMLINK]
    scope, starts = view.state.scope(edits), [*edits, *links]
    with remembered_names(view.index) as names:
        before, after = (_all_reached(References(one, scope, names), starts) for one in draft.checkouts)
    moved = {path: move for move in moves for path in (move.old, move.new)}
    hidden, real_paths = [], dict[str, str]()
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        is_untouched = old and old == new and old.hop.path not in edits
        if is_untouched or (old and not new and not old.is_loaded) or _acts_unnamed(name, old, new):
            continue
        own = edits.get(name, Edit(name, None, None))  # It may become a link, or cease to be one.
        is_link = any(one and one.hop.path != name for one in (old, new))
        old_text = _text(old_files, old) if old else own.before if is_link else None
        new_text = _text(new_files, new) if new else own.after if is_link else None
        if (
            old_text != new_text
            and (edit := Edit(name, old_text, new_text)) != own
            and not (_is_one_move(old, new, moved) or _is_scanned_already(edit, old, new, edits, moved))
        ):
            hidden.append(edit)
            real_paths[name] = next(one.hop.path for one in (new, old) if one)
        if new and new.is_loaded and new != old:
            _flag_if_out_of_control(draft, new)
    draft.add_scan(hidden, team, real_paths=real_paths)


def add_what_moves_take_along(draft: Draft, team: TeamRules) -> None:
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
    draft.add_scan([Edit(name, None, text) for name, text in entering], team)
    draft.add_scan([Edit(name, text, None) for name, text in leaving], team)


def _acts_unnamed(name: str, *ways: Reached | None) -> bool:
    """The project's own settings are in force whether or not a script reads them."""
    is_itself = all(one.hop.path == name for one in ways if one)
    return is_itself and bool(agent_name(name)) and is_settings_file(name) and not project_of(name)


def _is_scanned_already(
    edit: Edit, old: Reached | None, new: Reached | None, edits: dict[str, Edit], moved: dict[str, Move]
) -> bool:
    """It is the change's own edit under another name. Only settings and scripts are read by their names."""
    real, *others = {one.hop.path for one in (old, new) if one}
    if others or real in moved or edits.get(real) != edit._replace(path=real):
        return False
    starts = [data[:2].decode("latin-1") for data in edit[1:] if data]
    return all(is_prose(path, start) for path in (real, edit.path) for start in starts)


def _is_one_move(old: Reached | None, new: Reached | None, moved: dict[str, Move]) -> bool:
    """Then it has been scanned already, under each of its names."""
    found = {moved.get(one.hop.path) for one in (old, new) if one}
    return len(found) == 1 and None not in found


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
