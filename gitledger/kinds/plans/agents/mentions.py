"""Which capabilities, MCP servers and files a text names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterator

from gitledger.agents.tools import MCP_PREFIX, server_of
from gitledger.kinds.plans.graph import Kind, Node

_TOKEN = re.compile(r"[\w./:-]+")
_CAPABILITY_WORD = r"(?:skill|sub-?agent|agent|command)"
_SERVER_WORD = r"(?:mcp|server)"
_MOST_SEARCHED = 200


class Names:
    def __init__(self) -> None:
        self._nodes: dict[str, list[Node]] = defaultdict(list)
        self._in_plugin: dict[tuple[str | None, str], list[Node]] = defaultdict(list)
        self._own: dict[Node, set[str]] = {}
        self.plugins: dict[Node, str | None] = {}

    def add(self, node: Node, names: list[str], plugin: str | None) -> None:
        self._own[node] = {name.lower() for name in names}
        self.plugins[node] = plugin
        for name in self._own[node]:
            self._nodes[name].append(node)
            self._in_plugin[plugin, name].append(node)

    def find(self, name: str, kind: Kind, plugin: str | None) -> list[Node]:
        """What a file of `plugin` means by a name: its own plugin's, if that has one."""
        name = name.lower()
        for nodes in (self._in_plugin.get((plugin, name), ()), self._nodes.get(name, ())):
            if found := [node for node in nodes if node.kind is kind]:
                return found
        return []

    def server(self, tool: str, plugin: str | None) -> list[Node]:
        """The servers behind `mcp__server__tool`, `mcp__plugin_name_server__tool` or `server/tool`."""
        return self.find(server_of(tool), Kind.ENTITY, plugin)

    def named_in(self, text: str, author: Node | None, plugin: str | None) -> Iterator[Node]:
        """A name like `code-reviewer` counts anywhere; one like `review` only where it is used as a name."""
        text = text.lower()
        own = self._own.get(author, ()) if author else ()
        for token in dict.fromkeys(map(self._as_name, _tokens(text))):
            if token.startswith(MCP_PREFIX):
                yield from self.server(token, plugin)
            elif token in self._nodes and token not in own:
                for kind, word in ((Kind.CAPABILITY, _CAPABILITY_WORD), (Kind.ENTITY, _SERVER_WORD)):
                    nodes = self.find(token, kind, plugin)
                    if nodes and (not token.isalpha() or _is_used_as_name(token, text, word)):
                        yield from nodes

    def _as_name(self, token: str) -> str:
        token = token.strip("./:-")
        # `plugin:name`, where the plugin goes by another name than its folder's.
        return token if token in self._nodes or "/" in token else token.rpartition(":")[2]


def paths_in(text: str, path: str, files: Container[str], plugin: str | None) -> Iterator[str]:
    """The files that the text spells out, from its own folder, its plugin's or the top."""
    bases = dict.fromkeys((posixpath.dirname(path), plugin or "", ""))
    for token in _tokens(text):
        name = token.rstrip(".:").lstrip("/")
        if "." in name and ":" not in name:
            candidates = (posixpath.normpath(posixpath.join(base, name)) for base in bases)
            if found := next((candidate for candidate in candidates if candidate in files), None):
                yield found


def _tokens(text: str) -> dict[str, None]:
    return dict.fromkeys(_TOKEN.findall(text))


def _is_used_as_name(name: str, text: str, word: str) -> bool:
    start = -1
    for _ in range(_MOST_SEARCHED):
        start = text.find(name, start + 1)
        if start < 0:
            break
        end = start + len(name)
        before, after = text[max(0, start - 24) : start], text[end : end + 16]
        if re.match(r"[\w/-]|\.\w", after) or re.search(r"[\w-]\Z", before):
            continue
        called = word == _CAPABILITY_WORD and re.search(
            r"(?:(?<![\w./~<*}])[/@$]|[a-z]:|(?:skill|task)\()\Z", before
        )
        quoted = before.endswith("`") and after.startswith("`")
        if called or quoted or re.match(rf"[`*\"']* {word}\b", after):
            return True
        if re.search(rf"{word}(?:_type)?(?:[:=] ?[`*\"']*| [`*\"']+)\Z", before):
            return True
    return False
