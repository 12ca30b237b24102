"""Which approvals cover a skill's exact bytes. Worked out from the file hashes that replay enforces,
never from what a proposal says about its skills."""

from collections.abc import Iterator, Mapping

from gitledger.gate.state import Landing
from gitledger.gate.status import Verdict, judge
from gitledger.git.view import View
from gitledger.kinds.skills.content import digest_of_hashes, skill_file
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import parents_first
from gitledger.ledger.record import Record
from gitledger.ledger.versions import Version, digest_of, mode_of
from gitledger.paths import folders_above


class _Approved:
    """Each folder's approved files, by their paths within it."""

    def __init__(self, digests: set[str], checked_out: Mapping[str, str]) -> None:
        self._digests, self._checked_out = digests, checked_out
        self._folders: dict[str, dict[str, tuple[str, str]]] = {}

    def set(self, versions: Mapping[str, Version]) -> dict[str, Version]:
        """Gives back the versions that undo it."""
        previous: dict[str, Version] = {}
        for path, version in versions.items():
            for folder in folders_above([path]):
                files, name = self._folders.setdefault(folder, {}), path[len(folder) :].lstrip("/")
                old = files.pop(name, None)
                previous[path] = " ".join(old) if old else None
                if version:
                    files[name] = mode_of(version), digest_of(version)
        return previous

    def skills(self, paths: Mapping[str, object]) -> Iterator[tuple[str, str]]:
        """The folder and digest of each skill that holds one of the paths, and has a digest asked for."""
        for folder in sorted(folders_above(paths)):
            files = self._folders[folder]
            if "SKILL.md" in files or skill_file(files):
                on_disk = {
                    name: (mode, self._checked_out.get(sha, sha)) for name, (mode, sha) in files.items()
                }
                forms = (digest_of_hashes(one) for one in (files, on_disk))
                if digest := next((one for one in forms if one in self._digests), None):
                    yield folder, digest


def approvals_of(view: View, digests: set[str], checked_out: Mapping[str, str]) -> list[Json]:
    """The adoption and each change that leaves some folder with one of these digests, in order.

    `checked_out` leads from the SHA-256 of what git stores, such as an LFS pointer, to that of the real file.
    """
    approved, found = _Approved(digests, checked_out), []
    if adoption := view.records.get(view.trust.ledger_id):
        baseline = adoption.baseline
        approved.set(baseline)
        found += [_row(adoption, *skill, "adopted", None) for skill in approved.skills(baseline)]
    for landing in view.landings():
        change = view.records.get(landing.change)
        if change and change.ledger_id == view.trust.ledger_id:
            approved.set({path: file.after for path, file in change.files.items()})
            found += [_row(change, *skill, "landed", landing) for skill in approved.skills(change.files)]
    landed = view.landed()
    for change in parents_first(one for one in view.of_kind(schema.PROPOSAL) if one.hash not in landed):
        undo = approved.set({path: file.after for path, file in change.files.items()})
        for skill in approved.skills(change.files):
            verdict = judge(change, view, view.trust)
            found.append(_row(change, *skill, verdict.status, verdict))
        approved.set(undo)
    return found


def _row(record: Record, folder: str, digest: str, status: str, by: Landing | Verdict | None) -> Json:
    return {
        "change_id": record.change_id or None,
        "entry_hash": record.hash,
        "path": folder,
        "digest": digest,
        "status": status,
        "approvers": list(by.approvers) if by else [],
        "witnessed": list(by.witnessed) if by else [],
    }
