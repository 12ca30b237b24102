"""Proposals drafted from an earlier change: its refresh after a concurrent edit, and its revert."""

from collections.abc import Mapping, Sequence

from gitledger.changes.contents import Content, approved_content, edits_of
from gitledger.changes.pending import Workspace
from gitledger.changes.propose import Selection, changes_here, is_mine
from gitledger.changes.query import OPEN_STATUSES, is_stale, touches
from gitledger.errors import Refused
from gitledger.gate.status import PROPOSED
from gitledger.git.ledger import Ledger
from gitledger.git.merge import merge_contents
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.ledger.versions import Version, mode_of, version_of
from gitledger.scan.model import Edit


def select_refresh(ledger: Ledger, named: Sequence[str] = ()) -> Selection:
    """The caller's newest change that another has overtaken, on top of what is approved now."""
    change = _overtaken(ledger, named)
    workspace = Workspace(ledger)
    edited = {
        path
        for path, one in workspace.versions(change.files).items()
        if one != ledger.state.approved_at(path).version
    }
    # After a merge or a rebase, the user's own file is the merged text already.
    contents = workspace.contents(edited)
    for edit in _file_edits(ledger, change):
        if edit.path not in edited:
            _, before, after = change.files[edit.path]
            contents[edit.path] = _replayed(
                ledger, edit.path, _content(before, edit.before), _content(after, edit.after)
            )
    _need_a_difference(ledger, contents, f"withdraw it: git chg withdraw {change.change_id} -m WHY")
    return Selection(contents, change, frozenset(edited))


def select_revert(ledger: Ledger, *changes: Record) -> Selection:
    """The inverse of landed changes, given newest first."""
    contents: dict[str, Content | None] = {}
    for change in changes:
        _undo(ledger, change, contents)
    _need_a_difference(ledger, contents, "git chg log")
    # A file that one change added and a later one removed has nothing to undo.
    differing = {path: one for path, one in contents.items() if not _is_approved(ledger, path, one)}
    wanted = {path: one and version_of(*one) for path, one in differing.items()}
    for other in changes_here(ledger, set(wanted)):
        same = {path: file.after for path, file in other.record.files.items()} == wanted
        if same and other.status in (PROPOSED, APPROVED) and not is_stale(ledger, other.record):
            name = other.record.change_id
            raise Refused("nothing-to-propose", f"{name} proposes that already", f"git chg show {name}")
    return Selection(differing, None, frozenset())


def _undo(ledger: Ledger, change: Record, contents: dict[str, Content | None]) -> None:
    if not change.files or not ledger.view.landing(change.hash):
        message = f"{change.change_id} has not landed on this branch, so there is nothing to revert"
        raise Refused("not-landed", message, f"git chg show {change.change_id}")
    for edit in _file_edits(ledger, change):
        _, before, after = change.files[edit.path]
        if before and edit.before is None:
            raise Refused(
                "content-masked", f"the earlier text of {edit.path} is not in this clone", _by_hand(edit.path)
            )
        contents[edit.path] = _replayed(
            ledger, edit.path, _content(after, edit.after), _content(before, edit.before), contents
        )


def _file_edits(ledger: Ledger, change: Record) -> list[Edit]:
    return edits_of(ledger.view, ledger.everywhere, change._replace(admits=()))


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


def _content(version: Version, data: bytes | None) -> Content | None:
    return None if version is None or data is None else Content(mode_of(version), data)


def _replayed(
    ledger: Ledger,
    path: str,
    start: Content | None,
    end: Content | None,
    drafted: Mapping[str, Content | None] = {},
) -> Content | None:
    """The drafted or else the approved content, with the edit from `start` to `end` made to it."""
    approved = _content(ledger.state.approved_at(path).version, approved_content(ledger.view, path))
    approved = drafted.get(path, approved)
    if approved in (start, end):
        return end
    merged = start and end and approved and merge_contents(ledger.repo, start.data, approved.data, end.data)
    if not (start and end and approved and isinstance(merged, bytes)):
        raise Refused("merge-conflict", f"a later change to {path} conflicts with this one", _by_hand(path))
    return Content(approved.mode if start.mode == end.mode else end.mode, merged)


def _is_approved(ledger: Ledger, path: str, content: Content | None) -> bool:
    return (content and version_of(*content)) == ledger.state.approved_at(path).version


def _need_a_difference(ledger: Ledger, contents: dict[str, Content | None], fix: str) -> None:
    if all(_is_approved(ledger, path, one) for path, one in contents.items()):
        raise Refused("nothing-to-propose", "the approved files are like that already", fix)


def _by_hand(path: str) -> str:
    return f"edit {path} as it should be, and run `git chg propose -m WHY`"
