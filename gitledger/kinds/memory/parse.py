"""Reading DECISIONS.md and OPEN-QUESTIONS.md as people and agents have kept them by hand."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gitledger.dates import parse_day
from gitledger.errors import BadInput
from gitledger.kinds.memory import render
from gitledger.ledger.canonical import Json

MAX_HEADING = 3000
_ID = r"[-‐‑–—]([0-9]{1,9})(?![0-9])(?:-([0-9a-f]{6,64})\b)?"
_HEADING = re.compile(rf" {{0,3}}#{{1,6}}\s*[*_]*D{_ID}[*_]*\s*[-·•:.–—|]*\s*(.*)", re.I)
_DATE_AND_SOURCE = re.compile(r"\s*([^()（）]{6,40}?)\s*(?:[(（](.*)[)）])?\s*")
_DASHES = (re.compile("—"), re.compile(r"–|(?<=\s)--?(?=\s)"))
_BACKLINK = re.compile(
    rf"\s*[*_]*(?:→|-+>|=>)\s*[*_]*superseded by[\s*_]*D{_ID}[\s*_]*(?:\(([^()]*)\))?[\s.*_]*", re.I
)
_SWEEP = re.compile(r"\s*[*_]*sweep[*_]*:[*_]*\s*(\S.*)", re.I)
_BRACKETED_DATE = re.compile(r"\(([^()]*[0-9]{4}[^()]*)\)(?=\s*(?:$|→|->|\.))")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_ROW = re.compile(rf"\s*\|?\s*[*_`]*([QA]){_ID}[*_`]*\s*\|(.*)", re.I)
_TABLE_FRAME = re.compile(r"\s*\|?\s*(?:ID\s*\|.*|[-:| ]+)", re.I)
_CLOSED = re.compile(
    r"(?i)(?![\s*_`]*(?:re-?)?open)(?:.*?)(?:\bD-[0-9]|\b(?:closed|resolved|answered|done|dropped)\b)"
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&(?:mdash|rarr);")
_OUR_OWN_LINES = frozenset((render.DECISIONS_HEAD + render.QUESTIONS_HEAD + render.READINGS_HEAD).split("\n"))


class Name(NamedTuple):
    number: int
    suffix: str


class Link(NamedTuple):
    name: Name
    where: str
    date: str = ""


@dataclass
class Section:
    name: Name
    where: str
    fields: Json
    lines: list[str] = field(default_factory=list)
    supersedes: list[Link] = field(default_factory=list)
    backlinks: list[Link] = field(default_factory=list)
    sweeps: list[Json] = field(default_factory=list)


class Row(NamedTuple):
    letter: str
    where: str
    fields: Json


@dataclass
class Parsed:
    sections: list[Section] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    other: list[str] = field(default_factory=list)  # Whatever is no entry: a preamble, comments.


def has_entries(text: str) -> bool:
    titled = re.search(r"(?im)^#\s*(?:DECISIONS|OPEN QUESTIONS)\s*[-–—]", text)
    return bool(titled) or any(_HEADING.match(line) or _ROW.match(line) for line in text.split("\n"))


def parse(text: str, name: str, *, is_questions: bool) -> Parsed:
    parsed, fence, opened_at = Parsed(), "", ""
    section: Section | None = None
    for number, line in _without_comments(text, name, parsed.other):
        where = f"{name}, line {number}"
        mark = _FENCE.match(line)
        if fence or mark:
            if mark and not fence:
                fence, opened_at = mark[1], where
            elif mark and mark[1].startswith(fence):
                fence = ""
            (section.lines if section else parsed.other).append(_escaped(line))
        elif is_questions:
            _take_row(parsed, line, where)
        elif heading := _HEADING.fullmatch(line):
            section = _section(heading, where)
            section.supersedes += _claims(line, where)
            parsed.sections.append(section)
        elif section:
            _take_line(section, line, where)
        elif line not in _OUR_OWN_LINES:
            parsed.other.append(line)
    if fence:
        raise bad_line(
            "unclosed-block", opened_at, "this code block never ends, and hides what follows", "close it"
        )
    for section in parsed.sections:
        _finish(section)
    return parsed


def bad_line(code: str, where: str, message: str, fix: str) -> BadInput:
    return BadInput(code, f"{where}: {message}", f"{fix}, and import it again; nothing was written")


def _without_comments(text: str, name: str, comments: list[str]) -> Iterator[tuple[int, str]]:
    """A comment that starts a line may run over many. One inside a line is part of that line."""
    opened_at = 0
    for number, line in enumerate(text.split("\n"), 1):
        if opened_at or line.lstrip().startswith("<!--"):
            comment, end, line = line.partition("-->")
            comments.append(comment + end)
            opened_at = 0 if end else opened_at or number
            if not line.strip():
                continue
        yield number, line.rstrip()
    if opened_at:
        where = f"{name}, line {opened_at}"
        raise bad_line("unclosed-block", where, "this comment never ends, and hides what follows", "close it")


def _section(heading: re.Match[str], where: str) -> Section:
    rest, fault = heading[3], None
    for dash in (found for pattern in _DASHES for found in pattern.finditer(rest[:MAX_HEADING])):
        title, tail = rest[: dash.start()].strip(), _DATE_AND_SOURCE.fullmatch(rest[:MAX_HEADING], dash.end())
        if title and tail and len(rest) <= MAX_HEADING:
            try:
                date = _day(tail[1], where)
            except BadInput as error:
                fault = error
                continue
            fields = {"title": _unescaped(title), "date": date, "source": _unescaped(tail[2] or "")}
            return Section(_name(heading[1], heading[2]), where, {"number": int(heading[1]), **fields})
    form = "write it as `## D-001 · Title — YYYY-MM-DD (who)`"
    raise fault or bad_line("bad-heading", where, "this heading has no title or no date", form)


def _take_line(section: Section, line: str, where: str) -> None:
    if backlink := _BACKLINK.fullmatch(line):
        date = _day(backlink[3], where) if backlink[3] else ""
        section.backlinks.append(Link(_name(backlink[1], backlink[2]), where, date))
    elif sweep := _SWEEP.fullmatch(line):
        section.sweeps.append(_sweep(sweep[1], where))
    else:
        section.supersedes += _claims(line, where)
        section.lines.append(line)


def _claims(line: str, where: str) -> Iterator[Link]:
    for claim in render.SUPERSEDES.finditer(line):
        for found in re.finditer(f"D{_ID}", claim[0], re.I):
            yield Link(_name(found[1], found[2]), where)


def _sweep(text: str, where: str) -> Json:
    dated = list(_BRACKETED_DATE.finditer(text))
    if not dated or not (before := text[: dated[-1].start()].strip()):
        return {"text": _unescaped(text)}
    after = text[dated[-1].end() :].strip()
    return {"text": _unescaped(before), "date": _day(dated[-1][1], where), "after_date": _unescaped(after)}


def _finish(section: Section) -> None:
    fields = section.fields
    while section.lines and section.lines[-1].strip() in ("", "---"):
        section.lines.pop()
    fields["text"] = _unescaped(re.sub(r"\n{3,}", "\n\n", "\n".join(section.lines)).strip("\n"))
    fields["ai_proposed"] = any(render.AI_PROPOSED in fields[name] for name in ("title", "source", "text"))


def _take_row(parsed: Parsed, line: str, where: str) -> None:
    row = _ROW.fullmatch(line)
    # The original's template has a sample row, with its blanks in angle brackets.
    if row is None or "<YYYY-MM-DD>" in line or row[4].lstrip().startswith("<example"):
        if row is None and line.lstrip().startswith("|") and not _TABLE_FRAME.fullmatch(line):
            raise bad_line("bad-row", where, "this row has no id", "start it with Q-001 or A-001")
        if line not in _OUR_OWN_LINES:
            parsed.other.append(line)
        return
    cells = [_unescaped(cell.strip()) for cell in re.findall(r"((?:\\.|[^|])*)\|", row[4] + "|")]
    letter, wanted = row[1].upper(), 3 if row[1].upper() == "Q" else 5
    while len(cells) > wanted and not cells[-1]:
        cells.pop()
    if len(cells) != wanted or not all(cells[:2] if letter == "Q" else cells):
        message = f"this row needs {wanted} filled cells after its id, and has {sum(map(bool, cells))}"
        raise bad_line("bad-row", where, message, "fill them in, write a bar in a cell as \\|")
    fields = _question(cells, where) if letter == "Q" else _reading(cells, where)
    parsed.rows.append(Row(letter, where, {"number": int(row[2]), **fields}))


def _question(cells: list[str], where: str) -> Json:
    text, opened, status = cells
    status = "" if status.lower() == "open" else status
    return {
        "text": text,
        "date": _day(opened, where),
        "status": status,
        "closed": bool(_CLOSED.match(status)),
    }


def _reading(cells: list[str], where: str) -> Json:
    quote, assumption, cost, ends, work = cells
    bare = re.sub(
        r"(?i)^[(\[]?`?assumed`?[)\]:]*\s+|\s+[(\[]?`assumed`[)\]]?$|\s+\(assumed\)$", "", assumption
    )
    named = (
        r"(?:[0-9]{1,2} )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:[0-9]{1,2}, )?[0-9]{4}"
    )
    dated = re.search(
        rf"[0-9]{{4}}(?:[-/.][0-9]{{1,2}}){{2}}|(?:[0-9]{{1,2}}[-/.]){{2}}[0-9]{{4}}|{named}", ends
    )
    expires = _day(dated[0], where) if dated and not re.fullmatch(r"\w+ [0-9]{4}", dated[0]) else ""
    return {"quote": quote, "assumption": bare, "cost": cost, "ends": ends, "expires": expires, "work": work}


def _day(typed: str, where: str) -> str:
    try:
        return parse_day(typed)
    except BadInput as error:
        raise bad_line(error.code, where, error.message, error.fix) from None


def _name(number: str, suffix: str | None) -> Name:
    return Name(int(number), (suffix or "").lower())


def _escaped(code: str) -> str:
    """A backslash in a code block is no escape, and must come through `_unescaped`."""
    return re.sub(r"[\\&]", r"\\\g<0>", code)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), text)
