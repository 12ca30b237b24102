"""The scan: edits in, graded flags out. It is deterministic, and no content makes it raise."""

from collections.abc import Iterable

from gitledger.errors import BadInput
from gitledger.gate.team_rules import TeamRules
from gitledger.scan.file_scan import FileScan
from gitledger.scan.grading import Grading
from gitledger.scan.model import PROTOCOL_PROFILE, RANK, Edit, Flag, ScanResult
from gitledger.scan.safeguards import Sentence

_REACHES = "CHG-PR-001"
_WITH_ITS_SKILL = "removed with its whole skill"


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
    edits = [edit for edit in edits if edit.before != edit.after]
    files, ended = list(map(FileScan, edits)), _ended_skills(edits)
    flags = [flag for file in files for flag in grading.flags(file, file.findings(grading.team))]
    flags = flags if profile else _without_echoes(flags)
    losing = [file for file in files if file.gates.at_stake]
    written = _gates_written(files) if losing and len(files) > 1 else []
    structures = [file.structure for file in files]
    for file in files:
        elsewhere = [gate for owner, gate in written if owner is not file] if file.gates.at_stake else []
        lost = list(file.gates.findings(elsewhere))
        if not file.new.lines and file.path.startswith(ended):
            lost = [hit._replace(severity=hit.severity or "medium", reason=_WITH_ITS_SKILL) for hit in lost]
        judged = {hit.at for hit in lost if hit.at is not None}
        flags += grading.flags(file, [*lost, *file.structure.findings(structures, judged)])
    return ScanResult.of(flags)


def _ended_skills(edits: list[Edit]) -> tuple[str, ...]:
    """Their folders. A skill's gates go with the work that they held back, unless a new one takes it on."""
    pages = [edit for edit in edits if f"/{edit.path}".endswith("/SKILL.md")]
    if any(edit.before is None for edit in pages):
        return ()
    return tuple(edit.path.removesuffix("SKILL.md") for edit in pages if edit.after is None)


def _without_echoes(flags: list[Flag]) -> list[Flag]:
    """That a line reaches the network is no news where it is flagged, no lower, for sending data out."""
    sending = {flag.place: RANK[flag.severity] for flag in flags if flag.category == "data-exfiltration"}
    return [one for one in flags if one.rule != _REACHES or RANK[one.severity] > sending.get(one.place, 0)]


def _gates_written(files: list[FileScan]) -> list[tuple[FileScan, Sentence]]:
    return [(file, gate) for file in files for gate in file.gates.gates_written if gate.is_live]
