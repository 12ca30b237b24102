"""What each agent needs in a repository, written beside what is there and proposed as one change."""

import os
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.agent.merge import with_block, with_json_item, with_json_member, with_toml_table
from gitledger.actions.propose import Proposal, describe_proposal
from gitledger.actions.work_tree_edits import on_disk, saved
from gitledger.actions.writing import writing
from gitledger.agents.install import Addition, additions, installable
from gitledger.changes import propose as proposing
from gitledger.changes.draft import Details
from gitledger.changes.pending import Workspace
from gitledger.errors import BadInput
from gitledger.files import read_text
from gitledger.formats.config import config_format
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.text import decode

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")


class Installed(NamedTuple):
    vendor: str
    proposal: Proposal | None  # None where there was nothing to add.
    can_serve_mcp: bool


def install(folder: Path | None, vendor: str, *, with_files: bool | None = None) -> Installed:
    need_installable(vendor)
    with writing(folder) as write:
        proposed = _add_and_propose(write, vendor, with_files)
    return Installed(vendor, proposed and describe_proposal(write, proposed), find_spec("mcp") is not None)


def need_installable(vendor: str) -> None:
    if vendor not in installable():
        fix = f"name one of {', '.join(installable())}"
        raise BadInput("bad-arguments", f"there is nothing to install for '{vendor}'", fix)


def _add_and_propose(write: Write, vendor: str, with_files: bool | None) -> proposing.Proposed | None:
    ledger, top = write.ledger, write.ledger.repo.need_work_tree()
    after: dict[str, bytes] = {}
    for addition in additions(vendor):
        path = real_path(top, addition.file)
        data = after.get(path) or on_disk(top / path) or b""
        after[path] = edited(path, data, partial(with_addition, path, addition=addition, vendor=vendor))
    if not (changed := {path: data for path, data in after.items() if data != on_disk(top / path)}):
        return None
    with saved(ledger, changed):
        details = Details(f"Connect {vendor} to git chg, as `git chg agent install` does.", registry.annotate)
        selection = proposing.select(ledger, Workspace(ledger), list(changed))
        return proposing.propose(write, selection, details, with_files)


def with_addition(path: str, text: str, addition: Addition, vendor: str) -> str:
    if not addition.keys:
        block = read_text(Path(__file__).with_name("instructions.md")).replace("{agent}", vendor)
        return with_block(path, text, block, addition.header)
    if addition.known_by:
        return with_json_item(path, text, addition.keys, addition.value, addition.known_by)
    add = with_toml_table if config_format(addition.file) == "toml" else with_json_member
    return add(path, text, addition.keys, addition.value)


def real_path(top: Path, name: str) -> str:
    """GEMINI.md is often a link to AGENTS.md: the link stays, and the file behind it is edited."""
    file = Path(os.path.realpath(top / name))
    if not file.is_relative_to(top) or ".git" in file.relative_to(top).parts:
        raise BadInput(
            "outside-repository", f"{name} leads out of the work tree", "replace the link by a file"
        )
    return file.relative_to(top).as_posix()


def edited(path: str, data: bytes, edit: Callable[[str], str]) -> bytes:
    """In the file's own encoding and line ends."""
    text = decode(data)
    if text is None:
        raise BadInput("not-text", f"{path} is not UTF-8 or UTF-16 text", "save it as UTF-8 and try again")
    is_crlf = text.count("\n") == text.count("\r\n") > 0
    merged = edit(text.replace("\r\n", "\n") if is_crlf else text)
    marked = next((name for name in _MARKED_ENCODINGS if data.startswith("\ufeff".encode(name))), None)
    merged = ("\ufeff" if marked else "") + (merged.replace("\n", "\r\n") if is_crlf else merged)
    return merged.encode(marked or "utf-8")
