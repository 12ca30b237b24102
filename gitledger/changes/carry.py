"""Writing a carry: the edit of a change that another has overtaken, on the base that is approved now."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from gitledger.changes.approvals import bring_change
from gitledger.changes.draft import Details, add_proposal
from gitledger.changes.propose import changes_here
from gitledger.changes.query import is_stale, unlanded_changes
from gitledger.changes.same_edit import Files, SameEdit, approved_files, same_edit
from gitledger.changes.trail import Renames
from gitledger.changes.under_assessment import Annotate
from gitledger.errors import Refused
from gitledger.gate.carrying import PROPOSERS_WORDS, carried_by, edited, forms_of, original_of
from gitledger.gate.landing import fits
from gitledger.gate.status import PROPOSED, judge
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.ledger.versions import version_of
from gitledger.reader.reading import recorded_reading

_MOST_TRIES = 500
_KEPT_FIELDS = ("proposer", "risk_level", "plan", *PROPOSERS_WORDS)


class Carried(NamedTuple):
    earlier: Record
    carry: Record


class _Step(NamedTuple):
    change: Record
    edit: SameEdit


def carry_what_was_merged(write: Write, annotate: Annotate) -> list[Carried]:
    """Carries the open changes whose edits, one after another, explain what differs on this branch."""
    ledger, carried = write.ledger, list[Carried]()
    unexplained = set(ledger.state.drift) if ledger.trust.carries_approvals else set()
    changes = [
        _best_form(ledger, change.record)
        for change in (unlanded_changes(ledger, unexplained) if unexplained else ())
        if change.status in (PROPOSED, APPROVED) and not ledger.view.landing(change.record.hash)
    ]
    # Those of this branch first, and approved ones before others that make the same edit.
    changes.sort(key=lambda one: (not ledger.view.get(one.hash), bool(_lacking(ledger, one))))
    for first in changes:
        others = [one for one in changes if edited(one) <= unexplained]
        for steps in _explanations(ledger, first, others) if first in others else ():
            with suppress(Refused), write.all_or_nothing():
                carried += _write_steps(write, steps, annotate)
                unexplained.difference_update(*(step.edit.contents for step in steps))
                break
    return carried


def left_behind(write: Write, differing: set[str], carried: list[Carried]) -> list[Record]:
    ledger = write.ledger
    done = {original_of(one.earlier, ledger.everywhere).hash for one in carried}
    renames = Renames(ledger.view, ledger.everywhere)
    return [
        record
        for record, status, *_ in (changes_here(ledger) if differing else ())
        if status in (PROPOSED, APPROVED)
        and differing & {*record.files, *map(renames.path_now, record.files)}
        and is_stale(ledger, record)
        and original_of(record, ledger.everywhere).hash not in done
    ]


def carry_to_what_is_approved(write: Write, change: Record, annotate: Annotate) -> Record | None:
    """None where the change cannot be carried. Its files are left to the caller."""
    ledger, change = write.ledger, _best_form(write.ledger, change)
    if edit := same_edit(ledger, change, approved_files(ledger, edited(change))):
        with suppress(Refused), write.all_or_nothing():
            return _add_carry(write, _Step(change, edit), {}, annotate)
    return None


def _lacking(ledger: Ledger, change: Record) -> tuple[str, ...]:
    return judge(change, ledger.everywhere, ledger.trust).lacking


def _best_form(ledger: Ledger, change: Record) -> Record:
    """One that can land as it is; or else the one with most approvals, and the fewest carries behind it."""
    if not is_stale(ledger, change):
        return change
    verdicts = [
        (one, judge(one, ledger.everywhere, ledger.trust)) for one in forms_of(change, ledger.everywhere)
    ]
    return max(verdicts, key=lambda pair: (len(pair[1].approvers), not pair[0].carries))[0]


def _explanations(ledger: Ledger, first: Record, changes: list[Record]) -> Iterator[list[_Step]]:
    """Orders that start with this change and end with the files as they are committed, shortest first."""
    waiting = deque([(list[_Step](), first)])
    for _ in range(_MOST_TRIES):
        if not waiting:
            return
        steps, change = waiting.popleft()
        files = {path: content for step in steps for path, content in step.edit.contents.items()}
        edit = same_edit(ledger, change, {**approved_files(ledger, edited(change) - files.keys()), **files})
        if edit is None:
            continue
        steps = [*steps, _Step(change, edit)]
        if differing := _not_committed(ledger, files | edit.contents):
            used = [step.change for step in steps]
            waiting += [(steps, one) for one in changes if one not in used and edited(one) & differing]
        else:
            yield steps


def _not_committed(ledger: Ledger, files: Files) -> set[str]:
    return {
        path
        for path, content in files.items()
        if (content and version_of(*content)) != ledger.source.version_in(ledger.view.tree, path)
    }


def _write_steps(write: Write, steps: list[_Step], annotate: Annotate) -> list[Carried]:
    ledger, carried, setters = write.ledger, [], dict[str, Record]()
    for step in steps:
        change = step.change
        is_in_place = all(
            file.base == setters[path].hash
            if path in setters
            else fits(change, path, ledger.state, ledger.everywhere)
            for path, file in change.files.items()
        )
        if not is_in_place:
            change = _add_carry(write, step, setters, annotate)
            carried.append(Carried(step.change, change))
        elif len(steps) > 1:
            bring_change(write, change)
        setters |= dict.fromkeys(change.files, change)
    return carried


def _add_carry(write: Write, step: _Step, builds_on: Mapping[str, Record], annotate: Annotate) -> Record:
    change, (contents, hunks) = step
    bring_change(write, change)
    entry = write.ledger.everywhere.entry(change)
    fields = {name: entry[name] for name in _KEPT_FIELDS if name in entry}
    fields |= {"carries": change.hash, "hunks": hunks, "carrier": write.identity.email}
    details = Details(entry["rationale"], annotate, change.change_type, change.agent, True, fields)
    if reading := recorded_reading(entry):
        findings = tuple(flag._replace(line=None) for flag in reading.findings)  # The lines may have moved.
        details = details._replace(reader=lambda _: reading._replace(findings=findings))
    carry = write.added[add_proposal(write, contents, details, builds_on)["entry_hash"]]
    if not carried_by(carry, write.with_added()):
        raise Refused("stale-change", f"{change.change_id} cannot be carried", "git chg propose --refresh")
    return carry
