"""What each agent needs in a repository, written beside what is there and proposed as one change."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gitledger.actions.agent.merge import with_block, with_json_item, with_json_member, with_toml_table
from gitledger.changes import propose as proposing
from gitledger.changes.draft import Details
from gitledger.changes.pending import Workspace
from gitledger.errors import BadInput, Refused
from gitledger.files import read_bytes, read_text, write_atomically
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.text import decode

Merge = Callable[[str, str], str]  # From a file's path and text to its new text.

_SERVER = "git-chg"
_GUARDED_TOOLS = "Bash|Edit|MultiEdit|NotebookEdit|Write"
# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")


def install(write: Write, vendor: str, with_files: bool | None) -> proposing.Proposed | None:
    """None where there is nothing to add. If it cannot be proposed, the files are put back."""
    ledger, top = write.ledger, write.ledger.repo.need_work_tree()
    before: dict[str, bytes | None] = {}
    after: dict[str, bytes] = {}
    for name, merge in _merges(vendor):
        path = _real_path(top, name)
        before.setdefault(path, read_bytes(top / path) if (top / path).exists() else None)
        after[path] = _merged(path, after.get(path, before[path] or b""), merge)
    changed = [path for path, data in after.items() if data != before[path]]
    if not changed:
        return None
    _refuse_mixing(ledger, [path for path in changed if before[path] is not None])
    new_folders = {folder for path in changed for folder in (top / path).parents if not folder.exists()}
    try:
        for path in changed:
            _save(top / path, after[path])
        details = Details(f"Connect {vendor} to git chg, as `git chg agent install` does.", registry.annotate)
        return proposing.propose(write, proposing.select(ledger, changed), details, with_files)
    except BaseException:
        if ledger.repo.commit("HEAD") == ledger.commit:
            for path in changed:
                _save(top / path, before[path])
            for folder in filter(Path.is_dir, sorted(new_folders, reverse=True)):
                folder.rmdir()
        raise


def _merges(vendor: str) -> list[tuple[str, Merge]]:
    text = read_text(Path(__file__).with_name("instructions.md")).replace("{agent}", vendor)
    block = partial(with_block, block=text)
    server = {"command": "git", "args": ["chg", "mcp", "--agent", vendor]}
    # An editor may start its servers in any folder.
    in_editor = {"type": "stdio", "command": "git", "args": ["-C", "${workspaceFolder}", *server["args"]]}
    plain_entry = partial(with_json_member, keys=("mcpServers", _SERVER), value=server)
    cursor_header = "---\ndescription: Change control for agent files\nalwaysApply: true\n---\n"
    merges: dict[str, list[tuple[str, Merge]]] = {
        "claude": [
            (".claude/rules/git-chg.md", block),
            (".mcp.json", plain_entry),
            (".claude/settings.json", _claude_hook("PreToolUse", "pre-tool-use", matcher=_GUARDED_TOOLS)),
            (".claude/settings.json", _claude_hook("SessionStart", "session-start")),
        ],
        "codex": [
            ("AGENTS.md", block),
            (".codex/config.toml", partial(with_toml_table, keys=("mcp_servers", _SERVER), value=server)),
        ],
        "cursor": [
            (".cursor/rules/git-chg.mdc", partial(block, header=cursor_header)),
            (".cursor/mcp.json", partial(plain_entry, value=in_editor)),
        ],
        "gemini": [("GEMINI.md", block), (".gemini/settings.json", plain_entry)],
        "copilot": [
            (".github/copilot-instructions.md", block),
            (".vscode/mcp.json", partial(with_json_member, keys=("servers", _SERVER), value=in_editor)),
        ],
    }
    return merges[vendor]


def _claude_hook(event: str, name: str, **matching: str) -> Merge:
    command = f"git chg agent hook {name}"
    item = {**matching, "hooks": [{"type": "command", "command": command}]}
    return partial(with_json_item, keys=("hooks", event), value=item, known_by=f"chg agent hook {name}")


def _real_path(top: Path, name: str) -> str:
    """GEMINI.md is often a link to AGENTS.md: the link stays, and the file behind it is edited."""
    file = Path(os.path.realpath(top / name))
    if not file.is_relative_to(top) or ".git" in file.relative_to(top).parts:
        raise BadInput(
            "outside-repository", f"{name} leads out of the work tree", "replace the link by a file"
        )
    return file.relative_to(top).as_posix()


def _merged(path: str, data: bytes, merge: Merge) -> bytes:
    """In the file's own encoding and line ends."""
    text = decode(data)
    if text is None:
        raise BadInput("not-text", f"{path} is not UTF-8 or UTF-16 text", "save it as UTF-8 and try again")
    is_crlf = text.count("\n") == text.count("\r\n") > 0
    merged = merge(path, text.replace("\r\n", "\n") if is_crlf else text)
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
