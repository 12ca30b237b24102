"""Agent files that git does not track, ignored ones included. Trees such as node_modules are not entered."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from gitledger.agents.definitions import known
from gitledger.agents.paths import agent_name, is_among
from gitledger.gate.scope import folder_of
from gitledger.git.ledger import Ledger
from gitledger.ledger.versions import SYMLINK

_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "SKILL.md")


def strays(ledger: Ledger, untracked: Mapping[str, bool]) -> dict[str, bool]:
    """Among what `GitStatus` has as untracked. Each comes with whether git ignores it."""
    repo, top, scope = ledger.repo, ledger.repo.need_work_tree(), ledger.state.scope()
    start = f"{repo.relative('.')}/"

    def files_at(path: str) -> Iterator[str]:
        if not path.endswith("/"):
            is_litter = is_among(path, known().by_products) and not _may_hide(top, path)
            yield from () if is_litter or _is_editors_lock(top / path) else [path]
        # An agent that is started in an ignored folder reads its files too.
        elif start.startswith(path) or (
            (agent_name(path) or scope.governs(path[:-1], SYMLINK)) and not _is_by_product(top, path)
        ):
            for name in names_in_folder(top / path):
                yield from files_at(path + name)

    found = {path: is_ignored for listed, is_ignored in untracked.items() for path in files_at(listed)}
    wider = ledger.state.scope(found)  # A new SKILL.md brings its folder along.
    return {
        path: is_ignored
        for path, is_ignored in sorted(found.items())
        if wider.governs(path, SYMLINK if (top / path).is_symlink() else "") or agent_name(path)
    }


def names_in_folder(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = [one.name + "/" * one.is_dir(follow_symlinks=False) for one in entries]
    except PermissionError:  # Then the agent cannot list it either.
        return []
    return [name for name in names if name.rstrip("/") != ".git"]


def _is_by_product(top: Path, folder: str) -> bool:
    """With nothing beside it to install from, `node_modules` may be any folder, such as one of rules."""
    if is_among(folder, known().installed_folders):
        above = top / folder_of(folder[:-1])
        return any((above / name).is_file() for name in _MANIFESTS)
    return is_among(folder, known().by_products) and not _may_hide(top, folder)


def _is_editors_lock(file: Path) -> bool:
    """Emacs marks a file that it has open with a link that leads nowhere."""
    return file.name.startswith(".#") and not os.path.exists(file)  # noqa: PTH110 (any target will do)


def _may_hide(top: Path, path: str) -> bool:
    """A link may stand for a folder of skills, and one vendor's folder may lie among another's rules."""
    above, is_nested, rest = path.rpartition("/.")
    return (top / path).is_symlink() or bool(is_nested and agent_name(f".{rest}") and agent_name(f"{above}/"))
