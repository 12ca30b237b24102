"""Replay's state and records as the cache stores them. Private to one release: the cache is disposable."""

import json
from functools import lru_cache
from typing import Any

import orjson

from gitledger.gate.custody import Custody
from gitledger.gate.findings import Finding
from gitledger.gate.state import Approved, Drift, Landing, State
from gitledger.gate.trust import Trust
from gitledger.ledger.layout import LAYOUTS
from gitledger.ledger.record import Excuse, Record
from gitledger.ledger.versions import FileChange


def dump_state(state: State | None) -> str:
    if state is None:
        return "null"
    trust = [state.trust.layout.prefix, state.trust.ledger_id, state.trust.texts]
    # The standard encoder, since a path in a tree need not be valid Unicode.
    return json.dumps({**vars(state), "trust": trust, "custody": vars(state.custody)}, default=list)


def load_state(text: str) -> State | None:
    if (stored := json.loads(text)) is None:
        return None
    prefix, ledger_id, texts = stored["trust"]
    return State(
        trust=_trust(prefix, ledger_id, tuple(texts.items())),
        adopted_at=stored["adopted_at"],
        approved={path: Approved(*fields) for path, fields in stored["approved"].items()},
        custody=_load_custody(stored["custody"]),
        drift={path: Drift(*fields) for path, fields in stored["drift"].items()},
        markers=set(stored["markers"]),
        delegations={level: tuple(names) for level, names in stored["delegations"].items()},
        recoveries=stored["recoveries"],
        earlier_roots=stored["earlier_roots"],
        uncounted_seals=stored["uncounted_seals"],
        objections={path: frozenset(names) for path, names in stored["objections"].items()},
        admitted=stored["admitted"],
        past_deciders_keys=set(stored["past_deciders_keys"]),
        unsearched=set(stored["unsearched"]),
    )


def dump_row(row: Record | Landing) -> bytes:
    return orjson.dumps(row, default=list)


def load_record(data: bytes) -> Record:
    record = Record(*orjson.loads(data))
    files = {path: FileChange(*fields) for path, fields in record.files.items()}
    excuses = None if record.excuses is None else tuple(Excuse(*fields) for fields in record.excuses)
    tuples: dict[str, Any] = {
        name: tuple(getattr(record, name)) for name in ("links", "subjects", "blobs", "admits")
    }
    return record._replace(files=files, excuses=excuses, **tuples)


def load_landing(data: bytes) -> Landing:
    change, commit, approvers, self_approved, delegated_by, witnessed = orjson.loads(data)
    return Landing(change, commit, tuple(approvers), self_approved, tuple(delegated_by), tuple(witnessed))


@lru_cache(maxsize=8)
def _trust(prefix: str, ledger_id: str, texts: tuple[tuple[str, str], ...]) -> Trust:
    return Trust(LAYOUTS[prefix], ledger_id, dict(texts))


def _load_custody(stored: dict[str, Any]) -> Custody:
    return Custody(
        count=stored["count"],
        tips=set(stored["tips"]),
        invalid=set(stored["invalid"]),
        lost={path: tuple(fields) for path, fields in stored["lost"].items()},
        missing_links={path: tuple(fields) for path, fields in stored["missing_links"].items()},
        faults=[Finding(*fields) for fields in stored["faults"]],
        excused={tuple(fields) for fields in stored["excused"]},
    )
