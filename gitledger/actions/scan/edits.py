"""Scanning files, a change in git, or a batch. Git is loaded only where it is needed."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.scan.files import approved_rules, edits_of_files
from gitledger.reader.ask import second_readings
from gitledger.reader.reading import Reading
from gitledger.scan.engine import check_profile, scan_edits
from gitledger.scan.model import Edit, ScanResult

_ADDS_A_KEY = "CHG-CF-015"  # A key that is merely there was not added.


class Scanned(NamedTuple):
    results: list[ScanResult]  # One for each line of a batch, and otherwise one in all.
    files: int
    warning: str  # Why the team's rules were not applied.
    left_out: int = 0  # Changed files that are neither named nor an agent's.
    readings: Sequence[Reading | None] = ()  # Where a model is set, one for each result.


def scan_files(folder: Path | None, paths: Sequence[Path] = (), profile: str | None = None) -> Scanned:
    """Each as if all of it were new. With no paths, the agent files in the folder."""
    check_profile(profile)
    rules = approved_rules(folder)
    edits = list(edits_of_files(folder or Path(), paths, rules.trust))
    each = [scan_edits([edit], team=rules.team, profile=profile) for edit in edits]
    flags = [flag for one in each for flag in one.risk_flags if flag.rule != _ADDS_A_KEY]
    return _read_again(folder, Scanned([ScanResult.of(flags)], len(each), rules.warning), [edits])


def scan_change(
    folder: Path | None, paths: Sequence[Path] = (), revisions: str | None = None, profile: str | None = None
) -> Scanned:
    """What a range such as `A..B` changes or, with none, what is staged."""
    from gitledger.actions.scan.commits import read_change
    from gitledger.changes.move_effects import followed
    from gitledger.changes.move_scan import scan_with_moves

    check_profile(profile)
    edits, moves, rules, left_out = read_change(folder, paths, revisions)
    scanned = Scanned(
        [scan_with_moves(edits, moves, rules.team, profile)], len(edits) - len(moves), rules.warning, left_out
    )
    return _read_again(folder, scanned, [followed(edits, moves)])


def scan_batch(folder: Path | None, file: Path, profile: str | None = None) -> Scanned:
    from gitledger.actions.scan.batch import edits_in, read_lines, scan_lines

    check_profile(profile)
    rules = approved_rules(folder)
    lines = read_lines(file)
    scanned = Scanned(scan_lines(file, lines, rules.team, profile), len(lines), rules.warning)
    return _read_again(folder, scanned, ([edit] for edit in edits_in(file, lines)))


def _read_again(folder: Path | None, scanned: Scanned, changes: Iterable[Iterable[Edit]]) -> Scanned:
    if not (readings := second_readings(folder, changes)):
        return scanned
    pairs = zip(scanned.results, readings, strict=True)
    results = [reading.raising(result) if reading else result for result, reading in pairs]
    return scanned._replace(results=results, readings=readings)
