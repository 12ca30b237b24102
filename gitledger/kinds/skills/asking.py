"""Opening the ledger that a question about a skill goes to: ours, or another team's."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from gitledger.errors import Refused
from gitledger.gate.findings import Finding
from gitledger.git.history import History
from gitledger.git.ledger import Ledger, no_ledger
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.kinds.skills import trees
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.folder import read_folder, skill_folder
from gitledger.kinds.skills.keyless import Identity
from gitledger.kinds.skills.source import PinnedSource, is_local
from gitledger.kinds.skills.validation import Report, Validator, verify_ledger, verify_skill


@contextmanager
def asked_ledger(location: str | None, *, cached: bool) -> Iterator[View]:
    if location is None:
        repo = Repo()
        repo.need_whole_history()
        yield (Ledger.open() if cached else Ledger(History(repo, cached=False))).view
        return
    with trees.other_history(location) as (history, commit):
        view = history.at(commit)
        if view is None:
            fault = no_ledger(history)
            raise type(fault)(fault.code, f"{location}: {fault.message}", "check the path or URL")
        yield view


def verify_records(
    skill: Path | None, location: str | None, root: str | None, expected: Identity | None, *, fetch: bool
) -> tuple[Report, str]:
    """All four rules, with no cache. Also gives the id of the ledger that answered."""
    files = read_folder(skill_folder(skill)) if skill else None
    is_remote = location is not None and not Path(location).is_dir() and not is_local(location)

    @cache
    def fetched(source: PinnedSource) -> Files:
        if is_remote and is_local(source.url):
            raise Refused("bad-source", f"{source.url} is a path on somebody else's machine")
        return trees.fetch_source(source)

    with asked_ledger(location, cached=False) as view:
        validator = Validator(view, fetched if fetch else None, expected)
        report = verify_ledger(validator) if files is None else verify_skill(validator, files)
        report.problems += _rewrites(view, root)
        return report, view.trust.ledger_id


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
