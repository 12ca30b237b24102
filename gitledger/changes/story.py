"""`log`: the ledger's entries, newest first, each with where its change ended up."""

from collections.abc import Iterator

from gitledger.changes.adoptions import adoptions
from gitledger.changes.earlier import Touch
from gitledger.changes.query import landed_form
from gitledger.changes.search import Search
from gitledger.gate.carrying import original_of
from gitledger.git.ledger import Ledger
from gitledger.ledger import schema, sshsig
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import parents_first
from gitledger.ledger.record import Record
from gitledger.ledger.signers import person


def story(ledger: Ledger, search: Search, by: str | None = None, with_git: bool = True) -> Iterator[Json]:
    """`by` is an address or a key's fingerprint. An address also finds its keys under other names.

    The first adoption's row holds the commits before it, so that each row is still an entry.
    """
    records = parents_first(ledger.everywhere.every_record())
    keys = {key for key, owner in ledger.trust.key_owners.items() if by and owner == person(by)}
    for record in reversed(records):
        change = _change_of(ledger, record)
        earlier = _earlier(ledger, search, record) if with_git and by is None else []
        if not (earlier or search.finds_entry(record, change)):
            continue
        fingerprint = sshsig.fingerprint(record.key) if record.key else None
        if by is None or person(record.author) == person(by) or record.key in keys or by == fingerprint:
            paths = sorted(change.files.keys() & search.paths_in(change)) if change and search.narrows else []
            yield _row(ledger, record, change, fingerprint) | {"found_in": paths, "earlier": earlier}


def _change_of(ledger: Ledger, record: Record) -> Record | None:
    if record.kind == schema.IMPORTED_DECISION:
        same_id = ledger.everywhere.with_change_id(record.change_id)
        return next((one for one in same_id if one.kind == schema.IMPORTED_PROPOSAL), None)
    change = ledger.everywhere.get(record.proposal_hash or record.hash)
    return change if change and change.kind in (schema.PROPOSAL, schema.IMPORTED_PROPOSAL) else None


def _earlier(ledger: Ledger, search: Search, record: Record) -> list[Json]:
    if record.kind != schema.ADOPTION:
        return []
    first, commit = adoptions(ledger)[0]
    return list(map(_commit_row, search.commits_before(first, commit))) if first.hash == record.hash else []


def _commit_row(touch: Touch) -> Json:
    moved = {step.old_path: path for path, step in touch.files.items() if step.old_path != path}
    return touch.commit.to_json() | {"paths": sorted(touch.files), "moves": moved}


def _row(ledger: Ledger, record: Record, change: Record | None, fingerprint: str | None) -> Json:
    entry = ledger.everywhere.entry(record)
    landing = ledger.landing(landed_form(ledger, change).hash) if change else None
    undone = entry.get("reverts")
    reverted = ledger.everywhere.get(undone) if isinstance(undone, str) else None
    original = original_of(record, ledger.everywhere)
    return {
        "entry_hash": record.hash,
        "entry_type": entry["entry_type"],
        "time": record.time,
        "author": record.author,
        "agent": record.agent,
        "key": fingerprint,
        "registered": ledger.trust.is_witnessed(record)
        if record.pull
        else bool(ledger.trust.signer(original)),
        "witnessed": entry["witnessed"] if record.pull else None,
        "change_id": change.change_id if change else None,
        "target": change.target if change else None,
        "decision": record.decision or None,
        "rationale": entry.get("rationale") if change else None,
        "reverts": reverted.change_id if reverted else None,
        "carries": original.change_id if original.hash != record.hash else None,
        "landed": landing.commit if landing else None,
    }
