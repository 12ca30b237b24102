"""The one comment on a pull request. It is read on phones, so it has short lists and no table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from gitledger.agents.paths import is_our_rules
from gitledger.changes.instructions import instruction_changes
from gitledger.formats.sentence_diff import ADDED, ALTERED, DROPPED, MOVED, SentenceChange
from gitledger.formats.tables import code_span
from gitledger.gate.findings import Finding
from gitledger.kinds.skills.of_change import Scores
from gitledger.kinds.sources.compare import SourceChange
from gitledger.kinds.sources.wording import in_words
from gitledger.pulls import summary as outcomes
from gitledger.pulls.summary import Summary
from gitledger.reader.reading import RULE as READER
from gitledger.reader.reading import Reading
from gitledger.scan.model import RANK, Edit, Flag
from gitledger.text import plural, shortened, some_of, visible

MARKER = "<!-- git-chg -->"
_FILES, _SENTENCES, _FLAGS, _ITEMS, _NAMES = 4, 6, 5, 5, 8
_LONGEST_LINE, _CONTEXT, _LONGEST_PATH = 240, 60, 120
_HEADINGS = {
    outcomes.APPROVED: "Approved",
    outcomes.WAITING: "Waiting for review",
    outcomes.BLOCKED: "Blocked",
    outcomes.LANDED: "Merged as approved",
    outcomes.UNAPPROVED: "Merged without approval",
    outcomes.CLOSED: "Closed",
    outcomes.ADVICE: "For review",
    outcomes.UNTOUCHED: "No agent file changes",
}
_REACHED = {"affectedCapabilities": "Skills and commands", "affectedEntities": "Servers and data"}
_REACHED_NAMES = 3
_VERBS = {ADDED: "Added", DROPPED: "Dropped", ALTERED: "Altered", MOVED: "Moved"}
_TAGS = {"=": "{}", "-": "<del>{}</del>", "+": "<b>{}</b>"}
_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$#!@%:=+{}^]")
# After rendering, a forge still turns these into mentions, links and emoji. A zero-width space stops that.
_REFERENCE = re.compile(r"(?<=[@#!%~$&:])(?=[\w\"/+-])|(?<=\bwww)(?=\.)|(?<=\bGH)(?=-)", re.IGNORECASE)
_CODE = re.compile(r"`([^`]+)`")


def headline(summary: Summary) -> str:
    """Plain text, which is also that of the status."""
    if not summary.edits:
        return _HEADINGS[summary.outcome]
    level = summary.scan.risk_level
    risk = "no rule matched" if level == "none" else f"{level} risk"
    return f"{_HEADINGS[summary.outcome]}: {plural(len(summary.edits), 'agent file')}, {risk}"


def comment(summary: Summary) -> str:
    parts = [
        [MARKER, f"### {headline(summary)}"],
        *([line] for line in _standing(summary)),
        _section("To mend", _findings(summary.problems)),
        _section("Second reading", _readings(summary.readings)),
        _section("What changes", _edits(summary)),
        _section("Flags", _flags(summary.scan.risk_flags)),
        _section("Sources", _sources(summary.sources)),
        _section("New capabilities", _capabilities(summary)),
        _section("Skill evals, as recorded", _scores(summary.scores)),
        _section("Impact", _impact(summary)),
        _section("Warnings", _findings(summary.warnings)),
        [_footer(summary)],
    ]
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def inert(text: str) -> str:
    """Anyone's text, as part of a line of ours. It cannot format, link, mention or give a command."""
    pieces = _REFERENCE.split(visible(text))
    return "&#8203;".join(_SYNTAX.sub(lambda found: f"&#{ord(found[0])};", piece) for piece in pieces)


def _standing(summary: Summary) -> Iterator[str]:
    if summary.objectors:
        yield f"**Changes were requested** by {_some(summary.objectors)}."
    for need in list(dict.fromkeys(summary.needs))[:_ITEMS]:
        yield f"**Needs** {_with_code(need)}."
    for change in summary.signable[:_ITEMS]:
        command = code_span(f"git fetch && git chg approve {change} --push")
        yield f"To sign it, run {command}. Then approve here again, or run this check again."
    if summary.approvers:
        ways = {False: "signed", True: "review witnessed by the CI key"}
        names = [f"{name} ({ways[is_witnessed]})" for name, is_witnessed in summary.approvers.items()]
        yield f"**Approved** by {_some(names)}."
    elif summary.is_delegated and summary.may_merge:
        yield "The policy lets a change of this level land without a review."
    for login, why in summary.uncounted[:_ITEMS]:
        yield f"The review by {inert(login)} does not count: {why}."
    if more := len(summary.uncounted[_ITEMS:]):
        yield f"Neither do {plural(more, 'other review')}."
    if summary.note:
        yield _with_code(summary.note)


def _section(title: str, lines: Iterator[str]) -> list[str]:
    listed = list(lines)
    return [f"#### {title}", "", *listed] if listed else []


def _findings(findings: Sequence[Finding]) -> Iterator[str]:
    for one in findings[:_ITEMS]:
        place, fix = f"{_path(one.path)}: " * bool(one.path), f" Next: {_with_code(one.fix)}." * bool(one.fix)
        message = one.message if one.path else one.message[:1].upper() + one.message[1:]
        yield f"- {place}{_with_code(message)}.{fix}"
    yield from _rest(findings, _ITEMS, "more")


def _readings(readings: Sequence[Reading]) -> Iterator[str]:
    for one in readings:
        if one.summary:
            yield f"- The model {_path(one.model)} says: “{inert(one.summary)}”"
        for gap in one.gaps[:2]:
            yield f"- **Incomplete:** {inert(gap)}."
        if one.is_complete and not one.findings:
            yield "- It found no risk, which does not show that there is none."


def _edits(summary: Summary) -> Iterator[str]:
    """The ledger's rules come first, then the files with the worst flags, and edits before whole files."""
    flags: dict[str, list[Flag]] = {}
    for flag in summary.scan.risk_flags:
        flags.setdefault(flag.path, []).append(flag)
    origins = {move.new: move.old for move in summary.moves if move.is_followed}

    def weight(edit: Edit) -> tuple[bool, int, bool, bool, str]:
        worst = RANK[flags[edit.path][0].severity] if edit.path in flags else 0
        return not is_our_rules(edit.path), -worst, edit.before == edit.after, None in edit[1:], edit.path

    edits = sorted(summary.edits, key=weight)
    for edit in edits[:_FILES]:
        how = " is new" if edit.before is None else " is deleted" if edit.after is None else ""
        how = f" moved from {_path(origins[edit.path])}" if edit.path in origins else how
        yield from (f"**{_path(edit.path)}**{how}", "", *_sentences(edit, flags.get(edit.path, [])), "")
    if rest := edits[_FILES:]:
        folders = Counter("/".join(edit.path.split("/")[:-1][:2]) + "/" for edit in rest)
        counts = ", ".join(f"{count:,} in {_path(folder)}" for folder, count in folders.most_common(3))
        yield f"And {plural(len(rest), 'more file')}: {counts}{', and others' if len(folders) > 3 else ''}."


def _sentences(edit: Edit, flags: list[Flag]) -> Iterator[str]:
    if edit.before == edit.after or edit.after is None:
        return
    found = instruction_changes(edit, masking=True)
    if found.unread:
        yield f"- It is {found.unread}, and is not shown."
    elif not found.changes and edit.before is not None:
        yield "- Only spacing, order or the encoding differs."
    worst: dict[tuple[bool, int | None], int] = {}
    for flag in reversed(flags):
        worst[flag.added_line is not None, flag.line] = RANK[flag.severity]

    def rank(change: SentenceChange) -> int:
        sides = ((True, change.now), (False, change.was))
        lines = [(side, n) for side, one in sides if one for n in range(one.line, one.end_line + 1)]
        return max((worst.get(line, 0) for line in lines), default=0)

    most = _SENTENCES if edit.before is not None else _SENTENCES // 2
    chosen = set(map(id, sorted(found.changes, key=rank, reverse=True)[:most]))
    for change in (one for one in found.changes if id(one) in chosen):
        yield f"- {_VERBS[change.kind]}: {_marked(change)}"
    yield from _rest(found.changes, most, "more sentence" if found.is_prose else "more line")


def _marked(change: SentenceChange) -> str:
    if change.kind != ALTERED:
        return inert(shortened(change.sentence.text.strip(), _LONGEST_LINE))
    marked, room = [], 2 * _LONGEST_LINE
    for tag, text in change.runs():
        if tag == "=" and len(text) > 2 * _CONTEXT:
            text = f"{text[:_CONTEXT]}…{text[-_CONTEXT:]}"
        marked.append(_TAGS[tag].format(inert(shortened(text, room))))
        if (room := room - len(text)) <= 0:
            break
    return "".join(marked).replace("</del><b>", "</del> <b>").strip()


def _flags(flags: Sequence[Flag]) -> Iterator[str]:
    """One line for each rule, with its worst case, and for each reason of the second reader."""
    by_rule: dict[str, list[Flag]] = {}
    for flag in flags:
        group = f"{flag.rule} {flag.reason}" if flag.rule == READER else flag.rule
        by_rule.setdefault(group, []).append(flag)
    for first, *others in islice(by_rule.values(), _FLAGS):
        place = _path(first.place)
        reason = f" ({inert(shortened(first.reason, _LONGEST_LINE))})" if first.reason else ""
        more = f" and {plural(len(others), 'more place')}" if others else ""
        quote = f"<br>“{inert(shortened(first.evidence, 2 * _CONTEXT))}”" if first.evidence else ""
        yield f"- **{first.severity.capitalize()}:** {inert(first.title)}{reason}, at {place}{more}{quote}"
    yield from _rest(list(by_rule), _FLAGS, "more rule")


def _sources(changes: Sequence[SourceChange]) -> Iterator[str]:
    for one in sorted(changes, key=lambda one: not (one.differing or one.brings_content))[:_ITEMS]:
        yield f"- {_path(one.origin.name)} {inert(shortened(in_words(one), 2 * _LONGEST_LINE))}"
    yield from _rest(changes, _ITEMS, "more")


def _capabilities(summary: Summary) -> Iterator[str]:
    gaining = sorted((one for one in summary.skills if one.difference.added), key=lambda one: not one.before)
    for skill in gaining[:_ITEMS]:
        items = list(skill.difference.added)
        shown = "; ".join(f"{inert(one.label)} {_path(one.value)}".strip() for one in items[:_ITEMS])
        more = f"; and {len(items) - _ITEMS:,} more" if items[_ITEMS:] else ""
        yield f"- {_path(skill.title)}: {shown}{more}"
    yield from _rest(gaining, _ITEMS, "more skill")


def _scores(scores: Sequence[Scores]) -> Iterator[str]:
    for one in sorted(scores, key=lambda one: not one.is_worse)[:_ITEMS]:
        before, after = (
            inert(shortened(side.value, 20)) if side else "no eval" for side in (one.before, one.after)
        )
        task, model = (inert(shortened(text, _CONTEXT)) for text in (one.task, one.model))
        people = _some([side.recorded_by for side in (one.before, one.after) if side])
        step = f"{before} before, {after} after{' (**worse**)' * one.is_worse}"
        yield f"- {_path(one.path or '.')}: {step}, with {model} on {task}. Recorded by {people}."
    yield from _rest(scores, _ITEMS, "more score")


def _impact(summary: Summary) -> Iterator[str]:
    for key, what in _REACHED.items():
        items = sorted(summary.impact.get(key, ()), key=lambda one: len(one["path"]))
        if names := [
            one["path"][-1].partition(":")[2].partition(" (")[0] for one in items if one["path"][1:]
        ]:
            yield f"- {what} that it may affect: {_some(names, _REACHED_NAMES)}."
    for question in summary.impact.get("openQuestions", ())[:2]:
        yield f"- {inert(shortened(question, _LONGEST_LINE))}"


def _footer(summary: Summary) -> str:
    recorded = f" On the ledger as {', '.join(map(code_span, summary.change_ids[:_ITEMS]))}." * bool(
        summary.change_ids
    )
    return f"<sub>From git chg. Its rules miss things, so read the change itself.{recorded}</sub>"


def _rest(items: Sequence[object], shown: int, noun: str) -> Iterator[str]:
    if more := len(items[shown:]):
        yield f"- And {more:,} more." if noun == "more" else f"- And {plural(more, noun)}."


def _some(names: Sequence[str], most: int = _NAMES) -> str:
    return some_of([inert(shortened(name, _LONGEST_PATH)) for name in dict.fromkeys(names)], most)


def _with_code(text: str) -> str:
    """For our own messages, which put commands in backticks and may quote anyone."""
    pieces = _CODE.split(shortened(text, 2 * _LONGEST_LINE))
    return "".join(code_span(piece) if place % 2 else inert(piece) for place, piece in enumerate(pieces))


def _path(path: str) -> str:
    return code_span(path if len(path) <= _LONGEST_PATH else f"…{path[-_LONGEST_PATH:]}")
