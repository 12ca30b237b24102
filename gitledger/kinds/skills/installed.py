"""The skills in a work tree, as an agent would read them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from gitledger.agents.definitions import known
from gitledger.agents.installers.origin import Files as Readable
from gitledger.changes.propose import changes_here, is_mine
from gitledger.changes.query import open_changes
from gitledger.errors import BadInput, Refused
from gitledger.files import read_bytes
from gitledger.gate.landing import is_in_place
from gitledger.git.ledger import Ledger
from gitledger.git.view import View
from gitledger.git.worktree import work_tree_nodes
from gitledger.kinds.skills import trees
from gitledger.kinds.skills.content import File, Files
from gitledger.kinds.skills.folder import read_folder
from gitledger.kinds.skills.listing import Listed, Lister, skills_in
from gitledger.kinds.skills.managed import Installers
from gitledger.kinds.skills.origin import Landed, Origin, origins, stated_by
from gitledger.ledger.record import Record
from gitledger.paths import folders_above
from gitledger.text import some_of


def installed(view: View) -> Iterator[tuple[Listed, Files]]:
    """Each skill on disk, with its files. In an agent's own folder, that includes ignored and linked ones."""
    repo, top = view.source.store.repo, view.source.store.repo.need_work_tree()
    paths = {path for path in repo.unignored_paths() if not view.layout.is_record(path)}
    mains = sorted(main for place in known().skill_folders for main in top.glob(f"{place}*/SKILL.md"))
    folders = [main.parent for main in mains if main.parent.resolve() == main.parent]
    known_to_git = folders_above(paths)
    unlisted = {one.relative_to(top).as_posix() for one in folders} - known_to_git
    files_there = (file for folder in unlisted for file in (top / folder).rglob("*") if file.is_file())
    readable = Readable(
        {*paths, *(file.relative_to(top).as_posix() for file in files_there)}, partial(_read, top)
    )
    lister, ignored = Lister(view, Installers(readable)), set(trees.ignored_paths(repo))
    own = {*trees.work_tree_skills(repo), *unlisted}
    # A link to a skill that is listed anyway is not another skill.
    targets = {main.parent.resolve(): main.parent.relative_to(top).as_posix() for main in mains}
    linked = {targets[place] for place in targets.keys() - {top / folder for folder in own}} - known_to_git
    for folder in sorted(own | linked):
        try:
            if folder in linked:  # Git holds the link at most, and so none of what an agent reads.
                files = read_folder(top / folder)
                yield lister.listed(folder, files, {}), files
            elif folder:
                files = read_folder(top / folder)
                yield lister.listed(folder, files, _as_stored(view, folder, files, ignored)), files
            else:  # The whole repository, without what its tools have left in it.
                nodes = work_tree_nodes(repo, {path: view.tree.node(path) for path in paths})
                yield lister.in_tree(view.tree.edited(nodes), folder), {}
        except (BadInput, Refused) as error:
            yield lister.unreadable(folder, error), {}


def _read(top: Path, path: str) -> bytes | None:
    with suppress(BadInput):
        return read_bytes(top / path) if (top / path).is_file() else None
    return None


def stored_form(view: View, folder: Path, files: Files) -> Files | None:
    """None for a folder that is not within the view's work tree."""
    repo = view.source.store.repo
    path = trees.path_in(repo, folder)
    return _as_stored(view, path, files, set(trees.ignored_paths(repo))) if path else None


def _as_stored(view: View, folder: str, files: Files, ignored: set[str]) -> Files:
    """What `git add` would make of them: without ignored files, and after line ends and filters."""
    source, stored, differing = view.source, dict[str, File](), {}
    for name, file in files.items():
        node = view.tree.node(path := f"{folder}/{name}")
        if node and not source.is_oversize(node) and (node.mode, source.content(node)) == file:
            stored[name] = file
        elif node or ignored.isdisjoint([path, *(f"{above}/" for above in folders_above([path]))]):
            differing[path] = node
    for path, node in work_tree_nodes(source.store.repo, differing).items():
        if node:
            stored[path[len(folder) + 1 :]] = File(node.mode, source.content(node))
    return stored


def waiting(ledger: Ledger) -> list[tuple[Record, str, Origin]]:
    """Each open change that states a source, with the folder that it states it for."""
    return [
        (change.record, folder, origin)
        for change in open_changes(ledger)
        for folder, origin in stated_by(ledger.everywhere, change.record).items()
    ]


def find_skill(ledger: Ledger, typed: str) -> Listed:
    """The committed skill that has this folder or name."""
    skills, path = skills_in(ledger.view), None
    with suppress(BadInput):
        path = ledger.repo.relative(typed) if os.path.lexists(typed) else None

    def is_named(folder: str) -> bool:
        return typed.rstrip("/") in (folder, folder.rpartition("/")[2])

    found = [one for one in skills if one.folder and one.folder == path]
    found = found or [one for one in skills if one.folder and (one.name == typed or is_named(one.folder))]
    found = [one for one in found if one.source] or found
    if found[1:]:
        fix = f"name one of {some_of([one.folder for one in found])}"
        raise BadInput("ambiguous-skill", f"several skills are called {typed}", fix)
    if found:
        return found[0]
    for change, folder, _ in waiting(ledger):
        if is_named(folder):
            fix = f"have it approved, and run `git chg apply {change.change_id}`"
            raise Refused("not-landed", f"{folder} is only proposed so far", fix)
    raise BadInput("unknown-skill", f"no committed skill is called {typed}", "git chg skill list")


def present_source(ledger: Ledger, folder: str) -> Landed | None:
    """The approved one, unless the caller has committed a later one on this branch that still waits."""
    for change in reversed(changes_here(ledger)):
        record = change.record
        if (
            change.is_open
            and is_mine(ledger, record)
            and (origin := stated_by(ledger.everywhere, record).get(folder))
            and is_in_place(record, partial(ledger.source.version_in, ledger.view.tree))
        ):
            return Landed(origin, record, folder, ledger.commit)
    return origins(ledger.view).get(folder)
