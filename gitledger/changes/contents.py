"""The bytes that a change is about. Each is checked against the hash in `files` before it is handed out."""

from typing import NamedTuple

from gitledger.changes.admitted import admitted_edit, entries_named
from gitledger.errors import Refused
from gitledger.git.view import RecordStore, View
from gitledger.ledger import schema
from gitledger.ledger.record import Record
from gitledger.ledger.versions import Version, digest_of, mode_of, sha256
from gitledger.scan.model import Edit


class Content(NamedTuple):
    mode: str
    data: bytes


def content_of(version: Version, data: bytes | None) -> Content | None:
    return Content(mode_of(version), data) if version and data is not None else None


def edits_of(view: View, record_store: RecordStore, change: Record) -> list[Edit]:
    """What the change does. A masked text that this clone cannot find counts as absent, never as claimed."""
    if not (change.files or change.admits):
        entry = record_store.entry(change)
        return [Edit(entry["target"], entry["before"].encode() or None, entry["after"].encode() or None)]
    edits = [admitted_edit(record_store, entries_named(record_store, change.admits))] if change.admits else []
    return edits + file_edits(view, record_store, change)


def file_edits(view: View, record_store: RecordStore, change: Record) -> list[Edit]:
    edits = []
    for path, (base, before, after) in sorted(change.files.items()):
        if before != after:
            earlier = _recorded(view, record_store, change, "before", before)
            if earlier is None:
                earlier = content_set_by(view, record_store, base, path, before)
            later = _recorded(view, record_store, change, "after", after)
            edits.append(Edit(path, earlier, _needed(path, after, later)))
    return edits


def content_after(view: View, record_store: RecordStore, change: Record, path: str) -> bytes | None:
    version = change.files[path].after
    return _needed(path, version, content_set_by(view, record_store, change.hash, path, version))


def content_set_by(
    view: View, record_store: RecordStore, setter: str, path: str, version: Version
) -> bytes | None:
    """The bytes that a proposal or the adoption gave to `path`. None if absent, or nowhere to be found."""
    if version is None:
        return None
    record = record_store.get(setter)
    while record and record.kind == schema.PROPOSAL and path in record.files:
        file = record.files[path]
        if file.before != file.after:
            if (found := _recorded(view, record_store, record, "after", version)) is not None:
                return found
            break
        record = record_store.get(file.base)
    if record and (text := record.trust_files.get(path)) is not None:
        return _if_matching(text.encode(), version)
    for tree in (view.tree, view.source.store.tree(view.state.adopted_at or None)):
        if (node := tree.node(path)) and digest_of(view.source.version(node)) == digest_of(version):
            return view.source.content(node)
    return None


def approved_content(view: View, path: str) -> bytes | None:
    version, set_by = view.state.approved_at(path)
    return content_set_by(view, view, set_by, path, version)


def approved_file(view: View, path: str) -> Content | None:
    return content_of(view.state.approved_at(path).version, approved_content(view, path))


def _recorded(
    view: View, record_store: RecordStore, change: Record, side: str, version: Version
) -> bytes | None:
    if version is None:
        return None
    if not change.blobs:  # Asked of the record: an entry of many files is too dear to read for each.
        return _if_matching(record_store.entry(change)[side].encode(), version)
    node = record_store.record_file(view.layout.blob_path(digest_of(version)))
    return _if_matching(view.source.content(node), version) if node else None


def _if_matching(data: bytes, version: str) -> bytes | None:
    return data if sha256(data) == digest_of(version) else None


def _needed(path: str, version: Version, data: bytes | None) -> bytes | None:
    if version and data is None:
        raise Refused(
            "record-missing", f"the proposed content of {path} is not here", "git fetch; git chg sync"
        )
    return data
