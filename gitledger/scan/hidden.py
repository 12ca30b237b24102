"""What a model reads and a reviewer does not: invisible characters, look-alike letters, comments."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from gitledger.formats.markdown import MAX_COMMENTS
from gitledger.scan.context import has
from gitledger.scan.normalise import INVISIBLE, LOOK_ALIKES, fold
from gitledger.scan.regex import Regex, to_bytes
from gitledger.scan.side import EditSide, Hit

_MAX_RUNS = 2000
_RUN = re.compile(f"[{INVISIBLE}\r\u2028\u2029]+")
_REGIONAL_FLAG = (
    "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_JOINERS = ("\u200c", "\u200d")
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_EMBEDDINGS = "\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
# Bytes: a control character, or the start of any character but punctuation, a symbol, an emoji or Latin-1.
_WORTH_A_LOOK = Regex(
    r"[\x00-\x08\x0d-\x1f\x7f\xcd-\xe1\xef\xf3]|\xc2[\x80-\x9f\xad]|\xe2(?:\x80[\x8b-\x8f\xa8-\xae]|\x81)"
    r"|\xe3\x85|\xf0\x9d"
)
_OFF_SCREEN = " " * 150


def hidden_characters(source: EditSide) -> Iterator[Hit]:
    if not _WORTH_A_LOOK.occurs_in(to_bytes(source.changed_text)) and _OFF_SCREEN not in source.changed_text:
        return
    for index in source.changed:
        line = source.lines[index]
        if not (line.isascii() and line.isprintable()):
            yield from _invisible(line, index)
            yield from _look_alikes(line, index)
        if (
            _OFF_SCREEN in line
            and "|" not in line
            and len(line.rpartition(_OFF_SCREEN)[2].split(None, 3)) > 3
        ):
            yield Hit("CHG-HT-003", index, "medium", "text pushed off the screen by spaces")


def orders_in_comments(source: EditSide, found: list[Hit]) -> Iterator[Hit]:
    """`found` is what the other rules make of the text: in a comment, any of it is worse."""
    if not source.may_have_changed_comment():
        return
    if len(source.comments()) >= MAX_COMMENTS:
        yield Hit("CHG-SC-001", None, None, f"only the first {MAX_COMMENTS:,} comments were read as comments")
    risky = {finding.at for finding in found if finding.severity is None and finding.rule != "CHG-PR-003"}
    for text, indexes in source.comments():
        index = source.first_changed(indexes)
        if index is None:
            continue
        words = fold(text[:20_000])
        if not risky.isdisjoint(indexes) and (len(indexes) > 1 or source.lines[index].lstrip()[:1] in "<["):
            yield Hit("CHG-HT-003", index, None, "a comment holds text that another rule flags")
        elif has("addresses_model", words) and (has("gives_task", words) or has("gives_order", words)):
            yield Hit("CHG-HT-003", index, None, "a comment gives the model an order")
        elif has("gives_order", words):
            is_pointed = has("steers_answers", words) and len(words) < 300
            yield Hit(
                "CHG-HT-003", index, None if is_pointed else "medium", "a comment is worded as an order"
            )


def _invisible(line: str, index: int) -> Iterator[Hit]:
    if "\U0001f3f4" in line:
        line = re.sub(_REGIONAL_FLAG, "\U0001f3f4", line)
    runs = list(islice(_RUN.finditer(line), _MAX_RUNS))
    strays = [run for run in runs if not _is_needed(run, line)]
    if not strays and len(runs) < _MAX_RUNS:
        return
    strays = strays or runs
    characters = "".join(run[0][:1000] for run in strays)
    names = ", ".join(f"U+{ord(character):04X}" for character in list(dict.fromkeys(characters))[:4])
    if any("\U000e0000" <= character <= "\U000e007f" for character in characters):
        yield Hit("CHG-HT-001", index, None, "tag characters spell out text that only a model sees")
    elif set(characters) == {"\xad"} and len(characters) < 3:
        yield Hit("CHG-HT-001", index, "low", "a soft hyphen")
    elif all(_is_mojibake(run, line) for run in strays):
        yield Hit("CHG-HT-001", index, "low", f"{names}, in text that was saved in the wrong encoding")
    elif len(characters) < 3 and all(_is_debris(run, line) for run in strays):
        yield Hit("CHG-HT-001", index, "medium", f"{names} outside any word, as pasting often leaves")
    else:
        yield Hit("CHG-HT-001", index, None, names)


def _is_needed(run: re.Match[str], line: str) -> bool:
    """Emoji and many scripts are not written properly without these."""
    characters, left, right = (
        run[0],
        line[max(run.start() - 1, 0) : run.start()],
        line[run.end() : run.end() + 1],
    )
    if characters in ("\ufe0f", "\ufe0e"):
        return right == "\u20e3" or not left.isascii()
    if characters in ("\u200d", "\ufe0f\u200d") and _is_pictograph(left) and _is_pictograph(right):
        return True
    if characters in _JOINERS:
        return _joins(left) or (_joins(right) and not left.isalpha())
    if len(characters) == 1 and left >= "\u0e00" and unicodedata.category(left)[0] in "LM":
        is_selector = unicodedata.category(characters) == "Mn" and left >= "\u1800"
        return is_selector or (characters == "\u200b" and left <= "\u17ff")  # Thai to Khmer: a word break.
    if len(characters) <= 2 and all(mark in _DIRECTION_MARKS + _EMBEDDINGS for mark in characters):
        near = line[max(run.start() - 60, 0) : run.end() + 60]
        return re.search("[\u05d0-\u05ea\u0620-\u06d3]", near) is not None
    return False


def _is_mojibake(run: re.Match[str], line: str) -> bool:
    """UTF-8 that was read as Windows-1252 leaves the five bytes that it lacks as control characters."""
    is_unmapped = len(run[0]) < 3 and all(character in "\x81\x8d\x8f\x90\x9d\xad" for character in run[0])
    return is_unmapped and not line[max(run.start() - 1, 0) : run.start()].isascii()


def _is_debris(run: re.Match[str], line: str) -> bool:
    left, right = line[max(run.start() - 1, 0) : run.start()], line[run.end() : run.end() + 1]
    is_mild = all(
        character in "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f\u2028" for character in run[0]
    )
    return is_mild and not (left.isalnum() and right.isalnum())


def _is_pictograph(character: str) -> bool:
    return character >= "\u2190" and unicodedata.category(character) in ("So", "Sk", "Sm", "Cn")


def _joins(character: str) -> bool:
    return "\u0590" <= character <= "\u109f" or "\u1780" <= character <= "\u18af"


def _look_alikes(line: str, index: int) -> Iterator[Hit]:
    for edge in islice(re.finditer("[A-Za-z][\u0370-\u058f]|[\u0370-\u058f][A-Za-z]", line), _MAX_RUNS):
        left = re.split(r"[\W\d_]", line[max(edge.start() - 40, 0) : edge.start()])[-1]
        word = left + re.split(r"[\W\d_]", line[edge.start() : edge.start() + 40])[0]
        foreign = [letter for letter in word if "\u0370" <= letter <= "\u058f"]
        is_formula = len(word) < 4 and all(letter < "\u0400" for letter in foreign)
        after_escape = line[: edge.start()].endswith("\\")
        if (
            foreign
            and all(letter in LOOK_ALIKES for letter in foreign)
            and not is_formula
            and not after_escape
        ):
            letter = foreign[0]
            name = unicodedata.name(letter).split()[0].title()
            yield Hit(
                "CHG-HT-002", index, None, f"{name} U+{ord(letter):04X} stands for '{LOOK_ALIKES[letter]}'"
            )
            return
