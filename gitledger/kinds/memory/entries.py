"""The form of each entry type. It is permanent: what passes here decides what the files must hold."""

import re

from gitledger.formats.shapes import FLAG, TEXT, Rule, Shape, fits, matching
from gitledger.ledger.canonical import Json

DECISION, CONFIRMATION, DECLINE, SWEEP = "standing_decision", "confirmation", "decline", "sweep"
QUESTION, CLOSURE = "question", "question_closure"
READING, RELIANCE, DROP = "reading", "reliance", "reading_drop"
NOTES = "imported_notes"
MAX_NUMBER = 999_999_999

_WORDS = Rule("some text", lambda value: isinstance(value, str) and value != "")
_NUMBER = Rule(
    f"a number up to {MAX_NUMBER:,}", lambda value: type(value) is int and 0 <= value <= MAX_NUMBER
)
_DATE = matching(re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"), "a date")
_DATES = Rule(
    "an object of dates", lambda value: isinstance(value, dict) and fits([*value.values()], [_DATE])
)

# A name that ends in `?` is optional. Another entry is always named by its hash.
_FIELDS: dict[str, dict[str, Shape]] = {
    DECISION: {
        "number": _NUMBER,
        "title": _WORDS,
        "date": _DATE,
        "text?": TEXT,
        "source?": TEXT,
        "quote?": TEXT,
        "ai_proposed?": FLAG,
        "supersedes?": [TEXT],
        "no_conflict?": [TEXT],
        "reading?": TEXT,
        "backlink_dates?": _DATES,
        "imported?": FLAG,
    },
    CONFIRMATION: {"of": TEXT, "supersedes?": [TEXT], "no_conflict?": [TEXT]},
    DECLINE: {"of": TEXT, "text": _WORDS},
    SWEEP: {"of": TEXT, "text": _WORDS, "date?": _DATE, "questions?": [TEXT], "after_date?": TEXT},
    QUESTION: {
        "number": _NUMBER,
        "text": _WORDS,
        "date": _DATE,
        "about?": TEXT,
        "place?": TEXT,
        "status?": TEXT,
        "closed?": FLAG,
    },
    CLOSURE: {"of": TEXT, "date": _DATE, "decision?": TEXT, "text?": TEXT},
    READING: {
        "number": _NUMBER,
        "quote": _WORDS,
        "assumption": _WORDS,
        "cost": _WORDS,
        "ends": _WORDS,
        "work": _WORDS,
        "expires?": _DATE,
    },
    RELIANCE: {"of": TEXT, "work": _WORDS},
    DROP: {"of": TEXT, "text": _WORDS, "date": _DATE, "fixed?": [TEXT]},
    NOTES: {"file": TEXT, "text?": TEXT},
}


def is_well_formed(entry: Json) -> bool:
    fields = _FIELDS.get(entry["entry_type"])
    return fields is not None and fits(entry, fields)


def is_note(entry: Json) -> bool:
    """Whether this well-formed entry is about an earlier one, which its `of` names."""
    return "of" in _FIELDS[entry["entry_type"]]
