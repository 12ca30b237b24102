"""Conflicts in the index, kept as git keeps its own, so that `status`, `commit` and `mergetool` know them."""

from collections.abc import Mapping, Sequence

from gitledger.gate.sources import Node
from gitledger.git.repo import Repo
from gitledger.git.worktree import index_info, nul_joined
from gitledger.system import from_git


def mark_unmerged(repo: Repo, stages: Mapping[str, Sequence[Node | None]]) -> None:
    """For each path: the base, ours and theirs."""
    lines = [
        f"{node.mode} {node.oid} {stage}\t{path}"
        for path, nodes in stages.items()
        for stage, node in enumerate(nodes, 1)
        if node
    ]
    entries = index_info(dict.fromkeys(stages)) + nul_joined(lines)
    repo.git("-c", "index.sparse=false", "update-index", "-z", "--index-info", stdin=entries)


def unmerged_paths(repo: Repo) -> set[str]:
    return _listed(repo, "--unmerged")


def resolved_paths(repo: Repo) -> set[str]:
    """Git remembers these from `git add` until a reset or a change of branch."""
    return _listed(repo, "--resolve-undo")


def _listed(repo: Repo, option: str) -> set[str]:
    lines = from_git(repo.git("ls-files", "-z", option)).split("\0")
    return {line.partition("\t")[2] for line in lines if line}
