"""Reading one change: all that a reviewer sees of it, and the forms in which it is recorded."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitledger.changes.contents import content_after
from gitledger.changes.crossing import Crossing, crossing
from gitledger.changes.query import (
    Change,
    change_json,
    decisions_for,
    describe,
    find_change,
    objections_ended_by,
    other_objections,
)
from gitledger.changes.scrubs import replaced_contents
from gitledger.changes.standing import signed_by, standing
from gitledger.gate.objections import holding_back
from gitledger.gate.reviews import replaced_by
from gitledger.git.ledger import Ledger
from gitledger.kinds import registry
from gitledger.kinds.kind import Section
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.ledger.schema import DISMISSAL
from gitledger.reader.ask import second_reading
from gitledger.reader.reading import Reading, recorded_reading
from gitledger.scan.model import Edit, ScanResult

if TYPE_CHECKING:
    from gitledger.changes.move_effects import Move


class Review(NamedTuple):
    record: Record
    reviewer: str  # With any doubt about the signature.
    rationale: str
    counts: bool
    ended: str = ""  # Why the witness no longer stands by it.


class Objection(NamedTuple):
    """One to another change, which has not been answered."""

    record: Record
    to_the_same: bool  # That change is replaced or repeated by this one, and does not only share a path.
    rationale: str


class Replaced(NamedTuple):
    """An earlier proposal by the same author, which the change takes the place of."""

    record: Record
    approved_by_reader: bool
    has_landed: bool  # The real change is then `differences`, whatever the proposal starts from.
    differences: list[Edit]  # From that proposal's content to this one's, in the files that both have.


class Examined(NamedTuple):
    change: Change
    rationale: str
    proposer: str  # With any doubt about the signature.
    standing: str
    scan: ScanResult  # Today's: a proposer's own flags prove nothing.
    edits: list[Edit]  # A move that is followed is one edit, at its new path.
    moves: "list[Move]"
    earlier_objections: list[Objection]
    ends_objections: list[Record]  # To other changes, since it removes the keys that they were made with.
    replaced: Replaced | None
    sections: list[Section]  # What the kinds of record add.
    reviews: list[Review]
    crossing: Crossing | None
    recorded_reading: Reading | None  # The proposer's word. Its findings are in `scan`.
    own_reading: Reading | None = None  # By the model that is set here. No gate knows of it.


def examine(folder: Path | None, change_id: str) -> Examined:
    ledger = Ledger.open(folder)
    examined = examine_record(ledger, find_change(ledger, change_id))
    return examined._replace(own_reading=second_reading(folder, examined.edits))


def as_recorded(folder: Path | None, change_id: str) -> Json:
    """Its entries and its status, with no new scan."""
    ledger = Ledger.open(folder)
    record = find_change(ledger, change_id)
    objections = {"objections": [ledger.everywhere.entry(one) for one in other_objections(ledger, record)]}
    crossed = crossing(ledger, ledger.everywhere, record)
    governed = {"governed_files": crossed._asdict()} if crossed else {}
    return change_json(ledger, record) | objections | governed | registry.change_fields(ledger, record)


def as_published(folder: Path | None, change_id: str) -> Json:
    """Its change/1.0 record."""
    from gitledger.changes.published import change_record

    ledger = Ledger.open(folder)
    return change_record(ledger, find_change(ledger, change_id))


def _branch_built_on(ledger: Ledger, record: Record) -> Ledger:
    """A reviewer who has only fetched may lack what the change builds on, and the files around it."""
    missing = {file.base for file in record.files.values() if file.base and not ledger.view.get(file.base)}
    for branch in reversed(ledger.protected_branches) if missing else ():
        view = ledger.history.at(branch.commit)
        if view and view.trust.ledger_id == ledger.trust.ledger_id and all(map(view.landing, missing)):
            return Ledger(ledger.history, branch.ref)
    return ledger


def examine_record(ledger: Ledger, record: Record, approved_earlier: Record | None = None) -> Examined:
    """`approved_earlier` is a proposal that this one replaces and that the reader has approved."""
    from gitledger.changes.assessment import assess
    from gitledger.changes.move_effects import followed
    from gitledger.changes.under_assessment import Draft

    built_on = _branch_built_on(ledger, record)
    draft = Draft.of(built_on.view, ledger.everywhere, record)
    scan = assess(draft, registry.annotate, ledger.landing, ledger.view.trust.policy.team_rules)
    change = describe(ledger, record, scan.risk_level)
    edits = draft.edits if record.files or not record.is_recovery else []
    objections = [] if change.landing else other_objections(ledger, record)
    held_by = holding_back(record, ledger.everywhere, ledger.trust) if objections else []
    return Examined(
        change=change,
        rationale=ledger.everywhere.entry(record)["rationale"],
        proposer=signed_by(ledger, record),
        standing=standing(ledger, change),
        scan=scan,
        edits=followed(edits, draft.relocation.moves) + replaced_contents(ledger, record),
        moves=draft.relocation.moves,
        earlier_objections=[
            Objection(one, one in held_by, ledger.everywhere.entry(one)["rationale"]) for one in objections
        ],
        ends_objections=[] if change.landing else objections_ended_by(ledger, record),
        replaced=_replaced(ledger, record, approved_earlier),
        sections=registry.change_sections(built_on, record, edits),
        reviews=_reviews(ledger, change),
        crossing=crossing(ledger, ledger.everywhere, record),
        recorded_reading=recorded_reading(draft.fields),
    )


def scan_again(ledger: Ledger, record: Record) -> ScanResult:
    from gitledger.changes.assessment import reassess

    return reassess(ledger.view, ledger.everywhere, record, registry.annotate, ledger.landing)


def _replaced(ledger: Ledger, record: Record, approved_earlier: Record | None) -> Replaced | None:
    chain = replaced_by(record, ledger.everywhere, ledger.trust)
    landed = next((one for one in chain if ledger.landing(one.hash)), None)
    earlier = landed or approved_earlier or ledger.everywhere.get(record.replaces)
    if earlier is None or earlier.kind != schema.PROPOSAL or not ledger.trust.same_author(earlier, record):
        return None
    differences = [
        Edit(path, *(content_after(ledger.view, ledger.everywhere, one, path) for one in (earlier, record)))
        for path in sorted(earlier.files.keys() & record.files.keys())
        if earlier.files[path].after != record.files[path].after
    ]
    return Replaced(earlier, earlier == approved_earlier, landed is not None, differences)


def _reviews(ledger: Ledger, change: Change) -> list[Review]:
    """Today's rules say nothing of the reviews of a change that has landed, or that was imported."""
    verdict = None if change.landing else change.verdict
    counting = {one.hash for one in verdict.standing.values()} if verdict else set()

    def ended(review: Record) -> str:
        answers = ledger.everywhere.responses_to(review.proposal_hash) if review.pull else ()
        own = (one for one in answers if (one.key, one.decision_id) == (review.key, review.decision_id))
        return next((ledger.everywhere.entry(one)["rationale"] for one in own if one.kind == DISMISSAL), "")

    return [
        Review(
            one,
            signed_by(ledger, one),
            ledger.everywhere.entry(one)["rationale"],
            (verdict is None or one.hash in counting) and not ended(one),
            ended(one),
        )
        for one in decisions_for(ledger, change.record)
    ]
