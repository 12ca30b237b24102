"""What library calls do. The Python and JavaScript readers resolve a call, and look it up here."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitledger.kinds.skills.capability import UNKNOWN, URL, Kind, Place
from gitledger.kinds.skills.readers.shell import read_argv, read_shell

MAX_COMPUTED = 65_536
# A string as far as it is known, or a list of them.
Value = str | list[str]
# Calls that show or take apart a URL and fetch nothing.
_HARMLESS = re.compile(
    r"(?:^|\.)(?:print|log|debug|info|warn|warning|error|exit|write|append|push|add_argument|startswith|"
    r"startsWith|includes|replace|compile|match|urlparse|register_namespace|find|findall|getenv|format|URL|"
    r"environ\.get|\w*(?:Error|Exception))$"
)


class Call(NamedTuple):
    name: str  # Dotted, with imports and aliases resolved: `requests.Session.post`.
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]

    def text(self, position: int, keyword: str = "") -> str:
        value = (
            self.arguments[position]
            if position < len(self.arguments)
            else self.keywords.get(keyword, UNKNOWN)
        )
        return value if isinstance(value, str) else UNKNOWN


class Library(NamedTuple):
    """One language's well-known modules and functions."""

    network: Mapping[str, str]  # Module, to the host that it is made for, if it has one.
    requests: frozenset[str]  # Last names of those modules' calls that take an address.
    files: Mapping[str, Sequence[Kind]]  # Function, to what happens to each leading argument.
    evaluators: frozenset[str]
    agents: frozenset[str]

    def network_module(self, name: str) -> str | None:
        parts = name.split(".")
        return next((m for m in (".".join(parts[:2]), parts[0]) if m in self.network), None)


def by_name(kinds_by_names: Mapping[str, Sequence[Kind]]) -> dict[str, Sequence[Kind]]:
    return {name: kinds for names, kinds in kinds_by_names.items() for name in names.split()}


def note_import(at: Place, library: Library, name: str) -> None:
    if module := library.network_module(name):
        at.note(Kind.VIA, module)
        if library.network[module]:
            at.host(library.network[module])
    if name.partition(".")[0] in library.agents:
        at.note(Kind.SPAWNS)


def note_call(at: Place, library: Library, call: Call) -> None:
    texts = [value for value in (*call.arguments, *call.keywords.values()) if isinstance(value, str)]
    urls = [text for text in texts if URL.match(text)]
    if not _HARMLESS.search(call.name):
        for url in urls:
            at.host(url)
    module = library.network_module(call.name)
    action = call.name.rpartition(".")[2]
    # `requests.get(url).json().get("key")` is one request, not two.
    chained = library.requests.intersection(call.name.split(".")[1:-1]) & {
        "get",
        "post",
        "request",
        "urlopen",
    }
    if module and action in library.requests and not chained and not call.name.startswith("fetch."):
        at.note(Kind.VIA, module)
        if not urls and not library.network[module]:
            at.host(_address(call))
    for position, kind in enumerate(library.files.get(call.name, ())):
        at.file(kind, call.text(position))
    if call.name in library.evaluators:
        at.note(Kind.EVALUATES, call.name)


def note_process(at: Place, command: Value, *, shell: bool) -> None:
    if shell:
        at.note(Kind.SHELL)
        line = command if isinstance(command, str) else " ".join(command)
        if not read_shell(at.nested(), line.replace(UNKNOWN, "${_}")):
            at.note(Kind.COMMAND, UNKNOWN)
    else:
        read_argv(at.nested(), [command] if isinstance(command, str) else command)


def note_opened(at: Place, path: str, mode: str) -> None:
    if mode == UNKNOWN or set(mode) & set("wax+"):
        at.file(Kind.WRITE, path)
    if mode == UNKNOWN or not set(mode) & set("wax"):
        at.file(Kind.READ, path)


def joined(parts: Sequence[str], separator: str = "") -> str:
    """Bounded, because forty lines of `b = a + a` would otherwise fill the memory."""
    return (
        separator.join(parts)
        if sum(map(len, parts)) + len(separator) * len(parts) <= MAX_COMPUTED
        else UNKNOWN
    )


def _address(call: Call) -> str:
    first = call.arguments[0] if call.arguments else UNKNOWN
    named = call.keywords.get("host") or call.keywords.get("hostname")
    address = named or (first[0] if isinstance(first, list) and first else first)
    if call.name.startswith(("net.", "tls.")) and len(call.arguments) > 1 and not named:
        address = call.arguments[1]
    return address if isinstance(address, str) and ("." in address or address == "localhost") else UNKNOWN
