"""Scanning files, a change in git, or a batch. Git is loaded only where it is needed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.scan.accepted import (
    BY_BASELINE,
    Acceptance,
    approved_among,
    read_baseline,
)
from gitledger.actions.scan.batch import BYTES_A_WORKER, edits_in, read_lines, scan_lines
from gitledger.actions.scan.files import approved_rules, edits_of_files, path_from_top
from gitledger.gate.team_rules import TeamRules
from gitledger.reader.ask import second_readings
from gitledger.reader.reading import Reading
from gitledger.scan.engine import check_profile, scan_edits
from gitledger.scan.known import fingerprints
from gitledger.scan.model import RANK, Edit, Flag, ScanResult, storable, worst_first
from gitledger.system import map_on_cores

_ADDS_A_KEY = "CHG-CF-015"  # A key that is merely there was not added.


class Scanned(NamedTuple):
    results: list[ScanResult]  # One for each line of a batch, and otherwise one in all.
    files: int
    warning: str  # Why the team's rules were not applied.
    left_out: int = 0  # Changed files that are neither named nor an agent's.
    readings: Sequence[Reading | None] = ()  # Where a model is set, one for each result.
    # In a scan of files, every flag, of which a result holds only the worst few hundred.
    fingerprints: Mapping[Flag, str] = {}
    accepted: Mapping[Flag, Acceptance] = {}
    listed: frozenset[Flag] = frozenset()  # Those in the baseline.
    edits: Sequence[Edit] = ()  # In a scan of a change.

    def flags(self) -> list[Flag]:
        return sorted(self.fingerprints, key=worst_first) or self.results[0].risk_flags

    def reaches(self, level: str) -> bool:
        flags = self.fingerprints or (flag for result in self.results for flag in result.risk_flags)
        return any(RANK[flag.severity] >= RANK[level] and flag not in self.listed for flag in flags)


def scan_files(
    folder: Path | None, paths: Sequence[Path] = (), profile: str | None = None, baseline: Path | None = None
) -> Scanned:
    """Each as if all of it were new. With no paths, the agent files in the folder."""
    check_profile(profile)
    here, rules = folder or Path(), approved_rules(folder)
    known = read_baseline(baseline) if baseline else set()
    edits = list(edits_of_files(here, paths, rules.trust))
    readings = second_readings(folder, [edits])

    scan, size = partial(_scan_whole, rules.team, profile), sum(len(edit.after or b"") for edit in edits)
    found, accepted = dict[Flag, str](), dict[Flag, Acceptance]()
    for edit, own in zip(edits, map_on_cores(scan, edits, size // BYTES_A_WORKER), strict=True):
        read = [flag for one in readings if one for flag in one.findings if flag.path == edit.path]
        if own := own | fingerprints(edit, read):
            found |= own
            if rules.view and (path := path_from_top(here, edit.path)):
                accepted |= approved_among(rules.view, path, own, scan)
    listed = frozenset(flag for flag, mark in found.items() if (storable(flag.path), mark) in known)
    accepted = dict.fromkeys(listed, BY_BASELINE) | accepted
    return Scanned([ScanResult.of(found)], len(edits), rules.warning, 0, readings, found, accepted, listed)


def _scan_whole(team: TeamRules | None, profile: str | None, file: Edit) -> dict[Flag, str]:
    """Each flag with its fingerprint."""
    flags = scan_edits([file], team=team, profile=profile).risk_flags
    return fingerprints(file, [flag for flag in flags if flag.rule != _ADDS_A_KEY])


def scan_change(
    folder: Path | None, paths: Sequence[Path] = (), revisions: str | None = None, profile: str | None = None
) -> Scanned:
    """What a range such as `A..B` changes or, with none, what is staged."""
    from gitledger.actions.scan.commits import read_change
    from gitledger.changes.move_effects import followed
    from gitledger.changes.move_scan import scan_with_moves

    check_profile(profile)
    edits, moves, on_sources, rules, left_out = read_change(folder, paths, revisions)
    result = scan_with_moves(edits, moves, rules.team, profile)
    if on_sources and not profile:
        result = ScanResult.of([*result.risk_flags, *on_sources])
    scanned = Scanned([result], len(edits) - len(moves), rules.warning, left_out)
    shown = followed(edits, moves)
    return _read_again(folder, scanned._replace(edits=shown), [shown])


def scan_batch(folder: Path | None, file: Path, profile: str | None = None) -> Scanned:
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
