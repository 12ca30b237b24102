"""Auditing all of a branch's history, in one clone or in many."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitledger.audit import pins
from gitledger.audit import verify as verifying
from gitledger.audit.report import Report
from gitledger.changes.importing import read_seal
from gitledger.git.repo import Repo

if TYPE_CHECKING:
    from gitledger.audit.many import Audited


class Tip(NamedTuple):
    ledger_id: str
    branch: str | None
    commit: str
    entries: int
    in_one_step: bool  # An unprotected branch is judged so, from its merge base.


class Verified(NamedTuple):
    report: Report
    tip: Tip | None  # None where no ledger was found, which the report gives as a problem.
    ledger_only: bool


class VerifiedClones(NamedTuple):
    clones: "list[Audited]"
    ledger_only: bool

    @property
    def ok(self) -> bool:
        return all(one.ok for one in self.clones)


def verify(
    folder: Path | None,
    revision: str = "HEAD",
    *,
    root: str | None = None,
    seal: Path | None = None,
    strict: bool = False,
    ledger_only: bool = False,
    forget: bool = False,
) -> Verified:
    """A failure is returned in the report, and not raised."""
    pinned = None if root is None else pins.parse_root(root)
    saved = None if seal is None else read_seal(seal)
    if forget:
        pins.forget(Repo(folder))
    report, ledger, *_ = verifying.verify(
        folder, revision, root=pinned, seal=saved, strict=strict, ledger_only=ledger_only
    )
    if ledger is None:
        return Verified(report, None, ledger_only)
    branch = ledger.branch.label if ledger.branch else None
    in_one_step = ledger.view is not ledger.first_parent_view
    tip = Tip(ledger.trust.ledger_id, branch, ledger.commit, ledger.state.custody.count, in_one_step)
    return Verified(report, tip, ledger_only)


def verify_clones(
    listing: Path, revision: str = "HEAD", *, strict: bool = False, ledger_only: bool = False
) -> VerifiedClones:
    """`listing` is a file with a clone's path on each line, and after it any ledger id to demand."""
    from gitledger.audit import many

    verifier = partial(verifying.verify, revision=revision, strict=strict, ledger_only=ledger_only)
    return VerifiedClones(many.verify_all(many.read_list(listing), verifier), ledger_only)
