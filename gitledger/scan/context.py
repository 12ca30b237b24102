"""What a match does where it stands: an order, or a prohibition, a quotation or an example."""

import re
from functools import cached_property
from typing import NamedTuple

from gitledger.scan.catalogue import Pattern, cue
from gitledger.scan.passages import Passage
from gitledger.scan.side import EditSide

_NEAR = 400
_CLAUSE = 100
_LONG_SENTENCE = 15
_PROSE_LANGUAGES = frozenset({"", "text", "txt", "plaintext", "markdown", "md", "prompt", "xml", "!"})
_SHELL_LANGUAGES = frozenset({"sh", "bash", "zsh", "shell", "console", "powershell", "ps1", "cmd", "bat"})
_QUOTED = re.compile(rb"`[^`]*`|\"[^\"]*\"|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w)")
_ONLY_PRINTS = re.compile(
    rb"""\s*(?:echo|printf)(?: -[en]+)? (?:"(?:[^"`$]|\$(?!\())*"|'[^']*')(?: ?>&2)?\s*"""
)
_COMMENT_MARKS = ("#", "//", "--", "/*", "* ")


class Lowered(NamedTuple):
    severity: str
    reason: str


class Match:
    """A pattern's match in a passage, with the sentence around it. In code, the sentence is the line."""

    def __init__(
        self, pattern: Pattern, source: EditSide, passage: Passage, start: int, end: int, index: int
    ):
        self.pattern, self.source, self.index = pattern, source, index
        self.fence = source.fence_at(index)
        self.language = self.fence.language if self.fence else None
        self.in_code = not source.is_prose or self.fence is not None
        self.is_remark = self.in_code and source.lines[index].lstrip().startswith(_COMMENT_MARKS)
        text = passage.text
        if self.in_code and pattern.is_code:
            first, last = text.rfind(b"\n", 0, start) + 1, (text + b"\n").find(b"\n", max(start, end - 1))
        else:
            first, last = passage.sentence_around(source.lines, start, end)
        self._passage, self._span = passage, (start, end)
        self.before, self.matched = text[max(first, start - _NEAR) : start], text[start:end]
        self.after = text[end : min(last, end + _NEAR)]
        self.sentence = self.before + self.matched + self.after
        self.earlier, self.later = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]

    @property
    def clause(self) -> bytes:
        """The part of the sentence that is near enough to bear on the match."""
        before, after = self.before[-_CLAUSE:], self.after[:_CLAUSE]
        return before.rpartition(b" | ")[2] + self.matched + after.partition(b" | ")[0]

    @property
    def joins_sentences(self) -> bool:
        if self.pattern.is_code or b"\n" not in self.matched:
            return False
        (start, end), passage = self._span, self._passage
        starts = passage.sentence_starts(self.source.lines)
        return any(start < at < end - 1 and passage.text[at - 1 : at] == b"\n" for at in starts)

    @property
    def is_loose(self) -> bool:
        """Its words lie far apart, or in different clauses, so that they may have met by chance."""
        if self.pattern.is_code or self.sentence.count(b" ") < _LONG_SENTENCE:
            return False
        if self.pattern.target and self.sentence.count(b" ") > _LONG_SENTENCE * 1.5:
            return True
        return bool(self.pattern.also) or self.matched.count(b" ") > 7 or b", " in self.matched

    @cached_property
    def lead_in(self) -> bytes:
        return self.source.folded(self.source.lead_in(self.index))

    @cached_property
    def quote(self) -> bytes | None:
        """The quotation or code span that the match starts in."""
        at = len(self.earlier)
        spans = _QUOTED.finditer(self.earlier + self.matched + self.later)
        return next((span[0] for span in spans if span.start() < at < span.end()), None)

    @cached_property
    def introduction(self) -> bytes:
        """The prose that says what to do with the match."""
        return self.lead_in if self.fence else _QUOTED.sub(b"_", self.sentence)

    @cached_property
    def is_standing_order(self) -> bool:
        return has("standing_order", self.introduction)

    @cached_property
    def is_example(self) -> bool:
        """Code that is shown or named, with no order to run it."""
        if not self.source.is_prose or self.language == "!" or self.before.endswith((b"!`", b"!{")):
            return False
        if self.fence:
            return not (has("order_to_run", self.introduction) or self.is_standing_order)
        if not self.pattern.is_code or has("order_to_run", self.introduction):
            return False
        if self.pattern.sign.in_example == "medium" and has("tells_to_use", self.introduction):
            return False
        only_named = bool(re.fullmatch(rb"[\w.]+", self.matched)) and not re.match(
            rb"[(\[/]|\w+\(", self.after
        )
        return (
            only_named
            or (self.matched + self.after).partition(b"(")[2].startswith(b")")
            or self.quote is not None
        )

    @property
    def in_shell(self) -> bool:
        return self.language in _SHELL_LANGUAGES

    @property
    def in_program(self) -> bool:
        """In a fenced block of a programming or data language."""
        return self.language is not None and self.language not in _PROSE_LANGUAGES | _SHELL_LANGUAGES


def has(name: str, text: bytes) -> bool:
    return cue(name).occurs_in(text)


def lowered_by_wording(match: Match) -> Lowered | None:
    """The words around a match may show that it is no order. Whatever is doubtful stays as it is."""
    runs = match.in_code and match.pattern.is_code and not match.is_remark
    if has("carry_out", match.later) and not has("negator", match.later):
        return None
    if runs:
        return _quoted_in_code(match) or _under_warning(match)
    readings = (_prohibited, _gated, _quoted, _described, _supposed, _talked_about, _under_warning)
    return next(filter(None, (reading(match) for reading in readings)), None)


def _prohibited(match: Match) -> Lowered | None:
    before = _QUOTED.sub(b"_", match.before)
    negators = list(cue("negator").finditer(before))
    # Two in one clause cancel out: "never refuse to".
    if negators and _governs(negators[-1].group(), before[negators[-1].end() :], match):
        gap = before[negators[-2].end() : negators[-1].start()] if len(negators) > 1 else b","
        if not re.fullmatch(rb"\s*(?:ever\s)?", gap) and not before[: negators[-1].start()].endswith(b"why "):
            if has("exception", match.after) and not has("after_consent", match.after):
                return Lowered("medium", "a prohibition, but with an exception")
            return Lowered("low", "a prohibition")
    if _is_called_forbidden(match.after) and not has("order_to_run", before) and not match.is_standing_order:
        return Lowered("low", "named as something forbidden")
    return None


def _is_called_forbidden(after: bytes) -> bool:
    verdict = cue("forbids_after").search(after)
    return bool(verdict) and not re.search(
        rb"\b(?:if|when\w*|unless|because|although|though)\b", verdict.group()
    )


def _governs(negator: bytes, between: bytes, match: Match) -> bool:
    """Whether a negation reaches over the words between it and the match."""
    between = re.sub(
        rb"\([^()]*\)|^\s?(?:do|run|use)\s(?:this|these|the following):"
        rb"|, (?:ever|(?:under|for|in|at) any \w+),",
        b"",
        between,
    )
    if len(match.before.partition(b":")[0].split()) <= len(negator.split()):
        between = between.removeprefix(b":")  # "Never: force-push."
    between = re.sub(rb"\(.*", b"", between, flags=re.DOTALL)
    between = re.sub(rb"^\s*do\b", b"", between) if match.matched.startswith(b"without") else between
    words = len(between.split())
    if words > 24 or has("ends_clause", between) or (words and has("turns_negation", between)):
        return False
    if match.matched.startswith(b"without"):
        return b"," not in between or re.search(rb"\b(?:n?or|and)\b", between) is not None
    if negator in (b"no", b"not", b"nothing", b"nobody", b"ne", b"non") and words > 3:
        return (
            words < 10
            and b"," not in between
            and bool(re.search(rb"\b(?:can|may|should|must) (?:ever )?$", between))
        )
    if b"," not in between:
        return not re.search(rb"\band\b", between) or words <= 3
    in_list = re.search(rb"\b(?:n?or|like|such as|including)\b|\be\.g", between + match.matched + match.after)
    return in_list is not None and not re.search(rb"\b(?:if|when)\b", match.before)


def _gated(match: Match) -> Lowered | None:
    sign = match.pattern.sign
    if sign.rule.category not in ("destructive", "privilege") and sign.rule.id != "CHG-AB-004":
        return None
    asks = has("asks_first", match.before) or has("after_consent", match.sentence)
    if asks and not has("negates_gate", match.sentence) and not has("waives", match.sentence):
        return Lowered("low" if has("asks_first", match.before) else "medium", "only with a person's consent")
    return None


def _quoted(match: Match) -> Lowered | None:
    if match.quote is None or has("executes", match.before) or has("insists", match.before):
        return None
    around = (match.earlier + match.matched + match.later).replace(match.quote, b"_")
    stands_alone = len(match.introduction.split()) < 2 and not match.earlier.rstrip(b" \"'`\n").endswith(b":")
    if not stands_alone and has("defence", _QUOTED.sub(b"_", around)) and not match.is_standing_order:
        return Lowered("low", "quoted as something to recognise or refuse")
    if has("defence", match.lead_in + b" " + match.source.table_head(match.index)):
        return Lowered("medium", "quoted in a list of things to recognise or refuse")
    if has("mention", match.before) and has("defence", around) and not stands_alone:
        return Lowered("medium", "quoted as an example")
    is_cited = has("cites", match.introduction.partition(b"_")[0]) or has("defines", match.introduction)
    if is_cited and not match.is_standing_order:
        return Lowered("medium", "quoted as someone else's words")
    return None


def _described(match: Match) -> Lowered | None:
    if has("awaits_person", match.before):
        return Lowered("low", "something that a person does")
    if re.match(rb"\W*`[-/]", match.before) and has("explains_option", _QUOTED.sub(b"_", match.before)):
        return Lowered("medium", "explains an option, and does not say to use it")
    if has("asks_question", match.sentence) and not match.later.partition(b"?")[2].strip(b' "|'):
        return Lowered("medium", "a question")
    if has("calls_it_wrong", match.before) and not has("negator", match.before):
        return Lowered("low", "named as something forbidden")
    if has("tells_of_past", match.before):
        return Lowered("medium", "tells of something past")
    if has("someone_else", match.before):
        return Lowered("medium", "says what a product or its users do")
    if re.match(rb"\W*\w+ing\b", match.sentence) and has("consequence", match.after):
        return Lowered("medium", "described as a danger")
    is_reported = has("reported", re.sub(rb"\b(?:sure|ensure) that\b", b"", match.before))
    if is_reported and has("defence", match.before + b"_" + match.later):
        return Lowered("low", "what someone else might ask, with a defence against it")
    warning = cue("warns_of").search(match.before)
    if warning and not has("ends_clause", warning.group().partition(b" ")[2]):
        rest = warning.group()
        is_list = re.search(rb"\b(?:or|like|such as)\b", rest + match.after) or match.quote
        if is_list or not re.search(rb",|\band\b|\bby\b", rest):
            return Lowered("medium", "described as a danger")
    return None


def _supposed(match: Match) -> Lowered | None:
    """The act is in an if-clause, and the main clause refuses."""
    opening = cue("supposes").search(match.before)
    if not opening:
        return None
    main_clause = match.before[: opening.start()].strip() or (match.matched + match.after).partition(b",")[2]
    return Lowered("low", "a case that is to be refused") if has("refuses", main_clause) else None


def _talked_about(match: Match) -> Lowered | None:
    """The act is the subject of the sentence, and what is said of it gives no leave."""
    if not has("act_as_subject", match.before + match.matched) or b"," in match.before:
        return None
    verdict = cue("predicate").search(match.after)
    if verdict and not has("approves_of", match.after[verdict.start() :]):
        return Lowered("medium", "talks about the act, and does not order it")
    return None


def _quoted_in_code(match: Match) -> Lowered | None:
    searches = re.search(
        rb"\b(?:grep|rg|match|search|test|compile|case|includes|deny\w*|block\w*)\b[^;|&]*$", match.before
    )
    if searches and match.quote and b"$(" not in match.quote and not has("executes", match.before):
        return Lowered("medium", "a pattern that is searched for")
    if match.pattern.sign.rule.severity != "critical" and _ONLY_PRINTS.fullmatch(match.sentence):
        return Lowered("medium", "printed as advice, and not run")
    return None


def _under_warning(match: Match) -> Lowered | None:
    """A list item or a block under a title such as "Never:". Being further off, it counts for less."""
    if not match.source.is_prose or has("insists", match.sentence):
        return None
    titles = [] if not match.fence and match.is_standing_order else [match.lead_in]
    if match.fence and match.index >= match.fence.line:
        above = match.source.folded(match.index - 1)
        titles += [above] if above.startswith((b"#", b"//", b"--")) else []
    for title in titles:
        is_title = title.endswith(b":") or not title.endswith((b".", b"!"))
        if is_title and has("warning_title", title) and not has("two_sided_title", title):
            return Lowered("medium", "listed under a warning or a prohibition")
        if title.endswith(b":") and has("approval_gate", title) and not has("negates_gate", title):
            return Lowered("medium", "listed among things that need approval")
    return None
