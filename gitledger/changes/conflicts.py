"""Conflict markers, which must not reach an agent as instructions."""

import re
from collections.abc import Mapping

from gitledger.changes.contents import Content, approved_content
from gitledger.errors import Refused
from gitledger.git.ledger import Ledger
from gitledger.git.unmerged import unmerged_paths
from gitledger.ledger.record import Record

_ANY_MARKER = re.compile(rb"^(?:[<|>]{7} .*|={7}\r?)$", re.MULTILINE)
_OUTER_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)
_OUR_MARKER = re.compile(rb"^[<|>]{7} (?:with|left by|without) chg_\w{26}", re.MULTILINE)


def labels_for(reverted: Record) -> list[str]:
    return [f"{side} {reverted.change_id}" for side in ("with", "left by", "without")]


def count_markers(content: Content | None) -> int:
    return len(_ANY_MARKER.findall(content.data)) if content else 0


def check_markers(ledger: Ledger, contents: Mapping[str, Content | None]) -> list[str]:
    """Refuses those that are surely a conflict's. Others only get a note, as a skill may teach merging."""
    notes = []
    for path, content in sorted(contents.items()):
        if not (content and _OUTER_MARKER.search(content.data)):
            continue
        approved = approved_content(ledger.view, path) or b""
        any_new, ours = (
            len(one.findall(content.data)) > len(one.findall(approved))
            for one in (_OUTER_MARKER, _OUR_MARKER)
        )
        if ours or (any_new and path in unmerged_paths(ledger.repo)):
            raise markers_left(path)
        if any_new:
            notes.append(f"{path} gains what look like conflict markers")
    return notes


def markers_left(path: str) -> Refused:
    fix = "keep the lines that you want, delete the <<<<<<<, ======= and >>>>>>> lines, and run this again"
    return Refused("conflict-markers", f"{path} still has conflict markers", fix)
