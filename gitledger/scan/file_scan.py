"""One edited file: both its sides, and everything that the rules find in it."""

from collections.abc import Iterator
from functools import cached_property

from gitledger.agents.paths import is_our_rules
from gitledger.agents.plain_files import is_plain_config
from gitledger.formats.config import config_format
from gitledger.formats.diff import diff_lines
from gitledger.gate.team_rules import TeamRule, TeamRules
from gitledger.scan.content import is_prose, read_content
from gitledger.scan.encoded import encoded_findings
from gitledger.scan.hidden import hidden_characters, orders_in_comments
from gitledger.scan.model import Edit, storable
from gitledger.scan.normalise import fold
from gitledger.scan.regex import PatternError, compile_team_pattern, to_bytes
from gitledger.scan.safeguard_changes import GateChange
from gitledger.scan.scripts import disarmed_guard, run_on_load
from gitledger.scan.secrets import MASK, find_secrets, holds_secret, mask_secrets
from gitledger.scan.side import EditSide, Hit
from gitledger.scan.structure import Restructuring
from gitledger.scan.wording import wording_findings


class FileScan:
    def __init__(self, edit: Edit) -> None:
        self.path = storable(edit.path)
        before, after = read_content(edit.path, edit.before), read_content(edit.path, edit.after)
        # Where the old text could not be read, a gate may have gone unseen.
        self._unscanned = after.unscanned or (
            before.unscanned and before.unscanned._replace(severity="medium")
        )
        self._is_config = bool(config_format(edit.path)) or is_plain_config(edit.path)
        removed: list[int] = []
        added: list[int] = []
        touched: list[int] = []
        opcodes = diff_lines(before.lines, after.lines)
        for tag, old_start, old_end, new_start, new_end in opcodes:
            if tag != "equal":
                removed += range(old_start, old_end)
                added += range(new_start, new_end)
                touched += (
                    range(old_start, old_end) if tag != "insert" else range(max(old_start - 1, 0), old_start)
                )
        prose = is_prose(edit.path, "".join((after.lines or before.lines)[:1]))
        self.old, self.new = EditSide(before.lines, removed, prose), EditSide(after.lines, added, prose)
        if "<!--" in self.new.changed_text or "-->" in self.old.changed_text:
            touched = list(range(len(before.lines)))  # A comment may now swallow lines that did not change.
        self.structure = Restructuring(self.old, self.new, opcodes)
        self.gates = GateChange(self.old, self.new, touched, self.structure)

    def findings(self, team: TeamRules) -> list[Hit]:
        found = [self._unscanned] if self._unscanned else []
        if self._is_config or "---" in (self.old.text[:3], self.new.text[:3]):
            from gitledger.scan.settings.compare import config_findings, frontmatter_findings

            found += (config_findings if self._is_config else frontmatter_findings)(
                self.path, self.old, self.new
            )
        if is_our_rules(self.path):
            from gitledger.scan.settings.compare import rules_findings

            found += rules_findings(self.path, self.old, self.new)
        if not self._is_config:
            found += disarmed_guard(self.path, self.old, self.new)
        if not self.new.changed:
            return found
        if not self._is_config:
            found += wording_findings(self.new, self.old, self.structure.is_small)
            found += list(orders_in_comments(self.new, found))
            found += run_on_load(self.new)
        found += [*hidden_characters(self.new), *encoded_findings(self.new), *self._secrets()]
        for rule in team.rules:
            found += self._team_findings(rule)
        return found

    def evidence(self, finding: Hit) -> str:
        if finding.at is None:
            return ""
        line = (self._masked_old if finding.removed else self._masked_new)[finding.at].strip()
        return mask_secrets(line) if finding.removed else line  # It may be a line that did not change.

    def masked(self, reason: str) -> str:
        for secret in self._secret_values:
            reason = reason.replace(secret, MASK)
        return mask_secrets(reason)

    @cached_property
    def _masked_old(self) -> list[str]:
        return _masked_lines(self.old)

    @cached_property
    def _masked_new(self) -> list[str]:
        return _masked_lines(self.new)

    @cached_property
    def _secret_values(self) -> list[str]:
        sides = ((self.old, self._masked_old), (self.new, self._masked_new))
        return [
            secret for side, masked in sides if masked is not side.lines for secret in find_secrets(side.text)
        ]

    def _secrets(self) -> Iterator[Hit]:
        if self._masked_new is self.new.lines:
            return
        known = set(find_secrets(self.old.text))
        is_news = not known or not known.issuperset(find_secrets(self.new.text))
        lowered = (None, None) if is_news else ("medium", "was there before this edit")
        for index in self.new.changed:
            if self._masked_new[index] != self.new.lines[index]:
                yield Hit("CHG-SE-001", index, *lowered)

    def _team_findings(self, rule: TeamRule) -> Iterator[Hit]:
        try:
            pattern = compile_team_pattern(rule.pattern)
        except PatternError:
            yield Hit("CHG-SC-001", None, None, f"the pattern of the team's rule {rule.id} does not compile")
            return
        for index, forms in self._added_forms:
            if any(map(pattern.search, forms)):
                yield Hit(rule.id, index)

    @cached_property
    def _added_forms(self) -> list[tuple[int, set[bytes]]]:
        """Each added line as written and as folded, so that a team's rule is no easier to dodge than ours."""
        lines = ((index, self.new.lines[index]) for index in self.new.changed)
        return [(index, {to_bytes(line), fold(line)}) for index, line in lines if line]


def _masked_lines(source: EditSide) -> list[str]:
    if "PRIVATE KEY" not in source.text and not holds_secret(source.changed_text):
        return source.lines
    masked = mask_secrets(source.text)
    return source.lines if masked is source.text else masked.split("\n")
