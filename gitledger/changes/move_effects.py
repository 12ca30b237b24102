"""What a move does besides changing a name: it may bring a text into force, or take it out of force."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import chain, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from gitledger.agents.layout import PLUGIN_MANIFEST
from gitledger.agents.paths import agent_name
from gitledger.agents.places import Place, Reach, place_of
from gitledger.changes.checkout_paths import OUTSIDE, Checkout
from gitledger.changes.contents import Content
from gitledger.changes.moves import Moves, find_moves
from gitledger.changes.references import NameReader, Names, References, names_in
from gitledger.gate.patterns import folded
from gitledger.gate.quorums import owners_of
from gitledger.gate.scope import Scope, folder_of
from gitledger.gate.sources import Node
from gitledger.gate.trust import Trust
from gitledger.git.objects import GitTree
from gitledger.git.source import Source
from gitledger.ledger.versions import EXECUTABLE, SYMLINK
from gitledger.scan.model import Edit
from gitledger.text import decode

_DEEPEST_IMPORT = 5
_MOST_SOUGHT = 300


class Shift(NamedTuple):
    name: str  # By which the agent knows the file. Through a link, that is not its path.
    reason: str
    was_in_use: bool = False  # Agents could call on this text already, in another form.


class Move(NamedTuple):
    old: str
    new: str
    enters: tuple[Shift, ...] = ()  # Where it may act as it did not before.
    leaves: tuple[Shift, ...] = ()  # Where it may no longer act.
    owners_lost: tuple[str, ...] = ()

    @property
    def is_followed(self) -> bool:
        """Whether a diff shows only its edits. A text that is new to the agent is shown whole."""
        return all(shift.was_in_use for shift in self.enters)


def by_folders(moves: Iterable[Move]) -> dict[tuple[str, str], list[Move]]:
    """By what is left of the two paths without the folders and the name that both end in."""
    groups: dict[tuple[str, str], list[Move]] = {}
    for move in moves:
        parts = zip(move.old.split("/")[::-1], move.new.split("/")[::-1], strict=False)
        tail = len("/".join(old for old, _ in takewhile(lambda pair: pair[0] == pair[1], parts)))
        ends = move.old[: len(move.old) - tail], move.new[: len(move.new) - tail]
        groups.setdefault(ends, []).append(move)
    return groups


def followed(edits: Iterable[Edit], moves: Iterable[Move]) -> list[Edit]:
    """With one edit, at the new path, for the deletion and the addition of each move that is followed."""
    edits, origins = list(edits), {move.new: move.old for move in moves if move.is_followed}
    gone = set(origins.values())
    earlier = {edit.path: edit.before for edit in edits if edit.path in gone and edit.after is None}
    return [
        edit._replace(before=earlier[origins[edit.path]])
        if edit.path in origins and edit.before is None
        else edit
        for edit in edits
        if not (edit.path in gone and edit.after is None)
    ]


class Surroundings:
    """The files on one side of a change. `paths` are those that may be links or manifests, or load others."""

    def __init__(self, checkout: Checkout, paths: Iterable[str], scope: Scope | None = None) -> None:
        self.checkout, self.scope = checkout, scope
        self._modes = {path: mode for path in sorted(paths) if (mode := checkout.mode(path))}
        self._plugins = {found[1] for path in self._modes if (found := PLUGIN_MANIFEST.fullmatch(path))}
        self._links: dict[str, list[str]] = {}  # By what they lead to.
        for link in (path for path, mode in self._modes.items() if mode == SYMLINK):
            for target in {hop.path for hop in checkout.hops(link) if hop.mode not in (SYMLINK, OUTSIDE)}:
                self._links.setdefault(target, []).append(link)
        self._main_file = cache(self._find_main_file)
        self.has_files_below = cache(lambda folder: bool(checkout.files_below(folder.rstrip("/"))))

    def places(self, path: str) -> dict[str, Place]:
        """By each name that the file has."""
        names, above = [path], path
        while above:
            names += [link + path[len(above) :] for link in self._links.get(above, ())]
            above = posixpath.dirname(above)
        places = {name: place_of(name, self.skill_at(folder_of(name))[0], self._plugins) for name in names}
        loaded = {name: one for name, one in places.items() if one.reach in (Reach.PROJECT, Reach.PLUGIN)}
        return loaded or places

    def referrers(self, paths: set[str], read_names: NameReader) -> dict[str, dict[str, bool]]:
        """For each of these, the files that name it, and whether they load it or only link to it."""
        found: dict[str, dict[str, bool]] = {path: {} for path in paths}
        if self.scope is None:
            return found
        sought = {_last_word(path) for path in chain(paths, *self._links.values())}

        def names_of_interest(path: str, data: bytes) -> Names:
            # Parsing is the cost, and a page can load a file only by a name that it has, or by a glob.
            if len(sought) <= _MOST_SOUGHT and path.endswith(".md"):
                text = folded(unquote(decode(data) or ""))
                if "*." not in text and not any(word in text for word in sought):
                    return Names([], [], [])
            return read_names(path, data)

        references = References(self.checkout, self.scope, names_of_interest)
        for referrer in self._modes:
            if self._modes[referrer] == SYMLINK or not self.scope.governs(referrer):
                continue
            for one in references.reached_from(referrer):
                if one.hop.path in found and not found[one.hop.path].get(referrer):
                    found[one.hop.path][referrer] = one.is_loaded
        return found

    def skill_at(self, folder: str) -> tuple[str | None, str | None]:
        """The folder of the skill that holds this folder, and the real path of its main file."""
        while not (main := self._main_file(folder)) and folder:
            folder = folder_of(folder[:-1])
        return (folder, main) if main else (None, None)

    def _find_main_file(self, folder: str) -> str | None:
        return next((hop.path for hop in self.checkout.hops(folder + "SKILL.md") if _is_main(hop.path)), None)


class Relocation:
    """The moves of one change, among the files around them."""

    def __init__(
        self, pairs: Moves, surroundings: Callable[[int], Surroundings], trust: Trust | None
    ) -> None:
        """`surroundings` gives side 0, before the change, or side 1. Most changes never need them."""
        self.pairs, self._side, self._trust = pairs, cache(surroundings), trust
        manifests = (map(PLUGIN_MANIFEST.fullmatch, pair) for pair in pairs.items())
        self._plugins = {old[1]: new[1] for old, new in manifests if old and new}

    @cached_property
    def moves(self) -> list[Move]:
        if not self.pairs:
            return []
        moves = [self.by_place(old, new) for old, new in self.pairs.items()]
        read_names = cache(names_in)  # Most files are the same on both sides.
        earlier = self._side(0).referrers(set(self.pairs), read_names)
        later = self._side(1).referrers(set(self.pairs.values()), read_names)
        for _ in range(_DEEPEST_IMPORT):  # What a file loads goes in and out of force with it.
            origins = {move.new: move.old for move in moves if not move.enters}
            destinations = {move.old: move.new for move in moves if not move.leaves}
            moves = [
                _by_referrers(move, earlier[move.old], later[move.new], origins, destinations)
                for move in moves
            ]
        return moves

    def by_place(self, old: str, new: str) -> Move:
        """Whatever other files say of it."""
        before, after = self._side(0), self._side(1)
        was = {name: self._carried(place) for name, place in before.places(old).items()}
        now = after.places(new)
        enters = [
            Shift(name, why, any(earlier.is_as_much_in_use_as(one) for earlier in was.values()))
            for name, one in now.items()
            if (why := _gained(one, was.values()))
        ]
        leaves = [Shift(name, why) for name, one in was.items() if (why := self._lost(one, now.values()))]
        skill, new_skill = before.skill_at(folder_of(old))[1], after.skill_at(folder_of(new))[1]
        if skill and new_skill and old != skill and not self._is_one_skill(skill, new_skill):
            enters.append(Shift(new, "it joins another skill"))
            leaves.append(Shift(old, "it leaves its skill"))
        ran, runs = before.checkout.mode(old) == EXECUTABLE, after.checkout.mode(new) == EXECUTABLE
        enters += [Shift(new, "it is made executable")] if runs > ran else []
        leaves += [Shift(old, "it is no longer executable")] if runs < ran else []
        if before.scope and after.scope and before.scope.governs(old) != after.scope.governs(new):
            enters.append(Shift(new, "the policy governs only one of the two paths"))
        return Move(old, new, tuple(enters), tuple(leaves), self._owners_lost(old, new))

    def _is_one_skill(self, old: str, new: str) -> bool:
        """By its main file. One that is rewritten on the way pairs with nothing, yet its skill has moved."""
        if old == new or old in self.pairs:
            return self.pairs.get(old, old) == new
        is_left = self._side(1).checkout.mode(old) or self._side(0).checkout.mode(new)
        return not (is_left or self.by_place(old, new).enters)

    def _carried(self, place: Place) -> Place:
        """A plugin that moves is still the same plugin."""
        is_carried = place.reach == Reach.PLUGIN and place.home in self._plugins
        return place._replace(home=self._plugins[place.home]) if is_carried else place

    def _lost(self, old: Place, now: Iterable[Place]) -> str:
        reasons = []
        for new in now:
            # Rules for a folder that is gone have nothing left to guard.
            is_moot = old.reach == new.reach == Reach.PROJECT and not self._is_left(old.home, new.home)
            reaches = new.reaches_as_far_as(old) or is_moot
            if reaches and new.takes_over_from(old):
                return ""
            if old.kind != new.kind:
                reasons.append("it is no longer read as the same kind of file")
            elif words := sorted(new.set_aside - old.set_aside):
                reasons.append(f"its path now says '{words[0]}'")
            elif not reaches and old.reach != Reach.UNKNOWN:
                reasons.append("it no longer reaches all that it did")
            else:
                return ""
        return reasons[0]

    def _is_left(self, folder: str, new_home: str) -> bool:
        return new_home.startswith(folder) or self._side(1).has_files_below(folder)

    def _owners_lost(self, old: str, new: str) -> tuple[str, ...]:
        if self._trust is None:
            return ()
        kept = owners_of([new], self._trust)
        lost = [
            rule
            for rule in owners_of([old], self._trust)
            if not any(one.reviewers <= rule.reviewers and one.approvals >= rule.approvals for one in kept)
        ]
        return tuple(sorted({name for rule in lost for name in rule.reviewers}))


def _last_word(path: str) -> str:
    return folded(posixpath.basename(path)).rpartition(" ")[2]


def _is_main(path: str) -> bool:
    return posixpath.basename(path).lower() == "skill.md"


def _gained(new: Place, earlier: Iterable[Place]) -> str:
    reasons = []
    for old in earlier:
        if old.kind != new.kind:
            reasons.append("it is read as another kind of file")
        elif words := sorted(old.set_aside - new.set_aside):
            reasons.append(f"its path no longer says '{words[0]}'")
        elif not old.reaches_as_far_as(new) and new.reach != Reach.UNKNOWN:
            reasons.append("it reaches further than it did")
        else:
            return ""
    return reasons[0]


def _by_referrers(
    move: Move, earlier: dict[str, bool], later: dict[str, bool], origins: Moves, destinations: Moves
) -> Move:
    def unmatched(these: dict[str, bool], those: dict[str, bool], renamed: Moves) -> Iterator[str]:
        return (path for path, loads in these.items() if loads and not those.get(renamed.get(path, path)))

    if move.is_followed and (loader := next(unmatched(later, earlier, origins), None)):
        move = move._replace(enters=(*move.enters, Shift(move.new, f"{loader} now loads it")))
    if not (move.enters or earlier) and later and not _is_main(move.new):
        move = move._replace(enters=(Shift(move.new, f"{min(later)} now points to it"),))
    if not move.leaves and (loader := next(unmatched(earlier, later, destinations), None)):
        move = move._replace(leaves=(Shift(move.old, f"{loader} no longer loads it"),))
    return move


def relocation_between(
    source: Source,
    trees: tuple[GitTree, GitTree],
    changed: Iterable[str],
    rules: tuple[Trust | None, Trust | None] = (None, None),
) -> Relocation:
    """Of the moves among these paths, which differ between two trees."""
    gone: dict[str, Node] = {}
    come: dict[str, Node] = {}
    for path in changed:
        old, new = (tree.node(path) for tree in trees)
        if (node := old or new) and not (old and new) and not source.is_oversize(node):
            (gone if old else come)[path] = node
    contents = (
        {path: Content(node.mode, source.content(node)) for path, node in side.items() if gone and come}
        for side in (gone, come)
    )
    return Relocation(
        find_moves(*contents), lambda side: _in_tree(source, trees[side], rules[side]), rules[0]
    )


def _in_tree(source: Source, tree: GitTree, trust: Trust | None) -> Surroundings:
    modes = {path: node.mode for path, node in tree.walk(skip=trust.layout.record_folders if trust else ())}
    scope = Scope(trust, modes) if trust else None
    steers: Callable[[str], object] = scope.governs if scope else agent_name
    paths = [path for path, mode in modes.items() if mode == SYMLINK or steers(path)]
    return Surroundings(Checkout(source, tree), paths, scope)
