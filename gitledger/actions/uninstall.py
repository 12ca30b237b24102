"""Taking git chg out of a repository: first by a change that reviewers approve, and then from each clone."""

import shlex
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.agent.uninstall import propose_edits, without_agents
from gitledger.actions.propose import Proposal, propose
from gitledger.actions.work_tree_edits import saved
from gitledger.actions.writing import writing
from gitledger.agents.install import installable
from gitledger.audit.server import settle_pin
from gitledger.changes.query import is_stale, unlanded_changes
from gitledger.changes.retirement import is_retired, restoring, retiring
from gitledger.changes.standing import standing
from gitledger.errors import Refused
from gitledger.git import hooks
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.kinds import registry
from gitledger.ledger.versions import digest_of, sha256
from gitledger.system import from_git

_WHY = "Uninstall git chg. No file will need review any more. The records are kept."
_CACHES = ("index.sqlite*", "index.stamp", "watch.sh", "last-hook.txt")
_MOST_NAMED = 5


class Uninstalled(NamedTuple):
    proposal: Proposal | None  # None once the change has landed.
    removed: list[Path]
    remaining: list[str]  # What is left for people to do.


def uninstall(folder: Path | None, why: str | None = None, *, with_files: bool | None = None) -> Uninstalled:
    repo = Repo(folder)
    if repo.work_tree is None:
        return _leave_server(repo)
    ledger = Ledger.open(folder)
    if retired := _retired_branch(ledger):
        return Uninstalled(None, _leave(repo), _remaining(ledger, retired))
    with writing(folder) as write:
        ledger, path = write.ledger, write.ledger.layout.policy
        policy = retiring(ledger.trust.texts[path]).encode()
        _need_not_proposed(ledger, policy)
        edits = {path: policy, **without_agents(repo.work_tree, installable())}
        proposal = propose_edits(write, edits, _WHY if why is None else why, with_files)
    return Uninstalled(proposal, [], ["Once it has landed, run `git chg uninstall` again in each clone."])


def undo(folder: Path | None, why: str | None = None, *, with_files: bool | None = None) -> Uninstalled:
    """The change holds every governed file that was edited meanwhile, so none comes back unreviewed."""
    ledger = Ledger.open(folder)
    if not is_retired(ledger.trust):
        fix = "git chg status; `git chg withdraw ID` takes back a proposal to uninstall"
        raise Refused("nothing-to-propose", "git chg is in force on this branch", fix)
    path, top = ledger.layout.policy, ledger.repo.need_work_tree()
    policy = restoring(ledger.trust.texts[path]).encode()
    _need_not_proposed(ledger, policy)
    with saved(ledger, {path: policy}):
        reason = "Put the agent's files under git chg again." if why is None else why
        proposal = propose(folder, reason, [top / path], with_files=with_files)
    return Uninstalled(proposal, [], ["Once it has landed, install the hooks, agents and CI job again."])


def _retired_branch(ledger: Ledger) -> View | None:
    """A teammate may have fetched the change, and not yet pulled it."""
    if ledger.is_protected and is_retired(ledger.trust):
        return ledger.view
    fetched = next(iter(ledger.protected_views), None)
    if fetched and is_retired(fetched.trust) and not _has_come_back(ledger, fetched):
        return fetched
    if is_retired(ledger.trust):
        message = "the change that uninstalls git chg is approved, and is on no protected branch yet"
        raise Refused("not-landed", message, "merge this branch, and run `git chg uninstall` again")
    return None


def _has_come_back(ledger: Ledger, retired: View) -> bool:
    has_landed_here = ledger.view.landing(retired.state.approved_at(ledger.layout.policy).set_by)
    return bool(has_landed_here) and not is_retired(ledger.trust)


def _need_not_proposed(ledger: Ledger, policy: bytes) -> None:
    path = ledger.layout.policy
    for change in unlanded_changes(ledger, {path}):
        record = change.record
        is_same = digest_of(record.files[path].after or " ") == sha256(policy)
        if is_same and change.is_open and not is_stale(ledger, record):
            message = f"{record.change_id} proposes this already: {standing(ledger, change)}"
            raise Refused("nothing-to-propose", message, f"git chg show {record.change_id}")


def _leave_server(repo: Repo) -> Uninstalled:
    anchor, _ = settle_pin(History(repo))
    if anchor and not is_retired(anchor.view.trust):
        message = f"no approved change on {anchor.branch} uninstalls git chg"
        raise Refused("not-landed", message, "run `git chg uninstall` in a clone, and land what it proposes")
    return Uninstalled(None, _leave(repo), [])


def _leave(repo: Repo) -> list[Path]:
    """What a clone has verified and what a server has pinned stay, in case git chg comes back."""
    removed = [] if hooks.serve_other_repositories(repo) else hooks.uninstall(repo)
    for folder in {repo.data_dir, repo.git_dir / "chg"}:
        for file in [file for pattern in _CACHES for file in folder.glob(pattern)]:
            file.unlink(missing_ok=True)
    return removed


def _remaining(ledger: Ledger, retired: View) -> list[str]:
    repo, steps = ledger.repo, []
    change = retired.get(retired.state.approved_at(ledger.layout.policy).set_by)
    views = {one: view for one in ledger.protected_branches if (view := ledger.history.at(one.commit))}
    done = {branch for branch, view in views.items() if is_retired(view.trust)}
    for branch in sorted(views.keys() - done):
        if branch.name in {one.name for one in done}:
            how = "push the change to it" if branch.remote else "pull"
        else:
            how = f"run `git chg apply {change.change_id if change else 'ID'}` there"
        steps.append(f"{branch.label} is still under review: {how}.")
    if hooks.serve_other_repositories(repo):
        steps.append("The hooks serve other repositories too, and so stay. Here they do nothing.")
    if callers := _callers(ledger):
        more = f" and {len(callers) - _MOST_NAMED:,} more" if callers[_MOST_NAMED:] else ""
        steps.append(f"These files still name git chg: {shlex.join(callers[:_MOST_NAMED])}{more}.")
    if repo.remotes:
        steps.append("A server's owner runs `git chg uninstall` there. On a forge, stop requiring the check.")
    return steps


def _callers(ledger: Ledger) -> list[str]:
    """CI jobs, hook managers, instructions and applications, which only their owners can edit rightly."""
    ours = (ledger.layout.ledger, ledger.layout.keys, *registry.GENERATED_FILES)
    options = ("-lIzE", "--untracked", "git[ -]chg|gitledger")
    found = ledger.repo.attempt("grep", *options, "--", *(f":!{path}" for path in ours)).stdout
    return from_git(found).split("\0")[:-1]
