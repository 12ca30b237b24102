"""From proposed contents to a proposal entry: hashes, text or blobs, secrets, and the risk scan."""

from collections.abc import Mapping
from typing import NamedTuple

from gitledger.agents.paths import change_type
from gitledger.changes.assessment import assess
from gitledger.changes.contents import Content, content_set_by
from gitledger.changes.move_effects import followed
from gitledger.changes.under_assessment import Annotate, Draft
from gitledger.errors import BadInput, Refused
from gitledger.formats.diff import diff_lines, split_lines
from gitledger.git.source import too_large
from gitledger.git.view import View
from gitledger.git.writer import Write
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.entry import new_id, now
from gitledger.ledger.record import Record
from gitledger.ledger.versions import MAX_CONTENT_BYTES, version_of, version_to_json
from gitledger.reader.reading import Reader
from gitledger.scan.model import Edit, Flag
from gitledger.scan.secrets import find_secrets, mask_secrets
from gitledger.scan.team import check_team_rules
from gitledger.text import decode, some_of, visible

MAX_INLINE_BYTES = 64 * 1024
_TARGET_PATHS = 3
_MOST_LISTED = 500  # `files` names them all. Listing 10,000 twice more would pass the limit for an entry.


class Details(NamedTuple):
    why: str
    annotate: Annotate
    change_type: str | None = None
    agent: str | None = None
    allow_secret: bool = False
    fields: Mapping[str, object] = {}
    flags: tuple[Flag, ...] = ()
    reader: Reader | None = None


def add_proposal(
    write: Write,
    contents: Mapping[str, Content | None],
    details: Details,
    builds_on: Mapping[str, Record] | None = None,
) -> Json:
    """Proposes that these paths go to this, from their approved content or from an open change's."""
    view = write.ledger.view
    _check_proposable(view, contents)
    files, edits, withheld = {}, [], set()
    for path, content in sorted(contents.items()):
        below = builds_on.get(path) if builds_on else None
        before, base = (below.files[path].after, below.hash) if below else view.state.approved_at(path)
        after = version_of(*content) if content else None
        files[path] = {"base": base, "before": version_to_json(before), "after": version_to_json(after)}
        if before != after:
            earlier = content_set_by(view, write.with_added() if below else view, base, path, before)
            edits.append(Edit(path, earlier, content.data if content else None))
            if before and edits[-1].before is None:
                withheld.add(path)
    withheld |= _paths_losing_a_secret(edits, details)
    fields: Json = {"files": files, "target": some_of([edit.path for edit in edits], _TARGET_PATHS)}
    if len(files) == len(edits) == 1 and all(map(_fits_inline, edits[0][1:])):
        fields |= _inline(edits[0], bool(withheld))
    else:
        fields |= _in_blobs(write, edits, files, withheld)
    if withheld:
        fields["masked"] = True
    return _add(write, edits, fields, details)


def add_outside_proposal(write: Write, edit: Edit, details: Details) -> Json:
    """A change to something that is not in git: it is recorded and decided, and never lands."""
    masked = bool(_paths_losing_a_secret([edit], details))
    fields = {"target": edit.path, **_inline(edit, masked), **({"masked": True} if masked else {})}
    return _add(write, [edit], fields, details)


def need_reason(why: str, allow_secret: bool = False) -> str:
    if not why.strip():
        raise BadInput("no-reason", "the reason is empty", "give one with -m WHY")
    if not allow_secret and find_secrets(why):
        raise Refused("secret", "the reason holds a likely secret, and the ledger cannot forget", "reword it")
    return why.strip()


def _add(write: Write, edits: list[Edit], content_fields: Json, details: Details) -> Json:
    view = write.ledger.view
    if details.change_type not in (None, *schema.CHANGE_TYPES):
        raise BadInput(
            "bad-type", f"'{details.change_type}' is no change type", f"use {', '.join(schema.CHANGE_TYPES)}"
        )
    fields = {
        "schema": schema.CHANGE_SCHEMA,
        "protocol": schema.PROTOCOL,
        "entry_type": schema.PROPOSAL,
        "change_id": new_id("chg"),
        "proposer": write.signer.email,
        "proposed_at": now(),
        "change_type": details.change_type or _inferred_type(view, edits),
        "rationale": need_reason(details.why, details.allow_secret),
        **content_fields,
        **details.fields,
        **({"agent": details.agent} if details.agent else {}),
    }
    draft = Draft(view, write.with_added(), edits, fields, list(details.flags))
    shown = followed(edits, draft.relocation.moves)
    fields["diff_summary"] = _diff_summary(shown)
    if details.reader and (reading := details.reader(shown)):
        reading.add_to(fields)
    result = assess(draft, details.annotate, write.ledger.landing, view.trust.policy.team_rules)
    level = max(result.risk_level, fields.get("risk_level", "none"), key=schema.RISK_LEVELS.index)
    return write.add(draft.fields | result.to_json() | {"risk_level": level})


def _check_proposable(view: View, contents: Mapping[str, Content | None]) -> None:
    if len(contents) > schema.MAX_FILES:
        message = f"{len(contents):,} files are over the limit of {schema.MAX_FILES:,} for one change"
        raise Refused("too-many-files", message, "propose them folder by folder: git chg propose PATH")
    for path, content in contents.items():
        if path != path.encode(errors="replace").decode() or not schema.is_safe_path(path):
            raise BadInput("bad-path", f"the name {path} is not UTF-8, so no entry can hold it", "rename it")
        if content and len(content.data) > MAX_CONTENT_BYTES:
            raise too_large(path)
    if any(path in contents for path in view.layout.trust_files):
        rules = view.trust.with_files({path: content and content.data for path, content in contents.items()})
        check_team_rules(rules.policy.team_rules)


def _paths_losing_a_secret(edits: list[Edit], details: Details) -> set[str]:
    """Refuses a change that adds one. A secret that only moves between its files is not new."""
    before = {edit.path: secrets_in(edit.before) for edit in edits}
    known = set[str]().union(*before.values())
    losing = set()
    for edit in edits:
        after = secrets_in(edit.after)
        if after - known and not details.allow_secret:
            raise Refused(
                "secret",
                f"{edit.path} gains a likely live secret, and the ledger cannot forget",
                "read it from the environment instead; if it is no secret, add --allow-secret",
            )
        if before[edit.path] - after:
            losing.add(edit.path)
    return losing


def secrets_in(data: bytes | None) -> set[str]:
    return set(find_secrets(decode(data) or data.decode(errors="replace"))) if data else set()


def _fits_inline(data: bytes | None) -> bool:
    if data is None:
        return True
    return (
        len(data) <= MAX_INLINE_BYTES and b"\0" not in data and data.decode(errors="replace").encode() == data
    )


def _inline(edit: Edit, masked: bool) -> Json:
    before, after = ((data or b"").decode() for data in edit[1:])
    return {"before": mask_secrets(before) if masked else before, "after": after}


def _in_blobs(write: Write, edits: list[Edit], files: Json, withheld: set[str]) -> Json:
    listings = {"before": "", "after": ""}
    for side in listings:
        paths = [edit.path for edit in edits if files[edit.path][side]]
        for path in paths[:_MOST_LISTED]:
            listings[side] += f"{files[path][side]['sha256']}  {visible(path)}\n"
        if rest := len(paths[_MOST_LISTED:]):
            listings[side] += f"and {rest:,} more\n"
    for edit in edits:
        for data in (None if edit.path in withheld else edit.before, edit.after):
            if data is not None:
                write.add_blob(data)
    return {**listings, "in_blobs": True}


def _inferred_type(view: View, edits: list[Edit]) -> str:
    """The weightiest of its files' types."""
    scope = view.state.scope([edit.path for edit in edits])
    types = {
        "policy_change" if view.layout.holds_rules(path) else change_type(path, scope.in_marked_folder(path))
        for path, _, _ in edits
    }
    return next(
        (one for one in ("policy_change", "skill_update", "config_change") if one in types), "prompt_edit"
    )


def _diff_summary(edits: list[Edit]) -> Json:
    added = removed = 0
    for edit in edits:
        before, after = (split_lines(decode(data or b"") or "") for data in edit[1:])
        for tag, old_start, old_end, new_start, new_end in diff_lines(before, after):
            if tag != "equal":
                removed += old_end - old_start
                added += new_end - new_start
    return {"added_lines": added, "removed_lines": removed}
