"""The public Python API, which `gitledger` exports. Only plain values leave it: the rest may change."""

import datetime
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitledger.actions import journal
from gitledger.actions.locate import repository_with_ledger
from gitledger.errors import BadInput as BadInput
from gitledger.errors import ChgError as ChgError
from gitledger.errors import Refused as Refused
from gitledger.gate import findings
from gitledger.kinds.journal.rows import Row
from gitledger.scan.model import ScanResult

_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class RiskFlag:
    rule: str
    category: str
    severity: str
    title: str
    evidence: str
    path: str
    line: int | None
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class Scan:
    risk_level: str
    risk_flags: tuple[RiskFlag, ...]


@dataclass(frozen=True, kw_only=True)
class Proposal:
    change_id: str
    entry_hash: str
    paths: tuple[str, ...]
    risk_level: str
    risk_flags: tuple[RiskFlag, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    message: str
    path: str | None
    commit: str | None
    fix: str | None


@dataclass(frozen=True, kw_only=True)
class Verification:
    ok: bool
    count: int
    ledger_id: str | None
    problems: tuple[Finding, ...]
    warnings: tuple[Finding, ...]

    def __bool__(self) -> bool:
        """So that `if ledger.verify():` cannot pass a failure."""
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Approved:
    text: str
    path: str
    sha256: str
    change_id: str | None  # None while the file is as it was at adoption.
    ledger_id: str


@dataclass(frozen=True, kw_only=True)
class JournalRow:
    date: datetime.date
    doc: str
    item: str
    kind: str
    was: str | None
    now: str | None
    why: str | None
    fields: Mapping[str, Any]
    entry_hash: str
    author: str
    agent: str | None
    verified: bool


@dataclass(frozen=True, kw_only=True)
class ChangedStatement:
    item: str
    doc: str
    mark: str
    was: str | None
    now: str | None
    date: datetime.date


class Journal:
    """The statement journal of the branch that is checked out. Get it as `Ledger.journal`."""

    def __init__(self, path: _Path) -> None:
        self._path = Path(path)

    def append(
        self,
        rows: Mapping[str, object] | Iterable[Mapping[str, object]],
        *,
        agent: str | None = None,
        allow_secret: bool = False,
    ) -> list[JournalRow]:
        """Commits one row or many: all of them, or none."""
        given = [rows] if isinstance(rows, Mapping) else rows
        added = journal.append(self._path, given, agent=agent, allow_secret=allow_secret)
        return list(map(_journal_row, added))

    def by_item(self, item: str) -> list[JournalRow]:
        """One statement's story with that of its sub-items, oldest first."""
        return list(map(_journal_row, journal.by_item(self._path, item)))

    def changed_since(self, since: datetime.date | str | None = None) -> list[ChangedStatement]:
        """The statements to mark: from the start of that day, or without one since the last handoff."""
        changes = journal.changed_since(self._path, None if since is None else str(since))
        return [
            ChangedStatement(
                item=item, doc=doc, mark=mark, was=was, now=now, date=datetime.date.fromisoformat(last)
            )
            for item, doc, mark, was, now, last in changes.marks
        ]

    def last_handoff(self, doc: str | None = None) -> datetime.date | None:
        """The latest date in a package's name, for one document or for any."""
        handoff = journal.last_handoff(self._path, doc)
        return datetime.date.fromisoformat(handoff.day) if handoff else None


class Ledger:
    """A repository's ledger, from `open_ledger`. It holds nothing open, and each call reads it afresh."""

    def __init__(self, path: _Path) -> None:
        self.path = Path(path).resolve()
        self.journal = Journal(self.path)

    def __repr__(self) -> str:
        return f"Ledger({str(self.path)!r})"

    def propose(
        self,
        why: str,
        paths: _Path | Iterable[_Path] = (),
        *,
        agent: str | None = None,
        allow_secret: bool = False,
    ) -> Proposal:
        """Records the governed files that differ from their approved content, or only these paths."""
        from gitledger.actions.propose import propose

        named = [paths] if isinstance(paths, str | os.PathLike) else paths
        entry, notes, *_ = propose(
            self.path, why, list(map(Path, named)), agent=agent, allow_secret=allow_secret
        )
        return Proposal(
            change_id=entry["change_id"],
            entry_hash=entry["entry_hash"],
            paths=tuple(sorted(entry["files"])),
            risk_level=entry["risk_level"],
            risk_flags=_flags(entry["risk_flags"]),
            notes=tuple(notes),
        )

    def scan(self, path: _Path, text: str | bytes) -> Scan:
        """The risk of giving `path` this text in place of its approved one, under the team's rules."""
        from gitledger.actions.scan.text import scan_replacement

        return _scan(scan_replacement(self.path, Path(path), text))

    def verify(
        self,
        revision: str = "HEAD",
        *,
        root: str | None = None,
        seal: _Path | None = None,
        strict: bool = False,
        ledger_only: bool = False,
    ) -> Verification:
        """As `git chg verify`. A failure is returned, with its problems, and not raised."""
        from gitledger.actions.verify import verify

        saved = None if seal is None else self.path / seal
        report = verify(
            self.path, revision, root=root, seal=saved, strict=strict, ledger_only=ledger_only
        ).report
        summary = report.to_json()
        return Verification(
            ok=report.ok,
            count=summary["count"],
            ledger_id=summary["ledger_id"],
            problems=tuple(map(_finding, report.problems)),
            warnings=tuple(map(_finding, report.warnings)),
        )


def open_ledger(path: _Path = ".") -> Ledger:
    """The ledger of the repository that `path` is in. Raises `BadInput` where there is none."""
    return Ledger(repository_with_ledger(Path(path)))


def scan_text(text: str | bytes, *, before: str | bytes | None = None, path: str = "AGENTS.md") -> Scan:
    """Scans a text, or the edit from `before` to it, with no repository. `path` gives the file's kind."""
    from gitledger.actions.scan import text as scanning

    return _scan(scanning.scan_text(path, before, text))


def read_approved(path: _Path, *, root: str | None = None) -> Approved:
    """A governed file's approved text, with the change that set it. Raises `Refused` if it has drifted."""
    from gitledger.audit.approved_file import approved_file

    return Approved(**approved_file(Path(path), root)._asdict())


def _scan(result: ScanResult) -> Scan:
    return Scan(risk_level=result.risk_level, risk_flags=_flags(result.to_json()["risk_flags"]))


def _flags(flags: Iterable[Mapping[str, Any]]) -> tuple[RiskFlag, ...]:
    return tuple(RiskFlag(**{name: flag[name] for name in RiskFlag.__annotations__}) for flag in flags)


def _finding(finding: findings.Finding) -> Finding:
    fields = finding.to_json()
    return Finding(**{name: fields[name] for name in Finding.__annotations__})


def _journal_row(row: Row) -> JournalRow:
    return JournalRow(
        date=datetime.date.fromisoformat(row.day),
        doc=row.doc,
        item=row.item,
        kind=row.kind,
        was=row.text("was") or None,
        now=row.text("now") or None,
        why=row.text("why") or None,
        fields=row.fields,
        entry_hash=row.origin.entry,
        author=row.origin.author,
        agent=row.origin.agent,
        verified=row.origin.verified,
    )
