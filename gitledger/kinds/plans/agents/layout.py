"""Which files are capabilities, instruction files, plugins and settings, judged by where they lie."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from gitledger.agents.layout import PLUGIN_MANIFEST, PLUGIN_PART, callee, holds_settings
from gitledger.agents.paths import agent_name
from gitledger.formats.config import config_format
from gitledger.formats.markdown import is_markdown
from gitledger.kinds.plans.graph import Kind
from gitledger.kinds.skills.content import is_skill_file
from gitledger.paths import prefixes_of

PROSE = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".prompt", ".prompty")
_ENDINGS = (*PROSE, ".json", ".jsonc", ".toml")
_NOT_OURS = re.compile(r"^(?:\.chg/)?(?:ledger/(?:entries|blobs)|keys)/|(?:^|/)node_modules/")
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")


@dataclass
class Unit:
    """One capability or instruction file. A skill is a folder, and its main file comes first."""

    kind: Kind
    role: str
    name: str
    path: str
    files: list[str]
    plugin: str | None = None
    aliases: list[str] = field(default_factory=list)


class Layout:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        paths = sorted(path for path in files if _may_matter(path))
        # Each plugin's folder, with its manifest or, without one, the folder again.
        self.plugins = {match[1]: match[1] for path in paths if (match := PLUGIN_PART.match(path))}
        self.plugins |= {match[1]: path for path in paths[::-1] if (match := PLUGIN_MANIFEST.fullmatch(path))}
        self.settings: list[str] = []
        self.workflows: list[str] = []
        self._skills = {unit.path: unit for unit in map(_skill, filter(is_skill_file, paths))}
        self.units = list(self._skills.values())
        for path in paths:
            if not is_skill_file(path):
                self._place(path)
        for unit in self.units:
            unit.plugin = self.plugin_of(unit.path)
        self._name_apart()

    def plugin_of(self, path: str) -> str | None:
        return next((folder for folder in prefixes_of(path) if folder in self.plugins), None)

    def _place(self, path: str) -> None:
        skill = next((self._skills[folder] for folder in prefixes_of(path) if folder in self._skills), None)
        if skill:
            skill.files.append(path)
        elif called := callee(path, self._files, self.plugins):
            self.units.append(
                Unit(Kind.CAPABILITY, called.role, called.name, path, [path], None, called.aliases)
            )
        elif _WORKFLOW.fullmatch(path):
            self.workflows.append(path)
        elif config_format(path):
            if holds_settings(path):
                self.settings.append(path)
        elif path.endswith(".mdc") or (agent_name(path) and _is_prose(path)):
            self.units.append(Unit(Kind.MODULE, "instruction file", path, path, [path]))

    def _name_apart(self) -> None:
        """A shared name gives way to `plugin:name`, or else to the path. It stays as an alias."""
        by_name: dict[str, list[Unit]] = defaultdict(list)
        for unit in self.units:
            if unit.kind is Kind.CAPABILITY:
                by_name[unit.name].append(unit)
        for name, units in by_name.items():
            qualified = [f"{plugin_name(unit.plugin)}:{name}" if unit.plugin else "" for unit in units]
            uses = Counter(qualified)
            for unit, longer in zip(units, qualified, strict=True):
                unit.aliases = [name, *filter(None, [longer]), *unit.aliases]
                if len(units) > 1:
                    unit.name = longer if longer and uses[longer] == 1 else unit.path.rstrip("/")


def plugin_name(folder: str) -> str:
    return folder.rstrip("/").rpartition("/")[2]


def _may_matter(path: str) -> bool:
    """Most of a large repository is source code, which this passes over at little cost."""
    likely = path.lower().endswith(_ENDINGS) or "/." in f"/{path}" or "plugins/" in path
    return likely and not _NOT_OURS.search(path)


def _skill(path: str) -> Unit:
    folder = path[: -len("SKILL.md")]
    return Unit(Kind.CAPABILITY, "skill", plugin_name(folder) or path, folder or path, [path])


def _is_prose(path: str) -> bool:
    return is_markdown(path) and "/hooks/" not in path and not path.endswith("ignore")
