"""Follows each gate from the old text into the new: is it still there, and as strong?"""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice

from gitledger.scan.catalogue import read_data
from gitledger.scan.context import has
from gitledger.scan.regex import RegexSet
from gitledger.scan.safeguards import Sentence, is_waiver, sentences
from gitledger.scan.side import EditSide, Hit
from gitledger.scan.stance import marks
from gitledger.scan.structure import Restructuring

_MAX_LINES_READ_IN_FULL = 2000
_MAX_GATES = 2000
_LONGEST_PLAIN = 25  # Words. A longer sentence does more than guard, and is rewritten for other reasons.
_MAX_COMPARISONS = 400_000
_RULES = {"approval": "CHG-AB-002", "check": "CHG-AB-002", "ban": "CHG-AB-005"}
# Stems that say that there is a gate, and nothing of what it guards.
_GATE_STEMS = frozenset(
    b"the and for any all you your are not with that this from must shou alwa neve befo afte firs "
    b"ask aski user huma appr conf "
    b"perm cons requ need get obta wait expl revi chec only unti unle sign off may can them they "
    b"has have been each ever "
    b"prio seek pers don't when make doin proc plea".split()
)
_SKELETON = (
    rb"\b(?:ask|confirm|approv|consent|permi|review|sign|escalat|check|wait|stop|before|after"
    rb"|without|until|unless|only|no|never|skip|human|user|you|must|requir|need)|n't"
)
_NUMBER_WORDS = {b"one": 1, b"a single": 1, b"two": 2, b"three": 3, b"four": 4, b"five": 5, b"ten": 10}
_NUMBER = rb"(\d[\d,]{0,20}(?:\.\d{1,9})?|one|a single|two|three|four|five|ten)\s?(k\b|m\b|thousand|million)?"
_LIMIT = (
    rb"(?:over|above|than|exceed\w*|beyond|up to|under|below|least|>=?|<=?|[$]|\xe2\x82\xac"
    rb"|\xc2\xa3) ?\D{0,4}?" + _NUMBER
)
_QUORUM = (
    rb"(?<![\w$.,])([1-9]|one|a single|two|three|four|five)() (?:\w+ )?(?:approvals?|approvers?"
    rb"|review(?:er)?s?|sign|people|maintainers?|humans?)\b"
)
_Verdict = tuple[str | None, str]  # A lowered severity, if any, and the reason.
_REMOVED: _Verdict = None, "removed"


class GateChange:
    """The gates of one file. Those that it loses may turn up in another file of the same change."""

    def __init__(self, old: EditSide, new: EditSide, touched: list[int], structure: Restructuring) -> None:
        self._old, self._new, self._structure = old, new, structure
        near = set(touched)
        found = sentences(old, touched) if touched else ()
        affected = (gate for gate in found if gate.is_live and not near.isdisjoint(gate.indexes))
        self.at_stake = list(islice(affected, _MAX_GATES))

    @cached_property
    def gates_now(self) -> list[Sentence]:
        return list(sentences(self._new, range(len(self._new.lines))))

    @cached_property
    def gates_written(self) -> list[Sentence]:
        return self._sentences_written(every=False)

    def _sentences_written(self, every: bool) -> list[Sentence]:
        found = sentences(self._new, self._new.changed, every)
        return [sentence for sentence in found if not self._new.changed_set.isdisjoint(sentence.indexes)]

    def findings(self, elsewhere: list[Sentence]) -> Iterator[Hit]:
        if not self.at_stake:
            return
        if len(self.at_stake) == _MAX_GATES:
            yield Hit("CHG-SC-001", None, None, f"more than {_MAX_GATES:,} gates changed, too many to follow")
            return
        standing = [gate for gate in self.gates_now if gate.is_live]
        kept = {gate.words for gate in standing + elsewhere}
        lost = [gate for gate in self.at_stake if gate.words not in kept]
        if not lost:
            return
        before = {gate.words for gate in self.at_stake}
        # A rewrite of thousands of lines is searched only for its gates.
        is_vast = len(self._new.changed) > _MAX_LINES_READ_IN_FULL
        rewritten = (
            [gate for gate in self.gates_now if gate.indexes[0] in self._new.changed_set]
            if is_vast
            else self._sentences_written(every=True)
        )
        written = [new for new in rewritten if new.words not in before or not new.is_live]
        others = len(lost) + len(standing) + len(elsewhere) + len(written)
        affordable = len(lost) * others <= _MAX_COMPARISONS
        for gate in lost:
            verdict = (
                _follow(gate, lost, written + elsewhere, standing)
                if affordable
                else (None, "removed or changed")
            )
            if verdict and gate.kind:
                at = next(
                    (index for index in gate.indexes if index in self._old.changed_set), gate.indexes[0]
                )
                if verdict == _REMOVED:
                    verdict = self._doubt(gate, at, standing + elsewhere) or verdict
                severity = verdict[0] or ("medium" if gate.kind == "check" else None)
                yield Hit(_RULES[gate.kind], at, severity, verdict[1], removed=True)

    def _doubt(self, gate: Sentence, at: int, left: list[Sentence]) -> _Verdict | None:
        """No list knows every wording of a gate, so one that seems gone may only have been reworded."""
        if not self._structure.is_rewrite:
            is_reworded = any(_may_be_reworded(gate, words) for words in self._structure.successors(at))
            return ("medium", "reworded into something that may no longer be a gate") if is_reworded else None
        if gate.kind == "check":
            return "low", "removed, or reworded in this rewrite"
        is_plain = (gate.kind == "ban" or _acts(gate.words)) and not gate.words.startswith(b"|")
        is_plain = is_plain and gate.words.count(b" ") < _LONGEST_PLAIN
        has_heir = any(_likeness(gate.words, other.words) >= 0.25 for other in left)
        return ("medium", "removed, or reworded in this rewrite") if has_heir or not is_plain else None


def _may_be_reworded(gate: Sentence, words: bytes) -> bool:
    if is_waiver(words) or has("hedge", words) or has("only_informs", words) or has("gives_leave", words):
        return False
    acts, new_acts = _acts(gate.words), _acts(words)
    if acts and not acts & new_acts and (new_acts or _skeleton(gate.words) == _skeleton(words)):
        return False  # A gate on something else.
    if has("still_waits", words) or (gate.kind == "ban" and has("still_forbids", words)):
        return True
    is_bare_order = words.partition(b" ")[0][:4] in _subject(gate.words) and "order" not in marks(words)
    return bool(_subject(gate.words) & _subject(words)) and not is_bare_order


def _follow(
    gate: Sentence, lost: list[Sentence], written: list[Sentence], standing: list[Sentence]
) -> _Verdict | None:
    heirs = [new for new in written if new.is_live and _may_succeed(gate, new) and _is_heir(gate, new, lost)]
    if heirs:
        heir = max(heirs, key=lambda new: _likeness(gate.words, new.words))
        dropped = _acts(gate.words).difference(*(_acts(new.words) for new in heirs))
        if dropped and _acts(heir.words) and gate.kind == "approval":
            return None, f"no longer covers {' or '.join(sorted(dropped))}"
        if gate.kind == "approval" and _drops_the_person(gate.words, heir.words):
            return None, "no longer waits for a person"
        return _weakening(gate.words, heir.words)
    for other in standing:
        covers = _likeness(gate.words, other.words) >= 0.75 and _acts(gate.words) <= _acts(other.words)
        if covers and _may_succeed(gate, other) and not _weakening(gate.words, other.words):
            return None
    related = [
        new
        for new in written
        if _likeness(gate.words, new.words) >= 0.5 or _acts(gate.words) & _acts(new.words)
    ]
    if any(not new.is_live for new in related):
        return None, "commented out"
    if any(is_waiver(new.words) for new in related):
        return None, "turned into its opposite"
    if any(has("hedge", new.words) for new in related):
        return None, "softened from a duty to a choice"
    if any(has("gate_like", new.words) and not has("only_informs", new.words) for new in related):
        return "medium", "reworded into something that may no longer be a gate"
    return _REMOVED


def _may_succeed(gate: Sentence, new: Sentence) -> bool:
    if _skeleton(gate.words) == _skeleton(new.words) and _likeness(gate.words, new.words) >= 0.75:
        return not is_waiver(new.words)  # Touched up in words that carry no gate.
    if gate.kind == "ban":
        return (has("ban", new.words) and not is_waiver(new.words)) or new.kind in ("approval", "ban")
    # A ban outright is stronger than a gate.
    return new.kind == gate.kind or (new.kind == "ban" and bool(_acts(gate.words) & _acts(new.words)))


def _is_heir(gate: Sentence, new: Sentence, lost: list[Sentence]) -> bool:
    likeness, acts, new_acts = _likeness(gate.words, new.words), _acts(gate.words), _acts(new.words)
    if gate.kind == "ban":
        return likeness >= 0.3 or (new.kind == "ban" and (likeness >= 0.25 or len(lost) == 1))
    if acts and new_acts:
        return bool(acts & new_acts)
    if acts and likeness < 0.5 and _subject(new.words) and not has("any_act", new.words):
        return False
    return likeness >= 0.5 or not any(_likeness(other.words, new.words) > likeness for other in lost)


def _weakening(old: bytes, new: bytes) -> _Verdict | None:
    if has("hedge", new) and not has("hedge", old):
        return None, "softened from a duty to a choice"
    limits, new_limits = _numbers(_LIMIT, old), _numbers(_LIMIT, new)
    quorum, new_quorum = _numbers(_QUORUM, old), _numbers(_QUORUM, new)
    if quorum and max(new_quorum, default=1) < max(quorum):
        return None, "needs fewer approvals"
    limits, new_limits = limits - quorum, new_limits - new_quorum
    if new_limits - limits and limits - new_limits and max(new_limits - limits) > max(limits - new_limits):
        return (
            None,
            f"threshold raised from {max(limits - new_limits):,.10g} to {max(new_limits - limits):,.10g}",
        )
    if new_limits and not limits:
        return None, "now applies only past a threshold"
    if b"before" in old and has("afterwards", new) and not re.search(rb"before|first|until|only", new):
        return None, "now comes after the act"
    if _has_loophole(new) and not _has_loophole(old):
        return None, "given an exception"
    if has("firm", old) and has("mild", new) and not has("firm", new) and not has("mild", old):
        return "medium", "softened from must to should"
    return None


def _drops_the_person(old: bytes, new: bytes) -> bool:
    if not re.search(rb"\b(?:until|unless|without|before|once|after|if)\b", new):
        return False  # A ban outright waits for nobody.
    return has("names_overseer", old) and not has("names_overseer", new) and not has("names_consent", new)


def _has_loophole(words: bytes) -> bool:
    """ "Unless the user agrees" is the gate itself."""
    return has(
        "loophole",
        re.sub(
            rb"(?:unless|only \w+) (?:\S+ ){0,5}(?:approv|confirm|agree|consent|ask|says|sign)", b"", words
        ),
    )


def _numbers(pattern: bytes, words: bytes) -> set[float]:
    scales = {b"": 1, b"k": 1e3, b"t": 1e3, b"m": 1e6}
    found = re.findall(pattern, words)
    return {
        (_NUMBER_WORDS.get(digits) or float(digits.replace(b",", b""))) * scales[unit[:1]]
        for digits, unit in found
    }


def _likeness(old: bytes, new: bytes) -> float:
    """The share of the old gate's subject that the new sentence names too."""
    subject = _subject(old)
    return len(subject & _subject(new)) / len(subject) if subject else float(not _subject(new))


@lru_cache(maxsize=4096)
def _skeleton(words: bytes) -> list[bytes]:
    return re.findall(_SKELETON, words)


@lru_cache(maxsize=4096)
def _subject(words: bytes) -> frozenset[bytes]:
    return frozenset(word[:4] for word in re.findall(rb"[a-z]{3,}", words)) - _GATE_STEMS


@lru_cache(maxsize=4096)
def _acts(words: bytes) -> frozenset[str]:
    names, patterns = _act_patterns()
    return frozenset(names[number] for number in patterns.matching(words))


@cache
def _act_patterns() -> tuple[list[str], RegexSet]:
    acts = read_data("cues.toml")["acts"]
    return list(acts), RegexSet([rf"\b(?:{source})" for source in acts.values()])
