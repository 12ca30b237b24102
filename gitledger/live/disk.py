"""Whether the governed files on this disk hold the approved bytes.

Each file is read and hashed here. Git's own answer rests on the index and on local filters, and anyone with
a shell can tell those to overlook an edit.
"""

import hashlib
import os
import shlex
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gitledger.changes.attributes import new_effects, unapproved_attributes
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import approved_content
from gitledger.files import read_bytes
from gitledger.gate.findings import Finding
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.worktree import is_reachable, status_with_ignored, work_tree_nodes
from gitledger.kinds.skills.content import File
from gitledger.kinds.skills.lfs import pointed_at
from gitledger.ledger.versions import (
    EXECUTABLE,
    MAX_CONTENT_BYTES,
    SUBMODULE,
    SYMLINK,
    digest_of,
    mode_of,
    sha256,
)
from gitledger.live.local_files import LocalFile, local_files
from gitledger.live.strays import strays
from gitledger.system import HAS_MODE_BITS, from_git, to_git

CHANGED, MISSING, ADDED = "is not as approved", "is approved, and not there", "is not approved"


class Disk(NamedTuple):
    differing: dict[str, str]  # Approved or tracked files, each with how it differs.
    hidden: dict[str, str]  # Those of them that git is told to overlook, each with the name of the flag.
    left_out: list[str]  # Approved files that a sparse checkout does not have.
    local: list[LocalFile]

    @property
    def unapproved(self) -> set[str]:
        return {*self.differing, *(file.path for file in self.local if file.needs_approval)}

    def finding(self, path: str) -> Finding:
        """For one of those that differ."""
        message, fix = f"this governed file {self.differing[path]}", "propose it or undo it: git chg status"
        if flag := self.hidden.get(path):
            message += f", and git is told to overlook it ({flag})"
            fix = f"git update-index --no-{flag} -- {shlex.quote(path)}; then {fix}"
        return Finding("drift", message, path, fix=fix)


def read_disk(ledger: Ledger) -> Disk:
    repo, state, top = ledger.repo, ledger.state, ledger.repo.need_work_tree()
    listed = status_with_ignored(repo, ledger.layout.record_folders, trust_caches=False)
    untracked, tags = strays(ledger, listed.untracked), _index_tags(ledger)
    scope = state.scope([*tags, *untracked])
    approved = {
        path: version
        for path, (version, _) in state.approved.items()
        if version and scope.governs(path, mode_of(version))
    }
    differing, left_out = dict[str, str](), []
    for path, version in approved.items():
        if mode_of(version) == SUBMODULE:
            differing |= {} if _is_submodule_as_approved(top / path, version) else {path: CHANGED}
        elif is_reachable(top, path):
            differing |= {} if _is_as_approved(ledger, path, version) else {path: CHANGED}
        elif repo.enabled("core.sparsecheckout") and _is_left_out(top / path, tags.get(path, "")):
            left_out.append(path)
        else:
            differing[path] = MISSING
    for path in _converted(ledger, {path: approved[path] for path in differing}):
        del differing[path]
    for path in tags.keys() - approved.keys():
        if scope.governs(path, SYMLINK) and os.path.lexists(file := top / path):
            is_link = file.is_symlink() or file.is_dir()
            differing |= {path: ADDED} if is_link or scope.governs(path) else {}
    hidden = {path: flag for path in differing if (flag := _overlooking_flag(tags.get(path, "H")))}
    return Disk(dict(sorted(differing.items())), hidden, sorted(left_out), local_files(ledger, untracked))


def overlooked_edits(ledger: Ledger) -> list[Finding]:
    """No file is read unless git is told to overlook a governed one."""
    if ledger.repo.work_tree is None:
        return []
    flagged = [path for path, tag in _index_tags(ledger).items() if _overlooking_flag(tag)]
    if not any(map(ledger.state.scope().governs, flagged)):
        return []
    disk = read_disk(ledger)
    return list(map(disk.finding, disk.hidden))


def _overlooking_flag(tag: str) -> str:
    return "skip-worktree" if tag in "Ss" else "assume-unchanged" if tag.islower() else ""


def _index_tags(ledger: Ledger) -> dict[str, str]:
    """Every path of the index, with the letter that `git ls-files -v` gives it."""
    records = (f":(top,literal,exclude){folder}" for folder in ledger.layout.record_folders)
    listed = from_git(ledger.repo.git("ls-files", "-z", "-v", "--", *records))
    return {line[2:]: line[0] for line in listed.split("\0") if line}


def _is_left_out(file: Path, tag: str) -> bool:
    return tag.upper() == "S" and not file.exists()


def _is_as_approved(ledger: Ledger, path: str, version: str) -> bool:
    file, mode = ledger.repo.need_work_tree() / path, mode_of(version)
    status = file.lstat()
    if stat.S_ISLNK(status.st_mode):
        target = to_git(os.readlink(file))  # noqa: PTH115 (Path would tidy the text)
        return mode == SYMLINK and sha256(target) == digest_of(version)
    if not stat.S_ISREG(status.st_mode) or (mode == SYMLINK and not _is_off(ledger.repo, "core.symlinks")):
        return False
    has_modes = HAS_MODE_BITS and not _is_off(ledger.repo, "core.filemode")
    if has_modes and bool(status.st_mode & stat.S_IXUSR) != (mode == EXECUTABLE):
        return False
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
    if digest == digest_of(version):
        return True
    content = approved_content(ledger.view, path) or b""
    if pointed := pointed_at(File(mode, content)):
        return digest == pointed
    is_text = status.st_size <= MAX_CONTENT_BYTES and b"\0" not in content
    return is_text and sha256(read_bytes(file).replace(b"\r\n", b"\n")) == digest_of(version)


def _is_off(repo: Repo, key: str) -> bool:
    return key in repo.config and not repo.enabled(key)


def _converted(ledger: Ledger, versions: Mapping[str, str]) -> list[str]:
    """Those that only git can compare, since approved attributes give them a filter, ident or encoding."""
    source, head = ledger.source, Checkout(ledger.source, ledger.view.tree)
    effects = new_effects(Checkout(source, source.store.tree(None)), head, list(versions), [])
    paths = {path for path, attribute, value, _ in effects if attribute != "eol" and value != "lfs"}
    if not paths or unapproved_attributes(ledger.view, head, paths):
        return []
    nodes = work_tree_nodes(ledger.repo, {path: head.tree.node(path) for path in paths})
    return [path for path, node in nodes.items() if node and source.version(node) == versions[path]]


def _is_submodule_as_approved(folder: Path, version: str) -> bool:
    """One that was never checked out holds nothing for an agent to read."""
    if folder.resolve() != folder or folder.is_file():
        return False
    if not (folder / ".git").exists():
        return not (folder.is_dir() and any(folder.iterdir()))
    inner = Repo(folder)
    if sha256((inner.find_commit("HEAD") or "").encode()) != digest_of(version):
        return False
    with tempfile.TemporaryDirectory(prefix="git-chg-") as scratch:
        fresh = {"GIT_INDEX_FILE": f"{scratch}/index"}  # It has no flags and no times, so every file is read.
        inner.git("read-tree", "HEAD", env=fresh)
        options = ("--porcelain", "--untracked-files=all", "--ignore-submodules=none")
        return not inner.git("-c", "core.fsmonitor=false", "status", *options, env=fresh)
