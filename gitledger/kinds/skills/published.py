"""SkillProof's published form: `ledger/attestations/YYYY/MM/HASH.jsonl` and `ledger/evals/HASH.jsonl`."""

import json
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from gitledger.errors import BadInput, Refused
from gitledger.files import read_text
from gitledger.formats.shapes import departures
from gitledger.git.view import View
from gitledger.git.writer import Write
from gitledger.kinds.skills import evals, records, shapes
from gitledger.kinds.skills.capability import Kind
from gitledger.kinds.skills.content import CONTENT_PREFIX
from gitledger.kinds.skills.manifest import NOT_CAPABILITIES, SCHEMA, SKILLPROOF_KINDS
from gitledger.kinds.skills.records import ENTRY_TYPES, IMPORTED, SkillRecord
from gitledger.ledger.canonical import Json, canonical
from gitledger.scan.secrets import find_secrets

_MANIFEST_FIELDS = ("schema", "skill", "declared", "scan_version", "undeclared_findings")
_FOLDERS = ("attestations", "evals")


def published_files(view: View) -> dict[str, bytes]:
    files: dict[str, dict[bytes, None]] = {}
    for one in records.every_record(view):
        if one.fault is None:
            line = one.result or (one.entry["record"] if one.is_imported else _attestation_line(one))
            folder = (
                "evals" if one.result else f"attestations/{line['timestamp'][:4]}/{line['timestamp'][5:7]}"
            )
            path = f"ledger/{folder}/{one.content_hash.removeprefix(CONTENT_PREFIX)}.jsonl"
            files.setdefault(path, {})[canonical(line) + b"\n"] = None
    return {path: b"".join(lines) for path, lines in files.items()}


def _attestation_line(one: SkillRecord) -> Json:
    """SkillProof's schema allows no other keys in a manifest, so what it has no name for goes beside it."""
    manifest = one.entry["manifest"]
    theirs: dict[str, Json] = {}
    ours: dict[str, Json] = {}
    for group, keys in manifest["capabilities"].items():
        for key, value in keys.items() if isinstance(keys, dict) else ():
            side = theirs if f"{group}.{key}" in (*SKILLPROOF_KINDS, *NOT_CAPABILITIES) else ours
            side.setdefault(group, {})[key] = value
    if isinstance(deletes := ours.get("filesystem", {}).get(Kind.DELETE.partition(".")[2]), list):
        theirs["filesystem"]["writes"] = sorted({*theirs["filesystem"]["writes"], *map(str, deletes)})
    issuer = f"git-chg:{one.record.ledger_id if one.signer else 'unverified'}"
    signer = {"iss": issuer, "sub": one.record.author, "workflow": "", "commit": ""}
    return {
        "schema": SCHEMA,
        "manifest": {key: manifest[key] for key in _MANIFEST_FIELDS}
        | {"capabilities": theirs, "signer": signer},
        "signer": signer,
        "timestamp": one.record.time,
        "version": "1.0.0",
        "git_chg": {"source_hash": one.record.hash, "digest": one.digest, "capabilities": ours}
        | ({"sigstore": one.entry["sigstore"]} if "sigstore" in one.entry else {}),
    }


def files_to_import(path: Path) -> list[Path]:
    """The published files at `path`: one file, a folder that holds `ledger/`, or one on the way down."""
    if not path.is_dir():
        return [path] if path.is_file() and _starts_as_ours(path) else []
    roots = [base / name for base in (path, path / "ledger") for name in _FOLDERS]
    roots += [path] if set(_FOLDERS) & set(path.resolve().parts[-3:]) else []
    return sorted({file for root in roots for file in root.rglob("*.jsonl") if file.is_file()})


def _read_lines(files: Iterable[Path]) -> list[Json]:
    lines = []
    for file in files:
        for where, value in evals.json_values(read_text(file), str(file)):
            line = _checked_line(value, where)
            about = records.subjects(IMPORTED, {"record": line})[0]
            if re.fullmatch(r"[0-9a-f]{64}", file.stem) and about != CONTENT_PREFIX + file.stem:
                raise Refused(
                    "misfiled-record", f"{where} is about {about}", "get the file again from its ledger"
                )
            if find_secrets(json.dumps(line)):
                raise Refused(
                    "secret", f"{where} holds a likely live secret", "remove it: the ledger cannot forget"
                )
            lines.append(line)
    return lines


def import_path(write: Write, path: Path, agent: str | None) -> list[Json]:
    """Signs for having imported each line that the ledger lacks, and for nothing that the line says."""
    held = {line for data in published_files(write.ledger.view).values() for line in data.split(b"\n")}
    added = []
    for line in _read_lines(files_to_import(path)):
        origin = line["git_chg"].get("source_hash") if isinstance(line.get("git_chg"), dict) else None
        is_ours = isinstance(origin, str) and len(origin) == 64 and write.ledger.view.records.get(origin)
        if canonical(line) not in held and not is_ours:
            held.add(canonical(line))
            fields = records.with_subjects(IMPORTED, {"record": line})
            added.append(write.add_authored(IMPORTED, ENTRY_TYPES[IMPORTED], fields, agent))
    return added


def _checked_line(value: object, where: str) -> Json:
    if isinstance(value, dict) and value.get("schema") == shapes.EVAL_SCHEMA:
        return evals.checked_result(value, where)
    problems = list(islice(departures(value, shapes.PUBLISHED_ATTESTATION), 5))
    if problems or not isinstance(value, dict):
        raise BadInput(
            "bad-attestation", f"{where} is not a {SCHEMA} line: {'; '.join(problems)}", "correct it"
        )
    return value


def _starts_as_ours(path: Path) -> bool:
    try:
        text = read_text(path)
    except BadInput:
        return False
    try:
        _, first = next(evals.json_values(text if '"skillproof' in text else "", str(path)), ("", None))
    except BadInput:
        return path.suffix == ".jsonl"  # Broken, and ours to say how.
    return isinstance(first, dict) and first.get("schema") in (SCHEMA, shapes.EVAL_SCHEMA)
