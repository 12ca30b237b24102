"""Governed files that git sees moved to where no pattern covers them. They may steer an agent there too."""

import posixpath
from collections.abc import Iterator, Sequence

from gitledger.changes.contents import approved_content
from gitledger.changes.governing import rules_after
from gitledger.changes.pending import Workspace
from gitledger.changes.policy_file import is_left_out
from gitledger.changes.propose import Selection
from gitledger.changes.query import is_within_any
from gitledger.changes.references import Loose
from gitledger.gate.scope import Rules
from gitledger.git.ledger import Ledger
from gitledger.system import from_git


def moved_away(
    ledger: Ledger, workspace: Workspace, selection: Selection, named: Sequence[str]
) -> list[Loose]:
    """Not those that the policy leaves out on purpose, nor those whose new path was not named."""
    gone = {path for path, content in selection.contents.items() if not content}
    pairs = {new: old for old, new in _renames(ledger, gone) if new not in selection.contents}
    if not pairs:
        return []
    rules = rules_after(ledger, selection.contents)
    scope, checkout = ledger.state.scope(selection.contents, rules), workspace.checkout()
    moves = {
        new: old
        for new, old in pairs.items()
        if (not named or is_within_any(new, named))
        and (mode := checkout.mode(new))
        and not (scope.governs(new, mode) or is_left_out(Rules(rules.layout, rules.policy), new))
        and approved_content(ledger.view, old)  # All empty files are alike.
    }
    # A folder that holds nothing else is governed whole, along with what comes there later.
    folders = {
        folder
        for folder in set(map(posixpath.dirname, moves)) - {""}
        if len(files := checkout.files_below(folder)) > 1 and all(one.path in moves for one in files)
    }
    return [
        Loose(old, new, min((one for one in folders if new.startswith(f"{one}/")), default=new))
        for new, old in sorted(moves.items())
    ]


def _renames(ledger: Ledger, gone: set[str]) -> Iterator[tuple[str, str]]:
    """Staged or committed. To git an untracked copy, such as a backup, is no move."""
    repo, store, waiting = ledger.repo, ledger.history.store, set(gone)
    options = ("--cached", "-z", "-M", "--name-status", "--diff-filter=R")
    records = [f":(top,literal,exclude){folder}" for folder in ledger.layout.record_folders]
    while waiting:
        path, before = min(waiting), ledger.commit
        if not ledger.view.tree.node(path):
            deleting = repo.text("rev-list", "-1", ledger.commit, "--", f":(top,literal){path}")
            before = (deleting and store.tree_and_parent(deleting)[1]) or before
        tree = store.tree(before)
        there = {one for one in waiting if tree.node(one)}
        waiting -= {path, *there}
        fields = from_git(repo.git("diff-index", *options, before, "--", *records)).split("\0")
        yield from (pair for pair in zip(fields[1::3], fields[2::3], strict=False) if pair[0] in there)
