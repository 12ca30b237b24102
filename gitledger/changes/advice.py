"""What to run next for a change that waits, put so that following it works."""

from gitledger.gate.quorums import proposer_of
from gitledger.gate.trust import Trust
from gitledger.ledger.record import Record

# Git will not pull over an untracked or edited file, even one that holds the very bytes coming in.
CATCH_UP = "`git add` those files, and then `git pull --rebase --autostash`"


def how_to_get_approved(change: Record, trust: Trust, *, committed: bool) -> str:
    """`committed`: its files are on a protected branch, which a server may refuse until it is approved."""
    name = change.change_id
    if trust.reviewers == {proposer_of(change, trust)}:
        return f"git chg approve {name} -m WHY"
    review = f"a reviewer runs `git chg approve {name} --push`"
    if not (committed and trust.policy.enforce):
        return f"push; {review}; then pull"
    branch = f"review-{name[-6:].lower()}"
    return f"`git push origin HEAD:refs/heads/{branch}`; {review}; then `git pull origin {branch}`"
