"""The files that a change of the policy brings under control, and those that it lets go."""

from typing import NamedTuple

from gitledger.changes.contents import content_set_by
from gitledger.errors import ChgError
from gitledger.gate.policy import Policy, parse_policy
from gitledger.gate.scope import Rules, Scope
from gitledger.gate.trust import rules_text
from gitledger.git.ledger import Ledger
from gitledger.git.view import RecordStore
from gitledger.ledger.record import Record
from gitledger.ledger.versions import mode_of


class Crossing(NamedTuple):
    entering: list[str]
    leaving: list[str]


def policies_around(ledger: Ledger, records: RecordStore, change: Record) -> list[Policy]:
    """The policy before and after a change that edits it. Otherwise, none."""
    path = ledger.layout.policy
    if (file := change.files.get(path)) is None:
        return []
    try:
        texts = (
            content_set_by(ledger.view, records, set_by, path, version) or b""
            for set_by, version in ((file.base, file.before), (change.hash, file.after))
        )
        return [parse_policy(rules_text(path, text)) for text in texts]
    except ChgError:  # Then it cannot land, and its state says why.
        return []


def crossing(ledger: Ledger, records: RecordStore, change: Record) -> Crossing | None:
    """Among the files of the commit where it landed, or else of this one. None for any other change."""
    layout, policies = ledger.layout, policies_around(ledger, records, change)
    if not policies:
        return None
    landing = ledger.landing(change.hash)
    tree = ledger.source.store.tree(landing.commit) if landing else ledger.view.tree
    modes = {path: node.mode for path, node in tree.walk(skip=layout.record_folders)}
    modes |= {path: mode_of(one.after) for path, one in change.files.items() if one.after}
    was, will_be = (
        {path for path, mode in modes.items() if scope.governs(path, mode)}
        for scope in (Scope(Rules(layout, policy), modes) for policy in policies)
    )
    return Crossing(sorted(will_be - was), sorted(was - will_be))
