"""A proposal drafted from an earlier change, which a concurrent edit has overtaken."""

from collections.abc import Sequence

from gitledger.changes.advice import by_hand
from gitledger.changes.contents import Content, approved_file, content_of, file_edits
from gitledger.changes.pending import Workspace
from gitledger.changes.propose import Selection, changes_here, is_mine
from gitledger.changes.query import OPEN_STATUSES, is_stale, touches
from gitledger.changes.trail import Renames
from gitledger.errors import Refused
from gitledger.git.ledger import Ledger
from gitledger.git.merge import merge_contents
from gitledger.ledger.record import Record
from gitledger.ledger.versions import version_of


def select_refresh(ledger: Ledger, named: Sequence[str] = ()) -> Selection:
    """The caller's newest change that another has overtaken, on top of what is approved now."""
    change = _overtaken(ledger, named)
    workspace, renames = Workspace(ledger), Renames(ledger.view, ledger.everywhere)
    paths = {path: renames.path_now(path) if file.before else path for path, file in change.files.items()}
    edited = {
        path
        for path, one in workspace.versions(paths.values()).items()
        if one != ledger.state.approved_at(path).version
    }
    # After a merge or a rebase, the user's own file is the merged text already.
    contents = workspace.contents(edited)
    for edit in file_edits(ledger.view, ledger.everywhere, change):
        if (path := paths[edit.path]) not in edited:
            _, before, after = change.files[edit.path]
            contents[path] = _replayed(
                ledger, path, content_of(before, edit.before), content_of(after, edit.after)
            )
    approved = ledger.state.approved_at
    if all((one and version_of(*one)) == approved(path).version for path, one in contents.items()):
        fix = f"withdraw it: git chg withdraw {change.change_id} -m WHY"
        raise Refused("nothing-to-propose", "the approved files are like that already", fix)
    return Selection(contents, change, frozenset(edited))


def _overtaken(ledger: Ledger, named: Sequence[str]) -> Record:
    mine = [
        change.record
        for change in changes_here(ledger)
        if change.status in OPEN_STATUSES
        and is_mine(ledger, change.record)
        and (not named or any(touches(change.record, name) for name in named))
    ]
    if stale := [change for change in mine if is_stale(ledger, change)]:
        return stale[-1]
    raise Refused(
        "nothing-to-refresh",
        "none of your open changes has been overtaken on this branch",
        "bring in the newer commits first, with `git pull --rebase` or `git merge`",
    )


def _replayed(ledger: Ledger, path: str, start: Content | None, end: Content | None) -> Content | None:
    """The approved content, with the edit from `start` to `end` made to it."""
    approved = approved_file(ledger.view, path)
    if approved in (start, end):
        return end
    merged = start and end and approved and merge_contents(ledger.repo, start.data, approved.data, end.data)
    if not (start and end and approved and isinstance(merged, bytes)):
        raise Refused("merge-conflict", f"a later change to {path} conflicts with this one", by_hand(path))
    return Content(approved.mode if start.mode == end.mode else end.mode, merged)
