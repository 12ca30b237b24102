"""The few frontmatter keys that make edges."""

import re
from functools import lru_cache
from typing import Any

from gitledger.formats.markdown import frontmatter
from gitledger.formats.yaml import load_yaml

_NAME = re.compile(r"""(?m)^name:[ \t]*["']?([^\n"'#]{1,100})""")
_WANTED = re.compile(
    r"(?m)^(?:allowed-tools|tools|skills|agent|mcpServers|mcp-servers|hooks):.*(?:\n(?:[ \t-].*)?$)*"
)
_FILE_TRIGGER = re.compile(r"(?m)^(?:globs|paths|applyTo):(.*(?:\n[ \t]*- .*)*)")
_TOOL = re.compile(r"[^\s,()]+(?:\([^()]*\))?")


class Header:
    """Agents accept frontmatter that is not YAML, such as a bare `*.ts`, so only these keys must parse."""

    def __init__(self, text: str) -> None:
        found = frontmatter(text)
        self._text = found.text if found else ""
        name = _NAME.search(self._text)
        self.name = name[1].strip() if name else ""

    def fields(self) -> dict[str, Any]:
        """Raises ConfigError."""
        return _load("\n".join(_WANTED.findall(self._text)))

    def file_trigger(self) -> str:
        match = _FILE_TRIGGER.search(self._text)
        return ", ".join(re.findall(r"""[^\s,"'\[\]-][^\s"'\]]*(?<!,)""", match[1])) if match else ""


def words(value: object) -> list[str]:
    """The tools or names of a list, of a text with commas or spaces, or of a mapping."""
    if isinstance(value, str):
        return _TOOL.findall(value)
    if isinstance(value, dict):
        return [str(key) for key, setting in value.items() if setting is not False]
    return [word for item in value for word in words(item)] if isinstance(value, list) else []


@lru_cache(maxsize=1024)
def _load(text: str) -> dict[str, Any]:
    data = load_yaml(text) if text else None
    return data if isinstance(data, dict) else {}
