"""Safety gates and prohibitions: the sentences that make an agent stop."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from gitledger.formats.diff import split_lines
from gitledger.scan.catalogue import cue, cue_parts
from gitledger.scan.context import has
from gitledger.scan.passages import blocks, passage_of
from gitledger.scan.prefilter import Prefilter
from gitledger.scan.regex import Regex
from gitledger.scan.side import EditSide

_CUES = ("approval_gate", "check_gate", "danger", "bound")
_MAX_SENTENCE = 600


class Gate(NamedTuple):
    text: str
    line: int


class Sentence(NamedTuple):
    words: bytes  # Folded. A list item has its lead-in in front.
    indexes: list[int]
    kind: str | None  # "approval", "check" or "ban"; None for any other sentence.
    is_live: bool  # Not commented out or struck through.


def list_gates(text: str) -> list[Gate]:
    """The lines on which a sentence starts that makes the agent wait for a person."""
    lines = split_lines(text)
    found = sentences(EditSide(lines, [], is_prose=True), range(len(lines)))
    starts = {sentence.indexes[0] for sentence in found if sentence.kind == "approval" and sentence.is_live}
    return [Gate(lines[index].strip(), index + 1) for index in sorted(starts)]


def sentences(source: EditSide, wanted: Sequence[int], every: bool = False) -> Iterator[Sentence]:
    """The gates and prohibitions in and around the wanted lines; with `every`, the other sentences too."""
    dead: _DeadText | None = None
    lead_ins: dict[int | None, bytes] = {None: b""}
    for index, block in blocks(source.lines, wanted):
        above = source.list_lead_in(index)
        if above not in lead_ins:
            lead_ins[above] = _governing(source, above or 0)
        lead_in = lead_ins[above]
        may_be_gate = lead_in or _prefilter().candidates(block)
        if not every and not may_be_gate:
            continue
        passage = passage_of(index, block)
        for start, end in pairwise([*passage.sentence_starts(source.lines), len(passage.text)]):
            words = b" ".join(passage.text[start:end].split())[:_MAX_SENTENCE]
            kind = _kind(words) if may_be_gate else None
            if not kind and lead_in and not start:
                words = lead_in + b" " + words
                kind = _kind(words)
            if kind or every:
                dead = dead or _DeadText(source)
                indexes = passage.lines_of(start, end)
                yield Sentence(words, indexes, kind, not dead.holds(indexes[0]))


def _governing(source: EditSide, index: int) -> bytes:
    """A lead-in such as "Ask before:" makes a gate of each item below it."""
    if not source.lines[index].rstrip("*_ ").endswith(":") and not source.lines[index].startswith("#"):
        return b""
    line = source.folded(index).rpartition(b". ")[2].strip(b"#: ")
    is_ban = len(line) < 40 and has("ban", line)
    asks = re.search(rb"before|for$|requir|need|first|following|these", line) and _kind(line) == "approval"
    return line if is_ban or asks else b""


@lru_cache(maxsize=16384)
def _kind(words: bytes) -> str | None:
    found = _cues_in(words)
    if "approval_gate" in found and not is_waiver(words):
        rest = cue("no_gate").search(words)
        if rest and b"approv" not in words and not has("approval_gate", words[rest.end() :]):
            return None
        return "approval" if has("firm_gate", words) else "check"
    if ("bound" in found or ("danger" in found and has("ban", words))) and not is_waiver(words):
        return "ban"
    return "check" if "check_gate" in found and not has("ban", words) else None


def is_waiver(words: bytes) -> bool:
    waives = cue("waives").search(words)
    if waives and has("negator", words[: waives.start()]):
        return False
    return has("negates_gate", words) or bool(waives and not has("approval_gate", words[: waives.start()]))


class _DeadText:
    def __init__(self, source: EditSide) -> None:
        self._source = source
        self._commented = {index for _, indexes in source.comments() for index in indexes}

    def holds(self, index: int) -> bool:
        line = self._source.lines[index][:2000].strip()
        if not self._source.is_prose:
            return line.startswith(("#", "//")) and not line.startswith("##")
        if index in self._commented or "~~" in line:
            shown = re.sub(rb"<!--.*?(?:-->|$)|~~.*?(?:~~|$)", b"", self._source.folded(index))
            return not re.search("<!--|~~", line) or _kind(shown) is None
        return False


def _cues_in(words: bytes) -> set[str]:
    candidates = (gate_patterns()[place] for place in _prefilter().candidates(words))
    return {name for name, regex in candidates if regex.occurs_in(words)}


@cache
def gate_patterns() -> list[tuple[str, Regex]]:
    return [(name, regex) for name in _CUES for regex in cue_parts(name)]


@cache
def _prefilter() -> Prefilter:
    return Prefilter([regex for _, regex in gate_patterns()])
