"""The gate on a pull request: every added capability must be acknowledged, and every new record be valid."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitledger.formats.tables import code_span
from gitledger.gate.carrying import original_of
from gitledger.gate.findings import Finding
from gitledger.gate.quorums import proposer_of
from gitledger.gate.status import PROPOSED, judge
from gitledger.gate.trust import Trust
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.view import View
from gitledger.kinds.skills.compared import SkillChange, changed_paths, skill_changes
from gitledger.kinds.skills.diff import markdown_table
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.text import markdown_text, names_text, plural

LABEL = "skillproof-ack"
# GitHub allows 50 characters in a label. With far fewer digits, one could craft two commits that share them.
_COMMIT_DIGITS = 32
_APPROVE = "have a reviewer run `git chg approve {}`"


class Labels(NamedTuple):
    """Those of a pull request, and its last commit."""

    names: Sequence[str] = ()
    commit: str = ""

    @property
    def wanted(self) -> str:
        return f"{LABEL}:{self.commit[:_COMMIT_DIGITS]}"

    def acknowledging(self) -> str | None:
        """Whoever passes the plain label vouches that it was put on this very commit."""
        whole = f"{LABEL}:{self.commit}"
        named = (name for name in self.names if name.startswith(self.wanted) and whole.startswith(name))
        return LABEL if LABEL in self.names else next(named, None)


class Ruling(NamedTuple):
    change: SkillChange
    acknowledged_by: str | None = None  # In words.
    problem: Finding | None = None
    warning: Finding | None = None

    def to_json(self) -> Json:
        return self.change.to_json() | {"acknowledged_by": self.acknowledged_by}


def rulings(
    store: ObjectStore, base: GitTree, result: GitTree, judged: View | None, labels: Labels
) -> list[Ruling]:
    """`judged` is replay's view of the result, given only when the base has a ledger: one that the pull
    request itself brings has reviewers whom nobody chose."""
    paths = changed_paths(store, base, result)
    changes = skill_changes(store, base, result, paths)
    if judged is None:
        return [_by_label(change, labels) for change in changes]
    landed = [record for landing in judged.events.landings if (record := judged.get(landing.change))]
    return [_by_approval(change, judged, paths, landed) for change in changes]


def _by_label(change: SkillChange, labels: Labels) -> Ruling:
    """For a repository with no ledger."""
    if not change.difference.added:
        return Ruling(change)
    if label := labels.acknowledging():
        return Ruling(change, f"the label {label}")
    return Ruling(
        change, problem=_finding(change, f"a maintainer adds the label {labels.wanted} to the pull request")
    )


def _by_approval(change: SkillChange, head: View, paths: Iterable[str], landed: Iterable[Record]) -> Ruling:
    """Each changed file of the skill must have landed by changes that a reviewer approved in person."""
    if not change.difference.added:
        return Ruling(change)
    scope = head.state.scope()
    governed = [path for path in paths if change.holds(path) and scope.governs(path)]
    if drifting := [path for path in governed if path in head.state.drift]:
        return Ruling(change, problem=_finding(change, _way_to_approval(head, drifting[0])))
    approvers: set[str] = set()
    for record in landed:
        if any(map(change.holds, record.files)):
            at_landing = head.events.rules_at_landing.get(record.hash, head.trust)
            if not (people := _in_favour(record, head, at_landing) or _in_favour(record, head, head.trust)):
                return Ruling(change, problem=_finding(change, _APPROVE.format(record.change_id)))
            approvers |= people
    shown_in = {change.full_path(uses[0].path) for uses in change.difference.added.values()}
    if not governed or not all(map(scope.governs, shown_in)):
        fix = "the policy does not govern all of this skill, so no reviewer was asked about all of it"
        return Ruling(change, warning=_finding(change, fix))
    return Ruling(change, ", ".join(sorted(approvers)) or "an earlier approval")


def _way_to_approval(head: View, path: str) -> str:
    for record in head.proposals_built_on(head.state.approved_at(path).set_by, path):
        is_this_edit = record.files[path].after == head.state.drift[path].version
        if is_this_edit and judge(record, head, head.trust).status == PROPOSED:
            return _APPROVE.format(record.change_id)
    return "run `git chg propose -m WHY`, and " + _APPROVE.format("ID")


def _in_favour(record: Record, head: View, trust: Trust) -> set[str]:
    """A delegated level lands with no approval, which acknowledges nothing."""
    standing = judge(record, head, trust).standing
    people = {name for name, decision in standing.items() if decision.decision == APPROVED}
    proposer = {proposer_of(original_of(record, head), trust)}
    people = people - proposer if trust.reviewers - proposer else people
    return {names_text([name], [name] * standing[name].is_witnessed_review) for name in people}


def _finding(change: SkillChange, fix: str) -> Finding:
    added = [str(item) for item in change.difference.added]
    listed = "; ".join(added[:5]) + (f"; and {len(added) - 5} more" if added[5:] else "")
    message = f"this skill gains {plural(len(added), 'capability', 'capabilities')}: {listed}"
    return Finding("capability-added", message, change.full_path("SKILL.md"), fix=fix)


def rulings_markdown(rulings: Sequence[Ruling]) -> str:
    """Empty when no skill changed. Skills that wait for somebody come first."""
    lines = ["## Skill capabilities"] if rulings else []
    for change, acknowledged_by, problem, warning in sorted(rulings, key=lambda one: one.problem is None):
        state = " (new)" if not change.before else " (deleted)" if not change.after else ""
        if change.moved_from is not None:
            state = f" (moved from {code_span(change.moved_from or '.')})"
        lines += ["", f"### {code_span(change.title)}{state}", "", *markdown_table(change.difference)]
        if finding := problem or warning:
            lines += ["", f"**Not acknowledged:** {finding.fix}."]
        elif acknowledged_by:
            lines += ["", f"Acknowledged by {markdown_text(acknowledged_by)}."]
    return "\n".join(lines)
