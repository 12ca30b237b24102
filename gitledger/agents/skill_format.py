"""The front matter and the surroundings of a skill, a command or a subagent, as agents share them."""

from typing import Any

from gitledger.agents.keys import strings
from gitledger.agents.tools import split_tools

# Keys of the Agent Skills specification.
TEXT_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}
ALLOWED_TOOLS = "allowed-tools"
SPECIFIED_KEYS = frozenset({*TEXT_LIMITS, "license", "metadata", ALLOWED_TOOLS})
# Keys that agents have added.
TOOLS = "tools"  # All that a subagent may use.
SKILLS = "skills"
SERVERS = "mcpServers"  # Its own, and the names of others that it uses.
AGENT = "agent"

# Attestations are held to what the scan of a skill finds, and these decide some of that.
# So they are no part of a vendor's definition, and a change to them needs a new SCAN_VERSION.
AGENT_PROGRAMS = frozenset({"claude", "codex", "gemini", "aider", "opencode"})
PYTHON_AGENT_LIBRARIES = frozenset({"claude_agent_sdk", "claude_code_sdk"})
JAVASCRIPT_AGENT_LIBRARIES = frozenset({"@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code"})
OWN_FOLDER_VARIABLES = ("CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT")
PROVIDED_VARIABLES = frozenset({"ARGUMENTS", "CLAUDE_PROJECT_DIR", *OWN_FOLDER_VARIABLES})


def allowed_tools(fields: dict[Any, Any]) -> list[str]:
    """Whether they are parted by spaces or commas, or given as a list."""
    return [tool for text in strings(fields.get(ALLOWED_TOOLS)) for tool in split_tools(text)]


def forked_agents(fields: dict[Any, Any]) -> list[str] | None:
    """The subagents that the skill names to run in. None if it runs in the agent that calls it."""
    return strings(fields.get(AGENT)) if fields.get("context") == "fork" else None
