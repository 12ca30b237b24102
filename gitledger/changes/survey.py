"""Finding the files that steer an agent and that a policy does not govern yet, with patterns that would."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from gitledger.agents import signs
from gitledger.agents.definitions import known
from gitledger.agents.paths import agent_name, default_govern, is_among, is_miscased, is_namesake
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.policy_file import is_left_out, pattern_for, with_exempt, with_governed
from gitledger.changes.references import References
from gitledger.gate.patterns import compile_patterns
from gitledger.gate.policy import parse_policy
from gitledger.gate.scope import Rules, Scope, folder_of
from gitledger.ledger.layout import Layout
from gitledger.ledger.versions import EXECUTABLE, FILE

USED_BY = "used by"
_LEAST_FOR_A_WILDCARD = 3
_Test = Callable[[str], bool]


class Extended(NamedTuple):
    policy: str
    entering: dict[str, str]  # By path, why.


class Survey:
    def __init__(self, checkout: Checkout, layout: Layout, modes: Mapping[str, str]) -> None:
        """`modes` has every file that counts, by its path."""
        self.checkout, self.layout, self.modes = checkout, layout, modes

    def rules(self, policy: str) -> Rules:
        return Rules(self.layout, parse_policy(policy))

    def governed(self, rules: Rules) -> set[str]:
        scope = Scope(rules, self.modes)
        return {path for path, mode in self.modes.items() if scope.governs(path, mode)}

    def sign_of(self, path: str, all_code: bool = False) -> signs.Sign | None:
        content = self._committed(path) if signs.is_worth_reading(path, all_code) else None
        sign = None if content is None else signs.sign_in(path, content)
        if not (sign and sign.is_sure) and (module := self._loaded_prompts.get(path)):
            return signs.Sign(f"a prompt that {module} loads")
        return sign

    def without_namesakes(self, policy: str) -> str:
        """Exempts the pages that only our own patterns take for an agent's files."""
        chosen = tuple(one for one in parse_policy(policy).govern if one not in default_govern())
        pages = (path for path in self.modes if is_namesake(path) or self._is_one_page_of_many(path))
        return with_exempt(policy, [path for path in pages if not compile_patterns(chosen).match(path)])

    def extend(self, policy: str, is_wanted: _Test = bool, is_read: _Test = bool) -> Extended:
        """Hops are followed from the files that are read, to those that are wanted."""
        start = self.governed(self.rules(policy))
        why, read = dict[str, str](), set[str]()
        with_hops = partial(self._with_hops, read=read, why=why, is_wanted=is_wanted, is_read=is_read)
        policy = with_hops(self._with_new_names(policy))
        policy = with_hops(self._with_signs(policy, why))
        entering = sorted(self.governed(self.rules(policy)) - start)
        return Extended(policy, {path: why.get(path) or agent_name(path) or "" for path in entering})

    def _committed(self, path: str) -> bytes | None:
        """Only what is on this disk: a partial clone would fetch file after file."""
        store, node = self.checkout.source.store, self.checkout.tree.node(path)
        if not node or node.mode not in (FILE, EXECUTABLE) or not store.has(node.oid):
            return None
        return store.read(node.oid) if store.size(node.oid) <= signs.MAX_BYTES else None

    @cached_property
    def _loaded_prompts(self) -> dict[str, str]:
        """By path, the module. A name counts from the top, or anywhere below the module's folder."""
        found: dict[str, str] = {}
        for module in sorted(filter(signs.is_code, self.modes)):
            for name in signs.prompts_loaded_by(self._committed(module) or b""):
                near = [path for path in self._below.get(folder_of(module), ()) if path.endswith(f"/{name}")]
                found |= dict.fromkeys(near or [name], module)
        return found

    def _with_new_names(self, policy: str) -> str:
        """A later release knows more names."""
        rules = self.rules(policy)
        excluded = compile_patterns(rules.policy.exclude).match
        new = [one for one in default_govern() if one not in rules.policy.govern and not excluded(one)]
        return self._adding(policy, new, is_namesake)

    def _with_signs(self, policy: str, why: dict[str, str]) -> str:
        rules = self.rules(policy)
        governed, scope, patterns = self.governed(rules), Scope(rules, self.modes), set[str]()
        for path in sorted(self.modes):
            is_known = path in governed and (agent_name(path) or scope.in_marked_folder(path))
            sign = None if is_known else self.sign_of(path)
            if not sign or not sign.is_sure or is_left_out(rules, path):
                continue
            folder = folder_of(path)
            globs = tuple(pattern_for(folder) + glob for glob in sign.beside if folder)
            for glob in set(globs) - patterns:
                matching = (one for one in self._matching(glob, folder) if one not in governed)
                if new := [one for one in matching if not (_steers_nothing(one) or is_left_out(rules, one))]:
                    patterns.add(glob)
                    why |= {one: why.get(one, sign.what) for one in new}
            if path not in governed:
                why[path] = sign.what
                if not compile_patterns(globs).match(path):
                    patterns.add(pattern_for(path))
        return self._adding(policy, self._shortened(patterns, governed), _steers_nothing)

    def _with_hops(
        self, policy: str, read: set[str], why: dict[str, str], is_wanted: _Test, is_read: _Test
    ) -> str:
        while unread := sorted((governed := self.governed(rules := self.rules(policy))) - read):
            read.update(unread)
            references = References(self.checkout, Scope(rules, self.modes))
            loose = [one for one in references.loose(filter(is_read, unread), rules) if is_wanted(one.path)]
            if loose:
                why |= {one.path: f"{USED_BY} {one.referrer}" for one in loose}
                globs = self._shortened([one.glob for one in loose if one.glob], governed)
                names = sorted(one.pattern for one in loose if not one.glob)
                policy = with_governed(policy, [*globs, *names], {one.path for one in loose})
        return policy

    def _adding(self, policy: str, patterns: list[str], is_chance: _Test) -> str:
        if not patterns:
            return policy
        larger = with_governed(policy, patterns, first=True)
        entering = self.governed(self.rules(larger)) - self.governed(self.rules(policy))
        return with_exempt(larger, filter(is_chance, entering))

    def _shortened(self, patterns: Iterable[str], governed: Collection[str]) -> list[str]:
        """Patterns that differ in one name become one, which also covers the next such file or folder."""
        left, groups = set(patterns), defaultdict[str, set[str]](set)
        for pattern in left:
            for wider in _one_name_wider(pattern):
                groups[wider].add(pattern)
        for wider, group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
            if len(group := group & left) >= _LEAST_FOR_A_WILDCARD:
                is_meant = compile_patterns(tuple(sorted(group))).match
                folder = folder_of(wider.partition("*")[0])[1:]
                matching = self._matching(wider, folder)
                if matching and all(path in governed or is_meant(path) for path in matching):
                    left = left - group | {wider}
        return sorted(left)

    def _matching(self, pattern: str, folder: str) -> list[str]:
        return list(filter(compile_patterns((pattern,)).match, self._below.get(folder, ())))

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        below = defaultdict[str, list[str]](list)
        for path in self.modes:
            folder = path
            while folder := folder_of(folder.rstrip("/")):
                below[folder].append(path)
        return below

    def _is_one_page_of_many(self, path: str) -> bool:
        """As providers/gemini.md is, among other pages in lower case. At the top, the name is meant."""
        folder, name = posixpath.split(path)
        if not (folder and name.islower() and name.endswith(".md") and is_miscased(path)) or agent_name(
            folder
        ):
            return False
        names = (one[len(folder) + 1 :] for one in self._below[f"{folder}/"])
        return sum(one.islower() and one.endswith(".md") and "/" not in one for one in names) > 2


def _steers_nothing(path: str) -> bool:
    return is_among(path, known().project_files) or is_among(path, known().test_files)


def _one_name_wider(pattern: str) -> Iterator[str]:
    """Never at the top, where any folder may come next."""
    parts = pattern.split("/")
    for place in range(2, len(parts)):
        _, dot, ending = parts[place].partition(".")
        if "*" not in parts[place]:
            name = f"*{dot}{ending}" if place == len(parts) - 1 else "*"
            yield "/".join([*parts[:place], name, *parts[place + 1 :]])
