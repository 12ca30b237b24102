"""Finding the main branch: the accepted one whose approved policy says what is protected."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitledger.git.history import History
from gitledger.git.repo import Repo
from gitledger.git.view import View


class Anchor(NamedTuple):
    branch: str
    view: View

    def protects(self, branch: str) -> bool:
        """Also itself: after a rename in the policy, it is the anchor until the new branch takes over."""
        return branch == self.branch or self.view.trust.policy.protects(branch)


def find_anchor(
    history: History, accepted: Mapping[str, str], likely: Sequence[str], root: str | None = None
) -> Anchor | None:
    """The first of the likely branches that has the ledger decides, and then any that protects itself."""
    first: View | None = None
    for name in dict.fromkeys([*likely, *accepted]):
        view = history.at(accepted[name]) if name in accepted else None
        if view is None or root not in (None, view.trust.ledger_id):
            continue
        if first and first.trust.ledger_id == view.trust.ledger_id and not _has_rules_of(view, first):
            continue
        if view.trust.policy.protects(name):
            return Anchor(name, view)
        if name in likely:
            first = first or view
            if successor := _successor(history, accepted, view):
                return successor
    return None


def pinned_anchor(history: History, accepted: Mapping[str, str], branch: str) -> Anchor | None:
    view = history.at(accepted[branch]) if branch in accepted else None
    if view is None:
        return None
    return (not view.trust.policy.protects(branch) and _successor(history, accepted, view)) or Anchor(
        branch, view
    )


def likely_anchors(repo: Repo, remote: str) -> list[str]:
    default = repo.attempt("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD").stdout.decode(
        errors="replace"
    )
    return [default.strip().removeprefix(f"refs/remotes/{remote}/"), "main", "master"]


def _successor(history: History, accepted: Mapping[str, str], view: View) -> Anchor | None:
    for pattern in view.trust.policy.protected:
        for name in (name for name in accepted if fnmatchcase(name.lower(), pattern.lower())):
            other = history.at(accepted[name])
            if other and other.trust.ledger_id == view.trust.ledger_id and _has_rules_of(other, view):
                return Anchor(name, other)
    return None


def _has_rules_of(view: View, earlier: View) -> bool:
    """A branch that was cut before a change of rules would bring the old ones back."""
    setters = {earlier.state.approved_at(path).set_by for path in earlier.layout.trust_files}
    return all(name == earlier.trust.ledger_id or view.landing(name) for name in setters)
