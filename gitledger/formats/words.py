"""The word-level difference between two versions of a text."""

import re
from itertools import groupby

from gitledger.formats.diff import diff_lines

# Scripts that put no space between words are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"
_WORD = re.compile(rf"\d+(?:[.,:]\d+)+|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|\s+|.", re.DOTALL)
Run = tuple[str, bool]  # Some text, and whether it changed.


def word_diff(was: str, now: str) -> list[tuple[str, str]]:
    """Runs of text, each kept ("="), removed ("-") or added ("+")."""
    old, new = _WORD.findall(was), _WORD.findall(now)
    runs: list[tuple[str, str]] = []
    removed = added = ""
    for tag, old_start, old_end, new_start, new_end in diff_lines(old, new):
        before, after = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        # A lone space between two edits would chop one rewritten phrase into pieces.
        if tag != "equal" or (before == " " and (removed or added)):
            removed, added = removed + before, added + after
        else:
            runs += [("-", removed), ("+", added), ("=", before)]
            removed = added = ""
    return [run for run in (*runs, ("-", removed), ("+", added)) if run[1]]


def marked_lines(removed: list[str], added: list[str]) -> list[list[Run]] | None:
    """The runs of each removed line, then of each added one. None for a rewrite, where matches are chance.

    Each side is compared as one text without its spaces, so that a refilled paragraph shows its real edit.
    """
    lines = [_WORD.findall(line) for line in (*removed, *added)]
    old, new = (
        [(row, place) for row in rows for place, word in enumerate(lines[row]) if word.strip(" ")]
        for rows in (range(len(removed)), range(len(removed), len(lines)))
    )
    opcodes = diff_lines(*([lines[row][place] for row, place in side] for side in (old, new)))
    changed = {word for tag, a, b, c, d in opcodes if tag != "equal" for word in (*old[a:b], *new[c:d])}
    kept = len(old) - len(changed.intersection(old))
    if not kept or 3 * kept < min(len(old), len(new)):
        return None
    return [
        _runs(words, [(row, place) in changed for place in range(len(words))])
        for row, words in enumerate(lines)
    ]


def _runs(words: list[str], marks: list[bool]) -> list[Run]:
    for place in range(1, len(words) - 1):
        marks[place] |= words[place] == " " and marks[place - 1] and marks[place + 1]
    return [
        ("".join(word for word, _ in run), is_marked)
        for is_marked, run in groupby(zip(words, marks, strict=True), key=lambda pair: pair[1])
    ]
