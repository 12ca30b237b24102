"""Finding the changed line that a finding quotes."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from gitledger.reader.excerpts import ADDED, KEPT, REMOVED, Line
from gitledger.scan.model import MAX_EVIDENCE
from gitledger.text import visible

# Less than this is found anywhere by chance. It is in bytes, so that four Chinese characters are enough.
_SHORTEST_PART = 12
_NOT_COMPARED = re.compile(r"<U\+[0-9A-F]{4,6}>|[\s*`\"'‘’“”]")


def quoted_line(quote: str, path: str, lines: list[Line]) -> Line | None:
    """None unless all of the quote is in the diff, and some of it changed. `path` only breaks a tie."""
    changed = []
    for piece in filter(_plain, quote.split("\n")):
        sign = piece.lstrip()[0]
        # A sign at the start may be the diff's, or a bullet of the file's own.
        spellings = [piece, piece.lstrip()[1:]] if sign in (ADDED, REMOVED) else [piece]
        found = [one for spelling in spellings for one in _places(_plain(spelling), lines)]
        if not found:
            return None
        changed += [
            ((line.path == path, is_whole, line.sign == sign, line.sign == ADDED), line)
            for line, is_whole in found
            if line.sign != KEPT
        ]
    return max(changed, key=lambda one: one[0])[1] if changed else None


def evidence(line: Line, quote: str) -> str:
    """The file's own words. A line that will be cut starts where the quote does."""
    text = line.text.strip()
    opening = re.search(r"\W*".join(re.findall(r"\w+", quote)[:5]), text, re.IGNORECASE)
    start = opening.start() if opening and opening.start() + len(quote) > MAX_EVIDENCE < len(text) else 0
    return f"…{text[start:]}" if start else text


def _places(wanted: str, lines: list[Line]) -> Iterator[tuple[Line, bool]]:
    """With whether it is that whole line. A sentence may be wrapped over several, changed or not."""
    for other_side in (REMOVED, ADDED) if wanted else ():
        side = (line for line in lines if line.sign != other_side)
        for _, run in groupby(side, lambda line: line.number and line.path):
            yield from _places_in(wanted, [(line, _plain(line.text)) for line in run if line.number])


def _places_in(wanted: str, run: list[tuple[Line, str]]) -> Iterator[tuple[Line, bool]]:
    yield from ((line, True) for line, text in run if text == wanted)
    joined = "".join(text for _, text in run) if len(wanted.encode()) >= _SHORTEST_PART else ""
    for match in re.finditer(re.escape(wanted), joined):
        end = 0
        for line, text in run:
            start, end = end, end + len(text)
            if text and start < match.end() and match.start() < end:
                yield line, False


def _plain(text: str) -> str:
    """Without what models change when they copy: spacing, case, emphasis and the shape of quotation marks."""
    return _NOT_COMPARED.sub("", unicodedata.normalize("NFKC", visible(text))).casefold()
