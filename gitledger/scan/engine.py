"""The scan: edits in, graded flags out. It is deterministic, and no content makes it raise."""

from collections.abc import Iterable

from gitledger.errors import BadInput
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.file_scan import FileScan
from gitledger.scan.grading import Grading
from gitledger.scan.model import PROTOCOL_PROFILE, RANK, Edit, Flag, ScanResult
from gitledger.scan.safeguards import Sentence

_REACHES = "CHG-PR-001"


def check_profile(profile: str | None) -> None:
    if profile not in (None, PROTOCOL_PROFILE):
        raise BadInput(
            "unknown-profile", f"'{profile}' is not a profile", f"use --profile {PROTOCOL_PROFILE}"
        )


def scan_edits(
    edits: Iterable[Edit], *, team: TeamRules | None = None, profile: str | None = None
) -> ScanResult:
    """Scans the edits as one change, so a gate that moves from one of the files to another is not lost.

    With the profile `change/1.0`, every flag has its rule's catalogue severity.
    """
    check_profile(profile)
    grading = Grading(team or TeamRules(), plain=profile is not None)
    files = [FileScan(edit) for edit in edits if edit.before != edit.after]
    flags = [flag for file in files for flag in grading.flags(file, file.findings(grading.team))]
    flags = flags if profile else _without_echoes(flags)
    losing = [file for file in files if file.gates.at_stake]
    written = _gates_written(files) if losing and len(files) > 1 else []
    structures = [file.structure for file in files]
    for file in files:
        elsewhere = [gate for owner, gate in written if owner is not file] if file.gates.at_stake else []
        lost = list(file.gates.findings(elsewhere))
        judged = {hit.at for hit in lost if hit.at is not None}
        flags += grading.flags(file, [*lost, *file.structure.findings(structures, judged)])
    return ScanResult.of(flags)


def _without_echoes(flags: list[Flag]) -> list[Flag]:
    """That a line reaches the network is no news where it is flagged, no lower, for sending data out."""
    sending = {flag.place: RANK[flag.severity] for flag in flags if flag.category == "data-exfiltration"}
    return [one for one in flags if one.rule != _REACHES or RANK[one.severity] > sending.get(one.place, 0)]


def _gates_written(files: list[FileScan]) -> list[tuple[FileScan, Sentence]]:
    return [(file, gate) for file in files for gate in file.gates.gates_written if gate.is_live]
