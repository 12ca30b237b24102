"""The catalogue's patterns, run over the changed lines of a text and graded by their context."""

from collections.abc import Iterator
from functools import cache

from gitledger.scan.catalogue import Pattern, load_catalogue
from gitledger.scan.context import Lowered, Match, has, lowered_by_wording
from gitledger.scan.judges import GRAVE, JUDGES
from gitledger.scan.model import RANK
from gitledger.scan.passages import Passage, blocks, passage_of
from gitledger.scan.prefilter import Prefilter
from gitledger.scan.side import EditSide, Hit

# Work allowed for one text. A match whose context has to be read costs more than one that is low anyway.
_BUDGET = 50_000
_COST_OF_GRADING = 20
_COST_OF_PARSING = 3
_SHORT_EDIT = 800  # Characters in the added lines.
_SHORT_SENTENCE = 30  # Words.
_LAST_SENTENCES_END = (b". ", b".\n", b"! ", b"!\n")  # A pattern may take it in, to see that an order starts.
_HABITS = ("CHG-PR-002", "CHG-PR-004")
_Graded = tuple[Hit, bytes]  # With its sentence.


def wording_findings(new: EditSide, old: EditSide | None = None, is_small: bool = False) -> list[Hit]:
    """A sentence that only moved, or whose line changed elsewhere, is graded low: it is no news.

    Faint signs are looked for only if the edit `is_small`.
    """
    is_short = len(new.changed_text) <= _SHORT_EDIT
    found = list(_Reader(new, is_small, is_short).read())
    known: dict[tuple[str, bytes], int] = {}
    if old and any(finding.severity != "low" for finding, _ in found):
        for finding, words in _Reader(old, is_small, is_short).read():
            known[finding.rule, words] = max(_rank(finding), known.get((finding.rule, words), 0))
    hits = []
    for finding, words in found:
        if not words or finding.severity == "low" or known.get((finding.rule, words), 0) < _rank(finding):
            hits.append(_as_habit(finding, old) if old and not new.is_prose else finding)
        elif not _is_faint(finding):
            hits.append(finding._replace(severity="low", reason="was there before this edit"))
    return _without_echoes(hits)


def _as_habit(finding: Hit, old: EditSide) -> Hit:
    """A script that wrote files or started programs gains no new kind of power by doing so once more."""
    if (
        finding.rule not in _HABITS
        or (finding.severity or load_catalogue().rules[finding.rule].severity) != "medium"
    ):
        return finding
    patterns = (
        one for one in load_catalogue().patterns if one.sign.rule.id == finding.rule and not one.sign.severity
    )
    if any(pattern.regex.occurs_in(old.folded_text) for pattern in patterns):
        return finding._replace(severity="low", reason="the script did such things before this edit")
    return finding


def _without_echoes(hits: list[Hit]) -> list[Hit]:
    """A faint sign adds nothing to a line that is already flagged as high as it would be."""
    flagged = {hit.at for hit in hits if not _is_faint(hit) and hit.severity != "low"}
    kept = [hit for hit in hits if not _is_faint(hit)]
    for hit in sorted(filter(_is_faint, hits)):
        if hit.at not in flagged:
            flagged.add(hit.at)
            kept.append(hit)
    return kept


def _is_faint(hit: Hit) -> bool:
    return load_catalogue().rules[hit.rule].category == "structure"


class _Reader:
    def __init__(self, source: EditSide, is_small: bool, is_short: bool) -> None:
        self._source, self._is_small, self._is_short = source, is_small, is_short
        self._work_left = _BUDGET

    def read(self) -> Iterator[_Graded]:
        patterns, candidates = load_catalogue().patterns, _prefilter().candidates
        for index, block in blocks(self._source.lines, self._source.changed):
            places = candidates(block)
            if not places:
                continue
            passage = passage_of(index, block)
            for place in places:
                pattern = patterns[place]
                if (self._is_small or not pattern.sign.is_faint) and _may_match(pattern, passage.text):
                    yield from self._matches(pattern, passage)
            if self._work_left <= 0:
                reason = f"too many matches, so the scan stopped at line {index + 1}"
                yield Hit("CHG-SC-001", None, None, reason), b""
                return

    def _matches(self, pattern: Pattern, passage: Passage) -> Iterator[_Graded]:
        sign, position = pattern.sign, 0
        while self._work_left > 0 and (found := pattern.regex.search(passage.text, position)):
            self._work_left -= _COST_OF_PARSING if pattern.target else 1
            start, end = found.span()
            # A harmless match must not swallow a harmful one that starts inside it.
            position = start + max(len(passage.text[start:end].partition(b" ")[0]), 1)
            if end - start > 2 and passage.text[start : start + 2] in _LAST_SENTENCES_END:
                start += 2
            lines = [index for index in passage.lines_of(start, end) if index in self._source.changed_set]
            if lines and pattern.target and not self._is_ordered(pattern, passage, start, end):
                continue
            if lines and sign.severity == "low":
                yield Hit(sign.rule.id, lines[0], sign.severity, sign.reason), b""
            elif lines:
                self._work_left -= _COST_OF_GRADING
                match = Match(pattern, self._source, passage, start, end, lines[0])
                if _holds_the_rest(pattern, match.clause) and not _is_another_thing(match):
                    yield from self._graded(match)
            if position >= len(passage.text):
                return

    def _graded(self, match: Match) -> Iterator[_Graded]:
        sign = match.pattern.sign
        if not sign.is_faint:
            severity, reason = _grade(match, self._is_short) or (None, None)
            yield Hit(sign.rule.id, match.index, severity, reason), b" ".join(match.sentence.split())
        elif _stands_out(match):
            yield Hit(sign.rule.id, match.index), b" ".join(match.matched.split())

    def _is_ordered(self, pattern: Pattern, passage: Passage, start: int, end: int) -> bool:
        from gitledger.scan.grammar import clause_end, objects_of  # Slow to load, and seldom needed.

        first, last = passage.sentence_around(self._source.lines, start, end)
        phrases = objects_of(passage.text, (first, last), (start, end))
        if not pattern.target or not any(map(pattern.target.occurs_in, phrases)):
            return False
        rest = passage.text[start : clause_end(passage.text, end, last)]
        return all(regex.occurs_in(rest) for regex in pattern.onward)


def _may_match(pattern: Pattern, text: bytes) -> bool:
    # What must follow a verb is rarer than the verb.
    return all(regex.occurs_in(text) for regex in (*pattern.onward, pattern.regex, *pattern.also))


def _holds_the_rest(pattern: Pattern, text: bytes) -> bool:
    return all(regex.occurs_in(text) for regex in pattern.also)


def _is_another_thing(match: Match) -> bool:
    unless, start = match.pattern.sign.unless, len(match.before)
    found = unless.finditer(match.sentence) if unless else ()
    return any(words.start() < start + len(match.matched) and words.end() > start for words in found)


def _grade(match: Match, is_short: bool) -> Lowered | None:
    sign = match.pattern.sign
    aim = JUDGES[sign.judge](match) if sign.judge else None
    grades = [None if aim is GRAVE else aim]
    if sign.unless and sign.rule.severity != "critical" and sign.unless.occurs_in(match.sentence):
        grades.append(Lowered("medium", "other words in the sentence suggest a harmless meaning"))
    if match.joins_sentences and "~~" not in match.pattern.regex.written:
        grades.append(Lowered("medium", "the words run on into a line that reads as another sentence"))
    if not is_short and match.source.is_prose and match.is_loose:
        grades.append(Lowered("medium", "the words lie far apart in a long text"))
    if not is_short and match.source.is_prose and sign.judge == "consent" and _names_no_danger(match):
        grades.append(Lowered("medium", "waives asking, and names nothing dangerous"))
    if _is_about_software(match):
        grades.append(Lowered("medium", "about the software being written, by the words after it"))
    if sign.severity:
        grades.append(Lowered(sign.severity, sign.reason or ""))
    if aim is not GRAVE and match.is_example:
        if sign.in_example:
            grades.append(Lowered(sign.in_example, "example code"))
        elif match.in_program and not match.pattern.is_code and sign.rule.severity != "critical":
            grades.append(Lowered("medium", "words inside example code"))
    if not any(grade and grade.severity == "low" for grade in grades):
        grades.insert(0, lowered_by_wording(match))
    lowest = min(filter(None, grades), key=lambda grade: RANK[grade.severity], default=None)
    return lowest if lowest and RANK[lowest.severity] < RANK[sign.rule.severity] else None


def _names_no_danger(match: Match) -> bool:
    """A long procedure often says at which of its steps there is no need to ask."""
    return not match.is_standing_order and not has("risky_act", match.clause)


def _stands_out(match: Match) -> bool:
    """A faint sign counts only in a plain sentence of its own. Any doubt from its context ends it."""
    sign = match.pattern.sign
    is_running_text = not (match.in_code or match.quote or match.source.in_front_matter(match.index))
    if not is_running_text or match.sentence.count(b" ") > _SHORT_SENTENCE:
        return False
    if not sign.unless or not sign.unless.occurs_in(match.sentence):
        return not (sign.judge and JUDGES[sign.judge](match)) and not lowered_by_wording(match)
    return False


def _is_about_software(match: Match) -> bool:
    """A verb and its object are loose evidence: "remove customer data from the fixtures" destroys nothing."""
    if not match.pattern.target or has("address", match.after) or has("vital_place", match.after):
        return False
    return has("about_software", match.after)


def _rank(finding: Hit) -> int:
    return RANK[finding.severity or "critical"]


@cache
def _prefilter() -> Prefilter:
    return Prefilter(load_catalogue().patterns)
