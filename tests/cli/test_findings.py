from gitledger.cli.views.findings import PROBLEM, print_findings
from gitledger.gate.findings import Finding


def test_findings_in_a_row_share_their_next_step():
    lines, fixes = [], ["a", "a", "", "a", *["b"] * 21]
    findings = [Finding("drift", "differs", f"{n}.md", fix=fix) for n, fix in enumerate(fixes)]
    print_findings(lambda *parts: lines.append(parts), findings, PROBLEM, "{} more")
    steps = [(place, parts[1]) for place, parts in enumerate(lines) if parts[0] == "  next: "]
    assert steps == [(2, "a"), (5, "a"), (22, "b")] and lines[23:] == [("5 more",)]
