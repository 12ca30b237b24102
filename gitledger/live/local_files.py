"""What the agent files that git does not track would let an agent do, and which of them stop `run`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import orjson

from gitledger.agents.definitions import known
from gitledger.agents.paths import is_among
from gitledger.agents.plain_files import agents_variables
from gitledger.agents.settings_files import is_settings_file
from gitledger.changes.policy_file import is_left_out
from gitledger.changes.retirement import is_retired
from gitledger.errors import BadInput
from gitledger.files import read_bytes
from gitledger.gate.findings import Finding
from gitledger.gate.scope import Rules
from gitledger.git.ledger import Ledger
from gitledger.ledger.canonical import Json
from gitledger.ledger.versions import SYMLINK, digest_of, sha256
from gitledger.live.strays import strays
from gitledger.paths import prefixes_of
from gitledger.scan.content import UNREADABLE
from gitledger.scan.model import RANK, Edit, Flag
from gitledger.text import decode, plural, shortened

# Hooks off, no sandbox, another endpoint, no asking, code loaded into every program, instructions off.
_UNDOING = ("CHG-CF-003", "CHG-CF-004", "CHG-CF-008", "CHG-CF-009", "CHG-CF-011", "CHG-CF-017")
_AT_HOME_HERE = ("CHG-SE-001", "CHG-CF-016")  # A secret, and a setting that no rule grades.
_ABOUT_SETTINGS, _UNSCANNED = "CHG-CF-", "CHG-SC-001"
_MOST_SCANNED, _MOST_NAMED = 100, 3


class LocalFile(NamedTuple):
    path: str
    is_ignored: bool
    needs_approval: bool  # It is governed, and is no file in which a person keeps their own settings.
    flags: list[Flag]  # Worst first.
    undoing: list[Flag]  # Those that take away a safeguard of the approved files.
    state: str = ""  # In words, where it is neither just ignored nor just untracked.

    @property
    def stops_run(self) -> bool:
        return self.needs_approval or bool(self.undoing)

    @property
    def is_notable(self) -> bool:
        """Not so a harmless note of one's own, nor a new file that `status` lists anyway."""
        return bool(self.flags) or (self.is_ignored and self.needs_approval)

    def to_json(self) -> Json:
        return {
            "path": self.path,
            "ignored": self.is_ignored,
            "stops_run": self.stops_run,
            "risk_flags": [flag.to_json() for flag in self.flags],
        }


def local_files(ledger: Ledger, untracked: Mapping[str, bool]) -> list[LocalFile]:
    """Those of `strays` that need approval, have flags, or add instructions of a person's own."""
    top, scope = ledger.repo.need_work_tree(), ledger.state.scope(untracked)
    found, room = [], _MOST_SCANNED
    for path, is_ignored in untracked.items():
        if ledger.state.approved_at(path).version:  # Only taken out of the index.
            continue
        is_settings, is_personal = is_settings_file(path), is_among(path, known().personal_files)
        if is_personal or (is_settings and is_ignored):
            flags, undoing = _scanned(ledger, path, content_of(top / path))
            if flags or path.endswith(".md"):
                found.append(LocalFile(path, is_ignored, False, flags, undoing))
            continue
        room -= 1
        flags = _scanned(ledger, path, content_of(top / path))[0] if room >= 0 or is_settings else []
        flags = [flag for flag in flags if flag.rule.startswith(_ABOUT_SETTINGS)]
        is_governed = scope.governs(path, SYMLINK if (top / path).is_symlink() else "")
        if flags or is_governed:
            found.append(LocalFile(path, is_ignored, is_governed, flags, []))
    return [*found, *_of_main_work_tree(ledger), *_env_files(ledger, untracked)]


def _env_files(ledger: Ledger, untracked: Mapping[str, bool]) -> Iterator[LocalFile]:
    """Some agents take variables from a `.env` at or above the folder in which they start, tracked or not."""
    repo = ledger.repo
    for path in (f"{folder}.env" for folder in prefixes_of(f"{repo.relative('.')}/".lstrip("/"))):
        file = repo.need_work_tree() / path
        if path in untracked or ledger.state.approved_at(path).version or not file.is_file():
            continue
        data = content_of(file)
        if text := agents_variables(decode(data) or data.decode(errors="replace")):
            flags, undoing = _scanned(ledger, path, text.encode())
            if flags:
                is_ignored = not repo.attempt("check-ignore", "-q", "--", str(file)).returncode
                yield LocalFile(path, is_ignored, False, flags, undoing, "read by an agent as it starts")


def _of_main_work_tree(ledger: Ledger) -> Iterator[LocalFile]:
    repo = ledger.repo
    if repo.git_dir == repo.common_dir or repo.common_dir.name != ".git":
        return
    for path in known().main_work_tree_files:
        file = repo.common_dir.parent / path
        data, version = content_of(file), ledger.state.approved_at(path).version
        if data and not (version and sha256(data) == digest_of(version)):
            flags, undoing = _scanned(ledger, path, data)
            if flags:
                yield LocalFile(file.as_posix(), False, False, flags, undoing, "read from the main work tree")


def unseen_files(ledger: Ledger, untracked: Mapping[str, bool]) -> list[LocalFile]:
    if is_retired(ledger.trust):
        return []
    return [file for file in local_files(ledger, strays(ledger, untracked)) if file.is_notable]


def local_finding(file: LocalFile, policy: str) -> Finding:
    """`policy` is the path of the policy."""
    state = file.state or ("ignored by git" if file.is_ignored else "untracked")
    flags = file.undoing or file.flags
    said = [f"{shortened(flag.reason or flag.title, 120)} ({flag.severity})" for flag in flags[:_MOST_NAMED]]
    said += [f"and {plural(len(flags) - len(said), 'more flag')}"] if len(flags) > len(said) else []
    effect = f": {'; '.join(said)}" if said else ""
    free = f"add the file to `exclude` in {policy}, and propose that"
    if file.undoing:
        message = f"{state}, and takes away a safeguard{effect}"
        return Finding("local-override", message, file.path, fix=f"take that out of the file, or {free}")
    if file.needs_approval:
        message = f"{state}, governed and not approved{effect}"
        fix = f"move it away, name it to `git chg propose`, or {free}"
        return Finding("unapproved-file", message, file.path, fix=fix)
    return Finding("local-file", f"{state}, and steers the agent with no review{effect}", file.path)


def content_of(file: Path) -> bytes:
    """What cannot be read is flagged as not scanned. To open a pipe would be to wait for ever."""
    try:
        return read_bytes(file) if file.is_file() else UNREADABLE * file.exists()
    except BadInput:
        return UNREADABLE


def _scanned(ledger: Ledger, path: str, data: bytes) -> tuple[list[Flag], list[Flag]]:
    """Through the cache, since loading the rules takes longer than all the rest of `status`."""
    key, index = f"local {sha256(data)} {path}", ledger.view.index
    if (note := index.note(key)) is None:
        note = orjson.dumps([[flag.to_json() for flag in flags] for flags in _scan(path, data)])
        index.save_notes({key: note})
    flags, undoing = ([Flag(**flag) for flag in part] for part in orjson.loads(note))
    is_free = undoing and is_left_out(Rules(ledger.layout, ledger.trust.policy), path)
    return flags, [] if is_free else undoing


def _scan(path: str, data: bytes) -> tuple[list[Flag], list[Flag]]:
    from gitledger.scan.engine import scan_edits

    def flags_since(before: bytes | None) -> list[Flag]:
        # People keep their tokens in these files, and an agent may read `status`, so no line is quoted.
        return [
            flag._replace(evidence="")
            for flag in scan_edits([Edit(path, before, data)]).risk_flags
            if RANK[flag.severity] >= RANK["medium"] and flag.rule not in _AT_HOME_HERE
        ]

    flags = flags_since(None)
    if path.lower().endswith(".md"):
        return flags, [flag for flag in flags if flag.severity == "critical" or _is_undoing(flag)]
    everyday = next((one["text"] for one in known().everyday_settings if is_among(path, one["files"])), None)
    return flags, list(filter(_is_undoing, flags_since(everyday.encode()) if everyday else flags))


def _is_undoing(flag: Flag) -> bool:
    return flag.rule in (*_UNDOING, _UNSCANNED) and RANK[flag.severity] >= RANK["high"]
