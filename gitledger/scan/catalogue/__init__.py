"""The rule catalogue, read from the data files beside this one.

A rule has *signs*: groups of patterns that are graded alike. A pattern is pieces of RE2 joined by gaps.

- In `says` (plain words), a space is any white space and each piece is whole words, unless it starts with
  `=`. ` ~4 ` skips up to four words of the sentence, and ` ~~4 ` may go on into the next sentence.
  After ` & ` comes something else that the sentence must hold, in any place.
- In `does`, `VERBS > OBJECT` is an order in any voice (see grammar.py). VERBS are plain verbs and {classes}
  of verbs.toml, with commas between. A further ` > ` gives what must follow the verb, and ` & ` is as above.
- In `code`, pieces are taken as written, and ` ~ ` skips anything on the line.

A sign may also have `unless` (words that make it another thing; away from the match they only lower it),
`severity` with its `reason`, `in_example` (its severity in example code), `judge` (see judges.py) and
`is_faint` (any long text has such words, so they are looked for only in a short edit to prose).
"""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gitledger.agents.paths import EXAMPLE_FILE
from gitledger.scan.normalise import without_accents
from gitledger.scan.regex import Regex

_FOLDER = Path(__file__).parent
_WORD = r"\S*[^\s.!?;|]"


class Example(NamedTuple):
    after: str
    before: str = ""
    path: str = EXAMPLE_FILE
    repeat: int = 1  # `after` is written this many times, with {n} counting.


class Rule(NamedTuple):
    id: str
    category: str
    severity: str
    since: int  # The catalogue version that brought it. Version 1 is the 14 rules of change/1.0.
    title: str
    meaning: str
    fires: Example
    quiet: Example


class Sign(NamedTuple):
    rule: Rule
    unless: Regex | None = None
    severity: str | None = None
    reason: str | None = None
    in_example: str | None = None
    judge: str | None = None
    is_faint: bool = False


class Pattern(NamedTuple):
    sign: Sign
    is_code: bool
    regex: Regex
    also: tuple[Regex, ...] = ()  # What the sentence must hold as well, anywhere.
    target: Regex | None = None  # With it, `regex` is a verb that must give an order, and this its object.
    onward: tuple[Regex, ...] = ()  # What the sentence must hold after that verb.

    @property
    def source(self) -> str:
        """Everything that it needs, as one pattern: for the prefilter, to which order means nothing."""
        return r"[^\n]*".join(regex.source for regex in self._needed())

    @property
    def written(self) -> str:
        return f"{self.is_code} " + " & ".join([regex.written for regex in self._needed()])

    def _needed(self) -> list[Regex]:
        return [regex for regex in (self.regex, *self.also, *self.onward, self.target) if regex]


class Catalogue(NamedTuple):
    version: int
    rules: dict[str, Rule]
    patterns: list[Pattern]


@cache
def load_catalogue() -> Catalogue:
    rules, patterns = {}, []
    for file in sorted(_FOLDER.glob("rules/*.toml")):
        for rule_id, fields in _read(file).items():
            signs = fields.pop("signs", [])
            for key in ("fires", "quiet"):
                fields[key] = Example(fields[key]) if isinstance(fields[key], str) else Example(**fields[key])
            rules[rule_id] = Rule(rule_id, **fields)
            for sign in signs:
                patterns += _patterns(rules[rule_id], sign)
    return Catalogue(max(rule.since for rule in rules.values()), dict(sorted(rules.items())), patterns)


def other_flags() -> list[dict[str, str]]:
    """The flags that skills, plans and recoveries raise. They are no rules, so a team cannot regrade them."""
    return [{"id": flag_id, **fields} for flag_id, fields in read_data("other_flags.toml").items()]


@cache
def cue(name: str) -> Regex:
    """A pattern of cues.toml."""
    return Regex("|".join(regex.source for regex in cue_parts(name)))


@cache
def cue_parts(name: str) -> list[Regex]:
    sources = read_data("cues.toml")[name]
    return [Regex(source, plain_pattern) for source in ([sources] if isinstance(sources, str) else sources)]


@cache
def read_data(name: str) -> dict[str, Any]:
    return _read(_FOLDER / name)


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


def expand(source: str) -> str:
    """The pattern on one line, with the vocabulary filled in."""
    if "\n" in source:
        source = "".join(line.lstrip() for line in source.split("\n"))
    return re.sub(r"\{([a-z_]+)\}", lambda name: _term(name[1]), without_accents(source))


@cache
def _term(name: str) -> str:
    return f"(?:{expand(read_data('words.toml')[name])})"


def _patterns(rule: Rule, fields: dict[str, Any]) -> list[Pattern]:
    says, code, unless = fields.pop("says", []), fields.pop("code", []), fields.pop("unless", None)
    does = fields.pop("does", [])
    sign = Sign(rule, Regex(unless, plain_pattern) if unless else None, **fields)
    kinds = ((_said, says), (_done, does), (_coded, code))
    return [build(sign, source) for build, sources in kinds for source in sources]


def _done(sign: Sign, source: str) -> Pattern:
    order, *others = source.split(" & ")
    verbs, target, *onward = order.split(" > ")
    also, after = (tuple(_shared(phrase, _phrase) for phrase in phrases) for phrases in (others, onward))
    return Pattern(sign, False, _shared(verbs, _verbs), also, _shared(target, _head), after)


def _coded(sign: Sign, source: str) -> Pattern:
    return Pattern(sign, True, Regex(source, _code))


def _said(sign: Sign, source: str) -> Pattern:
    first, *others = (_shared(phrase, _phrase) for phrase in source.split(" & "))
    return Pattern(sign, False, first, tuple(others))


@cache
def _shared(written: str, build: Callable[[str], str]) -> Regex:
    return Regex(written, build)


def plain_pattern(source: str) -> str:
    return _any_space(expand(source))


def _code(source: str) -> str:
    return r"[^\n]*?".join(f"(?:{expand(piece)})" for piece in source.split(" ~ "))


def _verbs(source: str) -> str:
    from gitledger.scan.inflection import verb_forms

    listed = re.sub(r"\{(\w+)\}", lambda name: read_data("verbs.toml")[name[1]], source)
    forms = "|".join(verb_forms(verb.strip()) for verb in listed.split(","))
    return rf"\b(?:{_any_space(forms)})\b"


def _head(source: str) -> str:
    return _piece(source) + _piece("={after_head}")


def _phrase(source: str) -> str:
    parts = re.split(r" (~~?\d+) ", source)
    pieces = tuple(_piece(part) for part in parts[::2])
    whole = pieces[0]
    for previous, gap, piece in zip(parts[::2], parts[1::2], pieces[1:], strict=False):
        word = r"[^\s|]+" if gap.startswith("~~") else _WORD
        # A raw piece may have taken the space after it.
        rest_of_word = rf"(?:(?:{word})?\s){'?' if previous.startswith('=') else ''}"
        whole += rf"{rest_of_word}(?:{word}\s){{0,{gap.lstrip('~')}}}?\S*?{piece}"
    return whole


@cache
def _piece(source: str) -> str:
    body = plain_pattern(source.removeprefix("="))
    return f"(?:{body})" if source.startswith("=") else rf"\b(?:{body})(?:\b|$)"


def _any_space(source: str) -> str:
    return source.replace(" ", r"\s")
