"""What a policy governs and why, what it should govern, and what only looks as if it should."""

import re
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.paths import agent_name, is_among, is_namesake
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.policy_file import is_left_out
from gitledger.changes.references import References
from gitledger.changes.survey import USED_BY, Survey
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.scope import Rules, Scope, folder_of
from gitledger.git.view import View

_QUOTED_PAGE = rb"(?<![\w./:@-])(?:\./)?(\.?\w[\w./-]{0,200}\.md)(?![\w/-])"


class File(NamedTuple):
    path: str
    why: str
    rule: str = ""  # The pattern or the marker that governs it, or the key that leaves it out.


class Inventory(NamedTuple):
    governed: list[File]
    missing: list[File]  # They steer an agent, and the policy has not considered them.
    left_out: list[File]  # They look as if they might, and are left out on purpose or for doubt.


def survey_of(view: View) -> Survey:
    modes = {path: node.mode for path, node in view.tree.walk(skip=view.layout.record_folders)}
    return Survey(Checkout(view.source, view.tree), view.layout, modes)


def take_inventory(survey: Survey, policy: str, entering: dict[str, str]) -> Inventory:
    rules = survey.rules(policy)
    governed, scope = survey.governed(rules), Scope(rules, survey.modes)
    references, uses = References(survey.checkout, scope), dict[str, str]()
    for path in sorted(governed, reverse=True):
        uses |= {one.hop.path: f"{USED_BY} {path}" for one in references.reached_from(path)}
    patterns = _deciding_patterns(rules, governed)

    unnamed = (path for path in governed if not (agent_name(path) or scope.in_marked_folder(path)))
    signed = {
        folder_of(path): path for path in sorted(unnamed) if (sign := survey.sign_of(path)) and sign.beside
    }

    def described(path: str) -> File:
        if survey.layout.holds_rules(path):
            return File(path, "the ledger's rules")
        if scope.in_marked_folder(path):
            return File(path, "in a skill's folder", "govern_folders_with")
        if is_namesake(path) and path not in uses:
            return File(path, "named like an agent's file; `exempt` would free it", patterns.get(path, ""))
        why = agent_name(path) or uses.get(path) or _what(survey, path) or _beside(path, signed)
        return File(path, why, patterns.get(path, ""))

    quoted, left_out = _quoted_pages(survey, governed), []
    for path in sorted(survey.modes.keys() - governed - entering.keys()):
        name = agent_name(path)
        like = name and f"named like a file of {name}"
        if why := uses.get(path) or like or _what(survey, path) or quoted.get(path):
            left_out.append(File(path, why, _key_against(rules, path)))
    missing = [File(path, why) for path, why in entering.items()]
    return Inventory(list(map(described, sorted(governed))), missing, left_out)


def _what(survey: Survey, path: str) -> str | None:
    sign = survey.sign_of(path, all_code=True)
    return sign and (sign.what if sign.is_sure else f"may hold {sign.what}")


def _beside(path: str, signed: dict[str, str]) -> str:
    while path := folder_of(path.rstrip("/")):
        if path in signed:
            return f"belongs with {signed[path]}"
    return "named by the policy"


def _deciding_patterns(rules: Rules, paths: set[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pattern in reversed(rules.policy.govern):
        found |= dict.fromkeys(filter(compile_patterns((pattern,)).match, paths - found.keys()), pattern)
    return found


def _key_against(rules: Rules, path: str) -> str:
    if compile_patterns(rules.policy.exclude).match(path):
        return "exclude"
    return "exempt" if path in rules.policy.exempt else "govern" if is_left_out(rules, path) else ""


def _quoted_pages(survey: Survey, governed: set[str]) -> dict[str, str]:
    """Instructions may tell the agent to read a page, or only say that it exists."""
    found: dict[str, str] = {}
    for path in sorted(one for one in governed if is_among(one, known().instruction_files)):
        content = survey.checkout.content(path)
        for name in map(bytes.decode, re.findall(_QUOTED_PAGE, content.data if content else b"")):
            if not is_among(name, known().project_files):
                found |= dict.fromkeys((name, folder_of(path) + name), f"mentioned by {path}")
    return found
