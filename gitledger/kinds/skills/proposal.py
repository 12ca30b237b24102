"""What a proposal does to skills: its `skills` field, and a flag for each added capability."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from gitledger.changes.under_assessment import Draft
from gitledger.git.view import RecordStore, View
from gitledger.kinds.skills import origin, trees
from gitledger.kinds.skills.compared import Side, SkillChange, paired, scanned_side
from gitledger.kinds.skills.content import File, is_skill_file, skill_file
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.paths import folders_above
from gitledger.scan.model import MAX_EVIDENCE, Flag

RULE = "CHG-SK-001"
_MAX_RECORDED_ITEMS = 2000
_MAX_RECORDED_SKILLS = 2000


def annotate(draft: Draft) -> None:
    if changes := changes_of(draft):
        draft.flags += _flags(changes)
        draft.fields |= _fields(changes[:_MAX_RECORDED_SKILLS])
        if any(change.difference.added for change in changes):
            _need_a_person(draft.fields, "It adds a capability to a skill.")
    if "entry_hash" not in draft.fields:
        _state_sources(draft)


def _state_sources(draft: Draft) -> None:
    """A change that is reworked or refreshed keeps its source. Only a person may approve one."""
    fields, replaced = draft.fields, draft.record_store.get(draft.fields.get("replaces") or "")
    inherited = origin.as_fields(origin.stated_by(draft.record_store, replaced)) if replaced else {}
    if stated := origin.stated_in(fields | inherited) | origin.stated_in(fields):
        fields |= origin.as_fields(stated)
        fields["subjects"] = [*fields.get("subjects", ()), origin.SUBJECT]
        _need_a_person(fields, "It states the source of a skill.")


def _need_a_person(fields: Json, why: str) -> None:
    """So that it is never delegated. In a recorded entry, the field may have any form."""
    earlier = given if isinstance(given := fields.get("review_flags"), list) else []
    fields["review_flags"] = earlier if why in earlier else [*earlier, why]


def changes_in(view: View, record_store: RecordStore, change: Record) -> list[SkillChange]:
    return changes_of(Draft.of(view, record_store, change))


def changes_of(draft: Draft) -> list[SkillChange]:
    """The rest of each skill is taken as approved, so an unapproved file beside the change hides nothing."""
    view, described = draft.view, draft.fields.get("files") or {}
    edits = [edit for edit in draft.edits if edit.path in described]
    marked = {edit.path.rpartition("/")[0] for edit in edits if is_skill_file(edit.path)}
    skills = marked | {path.rpartition("/")[0] for path in view.state.approved_paths() if is_skill_file(path)}
    folders = [
        folder
        for folder in sorted(folders_above(edit.path for edit in edits))
        if folder in skills or trees.is_skill(view.source.store, view.tree, folder)
    ]
    if not folders:
        return []
    versions = _surroundings(draft, set(folders))
    sides = {}
    for position, side in ((1, "before"), (2, "after")):
        for edit in edits:
            data, version = edit[position], described[edit.path][side]
            file = File(version["mode"], data) if version and isinstance(data, bytes) else None
            for folder in folders_above([edit.path]) & versions.keys():
                versions[folder][edit.path[len(folder) :].lstrip("/")] = file
        sides[side] = {folder: _side(folder, files, folder in marked) for folder, files in versions.items()}
    both = {folder: (sides["before"][folder], sides["after"][folder]) for folder in folders}
    return paired(both, described, draft.relocation)


def _surroundings(draft: Draft, folders: set[str]) -> dict[str, dict[str, File | None]]:
    found: dict[str, dict[str, File | None]] = {folder: {} for folder in folders}
    prefixes = tuple(f"{folder}/".lstrip("/") for folder in folders)
    for path in draft.view.state.approved:
        if path.startswith(prefixes) and (content := draft.approved_beside_it(path)):
            for folder in folders_above([path]) & folders:
                found[folder][path[len(folder) :].lstrip("/")] = File(*content)
    return found


def _side(folder: str, versions: Mapping[str, File | None], marker_changes: bool) -> Side | None:
    files = {path: file for path, file in versions.items() if file}
    return None if marker_changes and not skill_file(files) else scanned_side(files, folder)


def _flags(changes: Iterable[SkillChange]) -> Iterator[Flag]:
    from gitledger.kinds.skills.severity import severity_of

    for change in changes:
        for item, uses in change.difference.added.items():
            use = min(uses, key=lambda use: use.in_page)
            yield Flag(
                rule=RULE,
                category="capability",
                severity=severity_of(item, uses, change.after.paths if change.after else ()),
                title="Adds a capability to a skill",
                evidence=str(item)[:MAX_EVIDENCE],
                added_line=None,
                path=change.full_path(use.path),
                line=None,  # With no added line, a line number would be read as one of the old file.
                reason=f"at line {use.line}",
            )


def _fields(changes: Sequence[SkillChange]) -> Json:
    """Kept within an entry's size: past the limit, items are only counted."""
    skills, allowance = [], _MAX_RECORDED_ITEMS
    for change in changes:
        skill = change.to_json()
        for item in skill["added"]:
            item["evidence"] = item["evidence"][:1]
        for key in ("added", "narrowed", "removed"):
            if unlisted := skill[key][allowance:]:
                skill[key], skill["unlisted"] = (
                    skill[key][:allowance],
                    skill.get("unlisted", 0) + len(unlisted),
                )
            allowance -= len(skill[key])
        skills.append(skill)
    hashes = [
        name for one in changes if one.after for name in (one.after.content_hash, one.after.digest) if name
    ]
    return {"skills": skills, "subjects": list(dict.fromkeys(hashes))}
