"""The skills that the commit holds, whether or not any record speaks of them."""

from collections.abc import Iterator

from gitledger.agents.installers.origin import Files, Origin
from gitledger.agents.installers.records import copy_state
from gitledger.gate.carrying import original_of
from gitledger.git.view import View
from gitledger.kinds.skills import records
from gitledger.kinds.skills.listing import Listed, installers_in, skills_in
from gitledger.kinds.skills.manifest import manifest_of
from gitledger.kinds.skills.scanner import scan_skill
from gitledger.kinds.skills.trees import tree_files
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.scan.secrets import find_secrets
from gitledger.text import decode


def present_skills(view: View) -> Iterator[Json]:
    installers = installers_in(view)
    if not (skills := skills_in(view, installers)):
        return
    files, scope = installers.files, view.state.scope()
    installed = [one for one in installers.origins.found if scope.governs(one.record)]
    for skill in skills:
        source = skill.source
        yield skill.to_json() | {
            "path": skill.folder,
            "source": source and {**source.origin._asdict(), "stated_in": _named(view, source.change)},
            "installers": [
                _installer(one, files, view) for one in installed if skill.folder in one.installed
            ],
            "scanned": _scanned(view, skill, len(files.below(skill.folder))),
        }


def _named(view: View, change: Record) -> Json:
    return {"hash": original_of(change, view).hash, "change_id": change.change_id}


def _installer(origin: Origin, files: Files, view: View) -> Json:
    return {
        "installer": origin.installer,
        "place": origin.place,
        "pin": origin.pin,
        "record": origin.record,
        "record_approved": origin.record not in view.state.drift,
        "copy": copy_state(origin, files),
    }


def _scanned(view: View, skill: Listed, file_count: int) -> Json | None:
    """What a scan finds today, where no signed attestation can say so."""
    is_governed = len(skill.ungoverned) < file_count
    signed = records.about(view, skill.digest or "")
    if (
        skill.fault
        or not is_governed
        or any(one.manifest and one.signer in skill.attested_by for one in signed)
    ):
        return None
    skip = () if skill.folder else view.layout.record_folders
    files = tree_files(view.source.store, view.tree, skill.folder, skip)
    if any(find_secrets(decode(file.data) or "") for file in files.values()):  # A manifest quotes addresses.
        return None
    return manifest_of(scan_skill(files, skill.folder.rpartition("/")[2] or None))
