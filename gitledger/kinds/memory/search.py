"""Ranked search by words. It knows endings in English and Russian, and nothing of meaning."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from gitledger.kinds.memory.model import Decision

_TITLE_WEIGHT = 3
_MOST_CONFLICTS = 5
_ALIKE = 0.3
_LONGEST_WORD = 100  # Stemming takes quadratic time, and what is longer has no ending.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
_WORD = re.compile(rf"([{_UNSPACED}]+)|[0-9]+(?:\.[0-9]+)+|[^\W_{_UNSPACED}]+")
_COMMON_WORDS = """
a about after again all also always an and any are as at be because been before being both but by can cannot
could d decide decided decision decisions did do does don each every for from get gets go goes going had has
have he her his how i if in instead into is it its just keep keeps let ll longer m make makes may me more
most move moved moves must my need needs never new no nor not now of off old on only or other our out over
per prefer re s same shall she should so some stop such supersedes switch t than that the their them then
there these they this those to too under until up us use used uses using ve very via want was we were what
when where which while who why will with without would yes you your
а без бы в во все всегда для до если же за и из или используем использовать к как мы на не никогда но о от
по при решение с со так то только у что это
"""
_COMMON = frozenset(_COMMON_WORDS.split())


class Match(NamedTuple):
    decision: Decision
    score: float


def terms(text: str) -> list[str]:
    """Stems of the words that carry meaning. Scripts without spaces give pairs of characters."""
    return list(_terms(unicodedata.normalize("NFKC", text).casefold()))


def search(decisions: Sequence[Decision], words: str) -> list[Match]:
    """Best first: those that hold any of the words, by the cosine of their TF-IDF vectors."""
    wanted = Counter(terms(words))
    found = _ranked(decisions, wanted)
    # A word's start, a lone ideograph or a common word is still found as it was typed.
    typed, ranked = words.casefold().strip(), {one.decision for one in found}
    literal = [one for one in decisions if typed and typed in _all_text(one).casefold()]
    return found + [Match(one, 0.0) for one in literal if one not in ranked]


def possible_conflicts(standing: Sequence[Decision], title: str, text: str) -> list[Decision]:
    """Those on the same subject: alike as a whole, or sharing a third of the shorter title."""
    title_terms, all_terms = _subject(title), _subject(f"{title} {text}")

    def is_close(match: Match) -> bool:
        theirs = _subject(match.decision["title"])
        shorter = min(len(title_terms), len(theirs))
        shared = all_terms & _subject(_all_text(match.decision))
        if shorter and 3 * len(title_terms & theirs) >= shorter:
            return True
        in_a_title = len(shared & (title_terms | theirs))
        return in_a_title >= 2 or (len(shared) >= 2 and match.score >= _ALIKE)

    ranked = _ranked(standing, _weighted(title, text))
    return [one.decision for one in ranked if is_close(one)][:_MOST_CONFLICTS]


def _ranked(decisions: Sequence[Decision], wanted: Counter[str]) -> list[Match]:
    counts = [_weighted(one["title"], f"{one['text']} {one['quote']}") for one in decisions]
    holders = Counter(term for count in counts for term in count)

    def vector(count: Counter[str]) -> dict[str, float]:
        return {
            term: (1 + math.log(times)) * math.log(1 + (len(counts) + 1) / (holders[term] + 1))
            for term, times in count.items()
        }

    query, matches = vector(wanted), []
    for decision, count in zip(decisions, counts, strict=True):
        if shared := sorted(query.keys() & count.keys()):
            other = vector(count)
            lengths = math.hypot(*query.values()) * math.hypot(*other.values())
            matches.append(Match(decision, sum(query[term] * other[term] for term in shared) / lengths))
    return sorted(matches, key=lambda one: (-one.score, -one.decision.number))


def _weighted(title: str, text: str) -> Counter[str]:
    return Counter(terms(title) * _TITLE_WEIGHT + terms(text))


def _subject(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdigit()}


def _all_text(decision: Decision) -> str:
    return f"{decision['title']} {decision['text']} {decision['quote']}"


def _terms(text: str) -> Iterator[str]:
    for word in _WORD.finditer(text):
        if run := word[1]:
            yield from (run[start : start + 2] for start in range(max(1, len(run) - 1)))
        elif word[0] not in _COMMON:
            yield _stem(word[0]) if len(word[0]) <= _LONGEST_WORD else word[0]


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return _stemmer("russian" if "а" <= word[0] <= "ё" else "english")(word)


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    stem: Callable[[str], str] = snowballstemmer.stemmer(language).stemWord
    return stem
