"""The few frontmatter keys that make edges."""

import re
from typing import Any

from gitledger.agents.definitions import known
from gitledger.agents.skill_format import AGENT, ALLOWED_TOOLS, SKILLS, TOOLS
from gitledger.formats.frontmatter import Frontmatter, frontmatter

_NAME = re.compile(r"""[ \t]*["']?([^\n"'#]{1,100})""")
_LINE_AND_ITEMS = re.compile(r".*(?:\n[ \t]*- .*)*")
_TOOL = re.compile(r"[^\s,()]+(?:\([^()]*\))?")


class Header:
    """Agents accept frontmatter that is not YAML, such as a bare `*.ts`, so only these keys must parse."""

    def __init__(self, text: str) -> None:
        self._block = frontmatter(text) or Frontmatter("", 0)
        names = (_NAME.match(value) for _, value in self._block.as_written(["name"]))
        self.name = next((name[1].strip() for name in names if name), "")

    def fields(self) -> dict[str, Any]:
        """Raises ConfigError."""
        return self._block.fields_among(
            (ALLOWED_TOOLS, TOOLS, SKILLS, AGENT, *known().servers, *known().hooks)
        )

    def file_trigger(self) -> str:
        for _, value in self._block.as_written(known().trigger_keys):
            return ", ".join(
                re.findall(r"""[^\s,"'\[\]-][^\s"'\]]*(?<!,)""", _LINE_AND_ITEMS.findall(value)[0])
            )
        return ""


def words(value: object) -> list[str]:
    """The tools or names of a list, of a text with commas or spaces, or of a mapping."""
    if isinstance(value, str):
        return _TOOL.findall(value)
    if isinstance(value, dict):
        return [str(key) for key, setting in value.items() if setting is not False]
    return [word for item in value for word in words(item)] if isinstance(value, list) else []
