"""Mending a branch: bringing what it lacks, excusing what cannot be brought, or starting a new root."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, Reason, describe_proposal
from gitledger.actions.writing import writing
from gitledger.changes import recover as recovery
from gitledger.changes.carry import carry_what_was_merged, left_behind
from gitledger.changes.draft import Details
from gitledger.changes.propose import Proposed
from gitledger.changes.query import find_change
from gitledger.changes.signer_files import read_reviewers
from gitledger.changes.sync import gather
from gitledger.gate.findings import Finding
from gitledger.gate.status import judge
from gitledger.git.ledger import Ledger
from gitledger.git.remote import fetch_kept_reviews
from gitledger.git.repo import Repo
from gitledger.git.steps import first_parents
from gitledger.kinds import registry
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.text import plural


class CarriedOver(NamedTuple):
    earlier: Record
    carry: Record
    lacking: tuple[str, ...]  # In words, what it needs before it is approved.


class Synced(NamedTuple):
    files: list[str]
    commit: str | None
    problems: list[Finding]  # Those that are left.
    continue_with: str = ""  # In a merge or a rebase the files are only staged, and this command goes on.
    silent_remote: str = ""  # One that could not be asked for the reviews that it keeps.
    carried: Sequence[CarriedOver] = ()
    not_carried: Sequence[Record] = ()  # Overtaken changes of the files that still differ.


def sync(folder: Path | None, change_id: str | None = None) -> Synced:
    repo = Repo(folder)
    if change_id is None and (staged := registry.stage_files_mid_merge(repo)):
        operation = repo.operation_in_progress()
        return Synced(staged, None, [], f"git {operation} --continue" if operation else "git commit")
    remote = _remote_of(repo)
    silent = remote if remote and not fetch_kept_reviews(repo, remote) else ""
    with writing(folder) as write:
        gather(write, find_change(write.ledger, change_id) if change_id else None)
        carried = carry_what_was_merged(write, registry.annotate)
        registry.mend_files(write)
        after = write.preview().state
        left, not_carried = after.custody.problems(), left_behind(write, set(after.drift), carried)
        records, trust = write.with_added(), write.ledger.trust
        outcomes = [CarriedOver(*one, judge(one.carry, records, trust).lacking) for one in carried]
        body = "\n".join(f"Carry {one.earlier.change_id} over as {one.carry.change_id}." for one in carried)
        commit = (
            write.commit(f"Sync {plural(len(write.nodes), 'ledger file')}", body) if write.nodes else None
        )
    return Synced(
        sorted(write.nodes), commit, left, silent_remote=silent, carried=outcomes, not_carried=not_carried
    )


def recover(
    folder: Path | None, why: Reason, *, replaces: str | None = None, agent: str | None = None
) -> Proposal:
    """`replaces` is the published tip that this scrubbed history takes the place of."""
    details = Details(_reason(why), registry.annotate, agent=agent)
    with writing(folder) as write:
        also = [*registry.excusable(write.ledger.view), *_understated(write.ledger)]
        entry = recovery.recover(write, details, replaces, also, registry.GENERATED_FILES)
        return describe_proposal(write, Proposed(entry, True, []))


def start_new_root(
    folder: Path | None, why: Reason, reviewers: Sequence[str] = (), *, agent: str | None = None
) -> Json:
    """Each of the other reviewers is `EMAIL=PUBKEY_FILE`. Returns the new adoption entry."""
    others, reason = read_reviewers(reviewers), _reason(why)
    with writing(folder) as write:
        return recovery.start_new_root(write, reason, others, agent)


def _understated(ledger: Ledger) -> list[Finding]:
    """What a gate would refuse of the landings that the upstream lacks, or else of them all."""
    from gitledger.audit.landings import Landings

    history, upstream = ledger.history, ledger.upstream
    start = ledger.repo.merge_base(ledger.commit, upstream.commit) if upstream else None
    fork, line = first_parents(
        history.store, ledger.commit, {start} if start and start != ledger.commit else ()
    )
    after = history.followed(fork, line)
    return list(Landings(history.at(fork) if fork else None, after).understated()) if after else []


def _remote_of(repo: Repo) -> str:
    branch = (repo.head_ref() or "").removeprefix("refs/heads/")
    remote = repo.config.get(f"branch.{branch}.remote", "origin")
    return remote if remote in repo.remotes else ""


def _reason(why: Reason) -> str:
    return why("What went wrong, and why should it be accepted?", ()) if callable(why) else why
