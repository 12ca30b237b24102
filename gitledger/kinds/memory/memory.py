"""Reading the entries. The result depends on which entries count, and not on the order they are met in."""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitledger.gate.state import Landing
from gitledger.gate.status import WITHDRAWN, judge
from gitledger.git.view import View
from gitledger.kinds.memory import SCHEMA, entries
from gitledger.kinds.memory.authority import Authority, Rights
from gitledger.kinds.memory.model import (
    IN_FORCE,
    STANDING,
    WAITING,
    AnyItem,
    Decision,
    Item,
    Question,
    Reading,
    Sweep,
    find,
)
from gitledger.ledger.canonical import Json
from gitledger.ledger.chain import parents_first
from gitledger.ledger.record import Record
from gitledger.ledger.schema import REJECTED

_HASH_DIGITS = 6


class _Signed(NamedTuple):
    entry: Json
    key: str
    rights: Rights
    is_cleared: bool  # It may reach agents.


class Memory:
    """Every decision, question and reading of one branch, by number."""

    def __init__(self, view: View, opposed: Container[str] = ()) -> None:
        """`opposed` are admissions that have landed here, and that are to count as if they had not."""
        self._view = view
        self._admitted = {entry: by for entry, by in view.state.admitted.items() if by not in opposed}
        self._by_type: dict[str, list[_Signed]] = defaultdict(list)
        for signed in _read(view, self._admitted):
            self._by_type[signed.entry["entry_type"]].append(signed)
        self.decisions = self._items(Decision, entries.DECISION, lambda rights: True)
        self.questions = self._items(Question, entries.QUESTION, lambda rights: rights.may_ask)
        self.readings = self._items(Reading, entries.READING, lambda rights: rights.may_ask)
        self.notes = [
            one.entry for one in self._by_type[entries.NOTES] if one.rights.reviewer and one.is_cleared
        ]
        self._settle_decisions()
        self._settle_questions()
        self._settle_readings()
        _name(self.decisions, lambda one: bool(one.confirmed_by))
        _name(self.questions, lambda one: one.is_written)
        _name(self.readings, lambda one: one.is_written)

    @property
    def in_use(self) -> bool:
        """Until it is, the two files are the repository's own business."""
        decided = any((one.verified and one.is_cleared) or one.confirmed_by for one in self.decisions)
        others = [*self._by_type[entries.QUESTION], *self._by_type[entries.READING]]
        asked = any(one.rights.may_ask and (one.is_cleared or one.rights.is_old) for one in others)
        return bool(decided or asked or self.notes)

    @property
    def standing(self) -> list[Decision]:
        return [one for one in self.decisions if one.status == STANDING]

    @property
    def waiting(self) -> list[Decision]:
        return [one for one in self.decisions if one.status == WAITING]

    @property
    def unswept(self) -> list[Decision]:
        return [one for one in self.decisions if one.needs_sweep]

    @property
    def open_questions(self) -> list[Question]:
        return [one for one in self.questions if one.is_open and one.is_cleared]

    @property
    def in_force(self) -> list[Reading]:
        return [one for one in self.readings if one.status == IN_FORCE]

    @property
    def due(self) -> list[Reading]:
        return [one for one in self.readings if one.due]

    def decision(self, typed: str) -> Decision:
        return find(Decision, self.decisions, typed)

    def question(self, typed: str) -> Question:
        return find(Question, self.questions, typed)

    def reading(self, typed: str) -> Reading:
        return find(Reading, self.readings, typed)

    def proposals_for(self, item: Item) -> list[Record]:
        """Those of its author or of a reviewer that ask to admit it, oldest first."""
        trust = self._view.trust
        found = [
            one for one in self._admissions.get(item.hash, ()) if one.key == item.key or trust.reviewer(one)
        ]
        return parents_first(found)

    @cached_property
    def _admissions(self) -> dict[str, list[Record]]:
        by_entry = defaultdict(list)
        for proposal in self._view.admission_proposals():
            for name in proposal.admits:
                by_entry[name].append(proposal)
        return by_entry

    def _admission_of(self, entry: Json) -> Landing | None:
        proposal = self._admitted.get(entry["entry_hash"])
        return self._view.landing(proposal) if proposal else None

    def _turned_down_by(self, decision: Decision) -> str:
        for proposal in self.proposals_for(decision)[-1:]:
            verdict = judge(proposal, self._view, self._view.trust)
            if verdict.status in (REJECTED, WITHDRAWN):
                return (*verdict.objections, proposal)[0].author
        return ""

    def _items(self, kind: type[AnyItem], entry_type: str, counts: Callable[[Rights], bool]) -> list[AnyItem]:
        signed = [one for one in self._by_type[entry_type] if counts(one.rights)]
        items = [kind(one.entry, one.rights.registered, one.key, one.is_cleared) for one in signed]
        for item in items:
            item.is_written = item.is_cleared and (item.verified or self._view.trust.format < 2)
        return sorted(items, key=lambda item: item.number)

    def _about(self, entry_type: str, items: Sequence[AnyItem]) -> Iterator[tuple[AnyItem, _Signed]]:
        by_hash = {item.hash: item for item in items}
        for signed in self._by_type[entry_type]:
            if item := by_hash.get(signed.entry["of"]):
                yield item, signed

    def _updates(self, entry_type: str, items: Sequence[AnyItem]) -> Iterator[tuple[AnyItem, Json]]:
        """An unregistered key may touch only what it opened itself."""
        for item, signed in self._about(entry_type, items):
            if signed.is_cleared and (
                signed.rights.registered or (signed.key == item.key and not item.verified)
            ):
                yield item, signed.entry

    def _settle_decisions(self) -> None:
        by_hash = {one.hash: one for one in self.decisions}
        replaced = {one.hash: set(one.entry.get("supersedes", ())) for one in self.decisions}
        for signed in self._by_type[entries.DECISION]:
            decision, landing = by_hash[signed.entry["entry_hash"]], self._admission_of(signed.entry)
            if signed.rights.reviewer and signed.is_cleared:
                decision.confirmed_by = signed.entry["author"]
            elif landing:
                decision.confirmed_by = ", ".join(landing.approvers)
        for decision, signed in self._about(entries.CONFIRMATION, self.decisions):
            rights = signed.rights
            if rights.reviewer and (rights.is_old or rights.is_alone or self._admission_of(decision.entry)):
                decision.confirmed_by = decision.confirmed_by or signed.entry["author"]
                replaced[decision.hash].update(
                    signed.entry.get("supersedes", ()) if signed.is_cleared else ()
                )
        for decision, signed in self._about(entries.DECLINE, self.decisions):
            if signed.rights.reviewer or signed.key == decision.key:
                decision.declined_by = signed.entry["author"]
        for decision in self.decisions:
            named = (by_hash.get(name) for name in replaced[decision.hash] - {decision.hash})
            decision.supersedes = sorted((old for old in named if old and old.confirmed_by), key=_place)
            for old in decision.supersedes if decision.confirmed_by else ():
                old.superseded_by.append(decision)
        for decision in self.waiting:
            decision.declined_by = self._turned_down_by(decision)
        questions = {one.hash: one for one in self.questions if one.is_cleared}
        for decision, signed in self._about(entries.SWEEP, self.decisions):
            if signed.rights.registered and signed.is_cleared:
                left = [questions[name] for name in signed.entry.get("questions", ()) if name in questions]
                decision.sweeps.append(Sweep(signed.entry, left))

    def _settle_questions(self) -> None:
        confirmed = {one.hash: one for one in self.decisions if one.confirmed_by}
        for question, closure in self._updates(entries.CLOSURE, self.questions):
            decision = confirmed.get(closure.get("decision", ""))
            if question.is_open and (decision or closure.get("text")):
                question.closure, question.decision = closure, decision

    def _settle_readings(self) -> None:
        by_hash = {one.hash: one for one in self.readings}
        for reading in self.readings:
            reading.work = [reading["work"]]
        for reading, reliance in self._updates(entries.RELIANCE, self.readings):
            reading.work.append(reliance["work"])
        for reading, drop in self._updates(entries.DROP, self.readings):
            reading.drop = reading.drop or drop
        for decision in self.decisions:
            if decision.confirmed_by and (confirmed := by_hash.get(decision["reading"])):
                confirmed.decision = confirmed.decision or decision


def _read(view: View, admitted: Container[str]) -> Iterator[_Signed]:
    authority, excused_paths = Authority(view), view.state.custody.excused_paths()
    records = {record.hash: record for record in view.of_kind(SCHEMA)}
    for record in records.values():
        path = view.layout.entry_path(record.hash)
        if path in excused_paths and not view.tree.node(path):
            continue
        entry = view.entry(record)
        if entries.is_well_formed(entry):
            about = entry["of"] if view.trust.format >= 2 and entries.is_note(entry) else ""
            rights = authority.rights(record, records.get(about))
            is_cleared = record.hash in admitted or _needs_no_admission(view, entry, rights)
            yield _Signed(entry, record.key, rights, is_cleared)


def _needs_no_admission(view: View, entry: Json, rights: Rights) -> bool:
    if view.trust.format < 2:
        return True
    return rights.registered if rights.is_old else rights.is_alone and not entry.get("needs_review")


def _place(item: Item) -> tuple[int, str]:
    return item.number, item.hash


def _name(items: Sequence[AnyItem], is_written: Callable[[AnyItem], bool]) -> None:
    """What is not in the files cannot rename what is."""
    by_number: dict[int, list[AnyItem]] = defaultdict(list)
    for item in items:
        by_number[item.number].append(item)
    for item in items:
        shared = [
            len(os.path.commonprefix([item.hash, other.hash]))  # noqa: RUF071
            for other in by_number[item.number]
            if other is not item and (is_written(other) or not is_written(item))
        ]
        item.id = item.plain_id + (f"-{item.hash[: max(_HASH_DIGITS, max(shared) + 1)]}" if shared else "")
