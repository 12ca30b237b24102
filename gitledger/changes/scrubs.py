"""A scrub names its result: the tip that it replaces, the history that takes its place, and what differs.

Reviewers approve exactly that. Otherwise their approval could be put on any other history.
"""

from collections.abc import Iterable, Mapping

from gitledger.changes.contents import content_after
from gitledger.gate.quorums import STATE_REPLACED
from gitledger.gate.status import judge
from gitledger.gate.trust import Trust
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.steps import first_parents
from gitledger.git.view import View
from gitledger.ledger.record import Excuse, Record
from gitledger.ledger.schema import APPROVED
from gitledger.ledger.versions import Version
from gitledger.scan.model import Edit

HISTORY_REPLACED, HISTORY_KEPT = "history-replaced", "history-kept"


def named_result(
    old: View, new: View, recovered: Mapping[str, Version], generated: Iterable[str]
) -> list[Excuse]:
    """`recovered` is what the recovery itself will set."""
    before, after = _approved(old, generated), _approved(new, generated) | dict(recovered)
    differing = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    return [
        Excuse(HISTORY_REPLACED, "", old.commit),
        Excuse(HISTORY_KEPT, "", new.commit),
        *(Excuse(STATE_REPLACED, path, after.get(path) or "") for path in differing),
    ]


def named_commit(recovery: Record, code: str) -> str:
    return next((excuse.object for excuse in recovery.excuses or () if excuse.code == code), "")


def new_recoveries(view: View, known: list[str], earlier_rules: Trust) -> list[Record]:
    """Landed recoveries that the earlier rules approve too: a replaced history cannot vouch for itself."""
    landed = [record for name in view.state.recoveries if name not in known and (record := view.get(name))]
    return [record for record in landed if judge(record, view, earlier_rules).status == APPROVED]


def is_on_the_named_history(history: History, recovery: Record, new: View, earlier_rules: Trust) -> bool:
    """Release 0.1.0 named none, which only a ledger of format 1 can have needed."""
    if not (kept := named_commit(recovery, HISTORY_KEPT)):
        return earlier_rules.format < 2
    return first_parents(history.store, new.commit, {kept})[0] == kept


def has_the_named_result(
    history: History, recovery: Record, old: View, new: View, generated: Iterable[str]
) -> bool:
    landing = new.landing(recovery.hash)
    result = history.at(landing.commit) if landing else None
    if result is None or result.trust.format < old.trust.format:
        return False
    if named_commit(recovery, HISTORY_REPLACED) != old.commit:
        return False
    unnamed = set(named_result(old, result, {}, generated)[2:]).difference(recovery.excuses or ())
    if not named_commit(recovery, HISTORY_KEPT):
        own_files = {path for path in recovery.files if not old.layout.holds_rules(path)}
        unnamed = {excuse for excuse in unnamed if excuse.path not in own_files}
    return not unnamed and is_on_the_named_history(history, recovery, new, old.trust)


def replaced_contents(ledger: Ledger, recovery: Record) -> list[Edit]:
    """What a scrub does to approved files, so far as this clone has the two histories."""
    store = ledger.history.store
    commits = [named_commit(recovery, one) for one in (HISTORY_REPLACED, HISTORY_KEPT)]
    if not all(len(commit) == 40 and ledger.repo.find_commit(commit) == commit for commit in commits):
        return []
    edits = []
    for path in (excuse.path for excuse in recovery.excuses or () if excuse.code == STATE_REPLACED):
        before, after = (
            node and ledger.source.content(node) for one in commits for node in [store.tree(one).node(path)]
        )
        if path in recovery.files:
            after = content_after(ledger.view, ledger.everywhere, recovery, path)
        edits.append(Edit(path, before, after))
    return edits


def _approved(view: View, generated: Iterable[str]) -> dict[str, Version]:
    """Generated files stand for the entries that they are written from."""
    written = {path: view.source.version_in(view.tree, path) for path in generated}
    return written | {path: approved.version for path, approved in view.state.approved.items()}
