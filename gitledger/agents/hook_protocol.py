"""How an agent talks to its hooks. One runs before every tool call, so this loads no definitions."""

import json
import os
from pathlib import Path
from typing import NamedTuple

# The agent for which `agent install` adds our hooks.
VENDOR, VENDOR_NAME = "claude", "Claude Code"
# Only this exit code blocks a call. Any other failure lets it go ahead.
BLOCK = 2
BLOCKING_CODE = r"""\bexit[ (]2\b|["'](?:deny|block)["']"""


class ToolCall(NamedTuple):
    cwd: Path
    files: list[str]  # Those that it would write.
    command: str | None


def tool_call(event: str, folder: Path | None) -> ToolCall:
    """From the JSON that a hook is given. It may name another folder. Raises for any other text."""
    fields = dict(json.loads(event))
    given = fields["tool_input"]
    files = [path for key in ("file_path", "notebook_path") if isinstance(path := given.get(key), str)]
    command = given.get("command")
    return ToolCall(
        Path(fields.get("cwd") or folder or Path.cwd()), files, command if isinstance(command, str) else None
    )


def project_folder() -> Path:
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
