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
from gitledger.system import Workers, cores

_MAX_BATCH_BYTES = 256 * 1024 * 1024
# A worker has to start, and to warm up its own patterns, which only this much input repays.
BYTES_A_WORKER = 4 * 1024 * 1024
_SHARES_A_WORKER = 12

_Lines = list[tuple[int, str]]


def read_lines(file: Path) -> _Lines:
    text = read_text(file, _MAX_BATCH_BYTES)
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line and not line.isspace()]


def edits_in(file: Path, lines: _Lines) -> Iterator[Edit]:
    return (_edit(line, f"{file}, line {number}") for number, line in lines)


def scan_lines(file: Path, lines: _Lines, team: TeamRules | None, profile: str | None) -> list[ScanResult]:
    """All the results or none, so a bad line leaves no half answer."""
    scan = partial(_scan_share, file, team, profile)
    count = min(cores(), sum(len(line) for _, line in lines) // BYTES_A_WORKER, len(lines))
    if count < 2:
        return scan(lines)
    size = len(lines) // (_SHARES_A_WORKER * count) + 1
    with Workers(count, scan) as workers:
        shares = [workers.submit(lines[at : at + size]) for at in range(0, len(lines), size)]
        return [result for share in shares for result in share.result()]


def _scan_share(file: Path, team: TeamRules | None, profile: str | None, lines: _Lines) -> list[ScanResult]:
    return [scan_edits([edit], team=team, profile=profile) for edit in edits_in(file, lines)]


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
