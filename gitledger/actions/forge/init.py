"""`forge init`: the CI jobs, and with reviewers also the witness and the policy that names it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.forge.connecting import origin_address
from gitledger.actions.forge.people import People
from gitledger.actions.init import Initialised, init
from gitledger.actions.propose import Proposal, propose
from gitledger.changes import forge_policy
from gitledger.changes.adopt import default_branch
from gitledger.changes.forge_policy import Tie
from gitledger.changes.policy_file import pattern_for, with_governed, with_reviewers
from gitledger.changes.signer_files import save_rules, working_rules
from gitledger.errors import BadInput, ChgError, Refused
from gitledger.files import read_bytes, write_atomically
from gitledger.forges.connect import connect, kind_of
from gitledger.forges.jobs import job_files, own_source, steps_left
from gitledger.forges.model import Forge
from gitledger.formats.codeowners import PLACES, Rule, names_an_owner
from gitledger.gate.policy import parse_policy
from gitledger.gate.trust import Trust
from gitledger.git.history import History
from gitledger.git.identity import Identity
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.worktree import dirty_paths
from gitledger.ledger import sshsig
from gitledger.ledger.signers import person
from gitledger.pulls.owners import codeowners_text, rules_for
from gitledger.pulls.witness_key import WitnessKey

_SOURCE_LINE = re.compile(rb"WRITTEN_SOURCE: .*")


class Options(NamedTuple):
    reviewers: Sequence[str] = ()
    codeowners: bool = False
    kind: str | None = None
    key_out: Path | None = None
    new_key: bool = False
    source: str | None = None
    why: str | None = None


@dataclass
class SetUp:
    kind: str
    files: list[str]
    steps: list[str] = field(default_factory=list)  # What is left to do on the forge.
    initialised: Initialised | None = None  # Where there was no ledger.
    proposal: Proposal | None = None
    witness: str | None = None  # Its fingerprint.
    key_file: Path | None = None  # Where a new witness key was put.
    ties: list[Tie] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def set_up(folder: Path | None, options: Options) -> SetUp:
    repo = Repo(folder)
    repo.need_work_tree()
    address, head = origin_address(repo), repo.find_commit("HEAD")
    ledger = Ledger.open(folder) if head and History(repo).at(head) else None
    rules = ledger and _working_trust(ledger).policy.forge
    known = rules.kind if rules and rules.is_on(address.site) else None
    kind = kind_of(address, options.kind or known)
    source = own_source() or "" if options.source is None else options.source
    if options.reviewers or options.codeowners or rules:
        return _Witnessed(repo, ledger, connect(address, kind).forge, options, source).set_up()
    if options.key_out or options.new_key:
        raise BadInput("no-reviewer", "a witness key needs reviews to witness", "add --reviewer ACCOUNT")
    branch = default_branch(repo, repo.head_ref() or "")
    files = _JobFiles(repo, kind, source, witnessed=False)
    files.write()
    steps = steps_left(kind, branch, "/".join(address), None, source)
    return SetUp(kind, list(files.wanted), steps)


class _JobFiles:
    """Making one refuses whatever would stop `write`."""

    def __init__(self, repo: Repo, kind: str, source: str, witnessed: bool) -> None:
        self._top = repo.need_work_tree()
        self.wanted, others = (job_files(kind, source, one, self._top) for one in (witnessed, not witnessed))
        self.outdated = [path for path in others if path not in self.wanted and (self._top / path).exists()]
        for path in (one for one in self.wanted if (self._top / one).resolve() != self._top / one):
            raise BadInput("unwritable-file", f"a symbolic link is in the way of {path}", "move it away")
        for path in dirty_paths(repo, only=list(self.wanted)):
            ours = {_SOURCE_LINE.sub(b"", one[path]) for one in (self.wanted, others) if path in one}
            if (self._top / path).exists() and _SOURCE_LINE.sub(
                b"", read_bytes(self._top / path)
            ) not in ours:
                raise Refused(
                    "uncommitted-edits", f"{path} has edits that would be lost", "commit them first"
                )

    def write(self) -> None:
        for path, data in self.wanted.items():
            write_atomically(self._top / path, data)


class _Witnessed:
    def __init__(
        self, repo: Repo, ledger: Ledger | None, forge: Forge, options: Options, source: str
    ) -> None:
        """Asks the forge, and refuses what it can, before anything is written."""
        self._repo, self._ledger, self._forge = repo, ledger, forge
        self._options, self._source = options, source
        if ledger and ledger.trust.format < 2:
            raise Refused("old-format", "reviews on a forge need format 2", "git chg upgrade, and land that")
        trust, self._email = ledger and _working_trust(ledger), Identity(repo).email
        self._repository, self._rules = forge.repository(), trust.policy.forge if trust else None
        self._files = _JobFiles(repo, forge.kind, source, witnessed=True)
        self._done = SetUp(forge.kind, list(self._files.wanted))
        self._key = WitnessKey() if options.new_key or not self._rules else None
        if self._key:
            self._done.key_file = _key_file(repo, options.key_out, self._key)
        tied = self._rules.accounts if self._rules and self._rules.is_on(self._repository.url) else {}
        self._people = People(forge, trust.key_holders if trust else [person(self._email)], tied)
        # Those with an address first, so that no guess takes a name which was given outright.
        typed = sorted(
            (one for many in options.reviewers for one in many.split(",")), key=lambda one: "=" not in one
        )
        self._reviewers = [name for one in typed for name in self._people.add(one)]
        self._people.add_own(self._email)
        self._codeowners = self._read_codeowners() if options.codeowners else ""

    def set_up(self) -> SetUp:
        done, folder = self._done, self._repo.start
        if not self._ledger:
            done.initialised = init(folder, enforce=True)
        ledger = Ledger.open(folder)
        texts, path = working_rules(ledger), ledger.layout.policy
        policy = self._policy(ledger, texts[path])
        trust = Trust(ledger.layout, ledger.trust.ledger_id, texts | {path: policy})
        if self._key and done.key_file:
            write_atomically(done.key_file, self._key.private_text(), 0o600)
        self._files.write()
        save_rules(ledger, texts, {path: policy})
        done.proposal = self._propose([*texts, *self._files.wanted])
        if old := " ".join(self._files.outdated):
            done.notes.append(f"the earlier jobs have no key and would fail, so remove them: git rm {old}")
        done.witness, done.ties = sshsig.fingerprint(trust.witness or ""), list(self._people.ties.values())
        if not ledger.trust.policy.enforce and trust.policy.enforce:
            done.notes.append("the policy goes from advise to enforce, so that a merge waits for its review")
        for name in sorted(trust.deciders.difference(trust.account_owners.values())):
            fix = f"git chg forge init --reviewer LOGIN={name}"
            done.notes.append(f"{name} has no account, and would count as two people under one: {fix}")
        if done.key_file and self._rules and self._rules.is_on(self._repository.url):
            done.steps = [
                "Sign this change with `git chg approve`, and merge it. Its check needs no witness key.",
                f"Then put the text of {done.key_file} in the secret CHG_WITNESS_KEY, and delete the file.",
            ]
        elif done.key_file:
            branch, url = self._repository.default_branch, self._repository.url
            done.steps = steps_left(done.kind, branch, url, str(done.key_file), self._source)
        return done

    def _policy(self, ledger: Ledger, text: str) -> str:
        key = self._key.public_key if self._key else self._rules.witness if self._rules else ""
        text = forge_policy.with_forge(
            text, self._done.kind, self._repository.url, f"{sshsig.key_type(key)} {key}"
        )
        # Whoever edits a job can have it give the key away.
        text = with_governed(text, map(pattern_for, self._files.wanted), self._files.wanted)
        rules = self._concerned([*ledger.state.approved_paths(), *self._files.wanted])
        owners = {owner: self._owner(owner, ledger.trust) for rule in rules for owner in rule.owners}
        text = forge_policy.with_accounts(text, self._people.ties.values())
        text = with_reviewers(text, [*self._reviewers, *(name for some in owners.values() for name in some)])
        # A rule for every file says only who the reviewers are.
        narrow = [rule for rule in rules if rule.patterns != ("*",) or len(rules) > 1]
        known = {one.paths: one.reviewers for one in parse_policy(text).owners}
        for rule in narrow:
            people = {name for owner in rule.owners for name in owners[owner]}
            if known.get(rule.patterns, people) != people:
                fix = f"to change them, edit {ledger.layout.policy}"
                self._done.notes.append(f"the policy keeps its own owners of {rule.written}; {fix}")
        return forge_policy.with_owners(text, narrow, owners)

    def _read_codeowners(self) -> str:
        top, kind = self._repo.need_work_tree(), self._forge.kind
        text = codeowners_text(lambda path: read_bytes(top / path) if (top / path).is_file() else None, kind)
        if not names_an_owner(text, kind):
            message = f"none of {', '.join(PLACES[kind])} names an owner"
            raise BadInput("no-codeowners", message, "name each with --reviewer ACCOUNT")
        return text

    def _concerned(self, governed: list[str]) -> list[Rule]:
        rules = rules_for(governed, self._codeowners, self._forge.kind)
        for rule in (one for one in rules if not one.patterns):
            self._done.notes.append(
                f"CODEOWNERS has {rule.written}, which the policy cannot say; it is left out"
            )
        return [rule for rule in rules if rule.patterns]

    def _owner(self, owner: str, trust: Trust) -> list[str]:
        if person(owner) in trust.key_holders:
            return [person(owner)]
        with suppress(BadInput):
            return self._people.add(owner)
        note = f"CODEOWNERS names {owner}, who is left out: the forge shows no person's account for that"
        self._done.notes += [note] * (note not in self._done.notes)
        return []

    def _propose(self, paths: list[str]) -> Proposal | None:
        top = self._repo.need_work_tree()
        why = self._options.why or (
            "Replace the witness key." if self._rules and self._key else "Count reviews on the forge."
        )
        ledger = Ledger.open(self._repo.start)
        known = [top / one for one in paths if (top / one).exists() or ledger.state.approved_at(one).version]
        try:
            return propose(self._repo.start, why, known)
        except ChgError as error:
            if error.code != "nothing-to-propose":
                raise
            self._done.notes.append(error.message)
            return None


def _working_trust(ledger: Ledger) -> Trust:
    return Trust(ledger.layout, ledger.trust.ledger_id, working_rules(ledger))


def _key_file(repo: Repo, given: Path | None, key: WitnessKey) -> Path:
    mark = re.sub(r"\W", "", sshsig.fingerprint(key.public_key).partition(":")[2])[:8]
    file = (given.expanduser() if given else repo.git_dir / f"chg-witness-{mark}").resolve()
    if file.exists():
        raise Refused("file-exists", f"{file} exists already", "give --key-out a new name")
    if file.is_relative_to(repo.need_work_tree().resolve()) and not file.is_relative_to(
        repo.git_dir.resolve()
    ):
        message = f"{file} is in the work tree, where the key could be committed"
        raise Refused("key-in-work-tree", message, "give --key-out a place outside it, or leave that out")
    return file
