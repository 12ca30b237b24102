"""Recording decisions, reading them back, and sweeping up after one that supersedes another."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.memory.session import memory_session
from gitledger.actions.propose import Reason
from gitledger.git.ledger import Ledger
from gitledger.kinds.memory import DECISIONS_FILE, decide
from gitledger.kinds.memory import sweep as sweeping
from gitledger.kinds.memory.brief import memory_for_agents
from gitledger.kinds.memory.decide import Recorded, Wording
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import DECLINED, Decision, Question
from gitledger.kinds.memory.render import render
from gitledger.kinds.memory.search import Match, search
from gitledger.kinds.memory.sweep import Survey
from gitledger.ledger.canonical import Json


class Recalled(NamedTuple):
    memory: Memory
    notes: list[str]


class Listed(NamedTuple):
    decisions: list[Decision]
    notes: list[str]


class Swept(NamedTuple):
    entry: Json
    survey: Survey
    questions: list[Question]  # One for each place that is left.
    notes: list[str]


def add(
    folder: Path | None,
    wording: Wording,
    supersedes: Sequence[str] = (),
    *,
    no_conflict: bool = False,
    agent: str | None = None,
    ask: Callable[[str], str] | None = None,
) -> Recorded:
    """`ask` gets the missing text from a person. Nobody is asked for one that would be refused anyway."""
    if ask and wording.source and wording.text is None:
        wording = wording._replace(text=ask("What was decided, and why?"))
    with memory_session(folder, agent) as session:
        return decide.add_decision(session, wording, supersedes, no_conflict=no_conflict)


def confirm(
    folder: Path | None,
    decision_id: str,
    supersedes: Sequence[str] = (),
    *,
    no_conflict: bool = False,
    agent: str | None = None,
) -> Recorded:
    with memory_session(folder, agent) as session:
        return decide.confirm_decision(session, decision_id, supersedes, no_conflict=no_conflict)


def decline(folder: Path | None, decision_id: str, why: Reason, *, agent: str | None = None) -> Recorded:
    reason = why("Why is this not a decision?", ()) if callable(why) else why
    with memory_session(folder, agent) as session:
        return decide.decline_decision(session, decision_id, reason)


def recall(folder: Path | None) -> Recalled:
    """All that the branch remembers. Someone who kept the file by hand is told why it is not among that."""
    ledger = Ledger.open(folder)
    memory, top = memory_for_agents(ledger), ledger.repo.work_tree
    if not memory.decisions and top and (top / DECISIONS_FILE).is_file() and not render(memory):
        fix = f"a reviewer brings it in with `git chg import {DECISIONS_FILE}`"
        return Recalled(memory, [f"{DECISIONS_FILE} is not in the ledger yet; {fix}"])
    return Recalled(memory, [])


def list_decisions(folder: Path | None, *, standing: bool = False, declined: bool = False) -> Listed:
    memory, notes = recall(folder)
    decisions = memory.standing if standing else memory.decisions
    return Listed([one for one in decisions if declined or one.status != DECLINED], notes)


def find(folder: Path | None, decision_id: str) -> Decision:
    return Memory(Ledger.open(folder).view).decision(decision_id)


def search_for(folder: Path | None, words: str, limit: int) -> list[Match]:
    """Among the decisions that stand or once stood, best match first."""
    confirmed = [one for one in Memory(Ledger.open(folder).view).decisions if one.confirmed_by]
    return search(confirmed, words)[:limit]


def survey(folder: Path | None, decision_id: str, phrases: Sequence[str] = ()) -> Survey:
    """What `sweep` would find. Nothing is recorded."""
    ledger = Ledger.open(folder)
    return sweeping.survey(ledger, Memory(ledger.view), decision_id, phrases)


def sweep(
    folder: Path | None,
    decision_id: str,
    phrases: Sequence[str] = (),
    *,
    note: str | None = None,
    agent: str | None = None,
) -> Swept:
    with memory_session(folder, agent) as session:
        found = sweeping.survey(session.write.ledger, session.memory, decision_id, phrases)
        entry = sweeping.record_sweep(session, found, note)
    left = entry.get("questions", ())
    return Swept(entry, found, [one for one in session.memory.questions if one.hash in left], session.notes)
