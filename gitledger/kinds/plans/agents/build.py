"""Turns the layout into nodes, and imports, links, names and tool lists into edges."""

import json
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress

from gitledger.agents.definitions import known
from gitledger.agents.grants import Grant
from gitledger.agents.keys import strings
from gitledger.agents.programs import Hook, Server
from gitledger.agents.references import links, may_load, references
from gitledger.agents.settings import Settings, settings
from gitledger.agents.skill_format import AGENT, ALLOWED_TOOLS, SERVERS, SKILLS, TOOLS
from gitledger.agents.tools import MCP_PREFIX, Call
from gitledger.formats.config import parse_config
from gitledger.formats.limits import ConfigError
from gitledger.formats.markdown import is_markdown
from gitledger.kinds.plans.agents.header import Header, words
from gitledger.kinds.plans.agents.layout import PROSE, Layout, Unit, plugin_name
from gitledger.kinds.plans.agents.mentions import Names, paths_in
from gitledger.kinds.plans.agents.places import data_reached
from gitledger.kinds.plans.graph import FIRES_ON_TOOL, GOVERNS_TOOL, Doubt, Graph, Kind, Node
from gitledger.scan.secrets import mask_secrets
from gitledger.text import decode, with_unix_newlines

IMPORTS = "imports"
PART_OF = "is part of"
NAMES = "names"
MAX_TEXT_BYTES = 1024 * 1024


class Builder:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.graph = Graph(files)
        self.names = Names()
        self.units: dict[Node, Unit] = {}
        self._files = files
        self._texts: dict[str, str] = {}
        self._layout = Layout(files)
        self._rules: dict[str, list[tuple[Node, list[Call]]]] = defaultdict(list)
        self._plugins = {folder: self._add_plugin(folder) for folder in self._layout.plugins}
        self._unread: deque[Node] = deque()

        for unit in self._layout.units:
            self._add_unit(unit)
        loaded = {path: self._load_settings(path) for path in self._layout.settings}
        # Servers first: a rule or a hook in one file may name a server of another.
        for path, found in loaded.items():
            self._add_servers(path, found.servers)
        for path, found in loaded.items():
            self._add_rules(path, found.grants)
            self._add_hooks(path, found.hooks)
        for path in self._layout.workflows:
            self._add_workflow(path)
        self._read_pending()
        self._follow_linked_pages()

    def text(self, path: str) -> str:
        if path not in self._texts:
            data = self._files[path]
            readable = decode(data) if len(data) <= MAX_TEXT_BYTES else None
            if readable is None:
                self._doubt(
                    f"{path} is not text of at most 1 MiB, so it was not read. What does it use?", path
                )
            self._texts[path] = with_unix_newlines(readable or "")
        return self._texts[path]

    def prose_files(self, node: Node) -> list[str]:
        main, *others = self.units[node].files if node in self.units else [""]
        return [*filter(None, [main]), *(path for path in others if path.lower().endswith(PROSE))]

    def adopt(self, path: str) -> Node:
        """A node for a file that no agent's layout explains, such as a prompt that a program loads."""
        node = self._file_node(path, as_instructions=path.lower().endswith(PROSE))
        self._read_pending()
        return node

    def _add_plugin(self, folder: str) -> Node:
        path = self._layout.plugins[folder]
        name = plugin_name(folder) or "plugin"
        if path != folder:
            with suppress(ConfigError, TypeError, KeyError):
                name = str(parse_config(path, self.text(path)).data["name"])
        taken = self.graph.get(Kind.MODULE, name)
        return self.graph.add(Node(Kind.MODULE, folder if taken else name, "plugin", path))

    def _add_unit(self, unit: Unit) -> None:
        node = Node(unit.kind, unit.name, unit.role, unit.path)
        if unit.kind is Kind.CAPABILITY:
            unit.aliases += filter(None, [Header(self.text(unit.files[0])).name])
            if unit.plugin is not None:
                unit.aliases.append(f"{self._plugins[unit.plugin].name}:{unit.aliases[0]}")
            self.names.add(node, unit.aliases, unit.plugin)
        self.units[self.graph.add(node, unit.aliases)] = unit
        self._unread.append(node)
        if unit.plugin is not None and unit.kind is Kind.CAPABILITY:
            node.link(PART_OF, self._plugins[unit.plugin])

    def _load_settings(self, path: str) -> Settings:
        try:
            data = parse_config(path, self.text(path)).data
        except ConfigError as error:
            self._doubt(f"{path} was left out ({mask_secrets(error.message)}). What does it set?", path)
            data = None
        return settings(path, data)

    def _add_servers(self, path: str, servers: list[Server]) -> list[Node]:
        added = []
        for server in (server for server in servers if server.target):
            name = server.name
            label = f"{name} ({path})" if self.graph.get(Kind.ENTITY, name) else name
            node = self.graph.add(
                Node(Kind.ENTITY, label, "MCP server", path, server.table, is_markdown(path)), [name]
            )
            self.names.add(node, [name], self._layout.plugin_of(path))
            for place in map(mask_secrets, data_reached(server)):
                node.link("reaches", self.graph.add(Node(Kind.ENTITY, place, "data", path, part=True)))
            self._link_files(node, "runs", self._run_by(path, [server.table, {"command": server.argv}]))
            added.append(node)
        return added

    def _add_rules(self, path: str, grants: list[Grant]) -> None:
        """One node for each effect and tool, so that twenty allowed shell commands are one policy."""
        plugin, groups = self._layout.plugin_of(path), defaultdict(list)
        for grant in grants:
            call = Call.read(grant.call)
            groups[grant.effect, call.tool].append(call)
        for (effect, tool), rules in groups.items():
            node = self.graph.add(
                Node(Kind.POLICY, f"{effect} {tool} ({path})", "permission rules", path, rules)
            )
            self._rules[tool.lower()].append((node, rules))
            governed = self.names.server(tool, plugin) if tool.startswith(MCP_PREFIX) else []
            for rule in rules if tool in known().calling_tools else ():
                name = rule.argument.lstrip("/").partition(" ")[0].removesuffix(":*")
                governed += self.names.find(name, Kind.CAPABILITY, plugin)
            for target in governed:
                node.link("governs", target)
            arguments = [rule.argument.removesuffix(":*") for rule in rules]
            self._link_files(node, "governs", self._run_by(path, {"command": arguments}))

    def _add_hooks(self, path: str, found: list[Hook]) -> list[Node]:
        plugin, added = self._layout.plugin_of(path), []
        groups: dict[tuple[str, str], list[object]] = defaultdict(list)
        for hook in found:
            if hook.table:
                groups[hook.event, hook.matcher] += [hook.table, {"command": hook.commands}]
        for (event, matcher), hooks in groups.items():
            name = " ".join(filter(None, (event, matcher, f"({path})")))
            node = self.graph.add(Node(Kind.ROUTE, name, "hook", path, hooks, part=is_markdown(path)))
            self._link_files(node, "runs", self._run_by(path, hooks))
            for target in self.names.named_in("\n".join(strings(hooks)), None, plugin):
                node.link(NAMES, target)
            for tool in re.findall(r"[\w-]+", matcher):
                rule = Call.read(tool)
                self._rules[rule.tool.lower()].append((node, [rule]))
                for server in self.names.server(tool, plugin) if tool.startswith(MCP_PREFIX) else ():
                    node.link("fires on", server)
            added.append(node)
        return added

    def _add_workflow(self, path: str) -> None:
        called = re.findall(r"""(?<![^\s"'])/([\w:.-]+)""", self.text(path))
        for target in (node for name in called for node in self.names.find(name, Kind.CAPABILITY, None)):
            self.graph.add(Node(Kind.ROUTE, path, "workflow", path)).link("runs", target)

    def _read_pending(self) -> None:
        while self._unread:
            node = self._unread.popleft()
            self._read_header(node, self.units[node])
            for path in self.prose_files(node):
                self._read_prose(node, path, self.units[node].plugin)

    def _read_header(self, node: Node, unit: Unit) -> None:
        path = unit.files[0]
        header = Header(self.text(path))
        trigger = f"/{unit.aliases[0]}" if unit.role == "command" else header.file_trigger()
        if trigger:
            name = trigger if unit.role == "command" else f"files {trigger}"
            self.graph.add(Node(Kind.ROUTE, name, "trigger", unit.path, part=True)).link("triggers", node)
        try:
            fields = header.fields()
        except ConfigError:
            self._doubt(
                f"The tool list in the frontmatter of {path} is not valid YAML. What may it use?", path
            )
            return
        if not fields:
            return
        found = settings(path, fields)
        for own in (*self._add_servers(path, found.servers), *self._add_hooks(path, found.hooks)):
            node.link("declares", own)
        if ALLOWED_TOOLS in fields:
            policy = Node(Kind.POLICY, f"{ALLOWED_TOOLS} of {node.name}", "tool list", unit.path, part=True)
            node.link("declares", self.graph.add(policy))
        self._link_tools(node, unit, words([fields.get(ALLOWED_TOOLS), fields.get(TOOLS)]))
        for key, kind in ((SKILLS, Kind.CAPABILITY), (SERVERS, Kind.ENTITY)):
            for name in words(fields.get(key)):
                self._link_named(node, self.names.find(name, kind, unit.plugin), f"{name} under {key}")
        for name in words(fields.get(AGENT)):
            self._link_named(node, self.names.find(name, Kind.CAPABILITY, unit.plugin))

    def _link_tools(self, node: Node, unit: Unit, tools: list[str]) -> None:
        for tool in tools:
            rule = Call.read(tool)
            if tool.startswith(MCP_PREFIX):
                self._link_named(node, self.names.server(tool, unit.plugin), f"the tool {tool}")
            elif rule.tool in known().calling_tools:
                for name in words(rule.argument):
                    self._link_named(node, self.names.find(name.lstrip("/"), Kind.CAPABILITY, unit.plugin))
            elif "/" in rule.tool:
                self._link_named(node, self.names.server(tool, unit.plugin))
            for guard, rules in self._rules.get(rule.tool.lower(), ()):
                # A hook in another capability's frontmatter runs only while that one does.
                if not guard.part and any(map(rule.overlaps, rules)):
                    guard.link(GOVERNS_TOOL if guard.kind is Kind.POLICY else FIRES_ON_TOOL, node)

    def _link_named(self, node: Node, targets: list[Node], required: str = "") -> None:
        for target in targets:
            node.link("uses", target)
        if required and not targets:
            question = (
                f"{node.name} lists {required}, which this repository does not define. Where is it from?"
            )
            self.graph.doubts.append(Doubt(question, node))

    def _read_prose(self, node: Node, path: str, plugin: str | None) -> None:
        text = self.text(path)
        if may_load(text):
            loaded = [name for name in references(path, text.encode()) if name in self._files]
            for name in loaded:
                prose = name.lower().endswith(PROSE)
                node.link(IMPORTS if prose else "runs", self._file_node(name, as_instructions=prose))
        if "](" in text or "]:" in text:
            for name in links(path, text.encode()):
                if name in self._files or f"{name}/SKILL.md" in self._files:
                    node.link("links to", self._file_node(name))
                elif name.lower().endswith(PROSE):
                    self.graph.doubts.append(
                        Doubt(f"{path} links to {name}, which is missing. Is it gone?", node)
                    )
        for target in self.names.named_in(text, node, plugin):
            node.link(NAMES, target)
        self._link_files(node, NAMES, paths_in(text, path, self._files, plugin))

    def _follow_linked_pages(self) -> None:
        """An instruction file often links to an index of guides. Links are followed that one page further."""
        for page in [node for node in self.graph.nodes.values() if node.kind is Kind.FILE]:
            if page.path.lower().endswith(PROSE) and "links to" in page.used_by.values():
                self._link_files(page, "links to", links(page.path, self.text(page.path).encode()))

    def _run_by(self, path: str, definition: object) -> list[str]:
        as_json = posixpath.join(posixpath.dirname(path), "settings.json")
        return references(as_json, json.dumps(definition, default=str, skipkeys=True).encode())

    def _link_files(self, node: Node, relation: str, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self._files and path != node.path:
                node.link(relation, self._file_node(path))

    def _file_node(self, path: str, as_instructions: bool = False) -> Node:
        """The capability or instruction file that `path` belongs to, else a node for that file alone."""
        owner = next((node for node in self.graph.defined_in(path) if node in self.units), None)
        if owner:
            return owner
        if not as_instructions:
            return self.graph.add(Node(Kind.FILE, path, "file", path))
        self._add_unit(Unit(Kind.MODULE, "instruction file", path, path, [path]))
        return self.graph.nodes[Kind.MODULE, path]

    def _doubt(self, question: str, path: str) -> None:
        self.graph.doubts.append(Doubt(question, next(iter(self.graph.defined_in(path)), None)))
