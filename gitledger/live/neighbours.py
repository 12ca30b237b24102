"""Instructions that an agent started here may read, and that belong to no commit of this repository."""

import os
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path

from gitledger.agents.definitions import known
from gitledger.agents.paths import agent_name, is_miscased
from gitledger.changes.policy_file import is_left_out
from gitledger.gate.findings import Finding
from gitledger.gate.scope import Rules
from gitledger.git.ledger import Ledger
from gitledger.ledger.versions import SUBMODULE, SYMLINK
from gitledger.live.local_files import content_of
from gitledger.live.strays import names_in_folder
from gitledger.system import from_git


def foreign_instructions(ledger: Ledger) -> Iterator[Finding]:
    """In the folders above the work tree, and at the top of each repository or linked folder inside it."""
    top, rules = ledger.repo.need_work_tree(), Rules(ledger.layout, ledger.trust.policy)
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (there may be none)
    for depth, folder in enumerate(top.parents, 1):
        is_passed_over = folder == home or agent_name(f"{folder.name}/")  # The latter is seen from above.
        for name in () if is_passed_over else _unapproved_in(ledger, folder):
            message = "lies above this work tree, and may steer the agent with no review"
            yield Finding("outside-file", message, "../" * depth + name)
    for inner in _inner_folders(ledger):
        for path in (f"{inner}/{name}" for name in _unapproved_in(ledger, top / inner)):
            if not is_left_out(rules, path):
                message = "lies in another repository or behind a link, and may steer the agent unreviewed"
                fix = f"to accept that, add it to `exclude` in {ledger.layout.policy}, and propose that"
                yield Finding("outside-file", message, path, fix=fix)


def _inner_folders(ledger: Ledger) -> list[str]:
    """Those that git does not enter. A governed one is approved as a whole, or stops `run` anyway."""
    repo, top, scope = ledger.repo, ledger.repo.need_work_tree(), ledger.state.scope()
    tracked = from_git(repo.git("ls-files", "-z", "--stage")).split("\0")
    paths = [line.partition("\t")[2] for line in tracked if line.startswith((SUBMODULE, SYMLINK))]
    paths += from_git(repo.git("ls-files", "-z", "--others", "--exclude-standard")).split("\0")
    folders = {path.rstrip("/") for path in paths if path and os.path.isdir(top / path)}  # noqa: PTH112 (nor may it raise)
    return sorted(
        path
        for path in folders
        if not scope.governs(path, SUBMODULE)
        and not ((top / path).is_symlink() and (top / path).resolve().is_relative_to(top))
    )


def _unapproved_in(ledger: Ledger, folder: Path) -> Iterator[str]:
    """Another work tree of this repository most often holds the very text that is checked in this one."""
    top = ledger.repo.need_work_tree()
    names = [name for name in names_in_folder(folder) if name.endswith(".md") and agent_name(name)]
    for name in sorted([*filterfalse(is_miscased, names), *known().read_as_beside]):
        text = _text(folder / name) if os.path.isfile(folder / name) else b""  # noqa: PTH113 (it may be locked)
        if text and not (ledger.state.approved_at(name).version and text == _text(top / name)):
            yield name


def _text(file: Path) -> bytes:
    return content_of(file).replace(b"\r\n", b"\n")
