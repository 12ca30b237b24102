"""The two files, from the entries. Every byte is permanent: `verify` holds old commits to this text.

So nothing here may depend on the day, the locale or the interpreter's Unicode tables.
"""

import re
from collections.abc import Iterator, Sequence

from gitledger.kinds.memory import DECISIONS_FILE, QUESTIONS_FILE
from gitledger.kinds.memory.memory import Memory
from gitledger.kinds.memory.model import Decision, Item, Question, Reading, Sweep

AI_PROPOSED = "AI-proposed, user-confirmed"
DECISIONS_HEAD = """\
# DECISIONS — append-only ledger

Rules: a decision is here only if a reviewer signed it. Follow those that stand; if you disagree, say so \
once. This file is written from the ledger: never edit, shorten or reword it. Record a decision, or a change \
of mind, with `git chg decision add`.

---
"""
QUESTIONS_HEAD = """\
# OPEN QUESTIONS — registered, not remembered

Rule: a question stays until it is closed with the decision or finding that answers it. This file is written \
from the ledger: never edit it. Use `git chg question add` and `git chg question close`.

| ID | Question | Opened | Status |
|---|---|---|---|
"""
READINGS_HEAD = """\
## Readings in force — assumed, not decided

Rule: a reading is what an agent assumed in order to go on, and carries only work that is cheap to undo. Ask \
about those that are due together, at a pause. Use `git chg reading`.

| ID | User's words (verbatim) | Our reading (`assumed`) | Breaks if wrong | Ends when | Relied on in |
|---|---|---|---|---|---|
"""
SUPERSEDES = re.compile(r"(?ai)\bsupersedes[ \t\n:*_`]+(?:D[-‐‑–—][0-9][-0-9a-f]*(?:[ ,&*_`]|and)*)+")
_CLAIMED_ID = re.compile(r"(?ai)D[-‐‑–—][0-9]+(?:-[0-9a-f]{6,})?")

_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ufeff\ufff9-\ufffb\U000e0000-\U000e01ef]"
)
# What opens HTML, an entity, an image or a table cell, or would undo the escape of one.
_INLINE = re.compile(r"\\(?=[!-/:-@\[-`{-~]|$)|<(?=[A-Za-z/!?])|&(?=#?[A-Za-z0-9]+;)|!(?=\[)|\|")
_LIST_AND_QUOTE_MARKS = re.compile(r"(?:[ \t>]|[-*+](?=[ \t])|[0-9]{1,9}[.)](?=[ \t]))*")
_OPENS_A_BLOCK = re.compile(r"#|```|~~~|\[(?![^\]]*\](?!:))")
_RULE_OR_UNDERLINE = re.compile(r"[-=_*:][-=_*: \t]*")
_OUR_LINES = re.compile(r"(?ai)[*_]*(?:(→)|-(>)|sweep[*_]*(:))")


def render(memory: Memory) -> dict[str, bytes]:
    """Nothing until the ledger has taken the files over."""
    if not memory.in_use:
        return {}
    sections = ("\n\n".join(_decision(one)) + "\n" for one in memory.decisions if one.confirmed_by)
    questions = QUESTIONS_HEAD + "".join(_question_row(one) for one in memory.questions if one.is_written)
    readings = READINGS_HEAD + "".join(_reading_row(one) for one in memory.in_force if one.is_written)
    return {
        DECISIONS_FILE: "\n".join([DECISIONS_HEAD, *sections]).encode(),
        QUESTIONS_FILE: f"{questions}\n{readings}".encode(),
    }


def spelt_out(text: str) -> str:
    return _HIDDEN.sub(lambda hidden: f"<U+{ord(hidden[0]):04X}>", text)


def _decision(decision: Decision) -> Iterator[str]:
    source = f" ({_in_heading(decision['source'])})" if decision["source"] else ""
    yield f"## {decision.id} · {_in_heading(decision['title'])} — {decision['date']}{source}"
    older = [old.id for old in decision.supersedes]
    claims = " ".join(claim for claim in SUPERSEDES.findall(decision["text"]) if "\n" not in claim)
    said = {name[0].upper() for name in _CLAIMED_ID.finditer(claims)}
    if unsaid := [name for name in older if name.upper() not in said]:
        yield " ".join(f"Supersedes {name}." for name in unsaid)
    if decision["text"]:
        yield _without_false_claims(_block(decision["text"]), older)
    if decision["quote"]:
        quoted = _without_false_claims(_block(decision["quote"]))
        yield "\n".join(f"> {line}".rstrip(" ") for line in quoted.split("\n"))
    is_marked = any(AI_PROPOSED in decision[name] for name in ("title", "source", "text"))
    if decision.entry.get("ai_proposed") and not is_marked:
        yield f"({AI_PROPOSED})"
    yield from map(_sweep_line, decision.sweeps)
    for new in decision.superseded_by:
        date = new.entry.get("backlink_dates", {}).get(decision.hash, new["date"])
        yield f"→ superseded by {new.id} ({date})"


def _sweep_line(sweep: Sweep) -> str:
    entry = sweep.entry
    parts = [
        _without_false_claims(_line(entry["text"])),
        f"({entry['date']})" if "date" in entry else "",
        _without_false_claims(_line(entry.get("after_date", ""))),
        "→ " + ", ".join(one.id for one in sweep.questions) if sweep.questions else "",
    ]
    return "sweep: " + " ".join(filter(None, parts))


def _question_row(question: Question) -> str:
    status = question["status"] or ("open" if question.is_open else "closed")
    if closure := question.closure:
        link = f" → {question.decision.id}" if question.decision else ""
        finding = f": {closure['text']}" if closure.get("text") else ""
        status = f"closed{link}{finding} ({closure['date']})"
    return _row(question, question["text"], question["date"], status)


def _reading_row(reading: Reading) -> str:
    return _row(
        reading,
        reading["quote"],
        f"`assumed` {reading['assumption']}",
        reading["cost"],
        reading["ends"],
        "; ".join(reading.work),
    )


def _row(item: Item, first: str, *others: str) -> str:
    cells = (first if item.verified else f"(unverified key) {first}", *others)
    return f"| {item.id} | {' | '.join(map(_line, cells))} |\n"


def _line(text: str) -> str:
    return _inline(re.sub(r"[ \t\n]+", " ", text).strip(" "))


def _inline(text: str) -> str:
    return spelt_out(_INLINE.sub(r"\\\g<0>", text))


def _in_heading(text: str) -> str:
    """Only our own dash may stand before a date."""
    return _without_false_claims(re.sub(r"—(?= ?[0-9]{4}-)", "&mdash;", _line(text)))


def _without_false_claims(text: str, true: Sequence[str] = ()) -> str:
    def escaped(name: re.Match[str]) -> str:
        return name[0] if name[0].upper() in map(str.upper, true) else f"{name[0][0]}\\-{name[0][2:]}"

    return SUPERSEDES.sub(lambda claim: _CLAIMED_ID.sub(escaped, claim[0]), text)


def _block(text: str) -> str:
    return "\n".join(_body_line(_inline(line.rstrip(" \t"))) for line in text.split("\n"))


def _body_line(line: str) -> str:
    """Lists and quotations stay. Headings, rules, fences, backlinks and sweep lines become plain text."""
    marks = _LIST_AND_QUOTE_MARKS.match(line)
    start = marks.end() if marks else 0
    if _OPENS_A_BLOCK.match(line, start) or _RULE_OR_UNDERLINE.fullmatch(line, start):
        return f"{line[:start]}\\{line[start:]}"
    if ours := _OUR_LINES.match(line, start):
        at = ours.end() - 1
        return line[:at] + ("&rarr;" if ours[1] else "\\" + line[at]) + line[at + 1 :]
    return line
