"""Asking about skills: of our ledger, or of another team's, which `location` then names."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import Refused
from gitledger.gate.findings import Finding
from gitledger.git.history import History
from gitledger.git.ledger import Ledger, no_ledger
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.kinds.skills import trees
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.dossier import dossier, query_for
from gitledger.kinds.skills.folder import read_folder, skill_folder
from gitledger.kinds.skills.keyless import Identity
from gitledger.kinds.skills.operands import Comparison, Operands
from gitledger.kinds.skills.source import PinnedSource, is_local
from gitledger.kinds.skills.validation import Report, Validator, verify_ledger, verify_skill
from gitledger.ledger.canonical import Json


class Verified(NamedTuple):
    report: Report
    ledger_id: str  # Of the ledger that answered.


def compare(folder: Path | None, before: str, after: str) -> Comparison:
    """Each side is a folder, a revision, `REV:PATH`, an attested hash or a saved scan."""
    return Operands(folder).compare(before, after)


def look_up(folder: Path | None, skill: str, *, location: str | None = None) -> Json:
    """All that is recorded of one content. `skill` is a folder, or either hash or its start."""
    with _asked_ledger(folder, location, cached=True) as view:
        return dossier(view, query_for(view, skill))


def verify(
    folder: Path | None,
    skill: Path | None = None,
    *,
    location: str | None = None,
    root: str | None = None,
    expected: Identity | None = None,
    fetch: bool = False,
    strict: bool = False,
) -> Verified:
    """All four rules, with no cache. `strict` also fails on a warning, and on what was not checked."""
    files = read_folder(skill_folder(skill)) if skill else None
    is_remote = location is not None and not Path(location).is_dir() and not is_local(location)

    @cache
    def fetched(source: PinnedSource) -> Files:
        if is_remote and is_local(source.url):
            raise Refused("bad-source", f"{source.url} is a path on somebody else's machine")
        return trees.fetch_source(source)

    with _asked_ledger(folder, location, cached=False) as view:
        validator = Validator(view, fetched if fetch else None, expected)
        report = verify_ledger(validator) if files is None else verify_skill(validator, files)
        report.problems += _rewrites(view, root)
        if strict:
            report = Report(report.problems + report.warnings + report.unchecked, records=report.records)
        return Verified(report, view.trust.ledger_id)


@contextmanager
def _asked_ledger(folder: Path | None, location: str | None, *, cached: bool) -> Iterator[View]:
    if location is None:
        repo = Repo(folder)
        repo.need_whole_history()
        yield (Ledger.open(folder) if cached else Ledger(History(repo, cached=False))).view
        return
    with trees.other_history(location) as (history, commit):
        view = history.at(commit)
        if view is None:
            fault = no_ledger(history)
            raise type(fault)(fault.code, f"{location}: {fault.message}", "check the path or URL")
        yield view


def _rewrites(view: View, root: str | None) -> list[Finding]:
    """Rule 4: every record that the branch ever held is there unaltered, in the ledger that was meant."""
    problems = view.state.custody.problems()
    ledger_id = view.trust.ledger_id
    if root is not None and root != ledger_id:
        problems.append(
            Finding("wrong-root", f"this is the ledger {ledger_id}", fix="ask its owners which is right")
        )
    elif root is None and view.state.earlier_roots:
        message = f"the ledger was started afresh as {ledger_id}, which breaks trust in its signers"
        problems.append(
            Finding("new-root", message, fix="confirm that id with its owners, and pass --root ID")
        )
    return problems
