"""`propose`: choosing the files of a change, and the earlier change that it replaces."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitledger.changes.advice import CATCH_UP
from gitledger.changes.conflicts import check_markers
from gitledger.changes.contents import Content, file_edits
from gitledger.changes.draft import Details, add_outside_proposal, add_proposal, secrets_in
from gitledger.changes.pending import Workspace, landed_upstream, refuse_overwriting
from gitledger.changes.query import OPEN_STATUSES, Change, is_stale, unlanded_changes
from gitledger.changes.spelling import Spelling
from gitledger.errors import BadInput, Refused
from gitledger.gate.carrying import original_of
from gitledger.gate.status import PROPOSED, replacements
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.signers import person
from gitledger.scan.model import Edit
from gitledger.text import decode, some_of


class Proposed(NamedTuple):
    entry: Json
    files_committed: bool
    notes: list[str]


class Selection(NamedTuple):
    contents: dict[str, Content | None]
    replaces: Record | None
    on_disk: frozenset[str]  # The paths whose proposed content is the user's own file.
    builds_on: Mapping[str, Record] = {}  # By path, an open change of a branch below this one.
    extends: tuple[str, ...] = ()  # Paths whose content is the user's own file with something added.


def select(ledger: Ledger, workspace: Workspace, named: Sequence[str] = (), plan: str = "") -> Selection:
    """What `propose` would record. `named` are paths from the top of the repository.

    With a `plan`, edits that wait under another plan or under none are proposed again.
    """
    differing = set(workspace.unapproved(named))
    earlier = changes_here(ledger, differing)
    covering = [change for change in earlier if _covers(ledger, workspace, change, named)]
    covering = [one for one in covering if not plan or one.record.plan == plan or not one.is_open]
    uncovered = differing.difference(*(change.record.files for change in covering))
    if not uncovered:
        raise _nothing_to_propose(covering, named)
    if uncovered <= set(landed_upstream(ledger, workspace, uncovered)):
        raise Refused("nothing-to-propose", "these edits have landed upstream already", CATCH_UP)
    paths = differing if named else uncovered
    below = _on_lower_branches(ledger, earlier)
    earlier = [change for change in earlier if change.record not in below]
    builds_on = {path: change for change in below for path in change.files}
    now = workspace.versions(paths.intersection(builds_on))
    if not (paths := {one for one in paths if one not in now or now[one] != builds_on[one].files[one].after}):
        raise _nothing_to_propose(covering, named)
    if not ledger.is_protected:
        # On a branch of its own, the next edit answers a request for changes, whichever file it is in.
        asked = [one.record for one in covering if one.status == schema.NEEDS_CHANGES]
        paths = paths.union(
            *(differing.intersection(one.files) for one in asked if is_mine(ledger, own_form(ledger, one)))
        )
    overlapping = [change for change in earlier if paths.intersection(change.record.files)]
    replaces = replaceable(ledger, overlapping) or _rejected_and_reworked(ledger, workspace, overlapping)
    if replaces:
        # Should the replaced change land first, as in a rebase, these undo what is no longer wanted of it.
        versions = workspace.versions(replaces.files)
        paths |= {
            path for path, version in versions.items() if version == ledger.state.approved_at(path).version
        }
    builds_on = {path: change for path, change in builds_on.items() if path in paths}
    return Selection(workspace.contents(paths), replaces, frozenset(paths), builds_on)


def propose(write: Write, selection: Selection, details: Details, with_files: bool | None = None) -> Proposed:
    """On a protected branch the entry is committed alone, and elsewhere with its files, unless told."""
    ledger, (contents, replaces, on_disk, builds_on, extends) = write.ledger, selection
    if replaces:
        details = details._replace(fields={**details.fields, "replaces": replaces.hash})
    doubts = check_markers(ledger, contents)
    entry = add_proposal(write, contents, details, builds_on)
    if ledger.layout.policy in (*on_disk, *extends):  # A revert may bring back whatever was in force.
        _refuse_misspelt_patterns(ledger, contents)
    if with_files is None:
        with_files = not ledger.is_protected
    committed = True
    drafted = {path: contents[path] for path in contents.keys() - on_disk - set(extends)}
    if with_files and drafted:
        refuse_overwriting(ledger, drafted)
    for path, content in contents.items():
        node = content and ledger.source.node_for(*content)
        if node != ledger.view.tree.node(path):
            committed = with_files
            if with_files:
                write.put_node(path, node, from_work_tree=path in on_disk)
    proposed = Proposed(entry, committed, [*doubts, *_notes(selection)])
    _commit(write, entry)
    return proposed


def _refuse_misspelt_patterns(ledger: Ledger, contents: Mapping[str, Content | None]) -> None:
    rules = ledger.trust.with_files({path: content and content.data for path, content in contents.items()})
    tracked = ledger.view.tree.walk(skip=ledger.layout.record_folders)
    spelling = Spelling(ledger.repo, lambda: [*contents, *(path for path, _ in tracked)])
    for one in spelling.misspellings(rules.policy, known=ledger.trust.policy):
        raise BadInput("bad-pattern", one.message, f"in {ledger.layout.policy}, {one.advice}")


def propose_outside(write: Write, edit: Edit, details: Details) -> Proposed:
    if edit.before == edit.after:
        raise Refused("nothing-to-propose", "the texts before and after are the same", "check the two files")
    entry = add_outside_proposal(write, edit, details)
    _commit(write, entry)
    return Proposed(entry, False, [])


def changes_here(ledger: Ledger, paths: set[str] | None = None) -> list[Change]:
    """The changes on this branch that have not taken effect on it, oldest first."""
    return [
        change
        for change in unlanded_changes(ledger, paths)
        if ledger.view.get(change.record.hash) and not ledger.lands_on_merge(change.record.hash)
    ]


def replaceable(ledger: Ledger, changes: list[Change]) -> Record | None:
    """The newest of the caller's own that could still land, or that a rebase might land on the way."""
    forms = [change._replace(record=own_form(ledger, change.record)) for change in changes]
    mine = [change for change in forms if is_mine(ledger, change.record)]
    live = [change for change in mine if change.status in OPEN_STATUSES]
    once_approved = [
        change
        for change in mine
        if not replacements(change.record, ledger.view, ledger.trust)
        and any(one.decision == schema.APPROVED for one in ledger.view.responses_to(change.record.hash))
    ]
    return (live or once_approved)[-1].record if live or once_approved else None


def _rejected_and_reworked(ledger: Ledger, workspace: Workspace, changes: list[Change]) -> Record | None:
    """The caller's rejected change that this edit carries on from, as against one that starts afresh."""
    for change in reversed(changes):
        record = change.record
        if change.status != schema.REJECTED or not is_mine(ledger, record) or is_stale(ledger, record):
            continue
        for path, before, rejected in file_edits(ledger.view, ledger.everywhere, record):
            if ledger.source.version_in(ledger.view.tree, path) == record.files[path].after:
                return record
            now = workspace.contents([path])[path]
            if now and _distance(rejected, now.data) < _distance(before, now.data):
                return record
    return None


def _distance(one: bytes | None, other: bytes) -> int:
    """How many words only one of them has."""
    first, second = (Counter(re.findall(r"\w+", decode(data or b"") or "")) for data in (one, other))
    return (first - second).total() + (second - first).total()


def own_form(ledger: Ledger, change: Record) -> Record:
    """A carry that somebody else wrote is still its author's, who acts on it through the original."""
    return change if not change.carries or is_mine(ledger, change) else original_of(change, ledger.everywhere)


def is_mine(ledger: Ledger, change: Record) -> bool:
    me = Identity(ledger.repo)
    if person(change.author) != person(me.email):
        return False
    owner = ledger.trust.key_owners.get(me.public_key)
    return change.key == me.public_key or (owner is not None and owner == ledger.trust.signer(change))


def _on_lower_branches(ledger: Ledger, changes: list[Change]) -> list[Record]:
    """Open changes of the branches that this one is stacked on. To replace one would end its pull request."""
    here = ledger.branch
    if ledger.is_protected or here is None:
        return []
    return [
        change.record
        for change in changes
        if change.status in (PROPOSED, schema.APPROVED)
        and not is_stale(ledger, change.record)
        and any(
            branch.name != here.name
            and branch.ref != here.upstream
            and branch not in ledger.protected_branches
            and ledger.repo.merge_base(branch.commit, here.commit) == branch.commit
            for branch in ledger.branches_holding(change.record.hash)
        )
        and not any(view.get(change.record.hash) for view in ledger.protected_views)
    ]


def _covers(ledger: Ledger, workspace: Workspace, change: Change, named: Sequence[str]) -> bool:
    """An edit that was turned down is proposed again only by name, never swept up with the next one."""
    turned_down = change.status in (schema.REJECTED, schema.NEEDS_CHANGES) and not named
    counts = turned_down or change.status in (PROPOSED, schema.APPROVED)
    return counts and not is_stale(ledger, change.record) and workspace.holds(change.record)


def _nothing_to_propose(covering: list[Change], named: Sequence[str]) -> Refused:
    if not covering:
        where = f" at {some_of(named)}" if named and all(named) else ""
        message = f"there is nothing to propose: every governed file{where} is as approved"
        return Refused("nothing-to-propose", message, "edit one; `git chg files` shows which they are")
    change = covering[-1]
    message = f"there is nothing new to propose: these edits are {change.record.change_id} ({change.status})"
    fix = f"git chg show {change.record.change_id}"
    if change.status not in (PROPOSED, schema.APPROVED):
        fix += "; improve the edit or undo it, or name its path to propose it again as it is"
    return Refused("nothing-to-propose", message, fix)


def _notes(selection: Selection) -> list[str]:
    notes = [
        f"{path} holds a likely secret, now in the ledger too"
        for path, content in selection.contents.items()
        if content and secrets_in(content.data)
    ]
    below = sorted({change.change_id for change in selection.builds_on.values()})
    notes += [f"this builds on {name}, from a branch below, which has to land too" for name in below]
    if replaced := selection.replaces:
        notes.append(f"this replaces {replaced.change_id}, which can no longer land")
        notes += [
            f"{path} was in it, and is not in this"
            for path in replaced.files
            if path not in selection.contents
        ]
    return notes


def _commit(write: Write, entry: Json) -> None:
    write.commit(f"Propose {entry['change_id']}: {entry['target']}", entry["rationale"])
