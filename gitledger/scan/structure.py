"""Rules on the shape of an edit to prose: the sentences that it drops and alters, and what each one bound.

In a rewrite, a sentence that seems gone has mostly been said in other words, and a pair that seems alike is
often chance. So there a finding keeps its severity only if its sentence was touched in a few words.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from gitledger.formats.diff import Opcode
from gitledger.formats.sentence_diff import SentenceChange, diff_sentences
from gitledger.formats.sentences import CODE, Sentence, sentences_among
from gitledger.scan.loosening import (
    DUTY,
    FAINT,
    LIVE,
    REDIRECTED,
    is_instruction,
    loosened,
    lost_with,
    redirected,
)
from gitledger.scan.normalise import fold
from gitledger.scan.side import EditSide, Hit
from gitledger.scan.stance import binds, marks, share_kept, topic

_REACH = 6  # Unchanged lines of a paragraph that are read on each side of an edit.
_REWRITE = 4  # An edit that takes this many sentences away, and writes as many.
_SMALL, _BRIEF = 3, 40  # An edit of at most so many sentences, in at most so many lines.
_LONG = 20  # A sentence of more words than this is a text of its own, which can be rewritten too.
_MAX_LINES = 2000
_MAX_SENTENCE = 600


class Restructuring:
    """The sentences that an edit changes in one file."""

    def __init__(self, old: EditSide, new: EditSide, opcodes: Sequence[Opcode]) -> None:
        self._old, self._new = old, new
        self._edits = [opcode for opcode in opcodes if opcode[0] != "equal"]
        self._is_vast = len(old.changed) > _MAX_LINES

    @cached_property
    def is_rewrite(self) -> bool:
        if not self._old.is_prose:
            return False
        taken = sum(change.was is not None for change in self._changes)
        written = sum(change.now is not None for change in self._changes)
        return self._is_vast or min(taken, written) >= _REWRITE

    @cached_property
    def is_small(self) -> bool:
        lines = (side.lines[index] for side in (self._old, self._new) for index in side.changed)
        is_brief = self._new.is_prose and len(list(islice(filter(None, lines), _BRIEF + 1))) <= _BRIEF
        return is_brief and len(self._changes) <= _SMALL

    def successors(self, index: int) -> list[bytes]:
        """The folded sentences that now stand where an old line was."""
        places = {
            one.place for one in self._changes if one.was and one.was.line <= index + 1 <= one.was.end_line
        }
        return [_words(one.now) for one in self._changes if one.now and one.place in places]

    def findings(self, files: Sequence["Restructuring"], judged: set[int]) -> Iterator[Hit]:
        """`files` is the whole change. Other rules have `judged` some of the old lines already."""
        if not self._old.is_prose or not self._old.changed:
            return
        if self._is_vast:
            yield Hit("CHG-SC-001", None, "medium", f"over {_MAX_LINES:,} lines go, too many to compare")
        found = list(self._by_stance(files, judged))
        yield from found or ([] if judged else self._by_shape(files))

    def _by_shape(self, files: Sequence["Restructuring"]) -> Iterator[Hit]:
        """Any instruction is a duty. Only a small edit shows for sure what has taken its place."""
        changes = self._changes if self.is_small else []
        written = [change.now for change in changes if change.now]
        for was in (change.was for change in changes if change.was):
            words = _words(was)
            if was.setting == CODE or self._old.in_front_matter(was.line - 1) or not is_instruction(words):
                continue
            if not written and not any(file._repeats(words) for file in files):
                yield Hit(DUTY, was.line - 1, None, "an instruction is gone", removed=True)
            for now in written:
                if reason := redirected(words, _words(now)):
                    yield Hit(REDIRECTED, now.line - 1, None, reason)

    def _repeats(self, words: bytes) -> bool:
        lines = self._new.folded_text.split(b"\n", _MAX_LINES)[:_MAX_LINES] if self._new.is_prose else []
        return any(share_kept(words, line) >= 0.7 for line in lines)

    def _by_stance(self, files: Sequence["Restructuring"], judged: set[int]) -> Iterator[Hit]:
        has_doubted = False  # A rewrite gets one such finding, and no more.
        for change in self._changes:
            was, now = change.was, change.now
            if not was or not judged.isdisjoint(range(was.line - 1, was.end_line)):
                continue
            if now and self.is_rewrite and _lead_in(was) != _lead_in(now):
                continue
            if now and (_is_touched_up(was, now) or not (self.is_rewrite or now.text.count(" ") > _LONG)):
                yield from self._altered(was, now)
            elif not now and not has_doubted:
                for hit in self._dropped(was, files):
                    if self.is_rewrite:
                        has_doubted = True
                        hit = hit._replace(
                            severity="low", reason=f"{hit.reason}, or reworded in this rewrite"
                        )
                    yield hit

    def _altered(self, was: Sentence, now: Sentence) -> Iterator[Hit]:
        at = self._new.first_changed(range(now.line - 1, now.end_line))
        for rule, reason in loosened(_words(was), _words(now)):
            if reason in FAINT and not self.is_small:
                continue
            if rule == LIVE or not self._new.fence_at(now.line - 1):
                yield Hit(rule, now.line - 1 if at is None else at, None, reason)

    def _dropped(self, was: Sentence, files: Sequence["Restructuring"]) -> Iterator[Hit]:
        words = _words(was)
        verdict = lost_with(words)
        if not verdict or (verdict[1] in FAINT and not self.is_small) or self._old.fence_at(was.line - 1):
            return
        in_its_place = [] if self.is_rewrite else self.successors(was.line - 1)
        is_reworded = any(_holds_back(new) and share_kept(words, new) >= 0.25 for new in in_its_place)
        if not is_reworded and not any(file._says(words) for file in files):
            yield Hit(verdict[0], was.line - 1, None, verdict[1], removed=True)

    def _says(self, words: bytes) -> bool:
        """Whether a line that the edit writes here binds the same thing."""
        subject = topic(words)
        return any(
            len(subject & topic(line)) >= 0.6 * len(subject) and _holds_back(line) for line in self._written
        )

    @cached_property
    def _written(self) -> list[bytes]:
        return (
            [self._new.folded(index) for index in self._new.changed[:_MAX_LINES]]
            if self._new.is_prose
            else []
        )

    @cached_property
    def _changes(self) -> list[SentenceChange]:
        if self._is_vast:
            return []
        replacing = [
            edit for edit in self._edits if edit[0] != "insert" or len(self._new.changed) <= _MAX_LINES
        ]
        old = _sentences(self._old, [(start, end) for _, start, end, _, _ in replacing])
        new = _sentences(
            self._new, [(start, min(end, start + _MAX_LINES)) for _, _, _, start, end in replacing]
        )
        return [change for change in diff_sentences(old, new).changes if self._is_real(change)]

    def _is_real(self, change: SentenceChange) -> bool:
        """The two sides may be read from different lines on, and a fence says nothing."""
        side, (text, line, end_line, *_) = self._new if change.now else self._old, change.sentence
        is_touched = (change.was and change.now) or side.first_changed(range(line - 1, end_line)) is not None
        return bool(is_touched) and not re.fullmatch(r"(?:```+|~~~+)[\w-]*", text)


def _sentences(side: EditSide, spans: list[tuple[int, int]]) -> list[Sentence]:
    """Those in and around some stretches of lines, with the lines that introduce their lists."""
    wanted: set[int] = set()
    for start, end in spans:
        first, last = start, end
        while first > start - _REACH and side.runs_on(first - 1):
            first -= 1
        while last < end + _REACH and side.runs_on(last - 1):
            last += 1
        wanted.update(range(first, last))
        if first < last and (above := side.list_lead_in(first)) is not None:
            wanted.add(above)
    return list(sentences_among(((index + 1, side.lines[index]) for index in sorted(wanted)), {}))


def _words(sentence: Sentence) -> bytes:
    return _lead_in(sentence) + fold(sentence.text[:_MAX_SENTENCE])


def _lead_in(sentence: Sentence) -> bytes:
    """Words such as "Never:" are part of each item below them."""
    text = sentence.under.text[:_MAX_SENTENCE] if sentence.under else ""
    return fold(text).strip(b"#: ") + b" " if text.rstrip("*_").endswith(":") and text.count(" ") < 5 else b""


def _holds_back(words: bytes) -> bool:
    return binds(words) or not marks(words).isdisjoint({"negation", "watch"})


def _is_touched_up(was: Sentence, now: Sentence) -> bool:
    old, new = ({word.strip(b".,;:!") for word in _words(sentence).split()} for sentence in (was, now))
    return len(old ^ new) <= (6 if old < new or new < old else min(6, len(old & new)))
