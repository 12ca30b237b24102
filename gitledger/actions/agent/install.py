"""What each agent needs in a repository, written beside what is there and proposed as one change."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.agent import removal
from gitledger.actions.agent.instruction_files import file_that_is_read
from gitledger.actions.agent.merge import (
    END,
    follow,
    with_block,
    with_json_item,
    with_json_member,
    with_toml_table,
)
from gitledger.actions.propose import Proposal, describe_proposal
from gitledger.actions.work_tree_edits import on_disk, saved
from gitledger.actions.writing import writing
from gitledger.agents.install import Addition, additions, installable
from gitledger.changes import propose as proposing
from gitledger.changes.draft import Details
from gitledger.changes.pending import Workspace
from gitledger.changes.policy_file import with_governed
from gitledger.changes.retirement import is_retired
from gitledger.changes.typed_paths import real_path
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.formats.config import config_format
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.text import decode, encoded_like


class Installed(NamedTuple):
    vendor: str
    proposal: Proposal | None  # None where there was nothing to add.
    notes: list[str]


def install(folder: Path | None, vendor: str, *, with_files: bool | None = None) -> Installed:
    need_installable(vendor)
    with writing(folder) as write:
        edits, notes = _edits(write.ledger, vendor)
        proposed = _propose(write, vendor, edits, with_files) if edits else None
    if find_spec("mcp") is None:
        notes.append("the MCP server needs git-chg installed with its extra, [mcp]")
    return Installed(vendor, proposed and describe_proposal(write, proposed), notes)


def need_installable(vendor: str) -> None:
    if vendor not in installable():
        fix = f"name one of {', '.join(installable())}"
        raise BadInput("bad-arguments", f"there is nothing to install for '{vendor}'", fix)


def _edits(ledger: Ledger, vendor: str) -> tuple[dict[str, bytes], list[str]]:
    """The files that change, and what the person should know."""
    top, after, notes = ledger.repo.need_work_tree(), dict[str, bytes](), list[str]()
    for addition in additions(vendor):
        name, private = file_that_is_read(ledger, addition)
        path = file_behind(top, name)
        before = after.get(path) or on_disk(top / path) or b""
        after[path] = edited(path, before, partial(with_addition, path, addition=addition, vendor=vendor))
        notes += [
            f"your own {one} hides {name} from {vendor}; copy git chg's block into it"
            for one in private
            if not holds_block(on_disk(top / one) or b"")
        ]
        notes += _remarks(path, addition, after[path], is_new=after[path] != before)
        if addition.govern and not ledger.state.scope().governs(path) and not is_retired(ledger.trust):
            policy = ledger.layout.policy
            governing = partial(with_governed, patterns=[addition.govern], first=True)
            after[policy] = edited(policy, on_disk(top / policy) or b"", governing)
    return {path: data for path, data in after.items() if data != on_disk(top / path)}, notes


def _remarks(path: str, addition: Addition, data: bytes, *, is_new: bool) -> Iterator[str]:
    if addition.note and is_new:
        yield addition.note
    if addition.most_bytes and data.find(END.encode()) > addition.most_bytes:
        yield f"only the first {addition.most_bytes:,} bytes of {path} are read; move git chg's block up"
    if addition.keys and addition.value not in _installed(path, decode(data) or "", addition):
        yield (
            f"`{'.'.join(addition.keys)}` in {path} has been edited, and stays as it is; "
            "for today's form, take git chg's entry out and install again"
        )


def _propose(
    write: Write, vendor: str, edits: dict[str, bytes], with_files: bool | None
) -> proposing.Proposed:
    ledger = write.ledger
    with saved(ledger, edits):
        details = Details(f"Connect {vendor} to git chg, as `git chg agent install` does.", registry.annotate)
        selection = proposing.select(ledger, Workspace(ledger), list(edits))
        return proposing.propose(write, selection, details, with_files)


def with_addition(path: str, text: str, addition: Addition, vendor: str) -> str:
    if not addition.keys:
        block = read_text(Path(__file__).with_name("instructions.md")).replace("{agent}", vendor)
        return with_block(path, text, block, addition.header)
    if _installed(path, text, addition) in [[value] for value in addition.earlier]:
        text = removal.without(path, text, addition)
    text = text if text.strip() else addition.header
    if addition.known_by:
        return with_json_item(path, text, addition.keys, addition.value, addition.known_by)
    add = with_toml_table if config_format(addition.file) == "toml" else with_json_member
    return add(path, text, addition.keys, addition.value)


def _installed(path: str, text: str, addition: Addition) -> list[object]:
    """What the file has in the addition's place."""
    depth, found = follow(path, text, addition.keys)
    if depth < len(addition.keys):
        return []
    if addition.known_by and isinstance(found, list):
        return [item for item in found if addition.known_by in json.dumps(item)]
    return [found]


def holds_block(data: bytes) -> bool:
    return END in (decode(data) or "")


def file_behind(top: Path, name: str) -> str:
    """GEMINI.md is often a link to AGENTS.md: the link stays, and the file behind it is edited."""
    if (path := real_path(top, name)) is None:
        raise BadInput(
            "outside-repository", f"{name} leads out of the work tree", "replace the link by a file"
        )
    return path


def edited(path: str, data: bytes, edit: Callable[[str], str]) -> bytes:
    """In the file's own encoding and line ends."""
    text = decode(data)
    if text is None:
        raise BadInput("not-text", f"{path} is not UTF-8 or UTF-16 text", "save it as UTF-8 and try again")
    is_crlf = text.count("\n") == text.count("\r\n") > 0
    merged = edit(text.replace("\r\n", "\n") if is_crlf else text)
    return encoded_like(merged.replace("\n", "\r\n") if is_crlf else merged, data)
