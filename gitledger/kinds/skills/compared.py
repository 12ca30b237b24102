"""Two versions of each skill that differs, with the difference in what they can do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gitledger.agents.layout import PLUGIN_MANIFEST
from gitledger.changes.move_effects import Relocation, relocation_between
from gitledger.errors import BadInput
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.source import Source
from gitledger.git.steps import difference
from gitledger.kinds.skills import trees
from gitledger.kinds.skills.capability import Evidence, Item, Kind
from gitledger.kinds.skills.content import SUBMODULE, Files, is_skill_file
from gitledger.kinds.skills.diff import Capabilities, Difference, compare
from gitledger.ledger.canonical import Json
from gitledger.paths import folders_above
from gitledger.text import visible

_MOST_ORIGINS = 10


class Side(NamedTuple):
    """One version of a skill."""

    name: str
    content_hash: str | None
    digest: str | None
    capabilities: Capabilities
    paths: frozenset[str] = frozenset()  # Its files and folders, where they are at hand.

    def to_json(self) -> Json:
        return {"content_hash": self.content_hash, "digest": self.digest}


class SkillChange(NamedTuple):
    path: str
    before: Side | None
    after: Side | None
    difference: Difference
    moved_from: str | None = None

    @classmethod
    def between(cls, path: str, before: Side | None, after: Side | None) -> "SkillChange":
        old, new = (side.capabilities if side else {} for side in (before, after))
        return cls(path, before, after, compare(old, new))

    @property
    def title(self) -> str:
        return self.path or "."

    def full_path(self, path: str) -> str:
        return f"{self.path}/{path}".lstrip("/")

    def holds(self, path: str) -> bool:
        return not self.path or f"{path}/".startswith(self.path + "/")

    def to_json(self) -> Json:
        sides = {
            "before": self.before and self.before.to_json(),
            "after": self.after and self.after.to_json(),
        }
        side = self.after or self.before
        return (
            {"path": visible(self.path), "name": side.name if side else ""}
            | ({} if self.moved_from is None else {"moved_from": visible(self.moved_from)})
            | sides
            | self.difference.to_json()
        )


def side_in(store: ObjectStore, tree: GitTree, folder: str) -> Side | None:
    if pointer := _skills_submodule(tree, folder):
        return _unread(folder, f"submodule at {pointer}")
    if not trees.is_skill(store, tree, folder):
        return None
    try:
        files = trees.tree_files(store, tree, folder, skip=() if folder else trees.RECORD_FOLDERS)
    except BadInput as error:
        if error.code != "skill-too-large":
            raise
        # Bulk must not be a way round the gate, nor a change that nobody can ever approve.
        return _unread(folder, f"too large to scan: tree {tree.subtree(folder).oid}")
    return scanned_side(files, folder)


def _skills_submodule(tree: GitTree, path: str) -> str | None:
    """The commit of a submodule where skills are kept. Its SKILL.md cannot be seen from here."""
    node = tree.node(path) if "skills" in path.lower().split("/") else None
    return node.oid if node and node.mode == SUBMODULE else None


def _unread(folder: str, what: str) -> Side:
    return Side(visible(folder), None, None, {Item(Kind.OPAQUE.value, what): [Evidence("SKILL.md", 1)]})


def scanned_side(files: Files, folder: str) -> Side:
    from gitledger.kinds.skills.scanner import scan_skill

    scan = scan_skill(files, folder.rpartition("/")[2] or None)
    paths = frozenset({*files, *folders_above(files)})
    return Side(scan.name, scan.content_hash, scan.digest, scan.evidence, paths)


def changed_paths(store: ObjectStore, before: GitTree, after: GitTree) -> list[str]:
    return [path for path in difference(store, before, after) if not path.startswith(trees.RECORD_FOLDERS)]


def skill_changes(
    store: ObjectStore, before: GitTree, after: GitTree, paths: Sequence[str]
) -> list[SkillChange]:
    """One for each skill above a changed path."""
    submodules = {path for path in paths if _skills_submodule(after, path)}
    folders = sorted(folders_above(paths) | submodules)
    sides = {folder: (side_in(store, before, folder), side_in(store, after, folder)) for folder in folders}
    may_have_moved = any(old and not new for old, new in sides.values())
    skills = {folder for folder, both in sides.items() if any(both)}
    telling = [path for path in paths if folders_above([path]) & skills or PLUGIN_MANIFEST.fullmatch(path)]
    relocation = relocation_between(Source(store), (before, after), telling if may_have_moved else ())
    return paired(sides, paths, relocation)


def paired(
    sides: Mapping[str, tuple[Side | None, Side | None]], changed: Iterable[str], relocation: Relocation
) -> list[SkillChange]:
    """From each folder's versions before and after.

    A skill that moved is compared with what it was, unless the move brings it into force.
    """
    gone = {folder: old for folder, (old, new) in sides.items() if old and not new}
    main = {path.rpartition("/")[0]: path for path in changed if is_skill_file(path)}
    sources: dict[str, list[str]] = {}  # By folder, the skills that its files come from.
    for old_path, new_path in sorted(relocation.pairs.items(), key=lambda pair: not is_skill_file(pair[0])):
        for folder in folders_above([new_path]):
            sources.setdefault(folder, []).extend(sorted(folders_above([old_path]) & gone.keys()))

    def origin_of(folder: str, new: Side) -> str | None:
        origins = [path for path, side in gone.items() if side.digest and side.digest == new.digest]
        origins += [path for path, side in gone.items() if side.name == new.name]
        for origin in list(dict.fromkeys(origins + sources.get(folder, [])))[:_MOST_ORIGINS]:
            old_main, new_main = (main.get(one, f"{one}/SKILL.md") for one in (origin, folder))
            if origin in gone and not relocation.by_place(old_main, new_main).enters:
                return origin
        return None

    changes = []
    for folder, (old, new) in sides.items():
        if new and not old and (origin := origin_of(folder, new)) is not None:
            changes.append(SkillChange.between(folder, gone.pop(origin), new)._replace(moved_from=origin))
        elif new:
            changes.append(SkillChange.between(folder, old, new))
    return changes + [SkillChange.between(folder, old, None) for folder, old in gone.items()]
