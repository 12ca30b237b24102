"""A text as its sentences, word for word. Only spacing, bullets and the numbering of lists are left out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from gitledger.formats.markdown import Markdown

TEXT, STEP, QUOTE, COMMENT, CODE = "text", "step", "quote", "comment", "code"
_LINE = re.compile(r"([ \t]*(?:>[ \t]*)*)(?:([-*+•]|(\d{1,3})[.)])[ \t]+(?=\S))?(.*)", re.DOTALL)
_ALONE = re.compile(r"(#{1,6})[ \t]|\||```|~~~|(?:-{3,}|={3,})$|(</?\w)[^<>]*>$|<!--$|-->$")
_END = re.compile(
    r"[.!?](?<!\b[eE]\.g\.)(?<!\b[iI]\.e\.)(?<!\bvs\.)(?<!\d\d\d\d\d\.)(?<![ #]\d\.)(?<! \.)(?<!\.\.)"
    r"[\"'”’)*_]{0,4} (?![a-z])|[。！？] ?"
)
_OPENS = re.compile(r"[*_`\"]{0,3}[A-Z]")


class Sentence(NamedTuple):
    """A heading, a table's row and a line of code count as one sentence each."""

    text: str
    line: int
    end_line: int
    setting: str = TEXT  # STEP is an item of a numbered list. CODE includes front matter.
    under: "Sentence | None" = None  # The list item, lead-in or heading that it stands under.


def read_sentences(lines: list[str]) -> list[Sentence]:
    """Those of a whole Markdown or plain text."""
    markdown = Markdown("\n".join(lines).replace("\r", " ") + "\n")
    spans = [(one.line + 1, one.end_line - 1, COMMENT) for one in markdown.comments]
    spans += [(one.line, one.end_line, CODE) for one in markdown.fences]
    spans += [(1, markdown.frontmatter.end_line, CODE)] if markdown.frontmatter else []
    settings = {line: setting for first, last, setting in spans for line in range(first, last + 1)}
    return list(sentences_among(enumerate(lines, 1), settings))


def sentences_among(lines: Iterable[tuple[int, str]], settings: Mapping[int, str]) -> Iterator[Sentence]:
    """Those of some numbered lines. `settings` tells which lines are code or inside a comment."""
    above: list[tuple[int, Sentence]] = []  # What later text may stand under, each with its depth.
    for block in _blocks(lines, settings):
        while above and above[-1][0] >= block.depth and block.setting != CODE:
            above.pop()
        found = list(_split(block, above[-1][1] if above else None))
        yield from found
        if block.setting != CODE and len(above) < 20 and not found[-1].text.startswith(("```", "~~~")):
            above.append((block.depth, found[-1]))


class _Block(NamedTuple):
    setting: str
    depth: int  # Below zero for a heading or a tag, zero for a paragraph, and above zero in a list.
    lines: list[tuple[int, str]]


def _blocks(lines: Iterable[tuple[int, str]], settings: Mapping[int, str]) -> Iterator[_Block]:
    block: _Block | None = None
    counted = {-1, 0}
    for number, line in lines:
        setting = settings.get(number, TEXT)
        margin, marker, count, words = _LINE.fullmatch(line).groups()  # type: ignore[union-attr]
        if count and int(count) - 1 not in counted:  # Out of sequence, so it may be an amount.
            marker, words = None, line[len(margin) :]
        elif count:
            counted.add(int(count))
        words = words.strip(" \t")
        if "  " in words or "\t" in words:
            words = re.sub("[ \t]+", " ", words)
        alone = _ALONE.match(words)
        if setting == TEXT:
            setting = QUOTE if ">" in margin else STEP if count and marker else TEXT
        follows = block and words and not (marker or alone) and block.lines[-1][0] + 1 == number
        if block and follows and (setting == block.setting or (setting, block.setting) == (TEXT, STEP)):
            block.lines.append((number, words))
            continue
        if block:
            yield block
        block = None
        if setting == CODE:
            yield _Block(CODE, 0, [(number, line)])
        elif alone:
            depth = len(margin) + 1 if marker or not (alone[1] or alone[2]) else len(alone[1] or "#" * 7) - 8
            yield _Block(setting, depth, [(number, words)])
        elif words:
            block = _Block(setting, len(margin) + bool(marker), [(number, words)])
    if block:
        yield block


def _split(block: _Block, under: Sentence | None) -> Iterator[Sentence]:
    text = " ".join([words for _, words in block.lines])
    if block.setting == CODE or text.startswith(("|", "#")):
        yield Sentence(text, block.lines[0][0], block.lines[-1][0], block.setting, under)
        return
    starts = [0, *accumulate(len(words) + 1 for _, words in block.lines[:-1])]
    cuts = {0, len(text), *(end.end() for end in _END.finditer(text))}
    if not text.rstrip("*_)\"'").endswith((".", ":", "!", "?")):  # One rule to a line, with no full stops.
        cuts.update(start for start in starts if _OPENS.match(text, start))
    for start, end in pairwise(sorted(cuts)):
        first, last = (block.lines[bisect_right(starts, at) - 1][0] for at in (start, end - 1))
        yield Sentence(text[start:end].rstrip(" "), first, last, block.setting, under)
