"""The text of a Markdown document as a person reads it, block by block.

markdown.py finds where things stand in a file, and uses a faster parser for it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from gitledger.errors import BadInput

# The parser's time grows with the square of the brackets that a paragraph leaves open.
_MAX_BRACKETS = 500
# Pasted text often has a no-break space after a bullet or `#`, where Markdown wants a plain one.
_PASTED_MARKER = re.compile(r"^([ \t]*(?:[-*+]|#{1,6}|\d{1,9}[.)]))[\u00a0\u202f\u3000]", re.MULTILINE)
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


def read_blocks(text: str) -> Iterator[Block]:
    """Headings, paragraphs, table rows and code, without emphasis or comments. Line breaks are kept."""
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
            is_set_off = token.content.startswith(("*", "_", "`"))
            yield Block(line, "\n".join(_plain_lines(token)), level, depth, bullet, is_set_off)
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
