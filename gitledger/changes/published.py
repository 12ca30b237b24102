"""The published form of change/1.0, going out: one straight chain, its index and its seal."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.changes.importing import MAX_LEDGER_BYTES, read_json
from gitledger.changes.query import decisions_on, describe
from gitledger.errors import BadInput, Refused
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import behind, parents_first
from gitledger.ledger.entry import now, with_hash
from gitledger.ledger.record import Record
from gitledger.ledger.seal import key_to_pem, make_seal

_HEADER = {"schema": schema.CHANGE_SCHEMA, "protocol": schema.PROTOCOL}
_PROPOSALS = (schema.PROPOSAL, schema.IMPORTED_PROPOSAL)
# These bind an entry to our chain, and would be false in the derived one. `source_hash` leads back to them.
_OURS_ALONE = ("signature", "ledger_id", "joins", "proposal_hash")


class Export(NamedTuple):
    files: dict[str, bytes]
    entries: int
    sealed_with_repository_key: bool


def export_changes(ledger: Ledger) -> Export:
    if problems := ledger.state.custody.problems():
        # A fresh chain under a fresh seal would hide the damage.
        raise Refused("ledger-broken", f"{problems[0].path}: {problems[0].message}", problems[0].fix)
    held, _ = behind(ledger.state.custody.tips, ledger.view.get)
    roots = {ledger.trust.ledger_id, *ledger.state.earlier_roots}
    ended = {(one.key, one.decision_id) for one in held.values() if one.kind == schema.DISMISSAL}
    records = [
        record
        for record in parents_first(held.values())
        if record.kind in schema.IMPORTED
        or (record.kind in (schema.PROPOSAL, schema.DECISION) and record.ledger_id in roots)
        if not (record.is_witnessed_review and (record.key, record.decision_id) in ended)
    ]
    chain = _rechained(ledger, records)
    identity, time = Identity(ledger.repo), now()
    public_key, sign = identity.seal_key()
    tip = chain[-1]["entry_hash"] if chain else schema.GENESIS
    extent = {"tip_hash": tip, "count": len(chain)}
    whole = {"issuer": identity.email, "genesis_prev_hash": schema.GENESIS, **extent, "exported_at": time}
    changes = [describe(ledger, record).summary() for record in records if record.kind in _PROPOSALS]
    documents = {
        "ledger/ledger.json": {**_HEADER, **whole, "entries": chain},
        "ledger/index.json": {**_HEADER, **extent, "changes": changes},
        "ledger/seal.json": make_seal(tip, len(chain), time, identity.email, sign),
    }
    files = {
        name: f"{json.dumps(one, indent=2, ensure_ascii=False)}\n".encode() for name, one in documents.items()
    }
    files["keys/ed25519.pub"] = key_to_pem(public_key).encode()
    return Export(files, len(chain), public_key == ledger.trust.seal_key)


def refuse_losing_entries(ledger: Ledger, file: Path) -> None:
    """An export may replace an earlier one, or a ledger that was imported, and nothing else."""
    if not file.exists():
        return
    with suppress(BadInput, KeyError, TypeError, AttributeError):
        entries = read_json(file, MAX_LEDGER_BYTES)["entries"]
        if all(ledger.view.get(one["entry_hash"]) or ledger.view.get(one["source_hash"]) for one in entries):
            return
    raise Refused("export-over-ledger", f"{file} holds what this ledger does not", "name another folder")


def change_record(ledger: Ledger, change: Record) -> Json:
    """One change's entries as they are stored, so that each hash and signature can be checked."""
    custody = ledger.state.custody
    dismissals = [one for one in ledger.everywhere.responses_to(change.hash) if one.kind == schema.DISMISSAL]
    return {
        **_HEADER,
        "exported_at": now(),
        "issuer": ledger.repo.name,
        "change_id": change.change_id,
        "status": describe(ledger, change).status,
        "chain_ok": not custody.problems(),
        "chain_tip": min(custody.tips),
        "entries": [
            ledger.everywhere.entry(one) for one in (change, *decisions_on(ledger, change), *dismissals)
        ],
    }


def _rechained(ledger: Ledger, records: list[Record]) -> list[Json]:
    chain: list[Json] = []
    for record in records:
        fields = {name: value for name, value in ledger.view.entry(record).items() if name not in _OURS_ALONE}
        if record.is_witnessed_review:  # The published form has one kind of decision. `witnessed` stays.
            fields |= {**_HEADER, "entry_type": schema.DECISION, "supersedes": None}
        previous = chain[-1]["entry_hash"] if chain else schema.GENESIS
        chain.append(with_hash(fields | {"source_hash": record.hash, "prev_hash": previous}))
    return chain
