"""Asking about skills: of our ledger, or of another team's, which `location` then names."""

from collections.abc import Iterator, Sequence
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
from gitledger.kinds.skills import records, upstream
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.dossier import dossier, query_for
from gitledger.kinds.skills.folder import read_folder, skill_folder
from gitledger.kinds.skills.installed import installed, stored_form
from gitledger.kinds.skills.keyless import Identity
from gitledger.kinds.skills.listing import skills_in
from gitledger.kinds.skills.operands import Comparison, Operands
from gitledger.kinds.skills.source import PinnedSource, is_local
from gitledger.kinds.skills.unattested import explained, once_attested
from gitledger.kinds.skills.validation import Report, Validator, verify_ledger, verify_skill
from gitledger.ledger.canonical import Json


class Verified(NamedTuple):
    report: Report
    ledger_id: str  # Of the ledger that answered.
    # Where no skill was named: the entries that attest what is installed, and the skills that none does.
    in_use: frozenset[str] | None = None
    unattested: Sequence[str] = ()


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
        return upstream.fetch_source(source)

    with _asked_ledger(folder, location, cached=False) as view:
        validator = Validator(view, fetched if fetch else None, expected)
        if skill and files is not None:
            verified = Verified(_verify_one(validator, skill, files), view.trust.ledger_id)
        else:
            verified = _verify_all(validator)
        report = verified.report
        report.problems += _rewrites(view, root)
        if strict:
            report = Report(report.problems + report.warnings + report.unchecked, records=report.records)
        return verified._replace(report=report)


def _verify_one(validator: Validator, skill: Path, files: Files) -> Report:
    view, report = validator.view, verify_skill(validator, files)
    report.problems = [
        explained(view, one, files, stored_form(view, skill_folder(skill), files))
        if one.code in ("not-attested", "not-exact")
        else one
        for one in report.problems
    ]
    return report


def _verify_all(validator: Validator) -> Verified:
    """A sound record says nothing of what is installed now, so that is looked at too."""
    view, report = validator.view, verify_ledger(validator)
    has_disk = view.source.store.repo.work_tree is not None
    skills = list(installed(view)) if has_disk else [(one, {}) for one in skills_in(view)]
    for skill, files in skills:
        if not skill.attested_by and once_attested(view, skill):
            message = f"what is installed in {skill.folder or '.'} is not attested"
            fix = "read `git chg skill scan DIR`, then attest it again"
            finding = Finding("not-attested", message, skill.folder, fix=fix)
            stored = stored_form(view, view.source.store.repo.cwd / skill.folder, files) if files else None
            report.warnings.append(explained(view, finding, files, stored))
    digests = {skill.attested_digest for skill, _ in skills if skill.attested_by}
    in_use = frozenset(one.record.hash for one in records.about(view, *digests))
    unattested = [skill.folder or "." for skill, _ in skills if not skill.attested_by]
    return Verified(report, view.trust.ledger_id, in_use, unattested)


@contextmanager
def _asked_ledger(folder: Path | None, location: str | None, *, cached: bool) -> Iterator[View]:
    if location is None:
        repo = Repo(folder)
        repo.need_whole_history()
        yield (Ledger.open(folder) if cached else Ledger(History(repo, cached=False))).view
        return
    with upstream.other_history(location) as (history, commit):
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
