"""An edit as sentences added, dropped and altered.

A sentence that is only rewrapped is left out. So is one that moves, unless its place is part of its meaning:
it comes under another heading or lead-in, enters or leaves a comment, quotation or code block, or is a
numbered step or a line of code that changes its turn.
"""

import re
from collections import Counter
from typing import NamedTuple

from gitledger.formats.diff import diff_lines
from gitledger.formats.sentences import CODE, STEP, TEXT, Sentence
from gitledger.formats.words import word_diff

ADDED, DROPPED, ALTERED, MOVED = "added", "dropped", "altered", "moved"
# The share of their words that two sentences have in common, if one is to count as the other altered.
_ALIKE_IN_PLACE, _ALIKE_ELSEWHERE = 0.3, 0.6
_MAX_COMPARISONS = 300_000  # Past it, what is altered shows as dropped and added.
_STEM = re.compile(r"([\u0e00-\u0eff\u3040-\u9fff]|\w{1,5})[^\W\u0e00-\u0eff\u3040-\u9fff]*")


class SentenceChange(NamedTuple):
    kind: str  # ADDED, DROPPED, ALTERED or MOVED.
    was: Sentence | None
    now: Sentence | None
    place: int  # Changes with no kept sentence between them have the same number.
    is_displaced: bool = False  # It now stands under something else, or in another setting.

    @property
    def sentence(self) -> Sentence:
        """As it is now, or as it was if it is dropped."""
        return self.now or self.was or Sentence("", 0, 0)

    def runs(self) -> list[tuple[str, str]]:
        """Its text in runs, each kept ("="), removed ("-") or added ("+")."""
        if self.was and self.now:
            return word_diff(self.was.text, self.now.text)
        return [("+" if self.now else "-", self.sentence.text)]


class SentenceDiff(NamedTuple):
    changes: list[SentenceChange]  # In the order of the text.
    reordered: int  # How many sentences only moved, and are left out.


def diff_sentences(old: list[Sentence], new: list[Sentence]) -> SentenceDiff:
    in_order: dict[int, int] = {}  # From a place in `new` to one in `old`, as are the other pairings.
    gone: dict[int, int] = {}  # From a place in `old` to the number of its stretch.
    come: dict[int, int] = {}
    stretch_of: dict[int, int] = {}
    opcodes = diff_lines([one.text for one in old], [one.text for one in new])
    for stretch, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        olds, news = range(old_start, old_end), range(new_start, new_end)
        stretch_of |= dict.fromkeys(news, stretch)
        if tag == "equal":
            in_order |= zip(news, olds, strict=True)
        elif not _is_rewrapped(old[old_start:old_end], new[new_start:new_end]):
            gone |= dict.fromkeys(olds, stretch)
            come |= dict.fromkeys(news, stretch)
    moved = _pair_equals(old, new, gone, come)
    altered = _pair_alikes(old, new, gone, come)
    pairs = in_order | moved | altered
    heirs = {id(old[was]): id(new[now]) for now, was in pairs.items()}
    inherited = set(heirs.values())
    changes = [SentenceChange(DROPPED, old[at], None, stretch) for at, stretch in gone.items()]
    reordered = 0
    for at, now in enumerate(new):
        if at in come:
            changes.append(SentenceChange(ADDED, None, now, come[at]))
        elif at in pairs:
            was = old[pairs[at]]
            is_under_another = heirs.get(id(was.under), id(was.under)) != id(now.under)
            # A heading that comes or goes is listed itself, and what stays put below it need not be.
            is_explained = at not in moved and bool(
                (was.under and id(was.under) not in heirs) or (now.under and id(now.under) not in inherited)
            )
            is_reset = was.setting != now.setting and {was.setting, now.setting} != {TEXT, STEP}
            is_displaced = is_reset or (is_under_another and not is_explained)
            if at in altered or is_displaced or (at in moved and now.setting in (STEP, CODE)):
                kind = ALTERED if at in altered else MOVED
                changes.append(SentenceChange(kind, was, now, stretch_of[at], is_displaced))
            else:
                reordered += at in moved
    return SentenceDiff(sorted(changes, key=lambda change: change.place), reordered)


def _is_rewrapped(old: list[Sentence], new: list[Sentence]) -> bool:
    """Where sentences have no full stops, their ends move with the line breaks."""
    if not old or not new or any(one.setting != TEXT for one in (*old, *new)):
        return False
    unders = {one.under and one.under.text for one in (*old, *new)}
    return len(unders) == 1 and " ".join(one.text for one in old) == " ".join(one.text for one in new)


def _pair_equals(
    old: list[Sentence], new: list[Sentence], gone: dict[int, int], come: dict[int, int]
) -> dict[int, int]:
    """Takes what it pairs out of `gone` and `come`, as `_pair_alikes` does."""
    places: dict[str, list[int]] = {}
    for at in reversed(gone):
        places.setdefault(old[at].text, []).append(at)
    pairs = {at: places[new[at].text].pop() for at in come if places.get(new[at].text)}
    for now, was in pairs.items():
        del come[now], gone[was]
    return pairs


def _pair_alikes(
    old: list[Sentence], new: list[Sentence], gone: dict[int, int], come: dict[int, int]
) -> dict[int, int]:
    if not gone or not come:
        return {}
    holders: dict[str, list[int]] = {}
    stems_of = {at: _stems(old[at].text) for at in gone}
    for at, stems in stems_of.items():
        for stem in stems:
            holders.setdefault(stem, []).append(at)
    # In a long rewrite, a word that many sentences have is too costly to follow and tells little.
    most_holders = max(_MAX_COMPARISONS // (10 * len(come)), 3)
    candidates = []
    for now, stretch in come.items():
        stems, shared = _stems(new[now].text), Counter[int]()
        for stem in stems:
            if len(holding := holders.get(stem, ())) <= most_holders:
                shared.update(holding)
        for was in sorted(shared, key=lambda at: (-shared[at], gone[at] != stretch, at))[:6]:
            likeness = 2 * len(stems & stems_of[was]) / (len(stems) + len(stems_of[was]))
            is_in_place = gone[was] == stretch
            if likeness >= (_ALIKE_IN_PLACE if is_in_place else _ALIKE_ELSEWHERE):
                candidates.append((-likeness - is_in_place / 10, now, was))
    pairs = {}
    for _, now, was in sorted(candidates):
        if now in come and was in gone:
            pairs[now] = was
            del come[now], gone[was]
    return pairs


def _stems(text: str) -> frozenset[str]:
    return frozenset(_STEM.findall(text[:2000].lower()))
