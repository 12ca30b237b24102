"""What a change reaches, and by which path. Each source of the graph says which steps may be taken."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from gitledger.kinds.plans.graph import Graph, Kind, Node
from gitledger.kinds.plans.request import CapabilityChange

MAX_STEPS = 3
# The kinds whose number decides a plan's risk.
COUNTED = frozenset({Kind.MODULE, Kind.CAPABILITY, Kind.INVARIANT, Kind.POLICY})


@dataclass(slots=True)
class Reached:
    """A node and the last step of a shortest way to it. A start has no `previous`."""

    node: Node
    previous: "Reached | None" = None
    relation: str = ""
    # True when the previous node uses this one, false when this one uses the previous.
    forward: bool = True
    steps: int = 0

    def step(self, node: Node, relation: str, forward: bool) -> "Reached":
        return Reached(node, self, relation, forward, self.steps + 1)

    def uses(self) -> Iterator["Reached"]:
        return (self.step(node, relation, True) for node, relation in self.node.uses.items())

    def users(self) -> Iterator["Reached"]:
        return (self.step(node, relation, False) for node, relation in self.node.used_by.items())

    def trail(self) -> list[str]:
        return [*(self.previous.trail() if self.previous else []), self.node.id]

    def reason(self) -> str:
        if self.previous is None:
            return "Changed by this plan"
        ends = (self.previous.node.name, self.node.name)
        user, used = ends if self.forward else reversed(ends)
        return f"{user} {self.relation} {used}"

    def as_item(self, direct: bool) -> dict[str, Any]:
        return {
            "name": self.node.name,
            "impact": "direct" if direct else "indirect",
            "description": self.reason(),
            "path": self.trail(),
        }


@dataclass
class Work:
    """The files that a plan will make someone touch. `scope` holds patterns."""

    specs: set[str]
    artifacts: set[str]
    tests: set[str]
    scope: set[str]


class System(ABC):
    """A system graph with the rules that belong to the files it was read from."""

    name: ClassVar[str]
    graph: Graph

    @abstractmethod
    def next_steps(self, reached: Reached) -> Iterable[Reached]:
        """Where a change that has come this far goes on to."""

    @abstractmethod
    def targets(self, name: str) -> list[Node]:
        """What a request means by the name of a capability."""

    @abstractmethod
    def is_direct(self, reached: Reached) -> bool: ...

    @abstractmethod
    def is_listed(self, reached: Reached) -> bool:
        """Whether a plan lists this item."""

    @abstractmethod
    def work(self, changes: Sequence[tuple[CapabilityChange, list[Node]]], reached: list[Reached]) -> Work:
        """The files behind the changes, each given with its targets, and behind all that they reach."""

    def at_path(self, path: str) -> list[Node]:
        """What that file, or that folder as a whole, defines."""
        return self.graph.defined_in(path)

    def nearest_target(self, name: str) -> str | None:
        return self.graph.nearest_name(name, [Kind.CAPABILITY])

    def also_listed(self, start: Node) -> Iterable[Reached]:
        """Items that a plan lists though no walk reaches them, and that its risk does not count."""
        return ()

    def reach(self, starts: Iterable[Node]) -> list[Reached]:
        """All within `MAX_STEPS` of the starts, nearest first, the starts among them."""
        found = {node: Reached(node) for node in starts}
        frontier = list(found.values())
        # A node met both as used and as a user goes on differently, so each direction is walked once.
        walked: set[tuple[Node, bool]] = {(node, way) for node in found for way in (True, False)}
        for _ in range(MAX_STEPS):
            candidates = (following for reached in frontier for following in self.next_steps(reached))
            fresh = []
            for following in candidates:
                if (following.node, following.forward) not in walked:
                    walked.add((following.node, following.forward))
                    found.setdefault(following.node, following)
                    fresh.append(following)
            frontier = fresh
        return [reached for reached in found.values() if reached.node.path or not reached.steps]


def count_items(reached: Iterable[Reached]) -> int:
    """The start is not counted. Where one name stands for many, as a settings file does, the others are."""
    steps = [item.steps for item in reached if item.node.kind in COUNTED]
    return len(steps) - (0 in steps)
