"""Scanning a text that a program holds."""

from pathlib import Path

from gitledger.changes.contents import approved_content
from gitledger.git.ledger import Ledger
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit, ScanResult


def scan_text(path: str, before: str | bytes | None, after: str | bytes) -> ScanResult:
    """With no repository, and so with no team's rules. `path` gives only the file's kind."""
    return scan_edits([_edit(path, before, after)])


def scan_replacement(folder: Path | None, path: Path, text: str | bytes) -> ScanResult:
    """The risk of giving `path` this text in place of its approved one, under the team's rules."""
    ledger = Ledger.open(folder)
    name = ledger.repo.relative(path)
    edit = _edit(name, approved_content(ledger.view, name), text)
    return scan_edits([edit], team=ledger.trust.policy.team_rules)


def _edit(path: str, *sides: str | bytes | None) -> Edit:
    return Edit(path, *(side.encode(errors="replace") if isinstance(side, str) else side for side in sides))
