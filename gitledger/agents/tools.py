"""How a permission or a tool list spells a tool: `Read`, `Bash(git log:*)` or `mcp__server__tool`."""

import re
from typing import NamedTuple

MCP_PREFIX = "mcp__"
MCP_SERVER_IN_TEXT = r"\bmcp__([A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*)"
# Rules of other forms are put in terms of these tools.
SHELL, FETCH, EDIT = "Bash", "WebFetch", "Edit"
READING = ("Read", "Grep", "Glob")
WRITING = ("Write", "Edit", "MultiEdit", "NotebookEdit")
SPAWNING = ("Task", "Agent")


class Call(NamedTuple):
    """`Bash(git log:*)` is the tool `Bash` with the argument `git log:*`. An MCP tool is its server."""

    tool: str
    argument: str

    @classmethod
    def read(cls, text: str) -> "Call":
        tool, _, argument = text.strip().removesuffix(")").partition("(")
        if tool.startswith(MCP_PREFIX):
            server, _, argument = tool.removeprefix(MCP_PREFIX).partition("__")
            tool = MCP_PREFIX + server
        return cls(tool, argument)

    def overlaps(self, other: "Call") -> bool:
        """Whether some call of the tool could match both, judged by the text before a wildcard."""
        first, second = (call.argument.partition("*")[0].rstrip(": ") for call in (self, other))
        return first.startswith(second) or second.startswith(first)


def split_tools(text: str) -> list[str]:
    """`Read, Bash(git add:*) Grep` as three."""
    return list(dict.fromkeys(re.findall(r"[^\s,()]++(?:\((?:[^()]|\([^()]*+\))*+\))?", text)))


def mcp_tool(server: str, tool: str) -> str:
    return f"{MCP_PREFIX}{server}__{tool}"


def server_of(tool: str) -> str:
    """The server behind `mcp__server__tool`, `mcp__plugin_name_server__tool` or `server/tool`."""
    name = tool.removeprefix(MCP_PREFIX).partition("__")[0].partition("/")[0]
    return name.rpartition("_")[2] if name.startswith("plugin_") else name
