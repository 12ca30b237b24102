"""The ledger as one branch sees it: the object that every command starts from."""

from functools import cached_property
from pathlib import Path

from gitledger.errors import BadInput, ChgError
from gitledger.gate.state import Landing, State
from gitledger.gate.trust import Trust
from gitledger.git.checkout import finish_interrupted_write
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.repo import Branch, Repo
from gitledger.git.view import View
from gitledger.ledger.layout import Layout


class Ledger:
    def __init__(self, history: History, revision: str = "HEAD") -> None:
        self.history = history
        self.repo = history.repo
        self.source = history.source
        self.branches, self._kept = self.repo.branches_and_kept()
        self.repo.refuse_ambiguous(revision)
        self.branch = _branch_named(self.branches, revision)
        self.commit = self.branch.commit if self.branch else self.repo.commit(revision)
        # The approved policy says which branches are protected, so the first-parent line is replayed first.
        along = history.at(self.commit)
        if along is None:
            raise no_ledger(history)
        self.first_parent_view = along
        self.protected_branches = [one for one in self.branches if along.trust.policy.protects(one.name)]
        self.is_protected = self.branch in self.protected_branches
        tips = [one.commit for one in self.protected_branches]
        self.view: View = along if self.is_protected else history.judged(self.commit, tips) or along

    @classmethod
    def open(cls, path: Path | None = None, revision: str = "HEAD") -> "Ledger":
        repo = Repo(path)
        repo.need_whole_history()
        history = History(repo)
        finish_interrupted_write(history.store)
        return cls(history, revision)

    @property
    def state(self) -> State:
        return self.view.state

    @property
    def trust(self) -> Trust:
        return self.view.trust

    @property
    def layout(self) -> Layout:
        return self.view.layout

    @property
    def upstream(self) -> Branch | None:
        return next((one for one in self.branches if self.branch and one.ref == self.branch.upstream), None)

    @cached_property
    def everywhere(self) -> Fetched:
        return Fetched(self.history, self.view, [*(one.commit for one in self.branches), *self._kept])

    @cached_property
    def protected_views(self) -> list[View]:
        """The other protected branches of this ledger, as they stand; fetched ones first."""
        commits = dict.fromkeys(one.commit for one in reversed(self.protected_branches))
        views = [self.history.at(commit) for commit in commits if commit != self.commit]
        return [view for view in views if view and view.trust.ledger_id == self.trust.ledger_id]

    def landing(self, change_hash: str) -> Landing | None:
        """Where the change landed on a protected branch, this one before any other."""
        if not self.lands_on_merge(change_hash) and (landing := self.view.landing(change_hash)):
            return landing
        return next(filter(None, (view.landing(change_hash) for view in self.protected_views)), None)

    def lands_on_merge(self, change_hash: str) -> bool:
        """Whether the change is approved and in place on this unprotected branch."""
        return self.view is not self.first_parent_view and change_hash in self.view.events.rules_at_landing

    def branches_holding(self, entry_hash: str) -> list[Branch]:
        commits = set(self.everywhere.commits_holding(entry_hash))
        return [one for one in self.branches if one.commit in commits]


def no_ledger(history: History) -> ChgError:
    if history.unusable:
        fault = history.unusable[0]
        return BadInput(
            fault.code, f"this branch has no usable ledger: {fault.path}: {fault.message}", fault.fix
        )
    fix = "`git pull`, or merge the branch that has the ledger; if no branch has one, run `git chg init`"
    return BadInput("no-ledger", "this branch has no ledger", fix)


def _branch_named(branches: list[Branch], revision: str) -> Branch | None:
    if revision == "HEAD":
        return next((one for one in branches if one.is_current), None)
    return next((one for one in branches if revision in (one.ref, one.label)), None)
