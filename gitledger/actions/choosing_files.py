"""The files of a proposal: those that were edited, and those that have to be governed along with them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from gitledger.changes import propose as proposing
from gitledger.changes.governing import governing_all_it_leads_to
from gitledger.changes.moved_away import moved_away
from gitledger.changes.newcomers import newcomers_here
from gitledger.changes.pending import Workspace
from gitledger.changes.propose import Selection
from gitledger.changes.query import is_within, is_within_any
from gitledger.changes.typed_paths import real_path, tracked_path
from gitledger.errors import ChgError, Refused
from gitledger.git.ledger import Ledger
from gitledger.kinds import registry
from gitledger.live.disk import overlooked_edits

NOTHING = Selection({}, None, frozenset())


def choose(
    ledger: Ledger, paths: Sequence[str | Path], staged: bool, refresh: bool, plan: str | None
) -> tuple[Selection, list[str]]:
    """With a note for each file that it brings under control, and for each edit that it has to leave out."""
    workspace = Workspace(ledger, staged=staged)
    named = [tracked_path(ledger.repo, path) for path in paths]
    named += _edited_behind_links(ledger, workspace, named)
    hidden = [] if staged else overlooked_edits(ledger)
    hidden = [one for one in hidden if not named or is_within_any(one.path, named)]
    if refresh:
        from gitledger.changes.rework import select_refresh

        select: Callable[[list[str]], Selection] = partial(select_refresh, ledger)
    else:
        select = partial(proposing.select, ledger, workspace, plan=_hash_of_plan(ledger, plan))
    ungoverned = [] if named else newcomers_here(ledger, workspace.checkout().edited)
    try:
        selection, notes = _with_all_it_needs(ledger, workspace, select, named, refresh)
    except Refused as error:
        for one in hidden + ungoverned if error.code == "nothing-to-propose" else ():
            raise Refused(error.code, f"{one.path}: {one.message}", one.fix) from None
        raise
    left_out = (one for one in hidden + ungoverned if one.path not in selection.contents)
    return selection, notes + [f"{one.path} is left out: {one.message}; {one.fix}" for one in left_out]


def _edited_behind_links(ledger: Ledger, workspace: Workspace, named: list[str]) -> list[str]:
    """Whoever edits a link, as CLAUDE.md often is, edits what it leads to."""
    top = ledger.repo.need_work_tree()
    targets = [real for name in named if (real := real_path(top, name)) and real != name]
    edited = workspace.unapproved() if targets else []
    return [target for target in targets if any(is_within(path, target) for path in edited)]


def _with_all_it_needs(
    ledger: Ledger,
    workspace: Workspace,
    select: Callable[[list[str]], Selection],
    named: list[str],
    refresh: bool,
) -> tuple[Selection, list[str]]:
    refusal, unmet = None, list[str]()
    try:
        selection = select(named)
    except ChgError as error:
        if refresh or error.code not in ("nothing-to-propose", "not-governed"):
            raise
        # What was named may yet come under control, by a reference or a move.
        refusal, edited = error, workspace.unapproved()
        unmet = [name for name in named if not any(is_within(path, name) for path in edited)]
        selection, rest = NOTHING, [name for name in named if name not in unmet]
        with suppress(Refused):
            selection = select(rest) if rest and unmet else NOTHING
        if edited and not selection.contents:
            raise
    referrers = [path for path, content in selection.contents.items() if content]
    if not selection.contents:  # Reading every governed file takes time, so it is left for last.
        referrers = list(filter(ledger.state.scope().governs, ledger.state.approved_paths()))
    moved = moved_away(ledger, workspace, selection, named)
    is_generated = partial(registry.is_generated, ledger.view)
    selection, taken = governing_all_it_leads_to(ledger, workspace, selection, referrers, is_generated, moved)
    if refusal and not (taken and all(any(is_within(one.path, name) for one in taken) for name in unmet)):
        raise refusal
    pairs = dict.fromkeys((one.referrer, one.through) for one in taken if one not in moved)
    notes = [f"{path} refers to {target}, so this change governs that too" for path, target in pairs]
    for target, path in {one.through: one.referrer for one in moved}.items():
        notes.append(f"{path} has moved, so this change governs {target} too; `exclude` would let it go")
    return selection, notes


def _hash_of_plan(ledger: Ledger, typed: str | None) -> str:
    if not typed:
        return ""
    from gitledger.kinds.plans.records import find_plan

    return find_plan(ledger, typed).anchor.hash
