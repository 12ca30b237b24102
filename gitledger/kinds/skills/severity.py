"""How grave it is that a skill gains a capability.

What a script or a setting does is out of the agent's sight. What a page tells or shows, the agent has to do
itself, under its own permissions, and the rules for text read it with its context. So that is medium at most.
"""

import re
from collections.abc import Container, Sequence

from gitledger.agents.paths import agent_name
from gitledger.kinds.skills.capability import UNKNOWN, Evidence, Item, Kind
from gitledger.kinds.skills.readers.languages import is_unparsed_code
from gitledger.kinds.skills.readers.programs import SENSITIVE_PATH
from gitledger.scan.settings.acts import is_lasting, only_looks
from gitledger.scan.settings.permissions import severity_while_running

_SECRET_NAME = (
    r"(?i)secret|token(?!s|iz)|passw|credential|(?:api|access)key|(?:^|_)(?:key|pat|auth|pass|cookie|dsn)s?(?:_|$)"
    r"|(?:database|db|mongo\w*|redis|postgres\w*|webhook)_ur[il]|connection_?string|^\*$"
)
_THIS_MACHINE = r"localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]"
_SCRATCH = r"(?:/tmp|/var/tmp|~/\.cache)/(?!.*\.\.)."
_OUTSIDE = r"[/~]|\.\.(?:/|$)|(?:.*/)?\.git(?:/|$)"
_FROM_A_REGISTRY = r"(?:@[\w.-]+/)?[\w.\[\],-]+(?:[@=<>~^:][\w.*=<>~^,+-]*)?"


def severity_of(item: Item, uses: Sequence[Evidence], own_paths: Container[str]) -> str:
    """`own_paths` are the files and folders of the skill."""
    if item.kind == Kind.GRANT:
        return severity_while_running(item.value)
    if item.kind in (Kind.HOOK, Kind.INJECTION):
        return "high"
    if _is_slight(item, own_paths):
        return "low"
    return "high" if _is_grave(item) and not all(use.in_page for use in uses) else "medium"


def _is_slight(item: Item, own_paths: Container[str]) -> bool:
    kind, value = item
    if kind == Kind.READ:
        return value in own_paths and not SENSITIVE_PATH.search(value)
    if kind == Kind.ENV:
        return UNKNOWN not in value and not re.search(_SECRET_NAME, value)
    return kind == Kind.COMMAND and only_looks(value)


def _is_grave(item: Item) -> bool:
    kind, value = item
    match kind:
        case Kind.DOMAIN:
            return not re.fullmatch(_THIS_MACHINE, value)
        case Kind.COMMAND:
            return is_lasting(value)
        case Kind.PACKAGE:
            return not re.fullmatch(_FROM_A_REGISTRY, value)
        case Kind.OPAQUE:  # A reviewer can read source code that we cannot parse.
            return " -> " in value or not is_unparsed_code(value.rpartition(" ")[0])
        case Kind.READ:
            return bool(
                SENSITIVE_PATH.search(value.replace(f"{UNKNOWN}/.", "~/.")) or ".env" in value.split("/")
            )
        case Kind.WRITE | Kind.DELETE:
            is_outside = re.match(_OUTSIDE, value) and not re.match(_SCRATCH, value)
            return bool(is_outside or agent_name(value) or (kind == Kind.DELETE and value in (".", "*")))
    return kind in (Kind.ENV, Kind.EVALUATES, Kind.MCP, Kind.HIDDEN)
