"""Where a skill came from, as a signed proposal states it. The form of the field is permanent.

Anybody can sign an attestation, so only a change that a person approved can say where `update` looks.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from gitledger.errors import BadInput
from gitledger.formats.shapes import TEXT, fits, matching
from gitledger.gate.carrying import edited, original_of
from gitledger.git.view import RecordStore, View
from gitledger.kinds.skills.content import is_skill_file
from gitledger.kinds.skills.shapes import EXACT
from gitledger.kinds.skills.source import PinnedSource, checked_ref, checked_url, source_folder
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.paths import folders_above

if TYPE_CHECKING:
    from gitledger.changes.trail import Renames

FIELD = "skill_sources"
SUBJECT = "skill-source"  # The index finds such proposals by it.
_SHAPE = {
    "url": TEXT,
    "ref": TEXT,
    "commit": matching(re.compile(r"[0-9a-f]{40}"), "a commit"),
    "path": TEXT,
    "digest": EXACT,
}


class Origin(NamedTuple):
    url: str
    ref: str  # Empty for the default branch.
    commit: str
    path: str  # Empty for a skill that is the whole repository.
    digest: str  # Of the source's folder, which has none of our edits.

    @property
    def pinned(self) -> PinnedSource:
        return PinnedSource(self.url, self.commit, self.path)

    def __str__(self) -> str:
        """As `skill add` takes it."""
        return self.url + (self.ref and f"@{self.ref}") + (self.path and f":{self.path}")


class Landed(NamedTuple):
    origin: Origin
    change: Record  # The one that stated it.
    folder: str  # Where the skill was then.
    commit: str  # In which that change landed.


def stated_in(proposal: Mapping[str, Any]) -> dict[str, Origin]:
    """By folder. An item is void if it is malformed, or the change leaves that skill alone or ends it."""
    stated = proposal.get(FIELD)
    if not isinstance(stated, dict):
        return {}
    files = proposal.get("files") or {}
    mains = [(path.rpartition("/")[0], file["after"]) for path, file in files.items() if is_skill_file(path)]
    ended = {folder for folder, after in mains if not after} - {folder for folder, after in mains if after}
    touched = folders_above(files) - ended - {""}
    return {folder: one for folder in sorted(touched & stated.keys()) if (one := _origin(stated[folder]))}


def stated_by(records: RecordStore, change: Record) -> dict[str, Origin]:
    """Anyone may write a carry, and it has its original's approvals. So only the original speaks."""
    return stated_in(records.whole_entry(original_of(change, records)))


def as_fields(stated: Mapping[str, Origin]) -> Json:
    return {FIELD: {folder: origin._asdict() for folder, origin in stated.items()}}


def origins(view: View, before: str = "") -> dict[str, Landed]:
    """The present source of each skill that has one. It follows a move, and a revert takes it back.

    With `before`, the hash of a change, they are as they were when that landed.
    """
    stating = {record.hash for record in view.with_subject(SUBJECT)}
    if not stating:
        return {}
    from gitledger.changes.trail import Renames

    renames, present = Renames(view, view), dict[str, Landed]()
    undoing: dict[str, dict[str, tuple[Landed | None, Landed | None]]] = {}
    for landing in view.landings():
        if landing.change == before:
            break
        change = view.get(landing.change)
        if not change or change.ledger_id != view.trust.ledger_id:
            continue
        news: dict[str, Landed | None] = _after_removals(change, present, renames)
        if landing.approvers and (reverted := _reverted(view, change, undoing)):
            news |= {folder: old for folder, (old, new) in reverted.items() if present.get(folder) == new}
        if landing.approvers and original_of(change, view).hash in stating:
            stated = stated_by(view, change).items()
            news |= {folder: Landed(origin, change, folder, landing.commit) for folder, origin in stated}
        if news:
            undoing[change.hash] = {folder: (present.get(folder), new) for folder, new in news.items()}
            present = {folder: one for folder, one in (present | news).items() if one}
    return present


def _origin(value: Any) -> Origin | None:
    if not fits(value, _SHAPE):
        return None
    origin = Origin(*(value[key] for key in Origin._fields))
    try:
        checked = checked_url(origin.url), checked_ref(origin.ref), source_folder(origin.path)
    except BadInput:
        return None
    return origin if checked == (origin.url, origin.ref, origin.path) else None


def _after_removals(
    change: Record, present: Mapping[str, Landed], renames: "Renames"
) -> dict[str, Landed | None]:
    gone, moved = dict[str, Landed | None](), dict[str, Landed | None]()
    for path, file in change.files.items():
        if not file.after and is_skill_file(path) and (folder := path.rpartition("/")[0]) in present:
            gone[folder] = None
            if (now := renames.path_after(change, path)) != path and is_skill_file(now):
                moved[now.rpartition("/")[0]] = present[folder]
    return gone | moved


def _reverted(
    view: View, change: Record, undoing: Mapping[str, Mapping[str, tuple[Landed | None, Landed | None]]]
) -> Mapping[str, tuple[Landed | None, Landed | None]]:
    """The sources before and after the change that this one reverts, unless it leaves some of its files."""
    if not any(map(folders_above(change.files).intersection, undoing.values())):
        return {}
    name = view.whole_entry(original_of(change, view)).get("reverts")
    earlier = view.get(name) if isinstance(name, str) and name in undoing else None
    return undoing[earlier.hash] if earlier and edited(earlier) <= edited(change) else {}
