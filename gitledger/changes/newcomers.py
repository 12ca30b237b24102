"""Edited files that show by their content that they steer an agent, and that the policy does not govern."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from gitledger.changes.policy_file import is_left_out
from gitledger.errors import BadInput
from gitledger.files import read_bytes
from gitledger.gate.findings import Finding
from gitledger.gate.scope import Rules
from gitledger.git.ledger import Ledger
from gitledger.git.steps import difference
from gitledger.git.view import View

_MOST_READ, _MOST_BYTES = 500, 1024 * 1024


def newcomers_here(ledger: Ledger, uncommitted: Iterable[str]) -> list[Finding]:
    """Among these files, and those in which this branch differs from a protected one."""
    top, store, paths = ledger.repo.need_work_tree(), ledger.source.store, set(uncommitted)
    for branch in () if ledger.is_protected else ledger.protected_branches[:1]:
        paths.update(difference(store, store.tree(branch.commit), ledger.view.tree))

    def read(path: str) -> bytes | None:
        with suppress(OSError, BadInput):
            return read_bytes(top / path, _MOST_BYTES) if (top / path).is_file() else None
        return None

    return newcomers(ledger.view, paths, read, "commit it, and run `git chg files --propose`")


def newcomers(
    view: View, paths: Iterable[str], read: Callable[[str], bytes | None], fix: str
) -> list[Finding]:
    paths = sorted(path for path in paths if not view.layout.is_record(path))
    scope, rules = view.state.scope(paths), Rules(view.layout, view.trust.policy)
    free = [path for path in paths if not scope.governs(path)]
    if not free or view.layout.policy in paths:  # An edit of the policy may be about to govern them.
        return []
    from gitledger.agents.recognising import shown_to_be

    return [
        Finding("ungoverned-agent-file", f"this looks like {what}, and is not governed", path, fix=fix)
        for path in islice(free, _MOST_READ)
        if (what := shown_to_be(path, read)) and not is_left_out(rules, path)
    ]
