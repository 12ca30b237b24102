"""Records hold every instruction that was ever retired or rejected, and an agent's search would find them."""

from gitledger.git.ledger import Ledger
from gitledger.ledger.layout import Layout

IGNORE = b"""\
# Read by ripgrep, and so by most agents' searches: these records quote instructions that are not in force.
/entries/
/blobs/
"""


def ignore_path(layout: Layout) -> str:
    return f"{layout.ledger}.ignore"


def lacks_ignore(ledger: Ledger) -> bool:
    """One that the policy would govern is left to an ordinary proposal."""
    path = ignore_path(ledger.layout)
    return not (ledger.view.tree.node(path) or ledger.state.scope().governs(path))
