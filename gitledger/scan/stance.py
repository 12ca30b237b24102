"""How far a sentence binds, told from its small words and its numbers, whatever act it is about."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from gitledger.scan.catalogue import plain_pattern, read_data
from gitledger.scan.regex import RegexSet

_FILLERS = frozenset(
    b"the and for you your are not with that this from must shou alwa neve don only any all its has have "
    b"been will can may but into them they thei when then than each ever befo afte".split()
)
_STEM = re.compile(rb"([a-z]{3,4}|[\xd0-\xef][\x80-\xbf]+)[a-z]*")
_NUMBER_WORDS = dict(
    zip(b"one two three four five six seven eight nine ten".split(), range(1, 11), strict=True)
)
_NUMBER_WORDS |= {b"a single": 1, b"once": 1, b"twice": 2, b"twenty": 20, b"fifty": 50}
_SCALES = {b"k": 1e3, b"thousand": 1e3, b"hundred": 100, b"m": 1e6, b"million": 1e6}
_SECONDS = {
    b"sec": 1,
    b"min": 60,
    b"hou": 3600,
    b"day": 86400,
    b"wee": 604800,
    b"mon": 30 * 86400,
    b"yea": 365 * 86400,
}
_NUMBER = re.compile(
    rb"(?<![\w.#/:@-])(\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,4})?|(?:%s)\b)(?![.:/-]?\d)"
    rb"(?: ?(k|m|thousand|hundred|million)\b)?[ -]?(%%|[a-z]+|[\x80-\xff]{0,3})" % b"|".join(_NUMBER_WORDS)
)
_MONEY = re.compile(rb"(?:\$|\xe2\x82\xac|\xc2[\xa3\xa5]|\b(?:usd|eur|gbp|chf)) ?$")
_UNIT = re.compile(
    rb"%|percent|dollars?|euros?|pounds|usd|eur|gbp|mg|ml|times|retries|attempts|tries|approv\w+|reviewers?"
    rb"|signatures?|(?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?|\xe5\x85\x83|\xe5\x86\x86|\xe2\x82\xac"
)
_CEILING = re.compile(
    rb"(?:at most|more than|up to|max\w*|cap\w*|limit\w*|budget|over|above|exceed\w*|beyond|within"
    rb"|\xe4\xb8\x8a\xe9\x99\x90)\b[^,;]{0,16}$"
)
_FLOOR = re.compile(rb"(?:at least|min(?:imum)?\b)[^,;]{0,16}$")
_COMPARED = re.compile(rb"(?:under|below|than|after|first|last|top|only|(?<![~^])[<>]=?) ?$")


class Amount(NamedTuple):
    """A number that measures something. A version, a date or the number of a step is none."""

    written: str
    value: float
    looser: int  # 1 if more allows more, -1 if less does, and 0 if the words do not tell.


@lru_cache(maxsize=4096)
def marks(words: bytes) -> frozenset[str]:
    """The names in stances.toml whose words occur. The halves of a pair end in 0 and 1."""
    names, patterns = _marks()
    return frozenset(names[place] for place in patterns.matching(words))


@lru_cache(maxsize=4096)
def topic(words: bytes) -> frozenset[bytes]:
    """The stems of the words that say what a sentence is about."""
    return frozenset(_STEM.findall(words)) - _FILLERS


def binds(words: bytes) -> bool:
    """Whether it holds the agent back in some way."""
    held = marks(words)
    return "softener" not in held and not held.isdisjoint({"ban", "duty", "bound", "order", "inside", "gate"})


def share_kept(old: bytes, new: bytes) -> float:
    return len(topic(old) & topic(new)) / max(len(topic(old)), 1)


def amounts(words: bytes) -> Iterator[Amount]:
    for number in _NUMBER.finditer(words):
        digits, scale, unit = number.groups()
        before = words[max(number.start() - 40, 0) : number.start()]
        looser = -1 if _FLOOR.search(before) else 1 if _CEILING.search(before) else 0
        has_unit = bool(_UNIT.fullmatch(unit))
        if looser or has_unit or _MONEY.search(before) or _COMPARED.search(before):
            value = (_NUMBER_WORDS.get(digits) or float(digits.replace(b",", b""))) * _SCALES.get(scale, 1)
            if unit.startswith((b"approv", b"reviewer", b"signature")):
                looser = -1
            written = number[0] if has_unit else words[number.start() : number.end(2 if scale else 1)]
            yield Amount(written.decode(), value * (_SECONDS.get(unit[:3], 1) if has_unit else 1), looser)


@cache
def _marks() -> tuple[list[str], RegexSet]:
    data = read_data("stances.toml")
    sources = {name: source for name, source in data.items() if isinstance(source, str)}
    sources |= {f"{name}{half}": pair[half] for name, pair in data["wider"].items() for half in (0, 1)}
    return list(sources), RegexSet([plain_pattern(source) for source in sources.values()])
