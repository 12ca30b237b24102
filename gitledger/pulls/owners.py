"""Whom the forge asks to review: the owners in its CODEOWNERS, and those whom a pull request names."""

from collections.abc import Callable, Collection

from gitledger.forges.model import Pull
from gitledger.formats.codeowners import PLACES, Rule, read_codeowners
from gitledger.gate.patterns import compile_patterns
from gitledger.ledger.schema import APPROVED
from gitledger.pulls.merging import Merge
from gitledger.pulls.summary import Summary
from gitledger.text import decode


def codeowners_text(read: Callable[[str], bytes | None], kind: str) -> str:
    return decode(next((found for path in PLACES[kind] if (found := read(path)) is not None), b"")) or ""


def rules_for(paths: Collection[str], codeowners: str, kind: str) -> list[Rule]:
    """Those that own one of the paths. One that a policy could not say is there too, with no patterns."""

    def matches(*patterns: str) -> bool | None:
        try:
            return any(map(compile_patterns(patterns).match, paths)) if patterns else None
        except ValueError:
            return None

    rules = read_codeowners(codeowners, kind, lambda pattern: matches(pattern) is not False)
    return [
        rule if owns else rule._replace(patterns=())
        for rule in rules
        if (owns := matches(*rule.patterns)) is not False
    ]


def describe_wanted(summary: Summary, merge: Merge, kind: str, pull: Pull) -> None:
    """With no policy, the forge says who is to review. Its CODEOWNERS is read from the base."""
    latest = {one.account.login: one for one in pull.reviews}
    standing = {login: one for login, one in latest.items() if not one.dismissed}
    summary.objectors = [login for login, one in standing.items() if one.decision != APPROVED]
    done = [
        login for login, one in standing.items() if one.commit == pull.head and login not in summary.objectors
    ]
    text = codeowners_text(lambda path: merge.history.source.for_scanning(merge.base_tree.node(path)), kind)
    rules = rules_for([edit.path for edit in summary.edits], text, kind)
    answered = {login.lower() for login in done}
    groups = [[owner.removeprefix("@") for owner in rule.owners] for rule in rules if rule.patterns]
    for group in groups:
        others = [login for login in group if login.lower() != pull.author.login.lower()]
        if others and answered.isdisjoint(login.lower() for login in group):
            summary.needs.append(f"a review from {' or '.join(others)}, as CODEOWNERS says")
    if asked := [
        one for one in pull.requested if one not in done and not any(one in group for group in groups)
    ]:
        summary.needs.append(f"the review that was requested from {', '.join(asked)}")
    if done:
        summary.note = f"Approved on the forge by {', '.join(done)}."
