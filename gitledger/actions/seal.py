"""Sealing: a signed statement of the tip and the count, to be kept or published outside the repository."""

import json
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.writing import writing
from gitledger.errors import Refused
from gitledger.files import write_atomically
from gitledger.git.writer import Write
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.entry import now
from gitledger.ledger.seal import make_seal
from gitledger.text import plural


class Sealed(NamedTuple):
    entry: Json  # Its `seal` field is the change/1.0 seal.
    copy: Path | None


def seal(folder: Path | None, copy: Path | None = None) -> Sealed:
    """Also saves the seal as the file `copy`."""
    with writing(folder) as write:
        entry = _add_seal(write)
        if copy:  # First, so that a path that cannot be written leaves the repository as it was.
            write_atomically(copy, json.dumps(entry["seal"], indent=2).encode() + b"\n")
        write.commit(f"Seal {plural(entry['seal']['count'], 'entry', 'entries')}")
    return Sealed(entry, copy)


def _add_seal(write: Write) -> Json:
    ledger, custody = write.ledger, write.ledger.state.custody
    if problems := custody.problems():
        raise Refused("ledger-broken", f"{problems[0].path}: {problems[0].message}", problems[0].fix)
    public_key, sign = write.identity.seal_key()
    if public_key != ledger.trust.seal_key:
        raise Refused(
            "not-seal-key",
            f"your seal key is not the one in {ledger.layout.seal_key}",
            "ask its holder to seal, or take it over: `git chg signer seal-key`, then propose that",
        )
    count = custody.count
    if len(write.tips) > 1:
        write.add_authored(schema.JOIN, "join", {})
        count += 1
    signed = make_seal(write.tips[0], count, now(), write.identity.email, sign)
    return write.add_authored(schema.SEAL, "seal", {"seal": signed})
