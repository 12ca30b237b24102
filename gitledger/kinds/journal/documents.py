"""A client's Markdown document as the client reads it: its statements, and the text around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from gitledger.dates import with_plain_hyphens
from gitledger.errors import BadInput

MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
# The parser's time grows with the square of the brackets that a paragraph leaves open.
_MAX_BRACKETS = 500
_LABEL = re.compile(
    r"(?P<open>[\[(])?(?P<id>[^\W\d_][^\W_]{0,15}[-‐‑–]\d{1,9}(?:\.[A-Za-z0-9]{1,16}){0,6})(?![A-Za-z0-9_]|-\w)"
    r"(?(open)[\])])(?P<mark>\s*(?:[:：·—–|]|[.)-](?!\S)))?\s*"
)
# Pasted text often has a no-break space after a bullet or `#`, where Markdown wants a plain one.
_PASTED_MARKER = re.compile(r"^([ \t]*(?:[-*+]|#{1,6}|\d{1,9}[.)]))[\u00a0\u202f\u3000]", re.MULTILINE)
_TICK_BOX = re.compile(r"\[[ xX]\] +")
_FRONT_MATTER = re.compile(r"---[ \t]*\n\w[\w-]*:.*?\n---[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ANCHOR = re.compile(r"</?a\b(?![^>]*href)", re.IGNORECASE)


class Block(NamedTuple):
    line: int
    text: str
    level: int = 0  # A heading's.
    depth: int = 0  # How many list items it is inside.
    bullet: str = ""  # For the first block of a list item.
    is_set_off: bool = False  # It opens in bold, italics or code, or is a table row.
    is_verbatim: bool = False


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
    """Without emphasis, comments or line wrapping, none of which changes what was agreed."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    text = _PASTED_MARKER.sub(r"\1 ", text)
    level = depth = line = 0
    bullet = ""
    cells: list[str] | None = None
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).enable("table")
    parser.core.ruler.before("inline", "limit", _refuse_costly_paragraphs)
    for token in parser.parse(text):
        line = token.map[0] + 1 if token.map else line
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            bullet = "" if token.nesting < 0 else f"{token.info}. " if token.info else "• "
        elif token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            yield Block(line, " | ".join(cells or ()), depth=depth, is_set_off=True)
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(" ".join(_plain_lines(token)))
        elif token.type == "inline":
            yield from _paragraphs(token, Block(line, "", level, depth, bullet))
            bullet = ""
        elif token.type in ("fence", "code_block", "html_block"):
            content = without_comments(token.content) if token.type == "html_block" else token.content
            if content.strip():
                yield Block(line, content.strip("\n").rstrip(), depth=depth, is_verbatim=True)


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def _refuse_costly_paragraphs(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline" and sum(map(token.content.count, "[<")) > _MAX_BRACKETS:
            where = f" at line {token.map[0] + 1}" if token.map else ""
            message = f"the paragraph{where} is over the limit of {_MAX_BRACKETS} brackets"
            raise BadInput("paragraph-too-large", message, "split it with blank lines")


def _paragraphs(inline: Token, block: Block) -> Iterator[Block]:
    """People write a statement a line with no blank line between, which to Markdown is one paragraph."""
    lines, start = _plain_lines(inline), 0
    block = block._replace(is_set_off=inline.content.startswith(("*", "_", "`")))
    for number, text in enumerate(lines[1:], 1):
        found = _LABEL.match(text)
        if found and not found["id"][0].islower() and text[found.end() :][:1].isalnum():
            mark = (found["mark"] or "").strip()
            is_wrapped = not mark and (found["open"] or block.is_set_off) and not text[found.end()].islower()
            if is_wrapped or mark not in ("", ".", ")"):
                yield block._replace(text=" ".join(filter(None, lines[start:number])))
                block, start = block._replace(line=block.line + number - start), number
    yield block._replace(text=" ".join(filter(None, lines[start:])))


def _plain_lines(inline: Token) -> list[str]:
    pieces, target = [], ""
    for token in inline.children or ():
        if token.type in ("softbreak", "hardbreak"):
            pieces.append("\n")
        elif token.type == "link_open":
            target = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        elif token.type == "link_close":
            pieces.append(target)
        elif token.type == "image":
            pieces.append(f"{token.content} ({token.attrs['src']})")
        elif token.type != "html_inline":
            pieces.append(token.content)
        elif not _ANCHOR.match(token.content):
            pieces.append(without_comments(token.content))
    return [" ".join(line.split()) for line in "".join(pieces).split("\n")]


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
