"""What a skill can do, as a flat set of items, and the notebook in which readers note each with its place."""

import hashlib
import posixpath
import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from gitledger.agents.skill_format import PROVIDED_VARIABLES
from gitledger.formats.limits import TooComplex
from gitledger.text import visible


def word_set(text: str) -> frozenset[str]:
    """A long list of names, written with spaces between them."""
    return frozenset(text.split())


# Stands for whatever is only known at run time. It never matches another value.
UNKNOWN = "{?}"
_MAX_VALUE = 200
_MAX_NESTING = 6
URL = re.compile(r"(?i)\b(?:https?|wss?|ftps?|sftp|ssh|git)://[^\s\"'`<>|)]+")
_AUTHORITY = re.compile(r"(?:[A-Za-z][\w+.-]{0,20}://)?((?:\{\?\}|[^/?#\s])*)")
_HOST = re.compile(r"(?:[\w*-]|\.|\{\?\})+|\[[0-9a-f:.]+\]")
_NOT_FILES = frozenset({"", "-", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"})
_ORDINARY_VARIABLES = PROVIDED_VARIABLES | word_set(
    """BASH_REMATCH BASH_SOURCE BASH_VERSION BASHPID COLUMNS EUID FUNCNAME HOME IFS LANG LC_ALL LINENO OLDPWD
    OPTARG OPTIND OSTYPE PATH PIPESTATUS PPID PWD RANDOM REPLY SECONDS SHELL TERM TMPDIR UID USER"""
)


class Kind(StrEnum):
    """`group.key` in a manifest's `capabilities`."""

    DOMAIN = "network.outbound_domains"
    VIA = "network.via"
    SHELL = "exec.shell"
    INTERPRETER = "exec.interpreters"
    COMMAND = "exec.commands"
    PACKAGE = "exec.packages"
    EVALUATES = "exec.evaluates"
    HOOK = "exec.hooks"
    OPAQUE = "exec.opaque"
    READ = "filesystem.reads"
    WRITE = "filesystem.writes"
    DELETE = "filesystem.deletes"
    ENV = "secrets.env_vars"
    SPAWNS = "agents.spawns_subagents"
    SUBAGENT = "agents.subagent_types"
    MCP = "mcp.servers"
    GRANT = "tools.allowed"
    INJECTION = "hygiene.prompt_injection"
    HIDDEN = "hygiene.hidden_text"


# True or false in a manifest; as items their value is empty.
SWITCHES = frozenset({Kind.SHELL, Kind.SPAWNS})
PATH_KINDS = frozenset({Kind.READ, Kind.WRITE, Kind.DELETE})
LABELS: dict[str, str] = {
    Kind.DOMAIN: "reaches host",
    Kind.VIA: "uses the network via",
    Kind.SHELL: "runs shell commands",
    Kind.INTERPRETER: "runs interpreter",
    Kind.COMMAND: "runs program",
    Kind.PACKAGE: "installs package",
    Kind.EVALUATES: "runs computed code via",
    Kind.HOOK: "runs unasked on",
    Kind.OPAQUE: "holds unreadable code",
    Kind.READ: "reads",
    Kind.WRITE: "writes",
    Kind.DELETE: "deletes",
    Kind.ENV: "reads variable",
    Kind.SPAWNS: "spawns subagents",
    Kind.SUBAGENT: "spawns subagent type",
    Kind.MCP: "uses MCP server",
    Kind.GRANT: "is pre-approved for",
    Kind.INJECTION: "has injection wording",
    Kind.HIDDEN: "has hidden text in",
}
_ORDER = {kind: position for position, kind in enumerate(LABELS)}


class Item(NamedTuple):
    kind: str
    value: str = ""

    @property
    def label(self) -> str:
        return LABELS.get(self.kind, self.kind)

    def order(self) -> tuple[int, str, str]:
        return _ORDER.get(self.kind, len(_ORDER)), self.kind, self.value

    def __str__(self) -> str:
        return f"{self.label} {self.value}".rstrip()


class Evidence(NamedTuple):
    path: str
    line: int
    command: str = ""  # The shell command responsible, to hold against `allowed-tools`. Never recorded.
    in_page: bool = False  # In the body of a Markdown page, and so in no script or setting.

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Defect(NamedTuple):
    code: str
    severity: str  # An "error" stops `attest`; a "warning" does not.
    path: str
    line: int
    message: str


@dataclass
class Notebook:
    items: dict[Item, dict[Evidence, None]] = field(default_factory=dict)
    # URLs in variables and data files: destinations only if some request's host is unknown.
    candidates: dict[str, Evidence] = field(default_factory=dict)
    # Files handed to an interpreter, as (language, name): whatever they are called, they are code.
    scripts: set[tuple[str, str]] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    findings: list[Defect] = field(default_factory=list)
    hidden_characters: int = 0
    as_first_scan: bool = False  # Read only those of an agent's settings that git-chg-scan/1 read.
    names_actions: bool = True  # `gh pr merge`, where git-chg-scan/1 noted `gh pr`.


@dataclass(frozen=True)
class Place:
    """A line of a file, at which capabilities are noted."""

    book: Notebook
    path: str
    line: int = 1
    command: str = ""
    depth: int = 0
    in_page: bool = False

    def below(self, rows: int) -> "Place":
        return Place(self.book, self.path, self.line + rows, self.command, self.depth, self.in_page)

    def running(self, command: str) -> "Place":
        return Place(self.book, self.path, self.line, command, self.depth, self.in_page)

    def as_page(self) -> "Place":
        return replace(self, in_page=True)

    def nested(self) -> "Place":
        if self.depth >= _MAX_NESTING:
            raise TooComplex
        return replace(self, depth=self.depth + 1)

    def note(self, kind: Kind, value: str = "") -> None:
        evidence = Evidence(self.path, self.line, self.command, self.in_page)
        self.book.items.setdefault(Item(kind.value, _bounded(value)), {})[evidence] = None

    def host(self, address: str) -> None:
        self.note(Kind.DOMAIN, host_of(address))

    def candidate(self, url: str) -> None:
        self.book.candidates.setdefault(host_of(url), Evidence(self.path, self.line))

    def file(self, kind: Kind, path: str) -> None:
        if path not in _NOT_FILES:
            # `a/../b` is not `b` when `a` is a link or unknown.
            self.note(kind, path if ".." in path else posixpath.normpath(path))

    def script(self, language: str, path: str) -> None:
        self.book.scripts.add((language, posixpath.basename(path)))

    def variable(self, name: str) -> None:
        if name and name not in _ORDINARY_VARIABLES:
            self.note(Kind.ENV, name)

    def find(self, code: str, severity: str, message: str) -> None:
        self.book.findings.append(Defect(code, severity, self.path, self.line, message))


def host_of(address: str) -> str:
    """The host of a URL, of `user@host:path` or of a bare name, without credentials or port."""
    match = _AUTHORITY.match(address.strip())
    authority = match.group(1).rpartition("@")[2].lower() if match else ""
    host = _HOST.match(authority)
    return (host.group().rstrip(".") if host else "") or UNKNOWN


def _bounded(value: str) -> str:
    """Safe to store and show. A long value keeps a hash, so that two of them never pass for one."""
    while UNKNOWN + UNKNOWN in value:
        value = value.replace(UNKNOWN + UNKNOWN, UNKNOWN)
    shown = visible(value)
    if len(shown) <= _MAX_VALUE:
        return shown
    return f"{shown[:80]}... {hashlib.sha256(shown.encode()).hexdigest()[:32]}"
