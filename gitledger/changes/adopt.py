"""`init`: the policy, the keys and the adoption entry, in one commit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.agents.paths import default_govern
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import Content
from gitledger.changes.draft import secrets_in
from gitledger.changes.policy_file import first_policy
from gitledger.changes.retirement import COME_BACK, is_retired
from gitledger.changes.search_ignore import IGNORE, ignore_path
from gitledger.changes.spelling import GOVERN, Spelling
from gitledger.changes.survey import Extended, Survey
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
    exclude: Sequence[str] = ()


class Adopted(NamedTuple):
    entry: Json
    trust: Trust
    added: list[str]  # Untracked until now, and committed with the adoption.
    left_out: list[str]  # Untracked, and personal or holding a secret.
    found: dict[str, str]  # Those that no name in a vendor's definition governs, with the reason.
    respelt: dict[str, list[str]]  # By the pattern as it was typed, those that say what it meant.
    unmatched: list[str]  # The user's patterns that match no file yet.


def adopt(path: Path | None, options: Options) -> Adopted:
    repo = Repo(path)
    repo.need_whole_history()
    ref, identity = writable_branch(repo), Identity(repo)
    history, layout = History(repo), HIDDEN if options.hidden else PLAIN
    with write_lock(history.store):
        head, protected = repo.find_commit("HEAD"), default_branch(repo, ref)
        _need_no_ledger(history, head, protected, layout)
        files_now = _Baseline(history.source, history.store.tree(head), layout)
        policy, found = files_now.draft_policy(
            options, protected, reviewer_names(identity, options.reviewers)
        )
        trust = Trust(layout, "", {layout.policy: policy, **key_files(layout, identity, options.reviewers)})
        ours = {f"{layout.ledger}.gitattributes": _ATTRIBUTES, ignore_path(layout): IGNORE}
        # A SKILL.md at the top, or a wide pattern, governs these too.
        scope = Scope(trust, files_now.governed)
        baseline = files_now.governed | {
            name: Node(FILE, history.store.write(data)) for name, data in ours.items() if scope.governs(name)
        }
        entry = signed_entry(
            adoption_fields(history.source, identity, trust, baseline, options.agent), [], identity
        )
        files = {name: text.encode() for name, text in trust.texts.items()}
        files |= {**ours, layout.entry_path(entry["entry_hash"]): checked(entry)[0]}
        nodes = {name: Node(FILE, history.store.write(data)) for name, data in files.items()}
        message = commit_message("Put the agent's files under git chg", f"Ledger {entry['entry_hash']}")
        commit_to_branch(history.store, ref, head, nodes | files_now.added, files_now.added, message)
    meant = {typed: files_now.spelling.as_typed(typed) for typed in options.govern}
    meant |= {typed: files_now.spelling.as_typed(typed, "exclude") for typed in options.exclude}
    respelt = {typed: patterns for typed, patterns in meant.items() if patterns != [typed]}
    unmatched = [one for own in meant.values() for one in own if not files_now.spelling.matches(GOVERN, one)]
    return Adopted(
        entry, trust, sorted(files_now.added), sorted(files_now.left_out), found, respelt, unmatched
    )


def preview(path: Path | None, options: Options) -> tuple[Survey, str]:
    """The policy that `adopt` would write, less its reviewers. It needs no key, and commits nothing."""
    repo = Repo(path)
    history, layout = History(repo), HIDDEN if options.hidden else PLAIN
    head, protected = repo.find_commit("HEAD"), default_branch(repo, writable_branch(repo))
    _need_no_ledger(history, head, protected, layout)
    files_now = _Baseline(history.source, history.store.tree(head), layout)
    policy, _ = files_now.draft_policy(options, protected, [])
    modes = {path: mode for path, mode in files_now.survey.modes.items() if path not in files_now.left_out}
    return Survey(files_now.survey.checkout, layout, modes), policy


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


class _Baseline:
    """Governed files as committed, and those that were never committed as they are on disk."""

    def __init__(self, source: Source, tree: GitTree, layout: Layout) -> None:
        self.governed: dict[str, Node] = {}
        self.added: dict[str, Node] = {}
        self.left_out: set[str] = set()
        self._source, self._repo = source, source.store.repo
        self._tracked = dict(tree.walk())
        self._new = {
            path: one.staged for path, one in dirty_paths(self._repo).items() if path not in self._tracked
        }
        top = self._repo.need_work_tree()
        modes = {path: SYMLINK if (top / path).is_symlink() else FILE for path in self._new}
        modes |= {path: node.mode for path, node in self._tracked.items()}
        self.survey = Survey(Checkout(source, tree, self._new, self._untracked), layout, modes)
        self.spelling = Spelling(self._repo, modes.keys)

    def draft_policy(self, options: Options, protected: str, reviewers: list[str]) -> Extended:
        """It also takes in what that policy governs."""
        govern = [one for typed in options.govern for one in self.spelling.as_typed(typed)]
        exclude = [one for typed in options.exclude for one in self.spelling.as_typed(typed, "exclude")]
        policy = first_policy(options.enforce, protected, reviewers, [*default_govern(), *govern], exclude)
        extended = self.survey.extend(self.survey.without_namesakes(policy), is_read=self._is_shared)
        paths = self.survey.governed(self.survey.rules(extended.policy))
        self.governed = {path: self._tracked[path] for path in sorted(paths) if path in self._tracked}
        new = {path: self._new[path] for path in paths if path in self._new}
        for path, node in work_tree_nodes(self._repo, new).items():
            if node and not self._is_shared(path):
                self.left_out.add(path)
            elif node:
                self.governed[path] = self.added[path] = node
        return extended

    def _is_shared(self, path: str) -> bool:
        content = self.survey.checkout.content(path) if path in self._new else None
        return not (content and (".local." in path.lower() or secrets_in(content.data)))

    def _untracked(self, path: str) -> Content | None:
        node = work_tree_nodes(self._repo, {path: self._new[path]})[path]
        return node and Content(node.mode, self._source.content(node))


def default_branch(repo: Repo, current_ref: str) -> str:
    published = repo.attempt("symbolic-ref", "-q", "refs/remotes/origin/HEAD").stdout.decode(errors="replace")
    if published:
        return published.strip().removeprefix("refs/remotes/origin/")
    current, names = current_ref.removeprefix("refs/heads/"), {branch.name for branch in repo.branches()}
    usual = [name for name in (repo.config.get("init.defaultbranch"), "main", "master") if name in names]
    return current if current in usual or not usual else str(usual[0])


def _need_no_ledger(history: History, head: str | None, protected: str, layout: Layout) -> None:
    repo = history.repo
    if head and (view := history.at(head)):
        fix = COME_BACK if is_retired(view.trust) else "git chg status"
        raise Refused("already-adopted", "this repository has a ledger already", fix)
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
