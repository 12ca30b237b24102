"""Decisions, questions and readings as the entries leave them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from gitledger.dates import today, with_plain_hyphens
from gitledger.errors import BadInput
from gitledger.ledger.canonical import Json

STANDING, SUPERSEDED, WAITING, DECLINED = "standing", "superseded", "waiting", "declined"
IN_FORCE, CONFIRMED, DROPPED = "in force", "confirmed", "dropped"
_TYPED_ID = re.compile(r"(?:([DQA])[- ]?)?([0-9]{1,9})(?:-([0-9a-f]{4,64}))?", re.I)


@dataclass(eq=False)
class Item:
    LETTER: ClassVar[str]
    NOUN: ClassVar[str]

    entry: Json
    verified: bool  # Signed with a registered key.
    key: str
    is_cleared: bool = True  # It may reach agents, which in format 2 takes a review.
    id: str = ""  # `D-007`; where the number is shared, with the start of the entry's hash.
    is_written: bool = True  # For a question or a reading: it has a row. In format 2 a stranger's never has.

    @property
    def hash(self) -> str:
        return str(self.entry["entry_hash"])

    @property
    def number(self) -> int:
        return int(self.entry["number"])

    @property
    def plain_id(self) -> str:
        return f"{self.LETTER}-{self.number:03}"

    def __getitem__(self, name: str) -> str:
        return str(self.entry.get(name, ""))

    def _json(self, *names: str) -> Json:
        return {
            "id": self.id,
            "entry_hash": self.hash,
            **{name: self[name] or None for name in (*names, "author", "agent")},
            "verified": self.verified,
        }


@dataclass(eq=False)
class Sweep:
    entry: Json
    questions: list["Question"]


@dataclass(eq=False)
class Decision(Item):
    LETTER, NOUN = "D", "decision"

    confirmed_by: str = ""
    declined_by: str = ""
    supersedes: list["Decision"] = field(default_factory=list, repr=False)
    superseded_by: list["Decision"] = field(default_factory=list, repr=False)
    sweeps: list[Sweep] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.confirmed_by:
            return SUPERSEDED if self.superseded_by else STANDING
        return DECLINED if self.declined_by else WAITING

    @property
    def needs_sweep(self) -> bool:
        return bool(self.confirmed_by and self.supersedes and not self.sweeps)

    def to_json(self) -> Json:
        return {
            **self._json("title", "text", "date", "source", "quote"),
            "status": self.status,
            "ai_proposed": self.entry.get("ai_proposed", False),
            "confirmed_by": self.confirmed_by or None,
            "supersedes": [one.id for one in self.supersedes],
            "superseded_by": [one.id for one in self.superseded_by],
            "sweeps": [
                {
                    "text": sweep.entry["text"],
                    "date": sweep.entry.get("date"),
                    "questions": [one.id for one in sweep.questions],
                }
                for sweep in self.sweeps
            ],
        }


@dataclass(eq=False)
class Question(Item):
    LETTER, NOUN = "Q", "question"

    closure: Json | None = None
    decision: Decision | None = None

    @property
    def is_open(self) -> bool:
        return self.closure is None and not self.entry.get("closed")

    @property
    def status(self) -> str:
        return "closed" if not self.is_open else "open" if self.is_cleared else WAITING

    def to_json(self) -> Json:
        return {
            **self._json("text", "date"),
            "status": self.status,
            "decision": self.decision.id if self.decision else None,
            "finding": (self.closure.get("text") if self.closure else self["status"]) or None,
        }


@dataclass(eq=False)
class Reading(Item):
    LETTER, NOUN = "A", "reading"

    work: list[str] = field(default_factory=list)
    decision: Decision | None = None
    drop: Json | None = None

    @property
    def status(self) -> str:
        return (
            CONFIRMED if self.decision else DROPPED if self.drop else IN_FORCE if self.is_cleared else WAITING
        )

    @property
    def is_expired(self) -> bool:
        return "" < self["expires"] < today()

    @property
    def due(self) -> str:
        """Why the person must be asked now, or nothing."""
        if self.status != IN_FORCE:
            return ""
        return "expired" if self.is_expired else "relied on again" if len(self.work) > 1 else ""

    def to_json(self) -> Json:
        return {
            **self._json("quote", "assumption", "cost", "ends", "expires"),
            "work": self.work,
            "status": self.status,
            "due": self.due or None,
            "decision": self.decision.id if self.decision else None,
        }


AnyItem = TypeVar("AnyItem", bound=Item)


def find(kind: type[AnyItem], items: Sequence[AnyItem], typed: str) -> AnyItem:
    """By its number, in any spelling; with the start of its hash, whether or not the number is shared."""
    match = _TYPED_ID.fullmatch(with_plain_hyphens(unicodedata.normalize("NFKC", typed[:100])).strip())
    found = []
    if match and (match[1] or kind.LETTER).upper() == kind.LETTER:
        start = (match[3] or "").lower()
        found = [one for one in items if one.number == int(match[2]) and one.hash.startswith(start)]
        found = [one for one in found if one.id == one.plain_id] or found
    if not found:
        raise BadInput(
            f"unknown-{kind.NOUN}",
            f"there is no {kind.NOUN} {typed[:100]}",
            f"git chg {kind.NOUN} list --all",
        )
    if len(found) > 1:
        names = " or ".join(one.id for one in found)
        raise BadInput("ambiguous-id", f"{len(found)} {kind.NOUN}s took the number {typed}", f"say {names}")
    return found[0]
