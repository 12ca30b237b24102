"""What the demo shows of a forge, which it has to do without one."""

from pathlib import Path

from gitledger.forges.model import OPEN, Account, Pull, Repository
from gitledger.git.history import History
from gitledger.git.repo import Repo
from gitledger.pulls import summary
from gitledger.pulls.comment import comment
from gitledger.pulls.merging import Merge


def pull_request_comment(folder: Path, base: str, branch: str) -> str:
    """What `forge sync` posts for this branch where there is no ledger, no CODEOWNERS and no review yet."""
    repo = Repo(folder)
    pull = Pull(Repository(0, "", base), 1, "", "", "", Account(0, ""), OPEN, base, repo.commit(branch), ())
    merge, found = Merge(History(repo), pull, repo.commit(base)), summary.Summary(summary.ADVICE)
    summary.describe_edits(found, merge, summary.agent_files(merge), None)
    summary.describe_reach(found, merge, None)
    return comment(found)
