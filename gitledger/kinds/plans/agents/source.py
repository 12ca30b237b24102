"""How far a change goes among an agent's files.

Specs join few things, so a walk there may take any edge. Prose joins many, so here a change reaches what the
changed thing itself uses, and then only travels against the edges, to its users and theirs. It stops at an
instruction file, and at any other hub, which is how one CLAUDE.md does not join everything to everything.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from gitledger.agents.definitions import known
from gitledger.errors import BadInput
from gitledger.kinds.memory import DECISIONS_FILE
from gitledger.kinds.plans.agents.build import IMPORTS, NAMES, PART_OF, Builder
from gitledger.kinds.plans.agents.mentions import paths_in
from gitledger.kinds.plans.graph import FIRES_ON_TOOL, GOVERNS_TOOL, Doubt, Kind, Node, find_cycle
from gitledger.kinds.plans.impact import Reached, System, Work
from gitledger.kinds.plans.request import CapabilityChange
from gitledger.kinds.plans.scope import homes_for
from gitledger.scan.safeguards import list_gates
from gitledger.scan.secrets import mask_secrets
from gitledger.text import some_of

# Something that uses more capabilities than this is an index of them.
HUB_ABOVE = 8
_DECISION = re.compile(r"(?ms)^## (D-[\w.-]+) · (.*?)(?: — [^\n]*)?$(.*?)(?=^## |\Z)")
_TEST_PATH = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|evals?|specs?)[/_.-]")
_GUARDING = ("governs", "guards", GOVERNS_TOOL, FIRES_ON_TOOL)
_LONGEST_GATE = 80


class AgentFiles(System):
    name = "agent-files"

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._builder = Builder(files)
        self.graph = self._builder.graph
        self._gates_read: set[Node] = set()
        self._add_decisions()
        self._doubt_names()
        if circle := find_cycle(self._builder.units, IMPORTS):
            names = " -> ".join(node.name for node in circle)
            self.graph.doubts.append(Doubt(f"Imports run in a circle: {names}. Which can go?", circle[0]))

    def targets(self, name: str) -> list[Node]:
        """Copies of one name, such as a skill kept for two agents, change together. Plugins' own do not."""
        found = self.graph.named(name) or self.graph.named(name.removeprefix("/"))
        if len({self._builder.names.plugins.get(node) for node in found}) > 1:
            choices = some_of(sorted(node.name for node in found))
            raise BadInput("ambiguous-name", f"several plugins have a '{name}'", f"use one of: {choices}")
        return found or self.at_path(name)

    def at_path(self, path: str) -> list[Node]:
        path = path.removeprefix("./").rstrip("/")
        found = self.graph.defined_in(path)
        if path in self.graph.files:
            owned = [node for node in found if node.path == path or node.kind is Kind.CAPABILITY]
            if all(node.kind is Kind.FILE for node in owned):
                owned.append(self._builder.adopt(path))
            return list(dict.fromkeys(owned))
        return [node for node in found if node.path == f"{path}/"]

    def nearest_target(self, name: str) -> str | None:
        return self.graph.nearest_name(name, [Kind.CAPABILITY, Kind.MODULE, Kind.ENTITY])

    def next_steps(self, reached: Reached) -> Iterable[Reached]:
        node = reached.node
        if not reached.steps:
            for holder in (node, *node.used_by):
                self._add_gates(holder)
            used = (step for step in reached.uses() if step.node.kind is not Kind.MODULE or _is_held(step))
            return chain(reached.users(), used)
        if node.kind is Kind.ENTITY:
            guards = (step for step in reached.users() if step.node.kind in (Kind.POLICY, Kind.ROUTE))
            data = (step for step in reached.uses() if step.node.kind is Kind.ENTITY)
            return chain(data, guards) if reached.forward else reached.users()
        if reached.forward:
            return ()
        if node.kind is Kind.MODULE:
            return (step for step in reached.users() if step.relation == IMPORTS)
        if node.kind in (Kind.CAPABILITY, Kind.FILE) and not _is_hub(node):
            return (step for step in reached.users() if step.relation not in _GUARDING)
        return ()

    def is_direct(self, reached: Reached) -> bool:
        return reached.steps <= 1

    def is_listed(self, reached: Reached) -> bool:
        return True

    def work(self, changes: Sequence[tuple[CapabilityChange, list[Node]]], reached: list[Reached]) -> Work:
        files: set[str] = set()
        scope: set[str] = set()
        for change, targets in changes:
            files.update(node.path for node in targets)
            scope.update(
                user.path for node in targets for user, how in node.used_by.items() if how == PART_OF
            )
            if change.action in ("remove", "rename") or change.breaking:
                users = (user for node in targets for user in node.referrers())
                files.update(user.path for user in users if user.path != DECISIONS_FILE)
            for name in filter(None, (change.new_name, change.capability if change.action == "add" else "")):
                scope.update(homes_for(name, self.graph.files))
            scope.update(f"**/{file}" for file in known().server_files if change.new_entities)
            scope.update(f"**/{file}" for file in known().permission_files if change.new_policies)
        tests = set(self._tests_of(item.node for item in reached if item.node.kind is Kind.CAPABILITY))
        return Work(specs=files, artifacts=set(), tests=tests, scope=files | scope)

    def _tests_of(self, capabilities: Iterable[Node]) -> Iterator[str]:
        """Test and eval files that carry a capability's name in their path."""
        names = {_dashed(self._builder.units[node].aliases[0]) for node in capabilities}
        for path in self.graph.files:
            if _TEST_PATH.search(path) and not path.lower().endswith("skill.md"):
                parts = (_dashed(part.partition(".")[0]) for part in path.split("/"))
                if any(re.sub(r"^test-|-(?:test|eval)s?$", "", part) in names for part in parts):
                    yield path

    def _add_gates(self, holder: Node) -> None:
        """Gates are slow to find, and matter only in a changed thing or where they name one."""
        if holder in self._gates_read:
            return
        self._gates_read.add(holder)
        for path in self._builder.prose_files(holder):
            for gate in list_gates(self._builder.text(path)):
                text = " ".join(mask_secrets(gate.text).split()).lstrip("-*#> ")
                text = text if len(text) <= _LONGEST_GATE else text[: _LONGEST_GATE - 3] + "..."
                name = f'"{text}" ({path}:{gate.line})'
                node = self.graph.add(Node(Kind.INVARIANT, name, "safety gate", path, part=True))
                node.link("guards", holder)
                for named in self._builder.names.named_in(
                    gate.text, holder, self._builder.units[holder].plugin
                ):
                    if named in holder.uses:
                        node.link("guards", named)

    def _add_decisions(self) -> None:
        if DECISIONS_FILE not in self.graph.files:
            return
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", self._builder.text(DECISIONS_FILE))
        for number, title, body in _DECISION.findall(text):
            if re.search(r"(?m)^\W*→ superseded by", body):
                continue
            node = Node(Kind.INVARIANT, f"{number} {title}", "standing decision", DECISIONS_FILE, body)
            node = self.graph.add(node, [number])
            paths = paths_in(f"{title}\n{body}", "", self.graph.files, None)
            named = self._builder.names.named_in(f"{title}\n{body}", None, None)
            for target in chain(named, (owner for path in paths for owner in self.at_path(path))):
                node.link("guards", target)

    def _doubt_names(self) -> None:
        seen: dict[tuple[str, str, str], Node] = {}
        for node, unit in self._builder.units.items():
            if unit.kind is Kind.CAPABILITY:
                home = unit.plugin or unit.path.partition("/")[0]
                first = seen.setdefault((home, unit.role, unit.aliases[0]), node)
                if first is not node:
                    both = f"{first.path} and {node.path} are both the {unit.role} {unit.aliases[0]}"
                    self.graph.doubts.append(Doubt(f"{both}. Which is meant?", node))


def _is_held(step: Reached) -> bool:
    """A plugin holds its parts, and an import is part of its importer. A mention changes no module."""
    return step.relation not in (NAMES, "links to")


def _is_hub(node: Node) -> bool:
    return sum(used.kind is Kind.CAPABILITY for used in node.uses) > HUB_ABOVE


def _dashed(name: str) -> str:
    return name.lower().replace("_", "-")
