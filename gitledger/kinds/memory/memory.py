"""Reading the entries. The result depends on which entries count, and not on the order they are met in."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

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

_HASH_DIGITS = 6


class _Signed(NamedTuple):
    entry: Json
    key: str
    rights: Rights


class Memory:
    """Every decision, question and reading of one branch, by number."""

    def __init__(self, view: View) -> None:
        self._by_type: dict[str, list[_Signed]] = defaultdict(list)
        for signed in _read(view):
            self._by_type[signed.entry["entry_type"]].append(signed)
        self.decisions = self._items(Decision, entries.DECISION, lambda rights: True)
        self.questions = self._items(Question, entries.QUESTION, lambda rights: rights.may_ask)
        self.readings = self._items(Reading, entries.READING, lambda rights: rights.may_ask)
        self.notes = [one.entry for one in self._by_type[entries.NOTES] if one.rights.reviewer]
        self._settle_decisions()
        self._settle_questions()
        self._settle_readings()
        _name(self.decisions, lambda one: bool(one.confirmed_by))
        _name(self.questions, lambda one: True)
        _name(self.readings, lambda one: True)

    @property
    def in_use(self) -> bool:
        """Until it is, the two files are the repository's own business."""
        decided = any(one.verified or one.confirmed_by for one in self.decisions)
        return bool(decided or self.questions or self.readings or self.notes)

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
        return [one for one in self.questions if one.is_open]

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

    def _items(self, kind: type[AnyItem], entry_type: str, counts: Callable[[Rights], bool]) -> list[AnyItem]:
        signed = [one for one in self._by_type[entry_type] if counts(one.rights)]
        items = [kind(one.entry, one.rights.registered, one.key) for one in signed]
        return sorted(items, key=lambda item: item.number)

    def _about(self, entry_type: str, items: Sequence[AnyItem]) -> Iterator[tuple[AnyItem, _Signed]]:
        by_hash = {item.hash: item for item in items}
        for signed in self._by_type[entry_type]:
            if item := by_hash.get(signed.entry["of"]):
                yield item, signed

    def _updates(self, entry_type: str, items: Sequence[AnyItem]) -> Iterator[tuple[AnyItem, Json]]:
        """An unregistered key may touch only what it opened itself."""
        for item, signed in self._about(entry_type, items):
            if signed.rights.registered or (signed.key == item.key and not item.verified):
                yield item, signed.entry

    def _settle_decisions(self) -> None:
        by_hash = {one.hash: one for one in self.decisions}
        replaced = {one.hash: set(one.entry.get("supersedes", ())) for one in self.decisions}
        for signed in self._by_type[entries.DECISION]:
            if signed.rights.reviewer:
                by_hash[signed.entry["entry_hash"]].confirmed_by = signed.entry["author"]
        for decision, signed in self._about(entries.CONFIRMATION, self.decisions):
            if signed.rights.reviewer:
                decision.confirmed_by = decision.confirmed_by or signed.entry["author"]
                replaced[decision.hash].update(signed.entry.get("supersedes", ()))
        for decision, signed in self._about(entries.DECLINE, self.decisions):
            if signed.rights.reviewer or signed.key == decision.key:
                decision.declined_by = signed.entry["author"]
        for decision in self.decisions:
            named = (by_hash.get(name) for name in replaced[decision.hash] - {decision.hash})
            decision.supersedes = sorted((old for old in named if old and old.confirmed_by), key=_place)
            for old in decision.supersedes if decision.confirmed_by else ():
                old.superseded_by.append(decision)
        questions = {one.hash: one for one in self.questions}
        for decision, signed in self._about(entries.SWEEP, self.decisions):
            if signed.rights.registered:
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


def _read(view: View) -> Iterator[_Signed]:
    authority, excused_paths = Authority(view), view.state.custody.excused_paths()
    for record in view.of_kind(SCHEMA):
        path = view.layout.entry_path(record.hash)
        if path in excused_paths and not view.tree.node(path):
            continue
        entry = view.entry(record)
        if entries.is_well_formed(entry):
            yield _Signed(entry, record.key, authority.rights(record))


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
