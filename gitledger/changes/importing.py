"""The published form of change/1.0, coming in: chain and seal are checked, and entries kept as they are."""

from pathlib import Path
from typing import Any, NamedTuple

from gitledger.errors import BadInput, Refused
from gitledger.files import read_text
from gitledger.formats.json import load_json
from gitledger.git.writer import Write
from gitledger.ledger import schema, seal
from gitledger.ledger.canonical import Json, NotCanonical
from gitledger.ledger.entry import read_entry, stored_form
from gitledger.ledger.schema import InvalidRecord

MAX_LEDGER_BYTES = 256 * 1024 * 1024
_FRESH_COPY = "get a fresh copy of the ledger, its seal and its key from their issuer"


class SealedChain(NamedTuple):
    entries: list[Json]
    seal: Json
    key: bytes


def read_sealed_chain(file: Path, seal_file: Path | None = None, key_file: Path | None = None) -> SealedChain:
    document = read_json(file, MAX_LEDGER_BYTES)
    if (
        not isinstance(document, dict)
        or not isinstance(document.get("entries"), list)
        or "count" not in document
    ):
        raise BadInput("not-a-ledger", f"{file} is not a change/1.0 ledger.json", "git chg help import")
    folder = file.resolve().parent
    sealed = read_seal(seal_file or _beside(file, "--seal", folder / "seal.json"))
    key_file = key_file or _beside(file, "--key", folder.parent / "keys/ed25519.pub", folder / "ed25519.pub")
    if (key := seal.key_from_pem(read_text(key_file, 64 * 1024))) is None:
        raise BadInput(
            "bad-seal-key", f"{key_file} is not an Ed25519 public key in PEM", "name one with --key"
        )
    entries = document["entries"]
    tip = _checked_tip(entries)
    if not seal.is_signed_by(sealed, key):
        raise Refused("seal-invalid", f"the seal was not made with the key in {key_file}", _FRESH_COPY)
    if (sealed["tip_hash"], sealed["count"]) != (tip, len(entries)):
        message = f"the seal covers {sealed['count']} entries, and not the {len(entries)} in {file}"
        raise Refused("seal-not-contained", message, _FRESH_COPY)
    header = {
        "schema": schema.CHANGE_SCHEMA,
        "protocol": schema.PROTOCOL,
        "genesis_prev_hash": schema.GENESIS,
    }
    for name, expected in (header | {name: sealed[name] for name in ("tip_hash", "count", "issuer")}).items():
        if document.get(name) != expected:
            raise Refused("import-invalid", f"`{name}` in {file} should be {expected}", _FRESH_COPY)
    return SealedChain(entries, sealed, key)


def import_chain(write: Write, chain: SealedChain, agent: str | None = None) -> Json | None:
    """Returns the entry that vouches for the new ones, if there are any."""
    view = write.ledger.view
    new = [entry for entry in chain.entries if not view.get(entry["entry_hash"])]
    if all(view.get(str(entry.get("source_hash"))) for entry in new):  # Nothing, or our own export.
        return None
    for entry in new:
        write.store(entry)
    fields = {"seal": chain.seal, "seal_key": seal.key_to_pem(chain.key)}
    return write.add_authored(schema.IMPORT, "import", fields, agent, [chain.seal["tip_hash"]])


def read_seal(path: Path) -> Json:
    """A change/1.0 seal, or the entry that holds one."""
    value = read_json(path, 1024 * 1024)
    value = value.get("seal", value) if isinstance(value, dict) else None
    if isinstance(value, dict) and isinstance(count := value.get("count"), float) and count.is_integer():
        value["count"] = int(count)  # To canonical JSON, 2.0 is 2.
    if value is None or not seal.is_seal(value):
        raise BadInput(
            "bad-seal", f"{path} is not a seal", "use a file such as `git chg seal --out FILE` writes"
        )
    return dict(value)


def read_json(path: Path, limit: int) -> Any:
    try:
        return load_json(read_text(path, limit))
    except (ValueError, RecursionError) as error:
        raise BadInput(
            "not-json", f"{path} is not JSON: {error}", "check that it is the right file, and whole"
        ) from None


def _beside(file: Path, option: str, *places: Path) -> Path:
    for place in places:
        if place.is_file():
            return place
    raise BadInput(
        "seal-missing", f"there is no {places[0].name} beside {file}", f"name it with {option} FILE"
    )


def _checked_tip(entries: list[Any]) -> str:
    tip = schema.GENESIS
    for number, entry in enumerate(entries, 1):
        try:
            record = read_entry(
                stored_form(entry), entry.get("entry_hash", "") if isinstance(entry, dict) else ""
            )
        except NotCanonical as error:
            raise Refused("record-not-canonical", f"entry {number} {error}", _FRESH_COPY) from None
        except InvalidRecord as error:
            raise Refused(error.code, f"entry {number} {error.reason}", _FRESH_COPY) from None
        if record.kind not in schema.IMPORTED or "joins" in entry:
            raise Refused(
                "record-schema", f"entry {number} is not a change/1.0 proposal or decision", _FRESH_COPY
            )
        if entry["prev_hash"] != tip:
            raise Refused("link-broken", f"entry {number} does not link to the one before it", _FRESH_COPY)
        tip = record.hash
    return tip
