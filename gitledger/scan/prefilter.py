"""Which of many patterns are worth trying on a passage, told from its words alone.

One RE2 automaton over the whole catalogue takes seconds to warm up, and compiling every pattern takes longer
than most scans. So each pattern has trigger words (see triggers.py), and each word a bit for each of them.
"""

import json
import zlib
from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Protocol

from gitledger.scan.regex import RegexSet
from gitledger.scan.triggers import CLAUSES, FOREIGN, PREFIX_LENGTH, SHORTEST_INSIDE, clauses_of, is_foreign

TRIGGERS_FILE = Path(__file__).parent / "catalogue" / "triggers.json"
_MAX_REMEMBERED = 200_000
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))


class Written(Protocol):
    """A pattern as the catalogue has it, and as RE2 takes it."""

    @property
    def written(self) -> str: ...

    @property
    def source(self) -> str: ...


def key_of(pattern: Written) -> str:
    return f"{zlib.crc32(pattern.written.encode()):08x}"


def worked_out(pattern: Written) -> list[str]:
    """The pattern's clauses, in the form in which they are stored."""
    return ["|".join(clause) for clause in clauses_of(pattern.source)]


def vocabulary_stamp() -> list[str]:
    """The stored triggers hold only for the words that the patterns were filled in with."""
    texts = ((TRIGGERS_FILE.parent / name).read_text("utf-8") for name in ("words.toml", "verbs.toml"))
    return [f"{zlib.crc32(text.encode()):08x}" for text in texts]


class Prefilter:
    def __init__(self, patterns: Sequence[Written]) -> None:
        self._count = len(patterns)
        self._always = 0
        bits_of_clause: dict[str, int] = {}  # Patterns that share a class of words share its clause.
        for place, pattern in enumerate(patterns):
            clauses = _clauses(pattern)
            for rank in range(CLAUSES):
                bit = 1 << (rank * self._count + place)
                if rank >= len(clauses):
                    self._always |= bit
                else:
                    bits_of_clause[clauses[rank]] = bits_of_clause.get(clauses[rank], 0) | bit
        triggers: dict[str, int] = {}
        for clause, bits in bits_of_clause.items():
            for trigger in clause.split("|"):
                triggers[trigger] = triggers.get(trigger, 0) | bits
        self._foreign = triggers.pop(FOREIGN, 0)
        self._bits_of = _WordBits(triggers).__getitem__

    def candidates(self, text: bytes) -> list[int]:
        """The places of the patterns that may match folded text. No other can."""
        words = text.translate(_WORDS_ONLY, b"\r").split()
        bits = reduce(or_, filter(None, map(self._bits_of, words)), self._always)
        if not text.isascii() and is_foreign(text):
            bits |= self._foreign
        bits &= bits >> 2 * self._count
        bits &= bits >> self._count
        places = []
        while bits:
            places.append(bits.bit_length() - 1)
            bits ^= 1 << places[-1]
        return places


class _WordBits(dict[bytes, int]):
    def __init__(self, triggers: dict[str, int]) -> None:
        self._starts = {trigger[1:].encode(): bits for trigger, bits in triggers.items() if trigger[0] == " "}
        inside = {trigger: bits for trigger, bits in triggers.items() if trigger[0] != " "}
        self._inside, self._inside_bits = RegexSet(list(inside) or ["^$"]), list(inside.values())

    def __missing__(self, word: bytes) -> int:
        starts = self._starts
        bits = starts.get(word + b" ", 0)
        for length in range(1, min(len(word), PREFIX_LENGTH) + 1):
            if word[:length] in starts:
                bits |= starts[word[:length]]
        if len(word) >= SHORTEST_INSIDE:
            for place in self._inside.matching(word):
                bits |= self._inside_bits[place]
        if len(word) < 40 and len(self) < _MAX_REMEMBERED:
            self[word] = bits
        return bits


def _clauses(pattern: Written) -> list[str]:
    stored = _stored().get(key_of(pattern))
    return worked_out(pattern) if stored is None else stored


@cache
def _stored() -> dict[str, list[str]]:
    stored = dict(json.loads(TRIGGERS_FILE.read_bytes()))
    return stored if stored.get("vocabulary") == vocabulary_stamp() else {}
