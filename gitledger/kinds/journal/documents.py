"""A client's Markdown document as the client reads it: its statements, and the text around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitledger.dates import with_plain_hyphens
from gitledger.errors import BadInput
from gitledger.formats.frontmatter import without_frontmatter
from gitledger.formats.prose import Block, read_blocks

MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
_LABEL = re.compile(
    r"(?P<open>[\[(])?(?P<id>[^\W\d_][^\W_]{0,15}[-‐‑–]\d{1,9}(?:\.[A-Za-z0-9]{1,16}){0,6})(?![A-Za-z0-9_]|-\w)"
    r"(?(open)[\])])(?P<mark>\s*(?:[:：·—–|]|[.)-](?!\S)))?\s*"
)
_TICK_BOX = re.compile(r"\[[ xX]\] +")


@dataclass
class Part:
    """A statement, or without an item a heading or paragraph that belongs to none."""

    item: str
    first: Block
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.lines))


def parse_document(text: str, name: str) -> list[Part]:
    parts: list[Part] = []
    open_statements: list[Part] = []
    lines_of: dict[str, int] = {}
    for block in blocks(text):
        while open_statements and not _continues(open_statements[-1].first, block):
            open_statements.pop()
        if label := _label(block):
            item, rest = label
            if item.lower() in lines_of:
                message = (
                    f"{name}, line {block.line}: {item} is a statement at line {lines_of[item.lower()]} too"
                )
                fix = (
                    "give each statement its own id, or reword a mention so that it does not open with the id"
                )
                raise BadInput("duplicate-statement", message, fix)
            lines_of[item.lower()] = block.line
            parts.append(Part(item, block, [rest]))
            open_statements.append(parts[-1])
        elif open_statements:
            open_statements[-1].lines.append(block.bullet + block.text)
        else:
            parts.append(Part("", block, [block.bullet + block.text]))
    return parts


def blocks(text: str) -> Iterator[Block]:
    """Without front matter, emphasis, comments or line wrapping, none of which changes what was agreed."""
    for block in read_blocks(without_frontmatter(text, lambda key: _label(Block(0, f"{key}:")))):
        yield from [block] if block.is_verbatim else _paragraphs(block)


def _paragraphs(block: Block) -> Iterator[Block]:
    """People write a statement a line with no blank line between, which to Markdown is one paragraph."""
    lines, start = block.text.split("\n"), 0
    for number, text in enumerate(lines[1:], 1):
        found = _LABEL.match(text)
        if found and not found["id"][0].islower() and text[found.end() :][:1].isalnum():
            mark = (found["mark"] or "").strip()
            is_wrapped = not mark and (found["open"] or block.is_set_off) and not text[found.end()].islower()
            if is_wrapped or mark not in ("", ".", ")"):
                yield block._replace(text=" ".join(filter(None, lines[start:number])))
                block, start = block._replace(line=block.line + number - start), number
    yield block._replace(text=" ".join(filter(None, lines[start:])))


def _label(block: Block) -> tuple[str, str] | None:
    """The id that opens the block, and the text after it."""
    box = _TICK_BOX.match(block.text)
    found = None if block.is_verbatim else _LABEL.match(block.text, box.end() if box else 0)
    if not found or found["id"][0].islower():
        return None
    rest = block.text[found.end() :]
    is_marked = block.level or block.is_set_off or found["open"] or found["mark"]
    # "SHA-256 is used" and "C-04, as agreed" are sentences that merely start with such a word.
    if not is_marked and (rest[:1].islower() or rest.startswith((",", "'", "’", ";", "/"))):
        return None
    return with_plain_hyphens(found["id"]), rest


def _continues(opening: Block, block: Block) -> bool:
    if opening.level:
        return not block.level or block.level > opening.level
    if opening.bullet:
        return block.depth > opening.depth or (block.depth == opening.depth and not block.bullet)
    return block.depth > opening.depth or (block.is_verbatim and block.depth == opening.depth)
