"""What each agent needs in a repository, written beside what is there and proposed as one change."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.agent.merge import with_block, with_json_item, with_json_member, with_toml_table
from gitledger.actions.propose import Proposal, describe_proposal
from gitledger.actions.writing import writing
from gitledger.agents.install import Addition, additions, installable
from gitledger.changes import propose as proposing
from gitledger.changes.draft import Details
from gitledger.changes.pending import Workspace
from gitledger.errors import BadInput, Refused
from gitledger.files import read_bytes, read_text, write_atomically
from gitledger.formats.config import config_format
from gitledger.git.ledger import Ledger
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
    if vendor not in installable():
        fix = f"name one of {', '.join(installable())}"
        raise BadInput("bad-arguments", f"there is nothing to install for '{vendor}'", fix)
    with writing(folder) as write:
        proposed = _add_and_propose(write, vendor, with_files)
    return Installed(vendor, proposed and describe_proposal(write, proposed), find_spec("mcp") is not None)


def _add_and_propose(write: Write, vendor: str, with_files: bool | None) -> proposing.Proposed | None:
    """If it cannot be proposed, the files are put back."""
    ledger, top = write.ledger, write.ledger.repo.need_work_tree()
    before: dict[str, bytes | None] = {}
    after: dict[str, bytes] = {}
    for addition in additions(vendor):
        path = _real_path(top, addition.file)
        before.setdefault(path, read_bytes(top / path) if (top / path).exists() else None)
        after[path] = _merged(path, after.get(path, before[path] or b""), addition, vendor)
    changed = [path for path, data in after.items() if data != before[path]]
    if not changed:
        return None
    _refuse_mixing(ledger, [path for path in changed if before[path] is not None])
    new_folders = {folder for path in changed for folder in (top / path).parents if not folder.exists()}
    try:
        for path in changed:
            _save(top / path, after[path])
        details = Details(f"Connect {vendor} to git chg, as `git chg agent install` does.", registry.annotate)
        return proposing.propose(
            write, proposing.select(ledger, Workspace(ledger), changed), details, with_files
        )
    except BaseException:
        if ledger.repo.commit("HEAD") == ledger.commit:
            for path in changed:
                _save(top / path, before[path])
            for folder in filter(Path.is_dir, sorted(new_folders, reverse=True)):
                folder.rmdir()
        raise


def _with_addition(path: str, text: str, addition: Addition, vendor: str) -> str:
    if not addition.keys:
        block = read_text(Path(__file__).with_name("instructions.md")).replace("{agent}", vendor)
        return with_block(path, text, block, addition.header)
    if addition.known_by:
        return with_json_item(path, text, addition.keys, addition.value, addition.known_by)
    add = with_toml_table if config_format(addition.file) == "toml" else with_json_member
    return add(path, text, addition.keys, addition.value)


def _real_path(top: Path, name: str) -> str:
    """GEMINI.md is often a link to AGENTS.md: the link stays, and the file behind it is edited."""
    file = Path(os.path.realpath(top / name))
    if not file.is_relative_to(top) or ".git" in file.relative_to(top).parts:
        raise BadInput(
            "outside-repository", f"{name} leads out of the work tree", "replace the link by a file"
        )
    return file.relative_to(top).as_posix()


def _merged(path: str, data: bytes, addition: Addition, vendor: str) -> bytes:
    """In the file's own encoding and line ends."""
    text = decode(data)
    if text is None:
        raise BadInput("not-text", f"{path} is not UTF-8 or UTF-16 text", "save it as UTF-8 and try again")
    is_crlf = text.count("\n") == text.count("\r\n") > 0
    merged = _with_addition(path, text.replace("\r\n", "\n") if is_crlf else text, addition, vendor)
    marked = next((name for name in _MARKED_ENCODINGS if data.startswith("\ufeff".encode(name))), None)
    merged = ("\ufeff" if marked else "") + (merged.replace("\n", "\r\n") if is_crlf else merged)
    return merged.encode(marked or "utf-8")


def _refuse_mixing(ledger: Ledger, existing: list[str]) -> None:
    """Otherwise somebody's edit would be proposed under our reason."""
    if existing and (edited := Workspace(ledger).unapproved(existing)):
        message = (
            f"{', '.join(edited)} has edits that have not landed, and they would be mixed into this change"
        )
        raise Refused("unapproved-edits", message, "land them first (`git chg status`), or set them aside")


def _save(file: Path, data: bytes | None) -> None:
    if data is None:
        file.unlink(missing_ok=True)
    else:
        write_atomically(file, data, file.stat().st_mode & 0o777 if file.exists() else 0o666)
