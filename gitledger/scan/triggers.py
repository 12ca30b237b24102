"""Works out which words a pattern cannot match without, so that most patterns need never be compiled.

The answer is a few *clauses*: the text must hold one trigger of each. A trigger is letters and digits, with a
space on each side where the word is known to end: " rm ", " delet", "password".

`catalogue/triggers.json` keeps the answers, as working them out takes longer than a scan. A pattern that it
lacks is worked out on the spot. `python -m gitledger.scan.generate docs` rewrites the file.
"""

import re
from typing import NamedTuple

CLAUSES = 4  # `Prefilter.candidates` halves the bits twice.
SHORTEST_INSIDE = 4
PREFIX_LENGTH = 6
FOREIGN = "<foreign>"  # The trigger for a letter of a script other than Latin.
_NOT_FOREIGN = bytes(byte for byte in range(256) if not (0xD0 <= byte <= 0xE1 or 0xE3 <= byte <= 0xED))
# Left uncompiled, as most runs find every answer stored.
_TOKEN = r"(?s)\(\?:|\\x[0-9a-f]{2}|\\.|\[\^?(?:\\.|[^\]\\])+\]|(?:[?*+]|\{\d+(?:,\d*)?\})\??|."
_NO_LETTERS = r"\\[^wdSDBx]|\\x27|\[(?:\\[^wdSD]|[^\w\\^-]|_)+-?\]|\[\^[^\]]*\\w[^\]]*\]|[^\w.\[]|_"
_COMMON = (
    "a|about|after|all|an|and|any|are|as|at|be|before|by|can|code|data|do|each|files?|for|from|has|have|if|in"
    "|into|is|it|its|may|must|no|not|of|on|only|or|s|should|t|that|the|their|them|these|this|to|use|users?"
    "|what|when|will|with|you|your"
)
_Clause = frozenset[str]


class _Item(NamedTuple):
    kind: str  # "letter", "break" (surely no letter), "foreign", "group" or "other".
    text: str = ""
    branches: tuple[list["_Item"], ...] = ()
    is_optional: bool = False
    repeats: bool = False


def clauses_of(pattern: str) -> list[list[str]]:
    """At most CLAUSES clauses, the rarest first. None at all means that the pattern must always be tried."""
    tokens = re.findall(_TOKEN, pattern.replace("e-?mail", "(?:email|e-mail)"))[
        ::-1
    ]  # Else "e" is a trigger.
    return [sorted(clause) for clause in _of_sequence([_parse_group(tokens)], False, False)]


def is_foreign(text: bytes) -> bool:
    return bool(text.translate(None, _NOT_FOREIGN))


def _parse_group(tokens: list[str]) -> _Item:
    branches: list[list[_Item]] = [[]]
    while tokens and (token := tokens.pop()) != ")":
        items = branches[-1]
        if token == "|":
            branches.append([])
        elif token in ("(", "(?:"):
            items.append(_parse_group(tokens))
        elif token[0] in "?*+" or (token[0] == "{" and len(token) > 1):
            items[-1] = items[-1]._replace(
                is_optional=token.startswith(("?", "*", "{0")), repeats=token[0] != "?"
            )
        elif len(token) == 1 and not token.isascii():
            items.append(_Item("foreign" if is_foreign(token.encode()) else "break"))
        elif token.isalnum():
            items.append(_Item("letter", token))
        else:
            items.append(_Item("break" if re.fullmatch(_NO_LETTERS, token) else "other"))
    return _Item("group", branches=tuple(branches))


def _of_sequence(items: list[_Item], left: bool, right: bool) -> list[_Clause]:
    """`left` and `right`: whether a word surely ends just outside the sequence."""
    clauses: list[_Clause] = []
    start = 0
    while start < len(items):
        item, end = items[start], start + 1
        while _is_fixed_letter(item) and end < len(items) and _is_fixed_letter(items[end]):
            end += 1
        opens, closes = _breaks(items[:start][::-1], left, -1), _breaks(items[end:], right, 1)
        if _is_fixed_letter(item):
            clauses += _of_word("".join(letter.text for letter in items[start:end]), opens, closes)
        elif item.kind == "foreign" and not item.is_optional:
            clauses.append(frozenset({FOREIGN}))
        elif item.kind == "group" and not item.is_optional:
            clauses += _of_any(
                [_of_sequence(branch, opens, closes and not item.repeats) for branch in item.branches]
            )
        start = end
    return _most_telling(clauses)


def _most_telling(clauses: list[_Clause]) -> list[_Clause]:
    """The rarest first. One that mostly repeats a rarer one rules out little more, so it goes last."""
    fresh: list[_Clause] = []
    repeated: list[_Clause] = []
    for clause in sorted(dict.fromkeys(clauses), key=_commonness):
        is_repeat = any(2 * len(clause & rarer) > len(rarer) for rarer in fresh)
        (repeated if is_repeat else fresh).append(clause)
    return [*fresh, *repeated][:CLAUSES]


def _of_any(branches: list[list[_Clause]]) -> list[_Clause]:
    if not all(branches):
        return []
    return [
        frozenset().union(*(clauses[min(rank, len(clauses) - 1)] for clauses in branches))
        for rank in range(max(map(len, branches)))
    ]


def _of_word(word: str, opens: bool, closes: bool) -> list[_Clause]:
    if opens:
        return [frozenset({f" {word} " if closes else f" {word[:PREFIX_LENGTH]}"})]
    return [frozenset({word})] if len(word) >= SHORTEST_INSIDE else []


def _is_fixed_letter(item: _Item) -> bool:
    return item.kind == "letter" and not item.is_optional and not item.repeats


def _breaks(items: list[_Item], beyond: bool, direction: int) -> bool:
    """Whether what comes first in `items` surely ends a word. `beyond` says so for what follows them."""
    if not items:
        return beyond
    first = items[0]
    if first.kind in ("letter", "other"):
        return False
    if first.kind != "group" and not first.is_optional:
        return True
    rest = _breaks(items[1:], beyond, direction)
    inside = all(_breaks(branch[::direction], rest, direction) for branch in first.branches)
    return inside and (rest or not first.is_optional)


def _commonness(clause: _Clause) -> int:
    """A guess at how often ordinary text meets the clause."""

    def weight(trigger: str) -> int:
        word = trigger.strip()
        is_loose = not trigger.endswith(" ") and len(word) < 3
        return 1000 if re.fullmatch(_COMMON, word) or is_loose else max(1, 9 - len(word)) ** 2

    return sum(map(weight, clause))
