"""`scan --batch`: many independent edits, on every core."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit, ScanResult
from gitledger.system import map_on_cores

_MAX_BATCH_BYTES = 256 * 1024 * 1024
# A worker has to start, and to warm up its own patterns, which only this much input repays.
BYTES_A_WORKER = 4 * 1024 * 1024

_Lines = list[tuple[int, str]]


def read_lines(file: Path) -> _Lines:
    text = read_text(file, _MAX_BATCH_BYTES)
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line and not line.isspace()]


def edits_in(file: Path, lines: _Lines) -> Iterator[Edit]:
    return (_edit(line, f"{file}, line {number}") for number, line in lines)


def scan_lines(file: Path, lines: _Lines, team: TeamRules | None, profile: str | None) -> list[ScanResult]:
    """All the results or none, so a bad line leaves no half answer."""
    size = sum(len(line) for _, line in lines)
    return map_on_cores(partial(_scan_line, file, team, profile), lines, size // BYTES_A_WORKER)


def _scan_line(file: Path, team: TeamRules | None, profile: str | None, line: tuple[int, str]) -> ScanResult:
    return scan_edits(edits_in(file, [line]), team=team, profile=profile)


def _edit(line: str, where: str) -> Edit:
    try:
        item = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise _bad(f"{where} is not JSON: {getattr(error, 'msg', 'past a limit')}") from None
    if (
        not isinstance(item, dict)
        or not isinstance(item.get("path"), str)
        or not {"before", "after"} & set(item)
    ):
        raise _bad(f"{where} needs `path`, and `before` or `after`")
    sides = [item.get("before"), item.get("after")]
    if not all(side is None or isinstance(side, str) for side in sides):
        raise _bad(f"{where}: `before` and `after` must be text or null")
    before, after = (side.encode("utf-8", "surrogatepass") if side else None for side in sides)
    return Edit(item["path"], before, after)


def _bad(message: str) -> BadInput:
    return BadInput(
        "bad-batch", message, 'write one object a line: {"path": "AGENTS.md", "before": "", "after": "…"}'
    )
