"""A record is what replay and queries need of a valid entry, without its bulky text."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.versions import FileChange, Version, digest_of, sha256, version_from_json

_WHO_AND_WHEN = {
    schema.PROPOSAL: ("proposer", "proposed_at"),
    schema.IMPORTED_PROPOSAL: ("proposer", "proposed_at"),
    schema.DECISION: ("decider", "decided_at"),
    schema.IMPORTED_DECISION: ("decider", "decided_at"),
}


class Excuse(NamedTuple):
    """One problem that a recovery accepts."""

    code: str
    path: str
    object: str


class Record(NamedTuple):
    """A field is empty unless the record's kind has it, and so its schema has checked it."""

    hash: str
    kind: str  # One of those in `schema`, or the `schema` field of any other entry of ours.
    links: tuple[str, ...]
    ledger_id: str
    author: str  # As claimed. Only `Trust` can say whether the key is theirs.
    key: str
    time: str  # As claimed. Nothing is ever decided by it.
    agent: str | None = None  # An agent with an empty name is still an agent.
    subjects: tuple[str, ...] = ()

    # Proposals, and the decisions and withdrawals about them.
    change_id: str = ""
    proposal_hash: str = ""

    # Proposals.
    target: str = ""
    change_type: str = ""
    risk_level: str = ""
    files: Mapping[str, FileChange] = {}
    blobs: tuple[str, ...] = ()
    replaces: str = ""
    carries: str = ""  # As claimed.
    excuses: tuple[Excuse, ...] | None = None  # A recovery may excuse nothing.
    plan: str = ""
    submits_plan: str = ""
    has_review_flags: bool = False
    admits: tuple[str, ...] = ()  # Entries whose text is to reach agents.
    admitted_text: str = ""  # The hash of `after`, which quotes them.

    # Decisions. A dismissal has the id of the one that it ends.
    decision: str = ""
    decision_id: str = ""
    supersedes: str = ""
    saw_admitted: bool = False  # Its signer was shown the entries that the proposal admits.

    # What a witness saw on a forge. As claimed: only `Trust` can say whether the key is the witness's.
    pull: str = ""
    account: int = 0

    # Adoptions.
    baseline: Mapping[str, Version] = {}
    trust_files: Mapping[str, str] = {}
    previous_root: str = ""

    # Seals and imports.
    seal: Json = {}  # noqa: RUF012 (it is never written to)

    @property
    def is_recovery(self) -> bool:
        return self.excuses is not None

    @property
    def is_witnessed_review(self) -> bool:
        return self.kind == schema.DECISION and bool(self.pull)

    @property
    def pull_number(self) -> int:
        return int(self.pull.partition("/")[2] or 0)

    @property
    def is_objection(self) -> bool:
        return self.kind == schema.DECISION and self.decision != schema.APPROVED


def summarise(entry: Json, kind: str, key: str) -> Record:
    """Texts that other records repeat are interned, which saves a long replay a tenth of its memory."""
    fields = _fields_of_kind(entry, kind)
    links = dict.fromkeys([entry["prev_hash"], *entry.get("joins", ()), fields.get("proposal_hash")])
    if schema.claims_a_witness(entry, kind):
        fields |= _witnessed(entry, kind)
        kind = schema.DECISION if kind == schema.WITNESSED_REVIEW else kind
    who, when = _WHO_AND_WHEN.get(kind, ("author", "created_at"))
    return Record(
        hash=sys.intern(entry["entry_hash"]),
        kind=sys.intern(kind),
        links=tuple([sys.intern(link) for link in links if link and link != schema.GENESIS]),
        ledger_id=sys.intern(entry["entry_hash"] if kind == schema.ADOPTION else _text(entry, "ledger_id")),
        author=sys.intern(_text(entry, who)),
        key=sys.intern(key),
        time=_text(entry, when),
        agent=_text(entry, "agent") if "agent" in entry else None,
        subjects=_texts(entry, "subjects") if kind != schema.UNKNOWN else (),
        **fields,
    )


def _fields_of_kind(entry: Json, kind: str) -> dict[str, Any]:
    match kind:
        case schema.PROPOSAL:
            return _copied(entry, "change_id", "target", "change_type", "risk_level") | _proposed(entry)
        case schema.DECISION:
            fields = _copied(entry, "change_id", "proposal_hash", "decision", "decision_id", "supersedes")
            return fields | {"saw_admitted": entry.get("saw_admitted") is True}
        case schema.WITHDRAWAL:
            return _copied(entry, "change_id", "proposal_hash")
        case schema.IMPORTED_PROPOSAL:
            return _copied(entry, "change_id", "target", "change_type", "risk_level")
        case schema.IMPORTED_DECISION:
            return _copied(entry, "change_id", "decision", "decision_id")
        case schema.ADOPTION:
            return {
                "baseline": {path: version_from_json(one) for path, one in entry["baseline"].items()},
                "trust_files": entry["trust_files"],
                "previous_root": entry.get("previous", {}).get("ledger_id", ""),
            }
        case schema.SEAL | schema.IMPORT:
            return {"seal": entry["seal"]}
    return {}


def _proposed(entry: Json) -> dict[str, Any]:
    fields = _copied(entry, "replaces", "plan", "submits_plan")
    files = fields["files"] = {
        sys.intern(path): FileChange(
            sys.intern(file["base"]), version_from_json(file["before"]), version_from_json(file["after"])
        )
        for path, file in entry.get("files", {}).items()
    }
    if entry.get("in_blobs"):
        fields["blobs"] = _blobs(files, bool(entry.get("masked")))
    if "excuses" in entry:
        fields["excuses"] = tuple(Excuse(one["code"], one["path"], one["object"]) for one in entry["excuses"])
    fields["has_review_flags"] = bool(entry.get("review_flags"))
    # Format 1 ignored these fields, so no form of them may make an entry invalid.
    fields["carries"] = _text(entry, "carries")
    if admits := _texts(entry, "admits"):
        fields |= {"admits": admits, "admitted_text": sha256(entry["after"].encode())}
    return fields


def pull_name(repository: int, number: int) -> str:
    return f"{repository}/{number}"


def _witnessed(entry: Json, kind: str) -> dict[str, Any]:
    seen = entry["witnessed"]
    fields = {"pull": pull_name(seen["repository"], seen["pull"]), "account": seen["account"]}
    if kind in (schema.WITNESSED_REVIEW, schema.DISMISSAL):
        fields |= _copied(entry, "change_id", "proposal_hash", "decision_id")
    return fields | (_copied(entry, "decision") if kind == schema.WITNESSED_REVIEW else {})


def _copied(entry: Json, *names: str) -> dict[str, Any]:
    return {name: sys.intern(entry[name]) for name in names if entry.get(name) is not None}


def _text(entry: Json, name: str) -> str:
    value = entry.get(name)
    return value if isinstance(value, str) else ""


def _texts(entry: Json, name: str) -> tuple[str, ...]:
    listed = entry.get(name)
    return tuple(sorted({one for one in listed if isinstance(one, str)})) if isinstance(listed, list) else ()


def _blobs(files: dict[str, FileChange], masked: bool) -> tuple[str, ...]:
    changed = [change for change in files.values() if change.before != change.after]
    versions = [change.after for change in changed] + [change.before for change in changed if not masked]
    return tuple(sorted({digest_of(version) for version in versions if version}))
