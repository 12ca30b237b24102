"""What `check` asks of skills: added capabilities are acknowledged, and new skill records are valid."""

from collections.abc import Sequence
from functools import cache

from gitledger.audit.check import merge_result
from gitledger.audit.report import Report
from gitledger.git.history import History
from gitledger.git.repo import Repo
from gitledger.kinds.skills import acknowledgement, trees
from gitledger.kinds.skills.validation import Validator, verify_new


def check_skills(
    report: Report, repo: Repo, base: str, head: str, *, pushed: bool, labels: Sequence[str], fetch: bool
) -> list[acknowledgement.Ruling]:
    """Adds its findings to the report that `check` made of the same range."""
    history, base, head = History(repo), repo.commit(base), repo.commit(head)
    before, after = history.at(base), report.view
    result = (
        after.tree if after else history.store.tree(head) if pushed else merge_result(history, base, head)[0]
    )
    rulings = acknowledgement.rulings(
        history.store, history.store.tree(base), result, after if before else None, labels
    )
    # A push carries no label: with no ledger, its pull request was the place to ask.
    unanswerable = pushed and before is None
    (report.warnings if unanswerable else report.problems).extend(
        one.problem for one in rulings if one.problem
    )
    report.warnings += [one.warning for one in rulings if one.warning]
    if after:
        validated = verify_new(Validator(after, cache(trees.fetch_source) if fetch else None), before)
        report.problems += [problem for problem in validated.problems if problem not in report.problems]
        report.warnings += validated.unchecked
    return rulings
