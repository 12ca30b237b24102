"""Judging a pull request as the server hook would judge its merge."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.audit import check as checking
from gitledger.audit.pins import parse_root
from gitledger.audit.report import Report
from gitledger.audit.skill_gate import check_skills
from gitledger.git.repo import Repo
from gitledger.kinds.skills.acknowledgement import Ruling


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
    repo = Repo(folder)
    report = checking.check(repo, base, head, root=parse_root(root) if root else None, pushed=pushed)
    skills = check_skills(report, repo, base, head, pushed=pushed, labels=labels, fetch=fetch_sources)
    return Checked(report, skills)
