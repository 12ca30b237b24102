"""What a team should know before it lets a risk level land with no approval."""

from collections.abc import Iterable

from gitledger.gate.policy import Policy


def delegated_levels(policy: Policy) -> list[str]:
    return [level for level, number in policy.approvals.items() if number == 0]


def delegation_warning(levels: Iterable[str]) -> str:
    return (
        f"changes rated {' or '.join(levels)} need no approval, so only the scanner reads their prose, "
        "and it misses many risky edits in everyday words"
    )
