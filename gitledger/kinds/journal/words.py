"""The word-level difference between two versions of a statement."""

import re

from gitledger.formats.diff import diff_lines

# Scripts that put no space between words are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"
_WORD = re.compile(rf"\d+(?:[.,:]\d+)+|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|\s+|.", re.DOTALL)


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
