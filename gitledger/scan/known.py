"""Telling whether a flag is one that somebody has seen before."""

import json
import re
from collections.abc import Collection
from functools import cache, partial

from gitledger.ledger.versions import sha256
from gitledger.scan.content import read_content
from gitledger.scan.model import Edit, Flag
from gitledger.scan.secrets import MASK

_RUNS_ON = re.compile(r"\\\s*\n|[\w,]\s*\n\s*[a-z]")
_MOST_LINES = 5


def fingerprints(file: Edit, flags: Collection[Flag]) -> dict[Flag, str]:
    """Of flags on a whole file. One stays the same when its line moves, and changes with any of its text."""
    if not flags:
        return {}
    lines, whole = read_content(file.path, file.after).lines, sha256(file.after or b"")
    unindented = [line.lstrip() for line in lines]
    statement = cache(partial(_statement, lines))

    def texts_of(flag: Flag) -> list[str]:
        if flag.line is None or flag.category == "scan":
            return [whole]
        # One flag stands for all the lines that look alike once they are masked and cut.
        start = flag.evidence.partition(MASK)[0]
        alike = [index for index, line in enumerate(unindented) if line.startswith(start)]
        return sorted(map(statement, {flag.line - 1, *alike}))

    def fingerprint(flag: Flag) -> str:
        return sha256(json.dumps([flag.rule, flag.severity, flag.reason, texts_of(flag)]).encode())[:32]

    return {flag: fingerprint(flag) for flag in flags}


def _statement(lines: list[str], start: int) -> str:
    """The line, and those that it is wrapped onto."""
    end = start + 1
    while end - start < _MOST_LINES and _RUNS_ON.search("\n".join(lines[end - 1 : end + 1])):
        end += 1
    return " ".join(" ".join(lines[start:end]).split())
