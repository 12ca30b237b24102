"""Judging a pull request as the server hook would judge its merge."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gitledger.audit import check as checking
from gitledger.audit.pins import parse_root
from gitledger.audit.report import Report
from gitledger.git.history import History
from gitledger.git.repo import Repo
from gitledger.kinds.skills import upstream
from gitledger.kinds.skills.acknowledgement import Ruling
from gitledger.kinds.skills.validation import Validator, verify_new


class Checked(NamedTuple):
    report: Report
    skills: list[Ruling]  # Their problems and warnings are in the report too.


def check(
    folder: Path | None,
    base: str,
    head: str,
    *,
    pushed: bool = False,
    root: str | None = None,
    labels: Sequence[str] = (),
    fetch_sources: bool = False,
) -> Checked:
    """`base` is trusted. With `pushed`, `head` is the branch's new tip, and not something to merge."""
    repo, pinned = Repo(folder), parse_root(root) if root else None
    report = checking.check(repo, base, head, root=pinned, pushed=pushed, labels=labels)
    if report.view:
        validator = Validator(report.view, cache(upstream.fetch_source) if fetch_sources else None)
        validated = verify_new(validator, History(repo).at(repo.commit(base)))
        report.problems += [problem for problem in validated.problems if problem not in report.problems]
        report.warnings += validated.unchecked
    return Checked(report, report.skills)
