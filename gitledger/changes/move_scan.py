"""The scan of edits among which files move. A text counts as old only where it acts as it did before."""

from collections.abc import Hashable, Iterator, Sequence

from gitledger.changes.move_effects import Move, by_folders, followed
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import MAX_EVIDENCE, RANK, Edit, Flag, ScanResult, storable
from gitledger.text import plural

_ENTERS = "CHG-MV-001", "medium", "A move may bring a file into force"
_LEAVES = "CHG-MV-002", "medium", "A move may take a file out of force"
_UNOWNED = "CHG-MV-003", "high", "A move takes a file away from its owners"
_MOST_APART = 10


def scan_with_moves(
    edits: Sequence[Edit], moves: Sequence[Move], team: TeamRules | None, profile: str | None = None
) -> ScanResult:
    if not moves:
        return scan_edits(edits, team=team, profile=profile)
    before = {edit.path: edit.before for edit in edits if edit.after is None}
    after = {edit.path: edit.after for edit in edits if edit.before is None}
    additions = {
        Edit(shift.name, None, after[move.new])
        for move in moves
        for shift in move.enters
        if move.is_followed or shift.name != move.new
    }
    # Scanned apart, or a safeguard would count as kept by the very file that no longer applies.
    removals = {Edit(shift.name, before[move.old], None) for move in moves for shift in move.leaves}
    scans = (followed(edits, moves), sorted(additions), sorted(removals))
    worst: dict[Hashable, Flag] = {}
    found = [flag for some in scans for flag in scan_edits(some, team=team, profile=profile).risk_flags]
    for flag in sorted(found, key=lambda flag: RANK[flag.severity]):
        worst[flag.rule, flag.path, flag.line, flag.added_line is None, flag.evidence] = flag
    return ScanResult.of([*worst.values(), *_move_flags(moves)])


def _move_flags(moves: Sequence[Move]) -> Iterator[Flag]:
    """One for the files that go from one folder to another with the same effect, and few for one effect."""
    effects: dict[tuple[tuple[str, str, str], str], list[Move]] = {}
    for move in moves:
        found = [(_ENTERS, one.reason) for one in move.enters[:1]]
        found += [(_LEAVES, one.reason) for one in move.leaves[:1]]
        if move.owners_lost:
            found.append((_UNOWNED, f"later changes do not need {', '.join(move.owners_lost)}"))
        for effect in found:
            effects.setdefault(effect, []).append(move)
    for ((rule, severity, title), reason), alike in effects.items():
        groups = list(by_folders(alike).values())
        for first, *others in groups if len(groups) <= _MOST_APART else [alike]:
            more = f", and {plural(len(others), 'more file')}" if others else ""
            evidence = storable(f"{first.old} -> {first.new}")[: MAX_EVIDENCE - len(more)] + more
            why = storable(reason)[:MAX_EVIDENCE]
            yield Flag(rule, "move", severity, title, evidence, None, storable(first.new), None, why)
