"""The form of each entry type. It is permanent: what passes here decides what the files must hold."""

import re
from collections.abc import Callable
from typing import Any

from gitledger.ledger.canonical import Json

DECISION, CONFIRMATION, DECLINE, SWEEP = "standing_decision", "confirmation", "decline", "sweep"
QUESTION, CLOSURE = "question", "question_closure"
READING, RELIANCE, DROP = "reading", "reliance", "reading_drop"
NOTES = "imported_notes"
MAX_NUMBER = 999_999_999

Check = Callable[[Any], object]


def is_well_formed(entry: Json) -> bool:
    fields = _FIELDS.get(entry["entry_type"])
    return fields is not None and all(
        check(entry[name]) if (name := marked.rstrip("?")) in entry else marked.endswith("?")
        for marked, check in fields.items()
    )


def _text(value: object) -> bool:
    return type(value) is str


def _words(value: object) -> bool:
    return type(value) is str and value != ""


def _flag(value: object) -> bool:
    return type(value) is bool


def _number(value: object) -> bool:
    return type(value) is int and 0 <= value <= MAX_NUMBER


def _date(value: object) -> bool:
    return type(value) is str and bool(re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value))


def _texts(value: object) -> bool:
    return type(value) is list and all(map(_text, value))


def _dates(value: object) -> bool:
    return type(value) is dict and all(map(_date, value.values()))


# A name that ends in `?` is optional. Another entry is always named by its hash.
_FIELDS: dict[str, dict[str, Check]] = {
    DECISION: {
        "number": _number,
        "title": _words,
        "date": _date,
        "text?": _text,
        "source?": _text,
        "quote?": _text,
        "ai_proposed?": _flag,
        "supersedes?": _texts,
        "no_conflict?": _texts,
        "reading?": _text,
        "backlink_dates?": _dates,
        "imported?": _flag,
    },
    CONFIRMATION: {"of": _text, "supersedes?": _texts, "no_conflict?": _texts},
    DECLINE: {"of": _text, "text": _words},
    SWEEP: {"of": _text, "text": _words, "date?": _date, "questions?": _texts, "after_date?": _text},
    QUESTION: {
        "number": _number,
        "text": _words,
        "date": _date,
        "about?": _text,
        "place?": _text,
        "status?": _text,
        "closed?": _flag,
    },
    CLOSURE: {"of": _text, "date": _date, "decision?": _text, "text?": _text},
    READING: {
        "number": _number,
        "quote": _words,
        "assumption": _words,
        "cost": _words,
        "ends": _words,
        "work": _words,
        "expires?": _date,
    },
    RELIANCE: {"of": _text, "work": _words},
    DROP: {"of": _text, "text": _words, "date": _date, "fixed?": _texts},
    NOTES: {"file": _text, "text?": _text},
}
