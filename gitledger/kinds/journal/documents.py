"""A client's Markdown document as the client reads it: its statements, and the text around them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitledger.errors import BadInput
from gitledger.formats.frontmatter import without_frontmatter
from gitledger.formats.prose import STRIKE, Block, read_blocks
from gitledger.kinds.journal.labels import Label, is_an_id, opens_a_line, read_labels

MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
BULLET_SIGNS = "•◦▪‣●○■□·"
_TYPED_BULLET = re.compile(f"[{BULLET_SIGNS}] ?")


class Part(NamedTuple):
    """One block, and the statement that it belongs to, if any."""

    block: Block
    item: str
    opens: bool  # Whether it is the statement's first block.
    label: Label | None  # Also where it repeats the id of a statement that stands elsewhere.


class Statement(NamedTuple):
    item: str
    line: int
    text: str


def parse_document(text: str, name: str, known: Collection[str] = ()) -> list[Part]:
    """`known` are the ids that the journal has for it, in lower case."""
    found = blocks(text, name)
    labels = read_labels(found, known)
    openings = _openings(found, labels, name)
    parts: list[Part] = []
    open_statements: list[Part] = []
    for place, (block, label) in enumerate(zip(found, labels, strict=True)):
        while open_statements and not _continues(open_statements[-1].block, block):
            open_statements.pop()
        if label and place in openings:
            parts.append(Part(block, label.item, True, label))
            open_statements.append(parts[-1])
        else:
            parts.append(Part(block, open_statements[-1].item if open_statements else "", False, label))
    return parts


def statements(parts: Sequence[Part]) -> dict[str, Statement]:
    """By their ids in lower case."""
    lines: dict[str, list[str]] = {}
    for block, item, opens, label in parts:
        lines.setdefault(item, []).append(label.text if opens and label else block.bullet + block.text)
    return {
        item.lower(): Statement(item, block.line, "\n".join(filter(None, lines[item])).replace(STRIKE, "~~"))
        for block, item, opens, _ in parts
        if opens
    }


def blocks(text: str, name: str) -> list[Block]:
    """Without front matter, emphasis, comments or line wrapping, none of which changes what was agreed."""
    try:
        found = list(read_blocks(without_frontmatter(text, is_an_id)))
    except BadInput as error:
        raise BadInput(error.code, f"{name}: {error.message}", error.fix) from None
    return [part for one in found for part in ([one] if one.is_verbatim or one.cells else _paragraphs(one))]


def _paragraphs(block: Block) -> Iterator[Block]:
    """People write a statement or a `•` a line with no blank line between, which is one paragraph."""
    lines = block.text.split("\n")
    set_off = set(block.set_off)
    starts = [
        number
        for number, line in enumerate(lines)
        if not number or _TYPED_BULLET.match(line) or opens_a_line(line, number in set_off)
    ]
    is_struck = False
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = " ".join(filter(None, lines[start:end]))
        part = block._replace(line=block.line + start, set_off=(0,) * (start in set_off))
        if not block.level and (sign := _TYPED_BULLET.match(text)):
            text, part = text[sign.end() :], part._replace(depth=block.depth + 1, bullet="• ")
        text = STRIKE * is_struck + text
        is_struck = bool(text.count(STRIKE) % 2)
        yield part._replace(text=text + STRIKE * is_struck)


def _openings(found: Sequence[Block], labels: Sequence[Label | None], name: str) -> set[int]:
    """An id may open many blocks, as in a table of contents or of tests. One of them is its statement."""
    best: dict[str, tuple[int, int]] = {}
    for place, label in enumerate(labels):
        if label:
            key, standing = label.item.lower(), (label.rank, place)
            best[key] = min(best.get(key, standing), standing)
    openings = {place for _, place in best.values()}
    labelled = [(place, label) for place, label in enumerate(labels) if label]
    for (first, one), (second, other) in pairwise(labelled):
        is_repeated = (one.item.lower(), one.rank) == (other.item.lower(), other.rank)
        if first in openings and is_repeated and _is_copied(found[first : second + 1]):
            where = f"{name}, line {found[second].line}"
            message = f"{where}: {other.item} is a statement at line {found[first].line} too"
            fix = "give each statement its own id, or reword a mention so that it does not open with the id"
            raise BadInput("duplicate-statement", message, fix)
    return openings


def _is_copied(stretch: Sequence[Block]) -> bool:
    """Side by side and in the same form, the last block is no mention of the first."""
    first, *between, last = stretch
    is_alike = (first.level, first.depth) == (last.level, last.depth) and not (first.cells or last.cells)
    return is_alike and all(_continues(first, block) for block in between)


def _continues(opening: Block, block: Block) -> bool:
    if opening.level:
        return not block.level or block.level > opening.level
    if opening.cells:
        return False
    if opening.bullet:
        return block.depth > opening.depth or (block.depth == opening.depth and not block.bullet)
    return block.depth > opening.depth or (block.is_verbatim and block.depth == opening.depth)
