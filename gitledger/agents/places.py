"""What a file's path means to an agent: how the file is read there, and how far it reaches.

Letter case counts, because an agent on Linux reads `CLAUDE.md` and not `claude.md`. Two places that are not
known to be alike are taken to differ.
"""

import re
from collections.abc import Container
from enum import Enum, auto
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.layout import CALLABLE_FOLDERS, PLUGIN_MANIFEST
from gitledger.agents.paths import agent_name
from gitledger.formats.config import config_format

_CALLED = ("chatmodes", *CALLABLE_FOLDERS)
_SHELVES = ("skills", "hooks", *_CALLED)
_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:archived?|attic|backups?|bak|deprecated|disabled|docs?|drafts?|examples?|experimental"
    r"|fixtures?|inactive|legacy|off|old|retired|samples?|templates?|tests?|testdata|tmp|unused|vendor|wip)"
    r"(?![a-z])|(?<![^/])[._][^/]*"
)


class Reach(Enum):
    PROJECT = auto()  # An agent finds it by its path, when it works in `home` or below.
    PLUGIN = auto()  # It goes to whoever installs the plugin in `home`.
    COLLECTION = auto()  # Installers take it, by its ending or by a folder such as `skills/`.
    UNKNOWN = auto()


class Place(NamedTuple):
    kind: str  # The part of the path that decides how it is read.
    reach: Reach
    home: str = ""  # Like every folder here, with its trailing slash, or empty at the top.
    set_aside: frozenset[str] = frozenset()  # Words of the path that say it is not in use, such as "drafts".
    is_called: bool = False  # A skill, command or subagent, which does nothing until it is asked for.

    def reaches_as_far_as(self, other: "Place") -> bool:
        if self.reach == Reach.PROJECT:
            return other.home.startswith(self.home) or other.reach != Reach.PROJECT
        return (self.reach, self.home) == (other.reach, other.home)

    def is_as_much_in_use_as(self, other: "Place") -> bool:
        """As a command is beside the skill that it becomes."""
        is_open = self.set_aside <= other.set_aside and self.reaches_as_far_as(other)
        return self.is_called and other.is_called and is_open

    def takes_over_from(self, other: "Place") -> bool:
        """As a rule does from its draft, or a skill from the command that it was."""
        if not self.set_aside <= other.set_aside:
            return False
        was_misspelt = self.kind.lower() == other.kind.lower() and self.kind in known().paths
        was_idle = was_misspelt or other.reach == Reach.UNKNOWN or self.set_aside != other.set_aside
        return (was_idle and self.reach != Reach.UNKNOWN) or (self.is_called and other.is_called)


def place_of(path: str, skill: str | None, plugins: Container[str]) -> Place:
    """`skill` is the folder of the skill that holds the file, and `plugins` holds the folders of plugins."""
    *folders, name = path.split("/")
    if manifest := PLUGIN_MANIFEST.fullmatch(path):
        home = manifest[1]
        return Place(path[len(home) :], Reach.PLUGIN, home, _set_aside(home))
    inner = path[len(skill or "") :]
    if skill is not None and (inner.lower() == "skill.md" or not agent_name(inner)):
        return _in_skill(skill, inner, plugins)
    if (start := _vendor_folder(folders, name)) is not None:
        return _in_vendor_folder(folders[:start], folders[start:], name)
    if _is_known_name(name):
        return Place(name, Reach.PROJECT, _joined(folders))
    reach, home, shelf = _shelf(folders, plugins)
    if reach == Reach.UNKNOWN and agent_name(name):  # By its ending.
        reach = Reach.COLLECTION
    words = _joined(folders) + ("" if shelf else name)
    return Place(f"{shelf}/{_form(name)}", reach, home, _set_aside(words), shelf in _CALLED)


def _in_skill(skill: str, inner: str, plugins: Container[str]) -> Place:
    above, name = skill.split("/")[:-2], inner.rpartition("/")[2]
    kind = "skill/" + (inner if _form(name) == name else _form(name))
    # A skill's pages are there to be read, and its examples as much as any.
    within = _set_aside("" if name.endswith(".md") else inner.removesuffix(name))
    if _joined(above[-2:]) in known().skill_folders:
        return Place(kind, Reach.PROJECT, _joined(above[:-2]), within, is_called=True)
    reach, home, _ = _shelf(above, plugins)
    return Place(kind, reach, home, within | _set_aside(_joined(above)), is_called=True)


def _in_vendor_folder(above: list[str], folders: list[str], name: str) -> Place:
    home, tail = _joined(above), _joined(folders) + name
    if tail in known().read_as_beside:
        return Place(name, Reach.PROJECT, home)
    if not folders[1:]:
        return Place(tail, Reach.PROJECT, home)
    is_called = folders[1] in _CALLED
    # Agents look for these in the folders below as well.
    shelf = folders[:2] if is_called or _joined(folders[:2]) in known().searched_folders else folders
    words = _set_aside(_joined(folders[1:]))
    return Place(_joined(shelf) + _form(name), Reach.PROJECT, home, words, is_called)


def _vendor_folder(folders: list[str], name: str) -> int | None:
    for start in reversed(range(len(folders))):
        tail = _joined(folders[start:])
        if tail.startswith(".") and (
            agent_name(tail + "x") or (agent_name(tail + name) and not agent_name(name))
        ):
            return start
    return None


def _shelf(folders: list[str], plugins: Container[str]) -> tuple[Reach, str, str]:
    found = [(_joined(folders[:depth]), name) for depth, name in enumerate(folders) if name in _SHELVES]
    for home, name in reversed(found):
        if home in plugins:
            return Reach.PLUGIN, home, name
    return (Reach.COLLECTION, "", found[-1][1]) if found else (Reach.UNKNOWN, "", "")


def _form(name: str) -> str:
    """The name itself where it decides how the file is read, and otherwise its ending."""
    is_special = config_format(name) or name.startswith(".") or name.lower() == "readme.md"
    return name if is_special or _is_known_name(name) else "*" + _ending(name)


def _is_known_name(name: str) -> bool:
    return bool(agent_name(name) and not agent_name("x" + _ending(name)))


def _ending(name: str) -> str:
    """Such as `.md` or `.agent.md`."""
    match = re.search(r"(?<=.)(?:\.[A-Za-z]+)?\.[^.]*$", name[-100:])
    return match[0] if match else ""


def _set_aside(path: str) -> frozenset[str]:
    return frozenset(_SET_ASIDE.findall(path.lower()))


def _joined(folders: list[str]) -> str:
    return "".join(f"{folder}/" for folder in folders)
