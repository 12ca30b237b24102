"""The kinds of entry that replay understands, and the fields that each must have.

These rules are permanent: an entry that was valid once is valid for every later release.
"""

import re
from collections.abc import Callable
from typing import Any

from gitledger.ledger import seal
from gitledger.ledger.canonical import Json
from gitledger.ledger.versions import MODES, sha256

CHANGE_SCHEMA, PROTOCOL, GENESIS = "cwi.change-record/1.0", "change/1.0", "GENESIS"
OUR_SCHEMAS = "git-chg."

PROPOSAL, DECISION = "proposal", "decision"
IMPORTED_PROPOSAL, IMPORTED_DECISION = IMPORTED = ("imported-proposal", "imported-decision")
ADOPTION, WITHDRAWAL = "git-chg.adoption/1", "git-chg.withdrawal/1"
SEAL, JOIN, IMPORT = "git-chg.seal/1", "git-chg.join/1", "git-chg.import/1"
WITNESSED_REVIEW, DISMISSAL = "git-chg.witnessed-review/1", "git-chg.witnessed-dismissal/1"
UNKNOWN = "unknown"

CHANGE_TYPES = ("prompt_edit", "skill_update", "config_change", "policy_change")
RISK_LEVELS = ("none", "low", "medium", "high", "critical")
APPROVED, NEEDS_CHANGES, REJECTED = DECISIONS = ("approved", "needs_changes", "rejected")
MAX_FILES = 10_000

Check = Callable[[Any], object]


class InvalidRecord(ValueError):
    """`reason` goes on from the file's name: "… is not JSON"."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason


def kind_of(entry: Json) -> str:
    schema, entry_type = entry.get("schema"), entry.get("entry_type")
    if schema == CHANGE_SCHEMA and entry_type in (PROPOSAL, DECISION):
        native = "signature" in entry or "ledger_id" in entry
        return str(entry_type) if native else f"imported-{entry_type}"
    return schema if isinstance(schema, str) and schema.startswith(OUR_SCHEMAS) else UNKNOWN


def check_shape(entry: Json, kind: str) -> None:
    if field := _faulty_field(entry, _FIELDS.get(kind, _ANY_ENTRY)):
        raise InvalidRecord("record-schema", f"has no valid `{field}`")
    if kind in _CONSISTENCY and (reason := _CONSISTENCY[kind](entry)):
        raise InvalidRecord("record-schema", reason)


def claims_a_witness(entry: Json, kind: str) -> bool:
    """Format 1 ignored all this, so an entry of another form is valid, and claims nothing."""
    return "witnessed" in entry and kind in _WITNESSED and not _faulty_field(entry, _WITNESSED[kind])


def _faulty_field(entry: Json, checks: dict[str, Check]) -> str | None:
    for name, check in checks.items():
        optional = name[-1] == "?"
        field = name[:-1] if optional else name
        if not (check(entry[field]) if field in entry else optional):
            return field
    return None


def is_safe_path(path: str) -> bool:
    """A path that stays inside the work tree, and out of git's own folder."""
    return "\0" not in path and _UNSAFE_PARTS.isdisjoint(path.lower().split("/"))


def _matching(pattern: str) -> Check:
    fullmatch = re.compile(pattern).fullmatch
    return lambda value: type(value) is str and fullmatch(value)


def _one_of(*choices: str) -> Check:
    return lambda value: value in choices


def _list_of(check: Check) -> Check:
    return lambda value: type(value) is list and all(map(check, value))


def _object(**fields: Check) -> Check:
    return lambda value: type(value) is dict and all(k in value and ok(value[k]) for k, ok in fields.items())


def _by_path(check: Check) -> Check:
    return lambda value: type(value) is dict and all(is_safe_path(k) and check(v) for k, v in value.items())


def _or_null(check: Check) -> Check:
    return lambda value: value is None or check(value)


def _text(value: object) -> bool:
    return type(value) is str


def _count(value: object) -> bool:
    return type(value) is int and value >= 0


def _integer(value: object) -> bool:
    return type(value) is int


def _boolean(value: object) -> bool:
    return type(value) is bool


def _proposal_fault(entry: Json) -> str | None:
    files = entry.get("files", {})
    if len(files) > MAX_FILES:
        return f"names more than {MAX_FILES:,} files"
    if not files or entry.get("in_blobs"):
        return None
    if len(files) > 1:
        return "names several files, yet holds its text inline"
    (change,) = files.values()
    # What a reviewer reads must be what lands. Only the text being replaced may be masked.
    for side in ("after",) if entry.get("masked") else ("before", "after"):
        if not (change[side]["sha256"] == sha256(entry[side].encode()) if change[side] else not entry[side]):
            return f"has a text in `{side}` that is not the one named in `files`"
    return None


def _adoption_fault(entry: Json) -> str | None:
    for path, text in entry["trust_files"].items():
        if entry["baseline"].get(path, {}).get("sha256") != sha256(text.encode()):
            return f"holds a text of {path} that is not the one in its baseline"
    return None


def _seal_fault(entry: Json) -> str | None:
    sealed = entry["seal"]["tip_hash"] == entry["prev_hash"] and "joins" not in entry
    return None if sealed else "does not seal the one tip before it"


def _import_fault(entry: Json) -> str | None:
    key = seal.key_from_pem(entry["seal_key"])
    if key is None or not seal.is_signed_by(entry["seal"], key):
        return "holds a seal that its key did not sign"
    return None if entry["seal"]["tip_hash"] in entry["joins"] else "does not link to the chain it imports"


_UNSAFE_PARTS = frozenset({"", ".", "..", ".git"})
_hash = _matching(r"[0-9a-f]{64}")
_time = _matching(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z")
_change_id = _matching(r"chg_[0-9A-HJKMNP-TV-Z]{26}")
_decision_id = _matching(r"dec_[0-9A-HJKMNP-TV-Z]{26}")
_level = _one_of(*RISK_LEVELS)
_version = _object(mode=_one_of(*MODES), sha256=_hash)

# A name that ends in `?` is optional.
_ANY_ENTRY: dict[str, Check] = {
    "entry_type": _text,
    "prev_hash": _matching(rf"[0-9a-f]{{64}}|{GENESIS}"),
    "joins?": _list_of(_hash),
}
_PROPOSAL_1_0 = _ANY_ENTRY | {
    "protocol": _one_of(PROTOCOL),
    "change_id": _change_id,
    "proposer": _text,
    "proposed_at": _time,
    "change_type": _one_of(*CHANGE_TYPES),
    "target": _text,
    "rationale": _text,
    "before": _text,
    "after": _text,
    "diff_summary": _object(added_lines=_count, removed_lines=_count),
    "risk_flags": _list_of(_object(rule=_text, severity=_level, title=_text, evidence=_text)),
    "risk_level": _level,
}
_DECISION_1_0 = _ANY_ENTRY | {
    "protocol": _one_of(PROTOCOL),
    "change_id": _change_id,
    "decision_id": _decision_id,
    "decider": _text,
    "decided_at": _time,
    "decision": _one_of(*DECISIONS),
    "rationale": _text,
    "supersedes?": _or_null(_decision_id),
}
_IN_A_LEDGER: dict[str, Check] = {"ledger_id": _hash, "agent?": _text}
_AUTHORED = _ANY_ENTRY | {"author": _text, "created_at": _time}
_FIELDS: dict[str, dict[str, Check]] = {
    IMPORTED_PROPOSAL: _PROPOSAL_1_0,
    IMPORTED_DECISION: _DECISION_1_0,
    PROPOSAL: _PROPOSAL_1_0
    | _IN_A_LEDGER
    | {
        "files?": _by_path(_object(base=_hash, before=_or_null(_version), after=_or_null(_version))),
        "in_blobs?": _boolean,
        "masked?": _boolean,
        "replaces?": _or_null(_hash),
        "excuses?": _list_of(_object(code=_text, path=_text, object=_text)),
        "plan?": _hash,
        "submits_plan?": _hash,
    },
    DECISION: _DECISION_1_0 | _IN_A_LEDGER | {"proposal_hash": _hash},
    ADOPTION: _AUTHORED
    | {
        "baseline": _by_path(_version),
        "trust_files": _by_path(_text),
        "previous?": _object(ledger_id=_hash, reason=_text),
    },
    WITHDRAWAL: _AUTHORED
    | _IN_A_LEDGER
    | {"change_id": _change_id, "proposal_hash": _hash, "rationale": _text},
    JOIN: _AUTHORED | _IN_A_LEDGER,
    SEAL: _AUTHORED | _IN_A_LEDGER | {"seal": seal.is_seal},
    IMPORT: _AUTHORED | _IN_A_LEDGER | {"seal": seal.is_seal, "seal_key": _text, "joins": _list_of(_hash)},
}
_ON_A_FORGE: dict[str, Check] = {
    "account": _integer,
    "login": _text,
    "repository": _integer,
    "pull": _integer,
    "url": _text,
    "commit": _text,
}
_ABOUT_A_CHANGE: dict[str, Check] = {"change_id": _change_id, "proposal_hash": _hash, "rationale": _text}
_WITNESSED: dict[str, dict[str, Check]] = {
    PROPOSAL: {"witnessed": _object(**_ON_A_FORGE)},
    WITHDRAWAL: {"witnessed": _object(**_ON_A_FORGE)},
    WITNESSED_REVIEW: _IN_A_LEDGER
    | _ABOUT_A_CHANGE
    | {
        "decision_id": _decision_id,
        "decider": _text,
        "decided_at": _time,
        "decision": _one_of(APPROVED, NEEDS_CHANGES),
        "witnessed": _object(**_ON_A_FORGE, review=_text),
    },
    DISMISSAL: _AUTHORED
    | _IN_A_LEDGER
    | _ABOUT_A_CHANGE
    | {"decision_id": _decision_id, "witnessed": _object(**_ON_A_FORGE)},
}
_CONSISTENCY = {
    PROPOSAL: _proposal_fault,
    ADOPTION: _adoption_fault,
    SEAL: _seal_fault,
    IMPORT: _import_fault,
}
