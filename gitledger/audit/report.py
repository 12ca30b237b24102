"""The outcome of a hook, of `check` or of `verify`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gitledger.gate.findings import Finding
from gitledger.git.view import View
from gitledger.ledger.canonical import Json
from gitledger.scan.model import Flag

if TYPE_CHECKING:
    from gitledger.kinds.skills.acknowledgement import Ruling

DRIFT = "drift"


@dataclass
class Report:
    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)  # Advice, which fails nothing.
    skills: "list[Ruling]" = field(default_factory=list)  # Their problems and warnings are above too.
    flags: list[Flag] = field(default_factory=list)
    view: View | None = None  # The state that was judged.
    strict: bool = False

    @property
    def ok(self) -> bool:
        return not self.problems and not (self.strict and self.warnings)

    def to_json(self) -> Json:
        return {
            "ok": self.ok,
            "count": self.view.state.custody.count if self.view else 0,
            "ledger_id": self.view.trust.ledger_id if self.view else None,
            "problems": [finding.to_json() for finding in self.problems],
            "warnings": [finding.to_json() for finding in self.warnings],
            "notes": [finding.to_json() for finding in self.notes],
        }


def new_root_finding(view: View, fix: str) -> Finding:
    message = (
        f"the ledger starts from a new root, {view.trust.ledger_id}, which no earlier reviewer had to "
        "approve: confirm it with its author by other means"
    )
    return Finding(
        "new-root", message, view.layout.entry_path(view.trust.ledger_id), view.state.adopted_at, fix
    )
