"""What to run next for a change that waits, put so that following it works."""

from gitledger.gate.findings import Finding
from gitledger.gate.policy import NEWEST_FORMAT
from gitledger.gate.quorums import changes_rules, proposer_of
from gitledger.gate.trust import Trust
from gitledger.ledger.record import Record

# Git will not pull over an untracked or edited file, even one that holds the very bytes coming in.
CATCH_UP = "`git add` those files, and then `git pull --rebase --autostash`"


def how_to_get_approved(change: Record, trust: Trust, *, committed: bool) -> str:
    """`committed`: its files are on a protected branch, which a server may refuse until it is approved."""
    is_about_keys = change.is_recovery or trust.layout.signers in change.files or not trust.signer(change)
    is_own_say = trust.reviewers & trust.key_holders == {trust.signer(change)}
    lost = if_keys_are_lost(change, trust) if is_about_keys and not is_own_say else ""
    return _way_to_approval(change, trust, committed) + lost


def if_keys_are_lost(change: Record, trust: Trust) -> str:
    """Only a change of rules or a recovery could mend that, so only they can be stuck on it for good."""
    if not (change.is_recovery or changes_rules(change, trust)):
        return ""
    own = "; whoever has lost their key proposes the new one themselves" if trust.format >= 2 else ""
    return f"{own}; if too few reviewers still have their keys, `git chg recover --new-root -m WHY`"


def by_hand(path: str) -> str:
    return f"edit {path} as it should be, and run `git chg propose -m WHY`"


def upgrade_advice(trust: Trust) -> list[Finding]:
    if trust.policy.format == NEWEST_FORMAT:
        return []
    message = f"this ledger has format {trust.policy.format}, and format {NEWEST_FORMAT} guards it better"
    return [Finding("old-format", message, fix="git chg upgrade")]


def _way_to_approval(change: Record, trust: Trust, committed: bool) -> str:
    name = change.change_id
    if change.pull and committed:
        return "revert it, or run `git chg propose` on a new branch and open a pull request"
    if change.pull:
        return f"a reviewer approves pull request {change.pull_number}"
    if trust.witness and change.files and not changes_rules(change, trust):
        return "push it on a branch of its own, and open a pull request"
    if trust.reviewers & trust.key_holders == {proposer_of(change, trust)}:
        return f"git chg approve {name} -m WHY"
    review = f"a reviewer runs `git chg approve {name} --push`"
    if not (committed and trust.policy.enforce):
        return f"push; {review}; then pull"
    branch = f"review-{name[-6:].lower()}"
    return f"`git push origin HEAD:refs/heads/{branch}`; {review}; then `git pull origin {branch}`"
