"""Finding a superseded decision's wording in a text."""

import re
from collections.abc import Iterator, Sequence

from gitledger.kinds.memory.model import Decision
from gitledger.kinds.memory.search import terms

_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[\n。！？]")
_WRAPPED = re.compile(r"[^\W\d_]$")
_MOST_OF_A_SENTENCE = 0.6
_NEAR = 30  # Terms. A long line is read in windows, so that words far apart do not add up.


class OldWording:
    """What the old decision said and the new one does not."""

    def __init__(self, old: Decision, new: Decision) -> None:
        self._title, new_title = set(terms(old["title"])), set(terms(new["title"]))
        said_now = new_title.union(terms(new["text"]))
        self._sentences = [set(terms(sentence)) for sentence in _SENTENCE_END.split(old["text"])]
        said_then = self._title.union(*self._sentences)
        # A new text often names what it replaces, so only the new title can clear a word of the old one.
        self._gone_from_title = self._title - new_title
        self._gone = self._gone_from_title | (said_then - said_now)
        self._came = new_title - said_then
        self._subject = self._title & new_title
        self._names = _names(old["title"], self._gone_from_title)
        self._ids = [re.compile(rf"\b{one.plain_id}\b") for one in (old, new)]
        self._literal = _plain(old["text"]).rstrip(".")
        self._literal = (
            "" if self._literal in _plain(new["text"]) or " " not in self._literal else self._literal
        )

    @property
    def clues(self) -> list[str]:
        """A file that holds none of these, in lower case, needs no closer look."""
        # A stem may end in a letter that its word lacks: "policy" gives "polici".
        stems = (term[:-1] if len(term) > 3 else term for term in self._gone)
        return [*stems, "d-", *self._literal.split()[:1]]

    def is_in(self, line: str) -> bool:
        cites_old, cites_new = (bool(pattern.search(line)) for pattern in self._ids)
        if cites_old or cites_new:
            return not cites_new
        if any(name.search(line) for name in self._names):
            return True
        if self._literal and self._literal in _plain(line):
            return True
        found = terms(line)
        starts = range(0, max(1, len(found) - _NEAR // 2), _NEAR // 2)
        return any(self._is_among(set(found[start : start + _NEAR])) for start in starts)

    def _is_among(self, found: set[str]) -> bool:
        if not (gone := found & self._gone):
            return False
        telling = self._gone_from_title
        if telling and telling <= found:
            # One word is enough if it is all that the title said; a bare number or half a title is not.
            return (
                len(telling) > 1
                or telling == self._title
                or bool(found & self._subject)
                or _is_a_word(telling)
            )
        if found & self._came:
            return False
        if gone & telling and len(found & self._title) >= max(2, len(self._title) / 2):
            return True
        return any(
            gone & sentence and len(found & sentence) >= max(2, _MOST_OF_A_SENTENCE * len(sentence))
            for sentence in self._sentences
        )


class Phrase:
    """Wording that the user spelt out, in any letter case and spacing."""

    def __init__(self, phrase: str) -> None:
        self._phrase = _plain(phrase)
        self.clues = self._phrase.split()[:1]

    def is_in(self, line: str) -> bool:
        return self._phrase in _plain(line)


def lines_with(wordings: Sequence[OldWording | Phrase], text: str) -> Iterator[tuple[int, str]]:
    """Each line that holds one, by number. So does a sentence that is wrapped over two."""
    clues = re.compile("|".join(re.escape(clue) for one in wordings for clue in one.clues))
    if not clues.search(text.casefold()):
        return
    lines = text.split("\n")
    near = [bool(clues.search(line.casefold())) for line in lines]
    holds = [near[at] and any(one.is_in(line) for one in wordings) for at, line in enumerate(lines)]
    for at, line in enumerate(lines):
        if holds[at]:
            yield at + 1, line
        elif any(near[at : at + 2]) and at + 1 < len(lines) and not holds[at + 1]:
            following = lines[at + 1].lstrip()
            joined = f"{line} {following}"
            if (
                _WRAPPED.search(line)
                and following[:1].isalnum()
                and any(one.is_in(joined) for one in wordings)
            ):
                yield at + 1, joined


def _names(title: str, gone: set[str]) -> list[re.Pattern[str]]:
    """A name that the new title drops tells by itself. One in capitals must be met so: REST is not "rest"."""
    words = [word for word in re.findall(r"\w+", title)[1:] if terms(word)]
    if len(words) > 2 and not any(word.islower() for word in words):  # Title Case names nothing.
        return []
    return [
        re.compile(rf"\b{word}\b", 0 if word.isupper() else re.I)
        for word in words
        if word[0].isupper() and gone.issuperset(terms(word))
    ]


def _is_a_word(telling: set[str]) -> bool:
    return not next(iter(telling))[0].isdigit()


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
