"""All that the comment and the status say of a pull request."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from gitledger.agents.recognising import agent_files_among
from gitledger.changes.move_effects import Move, followed, relocation_between
from gitledger.changes.move_scan import scan_with_moves
from gitledger.errors import BadInput
from gitledger.gate.findings import Finding
from gitledger.gate.trust import Trust
from gitledger.git.fetched import Fetched
from gitledger.git.view import View
from gitledger.kinds.plans.explore import impact_of_edit
from gitledger.kinds.plans.trees import tree_files
from gitledger.kinds.skills.compared import SkillChange, skill_changes
from gitledger.kinds.skills.of_change import Scores, scores
from gitledger.kinds.sources.compare import SourceChange
from gitledger.kinds.sources.flags import flags_of
from gitledger.ledger.layout import LAYOUTS
from gitledger.pulls.merging import Merge
from gitledger.reader.reading import Reader, Reading
from gitledger.scan.model import Edit, ScanResult

APPROVED, WAITING, BLOCKED = "approved", "waiting", "blocked"
LANDED, UNAPPROVED, CLOSED = "landed", "merged-unapproved", "closed"
ADVICE, UNTOUCHED = "advice", "untouched"  # Nothing is enforced; no agent file changes.
_RECORDS = tuple(folder for layout in LAYOUTS.values() for folder in layout.record_folders)


@dataclass
class Summary:
    outcome: str
    edits: list[Edit] = field(default_factory=list)  # A move that is followed is one edit, at its new path.
    moves: list[Move] = field(default_factory=list)
    scan: ScanResult = field(default_factory=lambda: ScanResult.of([]))
    readings: list[Reading] = field(default_factory=list)  # Their findings are in `scan`.
    read: set[str] = field(default_factory=set)  # The paths that those cover.
    skills: list[SkillChange] = field(default_factory=list)
    scores: list[Scores] = field(default_factory=list)
    sources: list[SourceChange] = field(default_factory=list)
    impact: dict[str, Any] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    signable: list[str] = field(default_factory=list)  # The ids of changes that wait for a personal key.
    objectors: list[str] = field(default_factory=list)
    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    approvers: dict[str, bool] = field(default_factory=dict)  # Whether each was only witnessed.
    is_delegated: bool = False
    uncounted: list[tuple[str, str]] = field(default_factory=list)  # A login, and why not.
    change_ids: list[str] = field(default_factory=list)  # Those on record.
    note: str = ""

    @property
    def may_merge(self) -> bool:
        return self.outcome in (APPROVED, LANDED, ADVICE, UNTOUCHED)


def agent_files(merge: Merge) -> list[str]:
    """Where no policy says what is governed."""
    nodes = dict(merge.base_tree.walk(skip=_RECORDS)) | dict(merge.result.walk(skip=_RECORDS))
    changed, source = sorted(nodes.keys() & merge.changes), merge.history.source
    return agent_files_among(changed, nodes, lambda path: source.for_scanning(nodes[path]))


def describe_edits(summary: Summary, merge: Merge, paths: Iterable[str], trust: Trust | None) -> None:
    """For edits that no proposal describes."""
    source, trees = merge.history.source, (merge.base_tree, merge.result)
    edits = [Edit(path, *(source.for_scanning(tree.node(path)) for tree in trees)) for path in paths]
    moves = relocation_between(source, trees, [edit.path for edit in edits], (trust, trust)).moves
    flags = scan_with_moves(edits, moves, trust.policy.team_rules if trust else None).risk_flags
    allowed = trust.policy.allowed_sources if trust else None
    flags += flags_of(merge.sources(frozenset(edit.path for edit in edits)), allowed)
    summary.edits += followed(edits, moves)
    summary.moves += moves
    summary.scan = ScanResult.of([*summary.scan.risk_flags, *flags])


def read_the_rest(summary: Summary, reader: Reader) -> None:
    """What no proposal of the witness covers. This is for the reviewer, and no quorum counts it."""
    if reading := reader([edit for edit in summary.edits if edit.path not in summary.read]):
        summary.readings.append(reading)
        summary.scan = reading.raising(summary.scan)


def describe_reach(summary: Summary, merge: Merge, base: View | None) -> None:
    source, trees = merge.history.source, (merge.base_tree, merge.result)
    paths = sorted({*(edit.path for edit in summary.edits), *(move.old for move in summary.moves)})
    summary.skills = skill_changes(source.store, *trees, paths)
    if base and summary.skills:  # The base says whose results count, so the branch cannot add a signer.
        summary.scores = scores(Fetched(merge.history, base, [merge.head]), summary.skills)
    summary.sources = merge.sources(frozenset(paths)).changes
    try:
        before, after = (tree_files(source, tree, _RECORDS) for tree in trees)
        summary.impact = impact_of_edit(before, after, paths)
    except BadInput as error:
        summary.impact = {"openQuestions": [f"The impact is unknown: {error.message}"]}
