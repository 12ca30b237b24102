"""Format 2: an objection holds, also against other changes than the one that it was made to.

It holds back whatever replaces that change, carries it or repeats its bytes. On the change's paths it stops
delegation, until a change lands there that answers it. To answer it, its author approves something
afterwards, or another reviewer does and names it in `supersedes`.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from gitledger.gate.branch import BranchRecords
from gitledger.gate.carrying import forms_of, original_of, repeated_by
from gitledger.gate.quorums import proposer_of, say_in
from gitledger.gate.records import Records, contents_of
from gitledger.gate.reviews import replaced_by, signed_decisions, standing_decisions
from gitledger.gate.state import State
from gitledger.gate.trust import Trust
from gitledger.ledger.chain import ancestors_since, behind
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.ledger.versions import digest_of

ADMITTED = "memory/"  # Stands for the path of every change that admits entries.


def touched_paths(change: Record) -> list[str]:
    changed = [path for path, file in change.files.items() if file.before != file.after]
    return [*changed, ADMITTED] if change.admits else changed


def as_it_lands(change: Record, records: BranchRecords, trust: Trust) -> Record:
    """Where it replaces what has landed it starts from that, and a file listed as unchanged is put back."""
    if not change.replaces:
        return change
    replaced = {earlier.hash for earlier in replaced_by(change, records, trust)}
    starts = {path: records.state.approved_at(path) for path in change.files}
    files = {
        path: file._replace(before=starts[path].version)
        for path, file in change.files.items()
        if starts[path].set_by in replaced and file.before == file.after
    }
    return change._replace(files={**change.files, **files})


def twins_freed_by(changes: Iterable[Record], records: Records) -> list[Record]:
    """The proposals that set the same content as a change whose reviews could lift an objection."""
    contents = {
        content
        for change in changes
        if any(one.supersedes or not one.is_objection for one in records.responses_to(change.hash))
        for content in contents_of(change)
    }
    return [twin for content in sorted(contents) for twin in records.proposals_setting(content)]


def holding_back(change: Record, records: BranchRecords, trust: Trust) -> list[Record]:
    """The unanswered objections to changes that this one replaces or repeats."""
    forms, carried = reviewed_forms(change, records, trust), repeated_by(change, records)
    others = [one for one in forms if one.hash != change.hash]
    holding, newer = _unanswered(objections_to_any(others, records, trust), forms, records, trust), [*forms]
    for earlier in replaced_by((carried or [change])[-1], records, trust):
        its_forms = reviewed_forms(earlier, records, trust)
        holding += _unanswered(objections_to_any(its_forms, records, trust), newer, records, trust)
        newer += its_forms
    for form in (as_it_lands(change, records, trust), *carried):
        for content in contents_of(form):
            twins = [one for one in records.answered_setting(content) if one.hash != form.hash]
            objections = [
                objection
                for twin in twins
                for objection in _standing_objections(twin, records, trust)
                if not _is_boilerplate(content, form, twin, records)
            ]
            holding += _unanswered(objections, [*forms, *twins], records, trust)
    return [one for _, one in sorted({one.hash: one for one in holding}.items())]


def _is_boilerplate(content: str, change: Record, twin: Record, records: BranchRecords) -> bool:
    """Such as a licence: bytes for another path, which were approved before the twin was proposed."""
    paths = (
        {path for path, file in one.files.items() if digest_of(file.after or "") == content}
        for one in (change, twin)
    )
    if set.intersection(*paths):
        return False
    setters = {by for version, by in records.state.approved.values() if digest_of(version or "") == content}
    return bool(setters) and not setters.isdisjoint(behind(twin.links, records.get)[0])


def open_on_paths(change: Record, records: BranchRecords, trust: Trust) -> list[Record]:
    """The standing objections to other changes of the same paths, which no landing has answered."""
    paths = touched_paths(as_it_lands(change, records, trust))
    candidates = {one.hash: one for path in paths for one in records.open_objections(path)}
    return [
        objection
        for objection in candidates.values()
        if objection.proposal_hash != change.hash
        and (other := records.get(objection.proposal_hash))
        and objection in _standing_objections(other, records, trust)
    ]


def objections_to(change: Record, records: BranchRecords, trust: Trust) -> list[Record]:
    """Those that hold back this change itself."""
    if not (objections := _standing_objections(change, records, trust)):
        return []
    blocks = say_in(change, records, trust).can_be_blocked_by
    return [one for one in objections if blocks(trust.speaker(one), one)]


def _standing_objections(change: Record, records: BranchRecords, trust: Trust) -> list[Record]:
    """Also of somebody whom it would remove, or a removal would void their objection to the rest of it."""
    if not any(one.is_objection for one in records.responses_to(change.hash)):
        return []
    standing = standing_decisions(change, records, trust, say_in(change, records, trust))
    return [one for one in standing.values() if one.is_objection]


def note_arrivals(state: State, records: Records, arrivals: Iterable[Record]) -> None:
    """Opens each objection on its change's paths, whichever of the two entries comes last."""
    for record in arrivals:
        responses = [record] if record.proposal_hash else records.responses_to(record.hash)
        for objection in (one for one in responses if one.is_objection):
            change = records.get(objection.proposal_hash)
            for path in touched_paths(change) if change else ():
                state.objections[path] = state.objections.get(path, frozenset()) | {objection.hash}


def note_landings(records: BranchRecords, landed: Iterable[tuple[Record, Trust]]) -> None:
    """Takes all of one step's together, since a squash may hold thousands of landings and objections."""
    forms: dict[str, dict[Trust, list[Record]]] = {}
    for change, trust in landed:
        for path in filter(records.state.objections.get, touched_paths(change)):
            forms.setdefault(path, {}).setdefault(trust, []).extend((change, *repeated_by(change, records)))
    for path, by_rules in forms.items():
        objections = records.open_objections(path)
        left = (_unanswered(objections, changes, records, trust) for trust, changes in by_rules.items())
        records.state.objections[path] = frozenset.intersection(
            *(frozenset(one.hash for one in found) for found in left)
        )


def reviewed_forms(change: Record, records: BranchRecords, trust: Trust) -> list[Record]:
    return forms_of(change, records, lambda one: signed_decisions(one, records, trust))


def objections_to_any(changes: Iterable[Record], records: BranchRecords, trust: Trust) -> list[Record]:
    return [one for change in changes for one in _standing_objections(change, records, trust)]


def _unanswered(
    objections: Sequence[Record], changes: Iterable[Record], records: BranchRecords, trust: Trust
) -> list[Record]:
    """Those that no approval of these changes answers. To overrule one is to overrule its author so far."""
    # By the objector whom they could answer, and by whether that objection was witnessed.
    answering: dict[tuple[str | None, bool], list[Record]] = {}
    objector: tuple[str | None, bool]
    for change in changes if objections else ():
        proposer = proposer_of(original_of(change, records), trust)
        for name, approval in signed_decisions(change, records, trust):
            if approval.decision != APPROVED:
                continue
            authors = {name}
            if approval.supersedes and name in trust.reviewers and name != proposer:
                named = (one for one in objections if one.decision_id == approval.supersedes)
                authors.update(filter(None, map(trust.speaker, named)))
            for objector in product(authors, {True, approval.is_witnessed_review}):
                answering.setdefault(objector, []).append(approval)
    left, passed = [], {author: set[str]() for author in answering}
    for one in objections:
        objector = trust.speaker(one), one.is_witnessed_review
        if objector in answering and one.hash not in passed[objector]:
            passed[objector] |= ancestors_since(answering[objector], one.proposal_hash, records.get)
        if one.hash not in passed.get(objector, ()):
            left.append(one)
    return left
