"""The system graph that both sources build: named nodes, labelled edges, and what looked wrong on the way."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum
from typing import NamedTuple

# These edges come from a tool that both ends list: neither end names the other.
GOVERNS_TOOL = "governs a tool of"
FIRES_ON_TOOL = "fires on a tool of"


class Kind(StrEnum):
    CAPABILITY = "capability"
    ENTITY = "entity"
    MODULE = "module"
    POLICY = "policy"
    INVARIANT = "invariant"
    ROUTE = "route"
    FLOW = "flow"
    FILE = "file"


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    name: str
    description: str = ""
    # The file that defines it; a folder ends with a slash. Empty for a name that is used and never defined.
    path: str = ""
    # What its file says of it, where one file defines many nodes: tells which of them an edit changed.
    definition: object = None
    # A gate, a trigger or the like, which does not stand for the file that it is found in.
    part: bool = False
    uses: dict["Node", str] = field(default_factory=dict, repr=False)
    used_by: dict["Node", str] = field(default_factory=dict, repr=False)

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}"

    def link(self, relation: str, target: "Node") -> None:
        """Records that this node `relation` the target. The first relation between two nodes stays."""
        if target is not self and target not in self.uses:
            self.uses[target] = target.used_by[self] = relation

    def holds(self, other: "Node") -> bool:
        return other.part and other.path.startswith(self.path)

    def referrers(self) -> list["Node"]:
        """The users that name this node from outside it, and so must follow when it goes or is renamed."""
        return [
            user
            for user, relation in self.used_by.items()
            if relation not in (GOVERNS_TOOL, FIRES_ON_TOOL) and not self.holds(user)
        ]


class Doubt(NamedTuple):
    """A warning about the graph, worded as a question."""

    question: str
    about: Node | None = None


class Graph:
    def __init__(self, files: Collection[str]) -> None:
        self.files = files
        self.nodes: dict[tuple[Kind, str], Node] = {}
        self.doubts: list[Doubt] = []
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._by_path: dict[str, list[Node]] = defaultdict(list)

    def add(self, node: Node, aliases: Iterable[str] = ()) -> Node:
        """The node, or the one that already has its kind and name."""
        known = self.nodes.setdefault((node.kind, node.name), node)
        if known is node and node.path:
            for name in {node.name, *aliases}:
                self._by_name[name].append(node)
            if not node.part:
                self._by_path[node.path].append(node)
        return known

    def get(self, kind: Kind, name: str) -> Node | None:
        node = self.nodes.get((kind, name))
        return node if node and node.path else None

    def named(self, name: str) -> list[Node]:
        """What answers to `name` or `kind:name`. A capability goes before anything else of that name."""
        found = self._by_name.get(name, [])
        if not found:
            kind, _, rest = name.partition(":")
            return [node for node in self._by_name.get(rest, []) if node.kind == kind]
        return [node for node in found if node.kind is Kind.CAPABILITY] or found

    def defined_in(self, path: str) -> list[Node]:
        """The nodes of that file, else of the nearest folder above it that is one."""
        if path in self._by_path:
            return self._by_path[path]
        while path:
            if f"{path}/" in self._by_path:
                return self._by_path[f"{path}/"]
            path = path.rpartition("/")[0]
        return []

    def defined_below(self, folder: str) -> list[Node]:
        return [node for path, nodes in self._by_path.items() if path.startswith(folder) for node in nodes]

    def nearest_name(self, name: str, kinds: Collection[Kind] = tuple(Kind)) -> str | None:
        names = (alias for alias, nodes in self._by_name.items() if any(node.kind in kinds for node in nodes))
        return nearest(name, names)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {candidate.casefold(): candidate for candidate in known}
    # Comparing is slow, so among many names only those that share most letter pairs are compared.
    wanted = name.casefold()
    pairs = {wanted[at : at + 2] for at in range(len(wanted) - 1)}
    likely = sorted(spellings, key=lambda text: (-sum(pair in text for pair in pairs), len(text)))[:50]
    matches = get_close_matches(wanted, likely, n=1, cutoff=cutoff)
    return spellings[matches[0]] if matches else None


def find_cycle(nodes: Iterable[Node], relation: str) -> list[Node]:
    """One circle of `relation` edges, with its first node repeated at the end; empty if there is none."""
    finished: set[Node] = set()
    for root in nodes:
        trail = {root: iter(root.uses.items())}
        while trail:
            node = next(reversed(trail))
            following = next((to for to, how in trail[node] if how == relation and to not in finished), None)
            if following is None:
                finished.add(trail.popitem()[0])
            elif following in trail:
                circle = list(trail)
                return [*circle[circle.index(following) :], following]
            else:
                trail[following] = iter(following.uses.items())
    return []
