"""`init`: the policy, the keys and the adoption entry, in one commit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.agents.paths import default_govern
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import Content
from gitledger.changes.draft import secrets_in
from gitledger.changes.policy_file import first_policy, pattern_for
from gitledger.changes.references import References
from gitledger.changes.spelling import GOVERN, Spelling
from gitledger.errors import Refused
from gitledger.gate.scope import Scope
from gitledger.gate.sources import Node
from gitledger.gate.trust import Trust
from gitledger.git.checkout import write_lock
from gitledger.git.commit import commit_message, commit_to_branch, writable_branch
from gitledger.git.history import History
from gitledger.git.identity import Identity
from gitledger.git.objects import GitTree
from gitledger.git.repo import Repo
from gitledger.git.source import Source, too_large
from gitledger.git.worktree import dirty_paths, work_tree_nodes
from gitledger.git.writer import checked, signed_entry
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.entry import new_id, now
from gitledger.ledger.layout import HIDDEN, PLAIN, Layout
from gitledger.ledger.seal import key_to_pem
from gitledger.ledger.signers import person, signer_line
from gitledger.ledger.versions import FILE, SYMLINK, version_of, version_to_json

_ATTRIBUTES = b"""\
# Records are named by their exact bytes: no line-end conversion and no filter.
* -text -filter -ident !working-tree-encoding
entries/** linguist-generated
blobs/** linguist-generated
"""


class Options(NamedTuple):
    enforce: bool = False
    hidden: bool = False
    reviewers: Sequence[tuple[str, str]] = ()  # An address and its key.
    govern: Sequence[str] = ()
    agent: str | None = None


class Adopted(NamedTuple):
    entry: Json
    trust: Trust
    added: list[str]  # Untracked until now, and committed with the adoption.
    left_out: list[str]  # Untracked, and personal or holding a secret.
    referenced: list[str]  # Governed because an agent file names them.
    respelt: dict[str, list[str]]  # By the pattern as it was typed, those that say what it meant.
    unmatched: list[str]  # The user's patterns that match no file yet.


def adopt(path: Path | None, options: Options) -> Adopted:
    repo = Repo(path)
    repo.need_whole_history()
    ref, identity = writable_branch(repo), Identity(repo)
    history, layout = History(repo), HIDDEN if options.hidden else PLAIN
    with write_lock(history.store):
        head, protected = repo.find_commit("HEAD"), _default_branch(repo, ref)
        _need_no_ledger(history, head, protected, layout)
        survey = _Survey(history.source, history.store.tree(head))
        spelling = Spelling(repo, survey.paths)
        meant = {typed: spelling.as_typed(typed) for typed in options.govern}
        own = [pattern for patterns in meant.values() for pattern in patterns]
        patterns, referenced = [*default_govern(), *own], list[str]()
        while True:
            policy = first_policy(
                options.enforce, protected, reviewer_names(identity, options.reviewers), patterns
            )
            trust = Trust(
                layout, "", {layout.policy: policy, **key_files(layout, identity, options.reviewers)}
            )
            if not (more := sorted(survey.take(trust).difference(referenced))):
                break
            referenced += more
            patterns += map(pattern_for, more)
        entry = signed_entry(
            adoption_fields(history.source, identity, trust, survey.governed, options.agent), [], identity
        )
        files = {name: text.encode() for name, text in trust.texts.items()}
        files |= {
            f"{layout.ledger}.gitattributes": _ATTRIBUTES,
            layout.entry_path(entry["entry_hash"]): checked(entry)[0],
        }
        nodes = {name: Node(FILE, history.store.write(data)) for name, data in files.items()}
        message = commit_message("Put the agent's files under git chg", f"Ledger {entry['entry_hash']}")
        commit_to_branch(history.store, ref, head, nodes | survey.added, survey.added, message)
    respelt = {typed: patterns for typed, patterns in meant.items() if patterns != [typed]}
    unmatched = [pattern for pattern in own if not spelling.matches(GOVERN, pattern)]
    return Adopted(
        entry, trust, sorted(survey.added), sorted(survey.left_out), referenced, respelt, unmatched
    )


def reviewer_names(identity: Identity, others: Sequence[tuple[str, str]]) -> list[str]:
    return list(
        {person(email): email for email in (identity.email, *(email for email, _ in others))}.values()
    )


def key_files(layout: Layout, identity: Identity, others: Sequence[tuple[str, str]]) -> dict[str, str]:
    lines = dict.fromkeys(signer_line(*signer) for signer in ((identity.email, identity.public_key), *others))
    return {layout.signers: "".join(lines), layout.seal_key: key_to_pem(identity.seal_key()[0])}


def adoption_fields(
    source: Source, identity: Identity, trust: Trust, governed: dict[str, Node], agent: str | None
) -> Json:
    baseline = {}
    for path, node in governed.items():
        if source.is_oversize(node):
            raise too_large(path)
        baseline[path] = source.version(node)
    baseline |= {path: version_of(FILE, text.encode()) for path, text in trust.texts.items()}
    return {
        "schema": schema.ADOPTION,
        "entry_type": "adoption",
        "adoption_id": new_id("ado"),
        "author": identity.email,
        "created_at": now(),
        "repository": source.store.repo.name,
        "baseline": {path: version_to_json(version) for path, version in baseline.items()},
        "trust_files": trust.texts,
        **({"agent": agent} if agent else {}),
    }


class _Survey:
    """The baseline: governed files as committed, and those that were never committed as they are on disk."""

    def __init__(self, source: Source, tree: GitTree) -> None:
        self.governed: dict[str, Node] = {}
        self.added: dict[str, Node] = {}
        self.left_out: set[str] = set()
        self._source, self._tree, self._repo = source, tree, source.store.repo
        self._tracked = dict(tree.walk())
        self._new = {
            path: one.staged for path, one in dirty_paths(self._repo).items() if path not in self._tracked
        }

    def paths(self) -> list[str]:
        return [*self._tracked, *self._new]

    def take(self, trust: Trust) -> set[str]:
        """Takes in what these rules govern, and returns what that refers to and they do not govern."""
        scope, top = Scope(trust, self.paths()), self._repo.need_work_tree()
        found = {path: node for path, node in self._tracked.items() if scope.governs(path, node.mode)}
        new = [
            path for path in self._new if scope.governs(path, SYMLINK if (top / path).is_symlink() else FILE)
        ]
        for path, node in work_tree_nodes(self._repo, {path: self._new[path] for path in new}).items():
            if node and (".local." in path.lower() or secrets_in(self._source.content(node))):
                self.left_out.add(path)
            elif node:
                found[path] = self.added[path] = node
        checkout = Checkout(self._source, self._tree, self._new, self._untracked)
        unread = [path for path in found if path not in self.governed]
        self.governed = found
        return {one.through for one in References(checkout, scope).loose(unread, trust, every_folder=True)}

    def _untracked(self, path: str) -> Content | None:
        node = work_tree_nodes(self._repo, {path: self._new[path]})[path]
        return node and Content(node.mode, self._source.content(node))


def _default_branch(repo: Repo, current_ref: str) -> str:
    published = repo.attempt("symbolic-ref", "-q", "refs/remotes/origin/HEAD").stdout.decode(errors="replace")
    if published:
        return published.strip().removeprefix("refs/remotes/origin/")
    current, names = current_ref.removeprefix("refs/heads/"), {branch.name for branch in repo.branches()}
    usual = [name for name in (repo.config.get("init.defaultbranch"), "main", "master") if name in names]
    return current if current in usual or not usual else str(usual[0])


def _need_no_ledger(history: History, head: str | None, protected: str, layout: Layout) -> None:
    repo = history.repo
    if head and history.at(head):
        raise Refused("already-adopted", "this repository has a ledger already", "git chg status")
    for branch in repo.branches():
        if branch.name == protected and history.at(branch.commit):
            raise Refused(
                "already-adopted", f"{branch.label} has a ledger already", f"git merge {branch.label}"
            )
    for folder in (layout.ledger, layout.keys):
        on_disk = repo.need_work_tree() / folder
        taken = on_disk.is_file() or (on_disk.is_dir() and any(on_disk.iterdir()))
        if taken or history.store.tree(head).has_folder(folder):
            fix = "move it away" if layout is HIDDEN else "run `git chg init --hidden`, which uses .chg/"
            raise Refused("name-taken", f"{folder} exists already", fix)
