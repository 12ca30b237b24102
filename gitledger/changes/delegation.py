"""What a team should know before it lets a risk level land with no approval."""

from collections.abc import Iterable


def delegation_warning(levels: Iterable[str]) -> str:
    return (
        f"changes rated {' or '.join(levels)} need no approval, so only the scanner reads their prose, "
        "and it misses many risky edits in everyday words"
    )
