"""Which paths are governed, under one policy and with the skill folders that exist."""

from collections.abc import Iterable
from typing import NamedTuple

from gitledger.gate.patterns import compile_patterns, folded
from gitledger.gate.policy import Policy
from gitledger.gate.trust import Trust
from gitledger.ledger.layout import Layout
from gitledger.ledger.versions import SUBMODULE, SYMLINK


class Rules(NamedTuple):
    """As much of a `Trust` as says what is governed."""

    layout: Layout
    policy: Policy


class Scope:
    def __init__(self, trust: Trust | Rules, paths: Iterable[str] = ()) -> None:
        """`paths` are those in the tree or approved; any marker among them, such as SKILL.md, counts."""
        self._layout = trust.layout
        self._govern = compile_patterns(trust.policy.govern)
        self._exclude = compile_patterns(trust.policy.exclude) if trust.policy.exclude else None
        self._exempt = trust.policy.exempt
        self._marker_names = frozenset(map(folded, trust.policy.govern_folders_with))
        self._marked = {folded(folder_of(path)) for path in paths if self.is_marker(path)}

    def is_marker(self, path: str) -> bool:
        return folded(path.rpartition("/")[2]) in self._marker_names and path not in self._exempt

    def in_marked_folder(self, path: str) -> bool:
        if not self._marked:
            return False
        name, end = folded(path), 0
        while name[:end] not in self._marked:
            end = name.find("/", end) + 1
            if not end:
                return False
        return True

    def governs(self, path: str, mode: str = "") -> bool:
        if self._layout.is_record(path):
            return False
        if self._layout.holds_rules(folded(path)):
            return True
        # A link in place of a folder could bring in governed names from anywhere.
        if mode in (SYMLINK, SUBMODULE):
            is_named = self._govern.match(path) or self._govern.lead_through(path)
        else:
            is_named = self._govern.match(path) and path not in self._exempt
        if not (is_named or self.in_marked_folder(path)):
            return False
        return not (self._exclude and self._exclude.match(path))


def folder_of(path: str) -> str:
    """With its trailing slash; empty at the top."""
    return path[: path.rfind("/") + 1]
