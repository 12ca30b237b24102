"""What `scan --staged` and `scan --range` read from git."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from gitledger.actions.scan.files import Approved, approved_rules
from gitledger.agents.recognising import Reader, named_so, shown_to_be
from gitledger.changes.move_effects import Move, relocation_between
from gitledger.errors import BadInput
from gitledger.gate.scope import Scope
from gitledger.git.objects import GitTree, ObjectStore
from gitledger.git.repo import Repo
from gitledger.git.source import Source
from gitledger.git.steps import difference
from gitledger.git.worktree import staged_tree
from gitledger.kinds.sources.trees import flags_between
from gitledger.paths import prefixes_of
from gitledger.scan.model import Edit, Flag

_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".txt")


def read_change(
    folder: Path | None, paths: Sequence[Path], revisions: str | None
) -> tuple[list[Edit], list[Move], list[Flag], Approved, int]:
    """The edits, their moves, flags on sources, the rules before them, and how many files were left out."""
    repo = Repo(folder)
    store = ObjectStore(repo)
    if revisions is None:
        repo.need_work_tree()
        base, new = repo.find_commit("HEAD"), staged_tree(store)
    else:
        base, tip = _ends(repo, revisions)
        new = store.tree(tip)
    old = store.tree(base)
    rules = approved_rules(folder, "HEAD" if revisions is None else base) if base else Approved()
    trust = rules.trust
    changes = difference(store, old, new)
    names = [name for name in changes if not (trust and trust.layout.is_record(name))]
    source = Source(store)

    def read(path: str) -> bytes | None:
        return source.for_scanning(new.node(path) or old.node(path))

    if paths:
        named = [repo.relative(path) for path in paths]
        _need_known(named, old, new)
        chosen = [name for name in names if any(not top or f"{name}/".startswith(f"{top}/") for top in named)]
    else:
        markers = trust.policy.govern_folders_with if trust else ("SKILL.md",)
        nearby = {above + marker for name in names for above in prefixes_of(name) for marker in markers}
        near = [*names, *(path for path in nearby if new.node(path) or old.node(path))]
        chosen = list(filter(Scope(trust, near).governs if trust else _without_policy(near, read), names))
    edits = [Edit(name, *(source.for_scanning(tree.node(name)) for tree in (old, new))) for name in chosen]
    moves = relocation_between(source, (old, new), chosen, (trust, trust)).moves
    flags = flags_between(source, (old, new), chosen, trust)
    return edits, moves, flags, rules, 0 if paths else len(names) - len(chosen)


def _without_policy(paths: list[str], read: Reader) -> Callable[[str], object]:
    named = named_so(paths)
    return lambda path: path in named or path.lower().endswith(_PROSE) or shown_to_be(path, read)


def _ends(repo: Repo, revisions: str) -> tuple[str | None, str]:
    parts = re.fullmatch(r"(.*?)(\.\.\.?)(.*)", revisions)
    if not parts:
        raise BadInput(
            "bad-range", f"'{revisions}' is not a range", "give two commits, as in --range main..HEAD"
        )
    start, tip = repo.commit(parts[1] or "HEAD"), repo.commit(parts[3] or "HEAD")
    return repo.merge_base(start, tip) if parts[2] == "..." else start, tip


def _need_known(names: list[str], old: GitTree, new: GitTree) -> None:
    for name in filter(None, names):
        if not any(tree.node(name) or tree.has_folder(name) for tree in (old, new)):
            raise BadInput(
                "unknown-path", f"git has no {name} on either side", "check the path, or `git add` it"
            )
