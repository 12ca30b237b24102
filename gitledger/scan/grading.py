"""Findings become flags: one for each rule and line, with the team's grades and no secret."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from gitledger.gate.team_rules import TeamRules
from gitledger.scan.catalogue import load_catalogue
from gitledger.scan.file_scan import FileScan
from gitledger.scan.model import MAX_EVIDENCE, RANK, Flag, storable
from gitledger.scan.side import Hit

_MAX_REASON = 240


class Grading:
    def __init__(self, team: TeamRules, plain: bool) -> None:
        self.team, self._plain = team, plain
        self._team_rules = {rule.id: rule for rule in team.rules}
        self._regraded = {} if plain else dict(team.regrade)

    def flags(self, file: FileScan, findings: Iterable[Hit]) -> Iterator[Flag]:
        """One rule flags one line text once, at the worst severity found for it."""
        groups: dict[tuple[str, str, bool], list[Hit]] = {}
        evidences: dict[tuple[int | None, bool], str] = {}
        for finding in findings:
            place = finding.at, finding.removed
            if place not in evidences:
                evidences[place] = file.evidence(finding)
            groups.setdefault((finding.rule, evidences[place], finding.removed), []).append(finding)
        for (rule_id, evidence, removed), group in groups.items():
            rule = self._team_rules.get(rule_id) or load_catalogue().rules[rule_id]
            worst = max(group, key=lambda finding: (RANK[finding.severity or "critical"], -(finding.at or 0)))
            reasons = dict.fromkeys(finding.reason for finding in group if finding.severity == worst.severity)
            reason = "; ".join(filter(None, list(reasons)[:4]))
            if rule_id.startswith("CHG-CF"):
                reason = file.masked(reason)
            severity = self._severity(rule_id, rule.severity, worst.severity)
            if worst.severity and RANK[severity] > RANK[worst.severity] and not rule_id.startswith("CHG-CF"):
                reason = ""
            is_added = worst.at is not None and not removed
            yield Flag(
                rule_id,
                rule.category,
                severity,
                rule.title,
                storable(evidence[:MAX_EVIDENCE])[:MAX_EVIDENCE],
                bisect_left(file.new.changed, worst.at or 0) + 1 if is_added else None,
                file.path,
                None if worst.at is None else worst.at + 1,
                storable(reason[:_MAX_REASON]) or None,
            )

    def _severity(self, rule_id: str, listed: str, lowered: str | None) -> str:
        """A team's lower grade is a ceiling. An equal or higher one is final, whatever the context."""
        regraded = self._regraded.get(rule_id)
        if self._plain or (regraded and RANK[regraded] >= RANK[listed]):
            return regraded or listed
        return min(regraded or listed, lowered or listed, key=RANK.__getitem__)
