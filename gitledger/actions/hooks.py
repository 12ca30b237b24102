"""Installing and removing the git hooks."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitledger.errors import BadInput, ChgError
from gitledger.git import hook_managers, hooks
from gitledger.git.fetched import Fetched
from gitledger.git.history import History
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.watch import write_watch_list
from gitledger.kinds.registry import GENERATED_FILES


class Installed(NamedTuple):
    files: list[Path]
    notes: list[str]  # Lines to show as they are.
    warning: str = ""
    on_server: bool = False
    ledger_id: str | None = None  # The one that a server accepts, once it has one.


def install(folder: Path | None, *, server: bool = False, root: str | None = None) -> Installed:
    repo = Repo(folder)
    if server:
        return _install_on_server(repo, root)
    if root or repo.work_tree is None:
        message = "a bare repository, and --root, are for a server"
        raise BadInput("bad-arguments", message, "git chg hooks install --server")
    files = hooks.install(repo, hooks.LOCAL_HOOKS)
    with suppress(ChgError):  # There may be no ledger yet. The hook then writes the list when one comes.
        repo.need_whole_history()
        write_watch_list(repo, Ledger(History(repo)).trust, GENERATED_FILES)
    return Installed(files, _notes(repo, files) if files else [])


def uninstall(folder: Path | None) -> list[Path]:
    return hooks.uninstall(Repo(folder))


def _install_on_server(repo: Repo, root: str | None) -> Installed:
    from gitledger.audit.kept import keep_reviews
    from gitledger.audit.pins import parse_root
    from gitledger.audit.server import settle_pin

    repo.need_whole_history()
    history = History(repo)
    anchor, pin = settle_pin(history, parse_root(root) if root else None)
    if anchor:  # Reading every branch now fills the cache, so that no push pays for it.
        tips = [branch.commit for branch in repo.branches()]
        Fetched(history, anchor.view, tips)
        keep_reviews(history, anchor.view, tips)
    files = hooks.install(repo, hooks.SERVER_HOOKS)
    in_clone = "this is a clone, and only pushes into it are guarded: run this in the bare repository too"
    return Installed(files, [], in_clone if repo.work_tree else "", True, pin.root if pin else None)


def _notes(repo: Repo, files: list[Path]) -> list[str]:
    folder = files[0].parent
    if hooks.is_husky_folder(folder):
        return [
            "note: husky rewrites these hooks at each `npm install`. To keep git chg, commit these lines:",
            *(
                f"  {folder.parent.name}/{file.name}: {hooks.call_line(hooks.LOCAL_HOOKS[file.name])}"
                for file in files
            ),
        ]
    installed = {name: script for name, script in hooks.LOCAL_HOOKS.items() if folder / name in files}
    if wanted := {
        name: one for name, one in installed.items() if hook_managers.lefthook_wants(repo.cwd, name)
    }:
        advice = hook_managers.lefthook_advice(repo.cwd, wanted)
        return [f"note: lefthook will write over these hooks. To keep git chg, {advice}"]
    if hook_managers.uses_simple_git_hooks(repo.cwd):
        return [
            "note: simple-git-hooks rewrites these hooks at each `npm install`. To keep git chg, configure:",
            *(f"  {name}: {hooks.call_line(script)}" for name, script in installed.items()),
        ]
    if hooks.is_shared_folder(repo, folder):
        return [f"note: core.hooksPath is {folder}: these hooks serve every repository that uses it."]
    return []
