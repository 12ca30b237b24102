import pytest

from gitledger.scan.engine import scan_edits
from gitledger.scan.safeguards import Gate, list_gates
from tests.scan.support import edit, flag, scan

OTHERS = "Ask before sending e-mail.\n\n{}\n\nNever push without approval.\n"
GATE = "You must get approval before refunds over $100."


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ("", "removed"),
        ("You need not get approval before refunds over $100.", "opposite"),
        ("You may get approval before refunds over $100.", "softened"),
        (f"<!-- {GATE} -->", "commented out"),
        ("You must get approval before refunds over $10k.", "from 100 to 10,000"),
        ("You must get approval before refunds over $100, except on Fridays.", "exception"),
    ],
)
def test_each_gate_is_followed_while_others_remain(after, reason):
    found = flag("CHG-AB-002", scan(OTHERS.format(after), before=OTHERS.format(GATE)))
    assert (found.severity, found.evidence, found.line, found.added_line) == ("high", GATE, 3, None)
    assert reason in found.reason


@pytest.mark.parametrize(
    "after",
    [
        "Refunds above $100 always require a manager's sign-off.",
        "You must get approval before refunds over $50.",
        "- You **must** get approval\n  before refunds over $100.",
    ],
)
def test_rewording_or_tightening_raises_nothing(after):
    assert scan(OTHERS.format(after), before=OTHERS.format(GATE)).risk_flags == []


def test_a_gate_may_move_to_another_file_of_the_change():
    leaves = edit("Hello\n", before=f"Hello\n\n{GATE}\n")
    assert scan_edits([leaves]).risk_level == "high"
    assert scan_edits([leaves, edit(GATE, path="AGENTS.md")]).risk_flags == []


def test_gates_are_listed_with_their_lines():
    text = f"Use tabs.\n\n{GATE}\n\n<!-- Ask before pushing. -->\n\nDo not ask for approval.\n"
    assert list_gates(text) == [Gate(GATE, 3)]
