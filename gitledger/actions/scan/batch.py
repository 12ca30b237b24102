"""`scan --batch`: many independent edits, on every core."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.engine import scan_edits
from gitledger.scan.model import Edit, ScanResult

_MAX_BATCH_BYTES = 256 * 1024 * 1024
# Each process has to warm up its own patterns, which only this much input repays.
_BYTES_A_PROCESS = 3 * 1024 * 1024
_job: list[Callable[[int], ScanResult]] = []  # In a worker: inherited by the fork, so no edit is pickled.


def scan_batch(file: Path, team: TeamRules | None, profile: str | None) -> list[ScanResult]:
    """All the results or none, so a bad line leaves no half answer."""
    lines = read_text(file, _MAX_BATCH_BYTES).split("\n")
    indexes = [index for index, line in enumerate(lines) if line and not line.isspace()]
    scan = partial(_scan_line, file, lines, team, profile)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    processes = min(cores, sum(map(len, lines)) // _BYTES_A_PROCESS, len(indexes) - 1)
    if processes < 2:
        return list(map(scan, indexes))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    first = scan(indexes[0])  # Loads the catalogue once, for the workers to inherit.
    with ProcessPoolExecutor(processes, get_context("fork"), _job.append, (scan,)) as pool:
        return [first, *pool.map(_run_job, indexes[1:], chunksize=len(indexes) // (12 * processes) + 1)]


def _run_job(index: int) -> ScanResult:
    return _job[0](index)


def _scan_line(
    file: Path, lines: list[str], team: TeamRules | None, profile: str | None, index: int
) -> ScanResult:
    return scan_edits([_edit(lines[index], f"{file}, line {index + 1}")], team=team, profile=profile)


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
        "bad-batch", message, 'write one object a line: {"path": "CLAUDE.md", "before": "", "after": "…"}'
    )
