"""CODEOWNERS as each forge writes it, with its patterns in the policy's form."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

# Where each forge looks, in its order.
PLACES = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
    "gitea": ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"),
}
_WORD = re.compile(r"(?:\\.|[^\s\\])+")
_SECTION = re.compile(r"(\^?)\[([^\]]+)\](?:\[(\d{1,3})\])?(\s.*|)")
_REGEX_PART = re.compile(r"\.\*/|\.[*+]|\[\^/\][*+]|\\[^\w]|[^\\()|\[\]{}?*+^$]")


class Rule(NamedTuple):
    patterns: tuple[str, ...]  # Empty where `written` has no equivalent.
    owners: tuple[str, ...]  # `@login`, `@organisation/team` or an address.
    approvals: int
    written: str


class _Line(NamedTuple):
    pattern: str
    owners: tuple[str, ...]
    approvals: int


def read_codeowners(text: str, kind: str, is_wanted: Callable[[str], bool]) -> list[Rule]:
    """Each rule stands alone: what a later line takes from an earlier one is among that one's patterns.

    So a line is passed over unless its pattern `is_wanted`, or thousands of lines would give millions.
    """
    if kind == "gitea":  # Its lines are regular expressions, and all that match count.
        return [
            Rule(_from_regex(line.pattern, is_wanted), line.owners, 1, line.pattern)
            for section in _sections(text, kind)
            for line in section
            if line.owners
        ]
    rules = []
    for section in _sections(text, kind):
        last = {line.pattern: place for place, line in enumerate(section)}
        lines = [
            section[at] for at in sorted(last.values()) if is_wanted(section[at].pattern.removeprefix("!"))
        ]
        rules += [
            Rule((line.pattern, *_taken_by(lines[at + 1 :], line)), line.owners, line.approvals, line.pattern)
            for at, line in enumerate(lines)
            if line.owners and line.approvals
        ]
    return rules


def names_an_owner(text: str, kind: str) -> bool:
    return any(line.owners and line.approvals for section in _sections(text, kind) for line in section)


def _sections(text: str, kind: str) -> Iterator[list[_Line]]:
    sections: dict[str, list[_Line]] = {"": []}
    lines, defaults, approvals = sections[""], tuple[str, ...](), 1
    for line in text.splitlines():
        line = re.split(r"(?:^|\s)#", line)[0].strip()
        if kind == "gitlab" and (section := _SECTION.fullmatch(line)):
            lines, defaults = sections.setdefault(section[2].lower(), []), _owners(section[4].split())
            approvals = 0 if section[1] else int(section[3] or 1)
        elif words := _WORD.findall(line):
            pattern = words[0]
            if kind == "gitlab" and not pattern.startswith(("/", "!")) and "/" in pattern.rstrip("/"):
                pattern = f"**/{pattern}"  # There, only a leading slash ties a pattern to the top.
            owners = () if pattern.startswith("!") and kind != "gitea" else _owners(words[1:]) or defaults
            lines.append(_Line(pattern, owners, approvals))
    yield from sections.values()


def _owners(words: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in words if "@" in word))


def _taken_by(later: list[_Line], line: _Line) -> Iterator[str]:
    return (f"!{one.pattern.removeprefix('!')}" for one in later if set(one.owners) != set(line.owners))


def _from_regex(written: str, is_wanted: Callable[[str], bool]) -> tuple[str, ...]:
    regex = written.removeprefix("!").replace("\\\\", "\\").removeprefix("^").removesuffix("$")
    parts = _REGEX_PART.findall(regex)
    if not parts or "".join(parts) != regex:
        return ()
    pattern = "/"
    for part in parts:
        if part == ".*/":
            pattern += "*/**/" if pattern.endswith("/") else "*/"
        elif part in (".*", ".+"):
            pattern += "**/*" if pattern.endswith("/") else "*"
        else:
            pattern += "*" if part.startswith("[") else "\\" * (part[-1] in "*?[\\") + part[-1]
    if not written.startswith("!"):
        return (pattern,)
    return ("*", f"!{pattern}") if is_wanted(pattern) else ("*",)
