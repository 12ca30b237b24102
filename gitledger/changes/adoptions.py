"""Where a branch's ledger begins, and so where git's own history takes over."""

from gitledger.git.ledger import Ledger
from gitledger.git.repo import NO_COMMIT_GRAPH
from gitledger.git.view import View
from gitledger.ledger.record import Record


def adoptions(ledger: Ledger) -> list[tuple[Record, str]]:
    """The first adoption and each new root, with the commit that brought it to this branch."""
    found: list[tuple[Record, str]] = []
    view: View | None = ledger.view
    while view and (adoption := view.get(view.trust.ledger_id)):
        found.insert(0, (adoption, view.state.adopted_at))
        _, parent = ledger.history.store.tree_and_parent(view.state.adopted_at)
        view = ledger.history.at(parent) if parent and view.state.earlier_roots else None
    return found


def commits_before(ledger: Ledger, adoption: Record, adopted_at: str) -> list[str]:
    """The newest commits without it. Where it came by a merge, its own branch's is first."""
    entry = f":(top,literal){ledger.layout.entry_path(adoption.hash)}"
    made = ledger.repo.text(*NO_COMMIT_GRAPH, "rev-list", "-1", adopted_at, "--", entry)
    parents = (ledger.history.store.tree_and_parent(one)[1] for one in (made or adopted_at, adopted_at))
    return list(dict.fromkeys(filter(None, parents)))
