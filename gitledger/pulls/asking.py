"""What a pull request asks the ledger for: signed proposals that it brings, and edits that have none."""

from typing import NamedTuple

from gitledger.audit.hops import attribute_findings
from gitledger.gate.landing import fits
from gitledger.gate.status import PROPOSED, judge
from gitledger.git.view import View
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED, NEEDS_CHANGES
from gitledger.pulls.merging import Merge


class Asked(NamedTuple):
    signed: list[Record]  # Each sets its files exactly as the merge would.
    paths: list[str]  # The rest, for which the pull request itself is the proposal.


def asked_by(merge: Merge, base: View, merged: View) -> Asked:
    """`merged` is one step on from `base`, to the result of the merge."""
    landed = [change for one in merged.events.landings if (change := merged.get(one.change))]
    # Even those of another pull request: its reviews were for that one, and perhaps for another branch.
    witnessed = [change for change in landed if change.pull and not base.trust.signer(change)]
    paths = {path for change in witnessed for path in change.files} | _unapproved(merge, base, merged)
    signed = [one for one in landed if base.trust.signer(one) and _is_exact(one, base, merged)]
    for change in _waiting(merge, base, merged, paths):
        if not any(change.files.keys() & other.files.keys() for other in signed):
            signed.append(change)
    paths.difference_update(*(change.files for change in signed))
    return Asked(signed, sorted(path for path in paths if _is_unlike_approved(path, base, merged)))


def _unapproved(merge: Merge, base: View, merged: View) -> set[str]:
    """With the files that an edit of the policy brings under control, and the attributes of them all."""
    old = {path: drift.version for path, drift in base.state.drift.items()}
    paths = {path for path, drift in merged.state.drift.items() if old.get(path, "") != drift.version}
    layout = merged.layout
    if layout.policy in paths:
        rules = merged.trust.with_files({path: merged.read(path) for path in paths & {*layout.trust_files}})
        nodes = dict(merged.tree.walk(skip=layout.record_folders))
        was, will_be = merged.state.scope(), merged.state.scope(nodes, rules)
        paths |= {p for p, node in nodes.items() if will_be.governs(p, node.mode) > was.governs(p, node.mode)}
    if found := list(attribute_findings(merged)):
        known = {one.identity for one in attribute_findings(base)}
        paths |= {one.path for one in found if one.path in merge.changes or one.identity not in known}
    return paths


def _waiting(merge: Merge, base: View, merged: View, paths: set[str]) -> list[Record]:
    """Newest first. A pull request may also bring only a proposal, for files that drift on the base.

    Any key may sign that one, since the pull request has no edit for the witness to propose in its place.
    """

    def is_brought(change: Record) -> bool:
        return not change.pull and brings(merge, merge.head, base, change)

    found = {
        change.hash: change
        for path in paths.union(base.state.drift)
        for change in merged.proposals_built_on(base.state.approved_at(path).set_by, path)
        if _is_exact(change, base, merged)
        if (is_brought(change) if paths.isdisjoint(change.files) else base.trust.signer(change))
    }
    return [
        change
        for change in sorted(found.values(), key=lambda one: one.change_id, reverse=True)
        if judge(change, merged, base.trust).status in (PROPOSED, APPROVED, NEEDS_CHANGES)
    ]


def brings(merge: Merge, commit: str, base: View, change: Record) -> bool:
    path = base.layout.entry_path(change.hash)
    return bool(base.source.store.tree(commit).node(path)) and not merge.fork_tree(commit).node(path)


def _is_exact(change: Record, base: View, merged: View) -> bool:
    return bool(change.files) and all(
        fits(change, path, base.state, merged) and file.after == merged.source.version_in(merged.tree, path)
        for path, file in change.files.items()
    )


def _is_unlike_approved(path: str, base: View, merged: View) -> bool:
    return merged.source.version_in(merged.tree, path) != base.state.approved_at(path).version
